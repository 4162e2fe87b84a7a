/// \file
/// Marks what libndx exports; everything else in it is hidden.
#pragma once

/// Goes before each function and class that a program may link to.
#define NDX_API __attribute__((visibility("default")))

/// Has clang describe a class to the debugger in a program, though libndx has its constructors.
#if __has_attribute(standalone_debug)
#define NDX_DEBUGGABLE __attribute__((standalone_debug))
#else
#define NDX_DEBUGGABLE
#endif

/// Ends an overload that only catches a common slip: a call fails to compile, with the advice.
#if __has_attribute(unavailable)
#define NDX_SLIP(advice) __attribute__((unavailable(advice)))
#else
#define NDX_SLIP(advice) = delete
#endif
