// What the tests of the cuda backend share. They run on a real GPU or on the simulated one.
#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <cstdlib>
#include <ndx/ndx.hpp>

#include "cuda/simulator/controls.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/plain.hpp"
#include "support/process.hpp"

namespace ndx::test {

/// Null on a real GPU.
inline const simulator::Counters* simulated() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return driver != nullptr
             ? static_cast<simulator::Counters*>(dlsym(driver, "ndx_simulator_counters"))
             : nullptr;
}

inline std::string tool() {
  return std::filesystem::canonical("/proc/self/exe").replace_filename("ndx");
}

/// Runs a few cases of one primitive in a process of its own.
inline Finished conform(const char* primitive, const Environment& environment) {
  return run({tool(), "conform", "--backend", "cuda", "--primitive", primitive, "--dtype",
              "float32", "--kind", "small"},
             environment);
}

/// Calls `compute` on each side, which makes its own arrays, and compares the results. Floats may
/// differ by so many units of their precision, relative to the largest.
template <class Compute>
void check_as_on_cpu(const Compute& compute, double units = 0) {
  const auto downloaded = [] { return simulated() != nullptr ? simulated()->downloaded_bytes : 0; };
  const Index before = downloaded();
  const NDArray result = compute();
  CHECK_MESSAGE(downloaded() - before < 100, "it made a round trip");
  REQUIRE(result.device() == "cuda");
  const BackendScope on_cpu("reference");
  const NDArray expected = compute(), found = result.to_host();
  REQUIRE(expected.device() == "cpu");
  REQUIRE(found.dtype() == expected.dtype());
  REQUIRE(found.shape() == expected.shape());
  if (units == 0 || found.dtype() < DType::float16) {
    CHECK(array_equal(found, expected));
    return;
  }
  const DType real = abs(found).dtype();
  const double precision = real == DType::float16    ? 0x1p-10
                           : real == DType::bfloat16 ? 0x1p-7
                           : real == DType::float32  ? 0x1p-23
                                                     : 0x1p-52;
  const NDArray exact = expected.astype(DType::complex128);
  CHECK(max(abs(found - exact)).item<double>() <=
        units * precision * max(abs(exact)).item<double>());
}

}  // namespace ndx::test

#define CHECK_AS_ON_CPU(expression, ...)                                                 \
  do {                                                                                   \
    INFO(#expression);                                                                   \
    check_as_on_cpu([&]() -> NDArray { return expression; } __VA_OPT__(, ) __VA_ARGS__); \
  } while (false)
