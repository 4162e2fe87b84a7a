/// \file
/// Marks what libndx exports; everything else in it is hidden.
#pragma once

/// Goes before each function and class that a program may link to.
#define NDX_API __attribute__((visibility("default")))
