// The two test devices, and a call of every kind of public operation.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ndx/ndx.hpp>
#include <vector>

#include "device/backend/controls.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

namespace ndx::test {

using test_device::Controls;

/// One offers every primitive, and the other only memory and copies.
inline constexpr const char* both_devices[] = {"test_device", "bare_device"};
/// A backend that is no device.
inline constexpr const char* on_host = "reference";

struct Sample {
  const char* name;
  /// Of a positive definite float64 matrix of order 4, which it leaves as it is.
  std::function<NDArray(const NDArray&)> call;
};
const std::vector<Sample>& samples();

/// Such a matrix, on the host.
NDArray sample_matrix();

}  // namespace ndx::test
