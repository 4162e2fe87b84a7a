#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

#include "sort/sort.hpp"

namespace {

struct StartOfLine {
  __host__ __device__ int operator()(int line) const { return line * length; }
  int length;
};

template <class Key>
cudaError_t sort(const ndx::cuda::SortJob& job, void* workspace, std::size_t& bytes) {
  const auto* keys = static_cast<const Key*>(job.keys);
  auto* sorted = static_cast<Key*>(job.sorted_keys);
  const auto bits = static_cast<int>(job.key_bits);
  if (job.lines == 1) {
    using Sort = cub::DeviceRadixSort;
    return job.values == nullptr
               ? Sort::SortKeys(workspace, bytes, keys, sorted, job.length, 0, bits, job.stream)
               : Sort::SortPairs(workspace, bytes, keys, sorted, job.values, job.sorted_values,
                                 job.length, 0, bits, job.stream);
  }
  using Sort = cub::DeviceSegmentedRadixSort;
  const auto lines = static_cast<int>(job.lines), length = static_cast<int>(job.length);
  const auto starts =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), StartOfLine{length});
  return job.values == nullptr
             ? Sort::SortKeys(workspace, bytes, keys, sorted, lines * length, lines, starts,
                              starts + 1, 0, bits, job.stream)
             : Sort::SortPairs(workspace, bytes, keys, sorted, job.values, job.sorted_values,
                               lines * length, lines, starts, starts + 1, 0, bits, job.stream);
}

}  // namespace

int ndx_cuda_sort(const ndx::cuda::SortJob* job, void* workspace, std::size_t* workspace_bytes) {
  return job->key_bytes == 4 ? sort<std::uint32_t>(*job, workspace, *workspace_bytes)
                             : sort<std::uint64_t>(*job, workspace, *workspace_bytes);
}

const char* ndx_cuda_sort_error(int status) {
  return cudaGetErrorString(static_cast<cudaError_t>(status));
}
