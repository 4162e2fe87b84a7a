#include "cpu/kernels/chains.hpp"

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/chains.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Takes some vectors, from element `at` of the operands on, through all the links.
template <class Tag, std::size_t... k>
HWY_INLINE void follow_links(Tag tag, std::index_sequence<k...>, std::span<const Link> links,
                             const void* const* operands, Index at, hn::TFromD<Tag>* to) {
  using T = hn::TFromD<Tag>;
  constexpr std::size_t width = hn::MaxLanes(Tag());
  const T* a = nullptr;
  const T* b = nullptr;
#define NDX_NEXT(x) ((x) = static_cast<const T*>(*operands++) + at)
#define NDX_AT(x) hn::LoadU(tag, (x) + k * width)
  NDX_NEXT(a);
  hn::Vec<Tag> v[] = {NDX_AT(a)...};
  for (const Link link : links) {
    switch (link) {
      case Link::square: ((v[k] = v[k] * v[k]), ...); break;
      case Link::root: ((v[k] = hn::Sqrt(v[k])), ...); break;
      case Link::plus: NDX_NEXT(a), ((v[k] = v[k] + NDX_AT(a)), ...); break;
      case Link::minus: NDX_NEXT(a), ((v[k] = v[k] - NDX_AT(a)), ...); break;
      case Link::taken_from: NDX_NEXT(a), ((v[k] = NDX_AT(a) - v[k]), ...); break;
      case Link::times: NDX_NEXT(a), ((v[k] = v[k] * NDX_AT(a)), ...); break;
      case Link::over: NDX_NEXT(a), ((v[k] = v[k] / NDX_AT(a)), ...); break;
      case Link::under: NDX_NEXT(a), ((v[k] = NDX_AT(a) / v[k]), ...); break;
      case Link::plus_product:
        NDX_NEXT(a), NDX_NEXT(b), ((v[k] = v[k] + NDX_AT(a) * NDX_AT(b)), ...);
        break;
      case Link::minus_product:
        NDX_NEXT(a), NDX_NEXT(b), ((v[k] = v[k] - NDX_AT(a) * NDX_AT(b)), ...);
        break;
    }
  }
#undef NDX_AT
#undef NDX_NEXT
  (hn::StoreU(v[k], tag, to + k * width), ...);
}

template <class T>
void chain_loop(std::span<const Link> links, const void* const* operands, void* output,
                Index count) {
  const hn::ScalableTag<T> tag;
  constexpr Index width = hn::MaxLanes(tag);
  constexpr std::make_index_sequence<1> one;
  auto* to = static_cast<T*>(output);
  if (count < width) {
    for (Index i = 0; i < count; ++i)
      follow_links(hn::CappedTag<T, 1>(), one, links, operands, i, to + i);
    return;
  }
  // A last vector that overlaps the others is worked out first, as the output may be an operand.
  const bool is_ragged = count % width != 0;
  HWY_ALIGN T last[width];
  if (is_ragged) follow_links(tag, one, links, operands, count - width, last);
  Index i = 0;
  for (; i + 8 * width <= count; i += 8 * width)
    follow_links(tag, std::make_index_sequence<8>(), links, operands, i, to + i);
  for (; i + 4 * width <= count; i += 4 * width)
    follow_links(tag, std::make_index_sequence<4>(), links, operands, i, to + i);
  for (; i + width <= count; i += width) follow_links(tag, one, links, operands, i, to + i);
  if (is_ragged) hn::StoreU(hn::Load(tag, last), tag, to + count - width);
}

ChainKernel chain_kernel_here([[maybe_unused]] DType dtype) {
  if constexpr (NDX_HAS_VECTORS) {
    if (dtype == DType::float32) return chain_loop<float>;
    if (dtype == DType::float64) return chain_loop<double>;
  }
  return nullptr;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

ChainKernel chain_kernel(DType dtype) {
  static const auto best = NDX_BEST_COPY(chain_kernel_here);
  return best(dtype);
}

}  // namespace ndx::kernels
#endif
