// The order of a sum follows from k and the layout, and not from its place among the others.
#include "cpu/kernels/dot_products.hpp"

#include <algorithm>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/dot_products.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// The terms of each product are contiguous, and fill a vector at least.
template <class T>
void dots_along(const Products& products) {
  const Products p = products;  // which no store can then change
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  // The last vector ends with the terms, and so may begin with some that have been added.
  const auto is_repeated = hn::FirstN(tag, static_cast<std::size_t>(-p.k & (width - 1)));
  for (Index i = 0; i < p.count; ++i) {
    const T* const a = static_cast<const T*>(p.a.data) + i * p.a.next;
    const T* const b = static_cast<const T*>(p.b.data) + i * p.b.next;
    Vector<T> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    Index term = 0;
    for (; term + 4 * width < p.k; term += 4 * width) {
      HWY_UNROLL(4)
      for (int v = 0; v < 4; ++v) {
        const Index at = term + v * width;
        sums[v] = hn::MulAdd(hn::LoadU(tag, a + at), hn::LoadU(tag, b + at), sums[v]);
      }
    }
    for (; term + width < p.k; term += width)
      sums[0] = hn::MulAdd(hn::LoadU(tag, a + term), hn::LoadU(tag, b + term), sums[0]);
    const auto last = hn::Mul(hn::LoadU(tag, a + p.k - width), hn::LoadU(tag, b + p.k - width));
    sums[1] = hn::Add(sums[1], hn::IfThenZeroElse(is_repeated, last));
    const auto sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    static_cast<T*>(p.c.data)[i * p.c.next] = hn::GetLane(hn::SumOfLanes(tag, sum));
  }
}

template <int terms, class T>
HWY_INLINE void add_terms(const T* a, Index a_pitch, const T* b, Index b_pitch, T* sums,
                          Index count) {
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    T sum = a[i] * b[i];
    for (int t = 1; t < terms; ++t) sum += a[t * a_pitch + i] * b[t * b_pitch + i];
    sums[i] += sum;
  }
}

/// Each term of a product lies beside that of the next product.
template <class T>
void dots_across(const Products& products) {
  const Products p = products;
  constexpr Index most_sums = 4096 / sizeof(T);
  const Index a_pitch = p.a.steps.column, b_pitch = p.b.steps.row;
  for (Index first = 0; first < p.count; first += most_sums) {
    const Index count = std::min(most_sums, p.count - first);
    HWY_ALIGN T sums[most_sums];
    std::fill_n(sums, count, T{0});
    const T* const a = static_cast<const T*>(p.a.data) + first;
    const T* const b = static_cast<const T*>(p.b.data) + first;
    Index term = 0;
    for (; term + 4 <= p.k; term += 4)
      add_terms<4>(a + term * a_pitch, a_pitch, b + term * b_pitch, b_pitch, sums, count);
    for (; term < p.k; ++term)
      add_terms<1>(a + term * a_pitch, a_pitch, b + term * b_pitch, b_pitch, sums, count);
    for (Index i = 0; i < count; ++i) static_cast<T*>(p.c.data)[(first + i) * p.c.next] = sums[i];
  }
}

ProductKernel dot_kernel_for(DType dtype, bool is_along) {
  if (!is_along) return dtype == DType::float32 ? dots_across<float> : dots_across<double>;
  if (!NDX_HAS_VECTORS) return nullptr;
  return dtype == DType::float32 ? dots_along<float> : dots_along<double>;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

ProductKernel dot_kernel(DType dtype, Index k, const MatrixRun& a, const MatrixRun& b) {
  if (dtype != DType::float32 && dtype != DType::float64) return nullptr;
  const bool is_along = a.steps.column == 1 && b.steps.row == 1;
  if (k < 16 || k > longest_float32_sum || !(is_along || (a.next == 1 && b.next == 1)))
    return nullptr;
  static const auto best = NDX_BEST_COPY(dot_kernel_for);
  return best(dtype, is_along);
}

}  // namespace ndx::kernels
#endif
