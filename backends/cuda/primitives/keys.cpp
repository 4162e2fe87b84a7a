#include "primitives/keys.hpp"

#include "kernels/families/sort.hpp"
#include "launch/launch.hpp"
#include "runtime/library.hpp"
#include "sort/sort.hpp"

namespace ndx::cuda {

void sort_keys(Gpu& gpu, Tensor& keys, Tensor& values, int bits) {
  const Int length = keys.length(-1), key_bytes = itemsize(keys.dtype);
  if (keys.size() == 0 || length == 1) return;
  const Int lines = keys.size() / length;
  const Tensor sorted_keys(gpu, keys.dtype, keys.shape);
  const Tensor sorted_values =
      values.data != nullptr ? Tensor(gpu, DType::int64, keys.shape) : Tensor();
  if (length <= kernels::sort_tile) {
    Launch(gpu, "sort", "SortTiles")
        .of(unsigned_dtype(key_bytes))
        .with(keys, sorted_keys, values, sorted_values, lines, length, bits_for(length))
        .in_blocks(divide_up(lines, kernels::sort_tile >> bits_for(length)));
  } else {
    // CUB gives one of several lines a single block, and a lone one the whole card.
    const Int at_once = length / 4096 >= lines ? 1 : std::max<Int>(INT32_MAX / length, 1);
    for (Int line = 0; line < lines; line += at_once) {
      const auto start = [&](const Tensor& array) {
        return Address{array.data != nullptr ? array.data + line * length * itemsize(array.dtype)
                                             : nullptr};
      };
      const SortJob job{start(keys),
                        start(sorted_keys),
                        start(values),
                        start(sorted_values),
                        key_bytes,
                        std::max(bits, 1),
                        std::min(at_once, lines - line),
                        length,
                        gpu.stream.handle()};
      std::size_t bytes = 0;
      NDX_CUDA(ndx_cuda_sort)(&job, nullptr, &bytes);
      const Tensor workspace(gpu, DType::uint8, {std::max<Int>(static_cast<Int>(bytes), 1)});
      NDX_CUDA(ndx_cuda_sort)(&job, workspace.data, &bytes);
    }
  }
  keys = sorted_keys;
  values = sorted_values;
}

}  // namespace ndx::cuda
