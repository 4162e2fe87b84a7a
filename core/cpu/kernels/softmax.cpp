// The last vector of a row overlaps the one before it, so nothing reaches past the row.
#include "cpu/kernels/softmax.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/softmax.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/exponential-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

#if NDX_HAS_VECTORS
/// It may lose a NaN, which makes the sum, and so the whole row, NaN anyway.
template <class T>
HWY_INLINE Vector<T> row_maximum(const T* x, Index last) {
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  auto greatest = hn::LoadU(tag, x + last);
  Index i = 0;
  for (; i + width < last; i += 2 * width)
    greatest = hn::Max(greatest, hn::Max(hn::LoadU(tag, x + i), hn::LoadU(tag, x + i + width)));
  if (i < last) greatest = hn::Max(greatest, hn::LoadU(tag, x + i));
  return hn::MaxOfLanes(tag, greatest);
}

template <class T, bool logarithmic>
void normalise_row(const T* x, T* y, Index length, Index next_row) {
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  constexpr Index group = 16 * width;
  const Index last = length - width;
  const auto greatest = row_maximum(x, last);

  const auto last_shifted = hn::Sub(hn::LoadU(tag, x + last), greatest);
  const auto last_terms = vector::exp(last_shifted);
  const auto repeated = hn::FirstN(tag, -last & (width - 1));
  // For the logarithm the terms of 1 are counted apart, since they would swamp the small ones.
  Index ones = 0;
  const auto counted = [&](Vector<T> term) HWY_ATTR {
    if constexpr (!logarithmic) return term;
    const auto is_one = hn::Eq(term, hn::Set(tag, 1));
    ones += static_cast<Index>(hn::CountTrue(tag, is_one));
    return hn::IfThenZeroElse(is_one, term);
  };
  auto terms = counted(hn::IfThenZeroElse(repeated, last_terms));
  double total = 0;
  for (Index start = 0; start <= last; start += group, terms = hn::Zero(tag)) {
    for (Index i = start; i < std::min(start + group, last); i += width) {
      __builtin_prefetch(x + next_row + i, 0, 2);
      __builtin_prefetch(y + next_row + i, 0, 2);
      const auto shifted = hn::Sub(hn::LoadU(tag, x + i), greatest);
      const auto term = vector::exp(shifted);
      terms = hn::Add(terms, counted(term));
      hn::StoreU(logarithmic ? shifted : term, tag, y + i);
    }
    total += hn::GetLane(hn::SumOfLanes(tag, terms));
  }

  const auto by = hn::Set(
      tag,
      static_cast<T>(logarithmic ? std::log1p(total + static_cast<double>(ones - 1)) : 1 / total));
  for (Index i = 0; i < last; i += width) {
    const auto value = hn::LoadU(tag, y + i);
    hn::StoreU(logarithmic ? hn::Sub(value, by) : hn::Mul(value, by), tag, y + i);
  }
  hn::StoreU(logarithmic ? hn::Sub(last_shifted, by) : hn::Mul(last_terms, by), tag, y + last);
}

template <class T, bool logarithmic>
void normalise_rows(const void* from, void* to, Index rows, Index length) {
  for (Index row = 0; row < rows; ++row) {
    normalise_row<T, logarithmic>(static_cast<const T*>(from) + row * length,
                                  static_cast<T*>(to) + row * length, length,
                                  row + 1 < rows ? length : 0);
  }
}
#endif

template <class T>
SoftmaxKernel kernel_for([[maybe_unused]] Index length, [[maybe_unused]] bool logarithmic) {
#if NDX_HAS_VECTORS
  if (length >= Index{hn::MaxLanes(hn::ScalableTag<T>())})
    return logarithmic ? normalise_rows<T, true> : normalise_rows<T, false>;
#endif
  return nullptr;
}

SoftmaxKernel lookup(DType dtype, Index length, bool logarithmic) {
  if (dtype == DType::float32) return kernel_for<float>(length, logarithmic);
  return dtype == DType::float64 ? kernel_for<double>(length, logarithmic) : nullptr;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

SoftmaxKernel softmax_kernel(DType dtype, Index length, bool logarithmic) {
  return NDX_BEST_COPY(lookup)(dtype, length, logarithmic);
}

}  // namespace ndx::kernels
#endif
