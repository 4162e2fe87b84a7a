#include "cpu/kernels/filters.hpp"

#include <algorithm>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/filters.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// Writes `depth` values of V, which is a vector or a T, at a time. The last overlap those before.
template <class T, class V, int depth>
void filter_blocks(const FilterRow* rows, Index row_count, Index taps, Index dilation, T* out,
                   Index count) {
  constexpr Index width = std::is_same_v<V, T> ? 1 : lanes::width<T>;
  for (Index next = 0; next < count; next += depth * width) {
    const Index first = std::min(next, count - depth * width);
    V sums[depth] = {};
    for (const FilterRow* row = rows; row < rows + row_count; ++row) {
      const T* elements = static_cast<const T*>(row->elements) + first;
      for (Index tap = 0; tap < taps; ++tap, elements += dilation) {
        const T weight = static_cast<const T*>(row->weights)[tap];
#pragma GCC unroll 8
        for (int d = 0; d < depth; ++d) {
          V values;
          std::memcpy(&values, elements + d * width, sizeof values);
          sums[d] += values * weight;
        }
      }
    }
#pragma GCC unroll 8
    for (int d = 0; d < depth; ++d) {
      const V sum = sums[d];
      std::memcpy(out + first + d * width, &sum, sizeof sum);
    }
  }
}

template <class T>
void filter(const FilterRow* rows, Index row_count, Index taps, Index dilation, void* out,
            Index count) {
  using V = lanes::Of<T>;
  const Index vectors = count / lanes::width<T>;
  const auto blocks = vectors >= 8   ? filter_blocks<T, V, 8>
                      : vectors >= 2 ? filter_blocks<T, V, 2>
                      : vectors == 1 ? filter_blocks<T, V, 1>
                                     : filter_blocks<T, T, 1>;
  blocks(rows, row_count, taps, dilation, static_cast<T*>(out), count);
}

FilterKernel filter_lookup(DType dtype) {
  return dtype == DType::float32 ? filter<float> : filter<double>;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

FilterKernel filter_kernel(DType dtype) { return NDX_BEST_COPY(filter_lookup)(dtype); }

}  // namespace ndx::kernels
#endif
