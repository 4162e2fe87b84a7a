// Calls into NVIDIA's libraries. Each is loaded at its first use, since they are large and a
// program may need only some.
#pragma once

#include <algorithm>
#include <cstddef>

namespace ndx::cuda {

/// The function's name says which library has it. Throws if either is missing.
void* find_function(const char* name);

/// Throws what a status of that function stands for: sdk::OutOfMemory, sdk::Declined or
/// std::runtime_error.
[[noreturn]] void report_failure(const char* name, int status);

template <std::size_t size>
struct Name {
  constexpr Name(const char (&given)[size]) { std::copy_n(given, size, text); }
  char text[size] = {};
};

template <Name name, class Signature>
struct Function;

template <Name name, class Result, class... Parameters>
struct Function<name, Result(Parameters...)> {
  Result unchecked(Parameters... arguments) const {
    static const auto found = reinterpret_cast<Result (*)(Parameters...)>(find_function(name.text));
    return found(arguments...);
  }

  void operator()(Parameters... arguments) const {
    const auto status = static_cast<int>(unchecked(arguments...));
    if (status != 0) report_failure(name.text, status);
  }
};

/// An address, in whichever type a function wants it.
struct Address {
  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(value));
  }
  operator unsigned long long() const { return reinterpret_cast<unsigned long long>(value); }

  const void* value;
};

}  // namespace ndx::cuda

/// NVIDIA's headers may add a version to the name, by a macro that must be expanded first.
#define NDX_CUDA(name) NDX_CUDA_EXPANDED(name)
#define NDX_CUDA_EXPANDED(name) (::ndx::cuda::Function<#name, decltype(::name)>{})
