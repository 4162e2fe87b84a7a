/// \file
/// Which of its kernels ndx runs.
#pragma once

#include <string_view>

#include "ndx/export.hpp"

namespace ndx {

/// "avx512", "avx2", "neon" or "baseline": the best that the CPU has and NDX_SIMD allows.
NDX_API std::string_view simd_name();

}  // namespace ndx
