// Products of integers wrap, so the signed types share the loops of the unsigned ones.
#include "cpu/kernels/streamed_products.hpp"

#include <algorithm>
#include <cstdint>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/streamed_products.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class T>
struct WrappingSums {
  using Item = T;
  /// Narrow types would be promoted to int, whose overflow is undefined.
  using Wide = decltype(T{} + 0U);
  static HWY_INLINE T add_product(T sum, T x, T y) { return static_cast<T>(sum + Wide{x} * y); }
};

struct LogicalSums {
  using Item = std::uint8_t;
  static HWY_INLINE Item add_product(Item sum, Item x, Item y) {
    return static_cast<Item>(sum | std::min<Item>(std::min(x, y), 1));
  }
};

/// Adds multiples of `rows` rows of B to a row of C, which is then loaded and stored only once.
template <class Rule, int rows, class T = typename Rule::Item>
HWY_INLINE void add_integer_rows(const T* factors, Index factor_step, const T* __restrict b,
                                 Index b_pitch, T* __restrict c, Index n) {
  T factor[rows];
  for (int r = 0; r < rows; ++r) factor[r] = factors[r * factor_step];
  for (Index j = 0; j < n; ++j) {
    T sum = c[j];
    for (int r = 0; r < rows; ++r) sum = Rule::add_product(sum, factor[r], b[r * b_pitch + j]);
    c[j] = sum;
  }
}

template <class Rule, class T = typename Rule::Item>
void integers_by_rows(const Products& products) {
  const Products p = products;  // which no store can then change
  // A panel of B stays in the second-level cache, and a row of it in the first.
  constexpr Index panel_rows = 32, panel_columns = 4096 / sizeof(T);
  const Index step = p.a.steps.column, pitch = p.b.steps.row;
  for (Index left = 0; left < p.n; left += panel_columns) {
    const Index n = std::min(panel_columns, p.n - left);
    const T* const b = static_cast<const T*>(p.b.data) + left;
    for (Index first = 0; first < p.k; first += panel_rows) {
      const Index last = std::min(first + panel_rows, p.k);
      for (Index i = 0; i < p.m; ++i) {
        const T* const a = static_cast<const T*>(p.a.data) + i * p.a.steps.row;
        T* const c = static_cast<T*>(p.c.data) + i * p.c.steps.row + left;
        if (first == 0) std::fill_n(c, n, T{0});
        Index t = first;
        for (; t + 4 <= last; t += 4)
          add_integer_rows<Rule, 4>(a + t * step, step, b + t * pitch, pitch, c, n);
        for (; t < last; ++t) add_integer_rows<Rule, 1>(a + t * step, 0, b + t * pitch, 0, c, n);
      }
    }
  }
}

template <class Rule, class T = typename Rule::Item>
void integers_by_dots(const Products& products) {
  const Products p = products;
  const bool fills_vectors = p.a.steps.column == 1 && p.b.steps.row == 1 && p.k >= 16;
  for (Index item = 0; item < p.count; ++item) {
    for (Index i = 0; i < p.m; ++i) {
      const T* const a = static_cast<const T*>(p.a.data) + item * p.a.next + i * p.a.steps.row;
      T* const c = static_cast<T*>(p.c.data) + item * p.c.next + i * p.c.steps.row;
      for (Index j = 0; j < p.n; ++j) {
        const T* const b = static_cast<const T*>(p.b.data) + item * p.b.next + j * p.b.steps.column;
        T sum = 0;
        if (fills_vectors) {
          for (Index t = 0; t < p.k; ++t) sum = Rule::add_product(sum, a[t], b[t]);
        } else {
          const T *x = a, *y = b;
          for (Index t = p.k; t > 0; --t, x += p.a.steps.column, y += p.b.steps.row) {
            sum = Rule::add_product(sum, *x, *y);
            __asm__("" : "+r"(sum));  // vectors would cost more to fill than they save
          }
        }
        c[j * p.c.steps.column] = sum;
      }
    }
  }
}

template <class Rule>
ProductKernel integer_loop_of(Walk walk) {
  return walk == Walk::dots ? integers_by_dots<Rule> : integers_by_rows<Rule>;
}

ProductKernel integer_loop_for(DType dtype, Walk walk) {
  if (dtype == DType::boolean) return integer_loop_of<LogicalSums>(walk);
  switch (itemsize(dtype)) {
    case 1: return integer_loop_of<WrappingSums<std::uint8_t>>(walk);
    case 2: return integer_loop_of<WrappingSums<std::uint16_t>>(walk);
    case 4: return integer_loop_of<WrappingSums<std::uint32_t>>(walk);
    default: return integer_loop_of<WrappingSums<std::uint64_t>>(walk);
  }
}

#if NDX_HAS_HALF_LANES

constexpr Index half_lanes = hn::MaxLanes(hn::ScalableTag<float>());
static_assert(half_lanes <= least_half_run);

/// The terms from `first` up to `end`. The last vector ends with them, so it may begin earlier.
template <int rows, class T>
HWY_INLINE void add_half_dots(const T* a, Index pitch, const T* x, Index first, Index end,
                              double* totals) {
  const hn::ScalableTag<float> tag;
  Vector<float> sums[rows];
  for (auto& sum : sums) sum = hn::Zero(tag);
  Index t = first;
  for (; t + half_lanes < end; t += half_lanes) {
    const auto factors = load_lanes(x + t);
    HWY_UNROLL(4)
    for (int r = 0; r < rows; ++r)
      sums[r] = hn::MulAdd(load_lanes(a + r * pitch + t), factors, sums[r]);
  }
  const auto is_repeated = hn::FirstN(tag, static_cast<std::size_t>(t + half_lanes - end));
  const auto factors = load_lanes(x + end - half_lanes);
  HWY_UNROLL(4)
  for (int r = 0; r < rows; ++r) {
    const auto more = hn::MulAdd(load_lanes(a + r * pitch + end - half_lanes), factors, sums[r]);
    totals[r] += hn::GetLane(hn::SumOfLanes(tag, hn::IfThenElse(is_repeated, sums[r], more)));
  }
}

template <class T>
void halves_along(const MatrixRun& matrix, Index m, Index k, const void* vector, double* totals) {
  const T *const a = static_cast<const T*>(matrix.data), *const x = static_cast<const T*>(vector);
  const Index pitch = matrix.steps.row;
  for (Index first = 0; first < k; first += longest_float32_sum) {
    const Index end = std::min(first + longest_float32_sum, k);
    Index i = 0;
    for (; i + 4 <= m; i += 4) add_half_dots<4>(a + i * pitch, pitch, x, first, end, totals + i);
    for (; i < m; ++i) add_half_dots<1>(a + i * pitch, pitch, x, first, end, totals + i);
  }
}

/// The last vector ends with the rows, and has a place of its own among the sums.
template <int columns, class T>
HWY_INLINE void add_half_columns(const T* a, Index pitch, const T* x, Index rows, float* sums) {
  const hn::ScalableTag<float> tag;
  Vector<float> factors[columns];
  for (int c = 0; c < columns; ++c) factors[c] = hn::Set(tag, static_cast<float>(x[c]));
  for (Index i = 0; i < rows; i += half_lanes) {
    const T* const from = a + std::min(i, rows - half_lanes);
    auto sum = hn::Load(tag, sums + i);
    HWY_UNROLL(4)
    for (int c = 0; c < columns; ++c)
      sum = hn::MulAdd(load_lanes(from + c * pitch), factors[c], sum);
    hn::Store(sum, tag, sums + i);
  }
}

template <class T>
void halves_across(const MatrixRun& matrix, Index m, Index k, const void* vector, double* totals) {
  constexpr Index most_rows = 2048;
  const T* const x = static_cast<const T*>(vector);
  const Index pitch = matrix.steps.column;
  HWY_ALIGN float sums[most_rows];
  for (Index top = 0; top < m; top += most_rows) {
    const T* const a = static_cast<const T*>(matrix.data) + top;
    const Index rows = std::min(most_rows, m - top), whole = rows / half_lanes * half_lanes;
    for (Index first = 0; first < k; first += longest_float32_sum) {
      const Index end = std::min(first + longest_float32_sum, k);
      std::fill_n(sums, std::min(most_rows, whole + half_lanes), 0.0F);
      Index t = first;
      for (; t + 4 <= end; t += 4) add_half_columns<4>(a + t * pitch, pitch, x + t, rows, sums);
      for (; t < end; ++t) add_half_columns<1>(a + t * pitch, pitch, x + t, rows, sums);
      for (Index i = 0; i < whole; ++i) totals[top + i] += sums[i];
      for (Index i = whole; i < rows; ++i) totals[top + i] += sums[i + whole + half_lanes - rows];
    }
  }
}

HalfVectorKernel half_kernel_for(DType dtype, bool is_along) {
  if (dtype == DType::float16) return is_along ? halves_along<Float16> : halves_across<Float16>;
  return is_along ? halves_along<BFloat16> : halves_across<BFloat16>;
}

#else

HalfVectorKernel half_kernel_for(DType, bool) { return nullptr; }

#endif

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

ProductKernel integer_loop_kernel(DType dtype, Walk walk) {
  static const auto best = NDX_BEST_COPY(integer_loop_for);
  return best(dtype, walk);
}

HalfVectorKernel half_vector_kernel(DType dtype, bool has_contiguous_rows) {
  static const auto best = NDX_BEST_COPY(half_kernel_for);
  return best(dtype, has_contiguous_rows);
}

}  // namespace ndx::kernels
#endif
