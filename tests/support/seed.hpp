#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <random>

namespace ndx::test {

/// The seed of the property tests: fixed, unless NDX_TEST_SEED gives another.
inline std::uint64_t seed() {
  const char* text = std::getenv("NDX_TEST_SEED");
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 1;
}

}  // namespace ndx::test

/// Declares a seeded generator, and makes every failure in its scope say how to replay it.
#define SEEDED_GENERATOR(name)             \
  std::mt19937_64 name(ndx::test::seed()); \
  INFO("replay: NDX_TEST_SEED=", ndx::test::seed(), " and --test-case with this test's name")
