// CUB's stable radix sort. It is a library of its own, as only nvcc can compile it.
#pragma once

#include <cstddef>
#include <cstdint>

struct CUstream_st;

namespace ndx::cuda {

/// Lines of unsigned keys, one after another, with a value for each key unless those are null.
struct SortJob {
  const void* keys;
  void* sorted_keys;
  const std::int64_t* values;
  std::int64_t* sorted_values;
  std::int64_t key_bytes;  ///< 4 or 8
  std::int64_t key_bits;   ///< the low ones that count
  std::int64_t lines;      ///< several hold fewer than 2^31 keys together
  std::int64_t length;
  CUstream_st* stream;
};

}  // namespace ndx::cuda

#pragma GCC visibility push(default)
extern "C" {
/// With a null workspace it only says how large that must be. Returns a cudaError_t.
int ndx_cuda_sort(const ndx::cuda::SortJob* job, void* workspace, std::size_t* workspace_bytes);
const char* ndx_cuda_sort_error(int status);
}
#pragma GCC visibility pop
