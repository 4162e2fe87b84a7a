// The backend's options, which docs/reference/cuda.md describes.
#pragma once

#include <filesystem>

#include "ndx/sdk/module.hpp"

namespace ndx::cuda {

using abi::Int;

struct Settings {
  /// Throws for an unknown option or a bad value.
  explicit Settings(sdk::Options& options);

  int gpu;
  Int pool_bytes;
  bool allows_tf32;
  std::filesystem::path kernel_cache;  ///< empty for none
};

}  // namespace ndx::cuda
