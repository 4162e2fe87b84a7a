// The share of the processors that a container may use.
#pragma once

#include <filesystem>
#include <optional>

#include "ndx/export.hpp"

namespace ndx::runtime {

/// The tightest quota of this process's control group and those above it, in processors and rounded
/// up; nothing if there is none. `root` holds proc/ and sys/.
NDX_API std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace ndx::runtime
