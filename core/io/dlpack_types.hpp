// DLPack 1.0's types, whatever the age of its installed header.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>

#ifndef DLPACK_MAJOR_VERSION
// The layout that DLPack 1.0 fixed, for headers older than that.
struct DLManagedTensorVersioned {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace ndx {

inline constexpr std::uint64_t dlpack_read_only_flag = 1;
inline constexpr std::uint64_t dlpack_copied_flag = 2;

}  // namespace ndx
