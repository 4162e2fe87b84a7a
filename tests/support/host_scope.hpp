#pragma once

#include <cstdlib>
#include <optional>

#include "ndx/backend.hpp"

namespace ndx::test {

/// Keeps new arrays on the host while a suite is repeated on a device, for a test of what only the
/// host has: addresses, its own memory, fork, and its choice of kernels and BLAS calls.
class HostScope {
public:
  HostScope() {
    if (std::getenv("NDX_TEST_DEVICE") != nullptr) scope_.emplace("reference");
  }

private:
  std::optional<BackendScope> scope_;
};

}  // namespace ndx::test
