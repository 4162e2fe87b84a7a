// The text of the headers that kernels include. The build writes their definitions.
#pragma once

#include <span>

namespace ndx::cuda {

extern const std::span<const char*const> header_names, header_texts;
/// Changes with any of them.
extern const char* const header_digest;

}  // namespace ndx::cuda
