/// \file
/// Marks what libndx exports; everything else in it is hidden.
#pragma once

#define NDX_API __attribute__((visibility("default")))
