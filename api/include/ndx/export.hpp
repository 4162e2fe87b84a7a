/// \file
/// Marks what libndx exports; everything else in it is hidden.
#pragma once

/// Goes before each function and class that a program may link to.
#define NDX_API __attribute__((visibility("default")))

/// Ends an overload that only catches a common slip: a call fails to compile, with the advice.
#if __has_attribute(unavailable)
#define NDX_SLIP(advice) __attribute__((unavailable(advice)))
#else
#define NDX_SLIP(advice) = delete
#endif
