#include "cpu/kernels/reflections.hpp"

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/reflections.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void reflect(const double* reflectors, Index end, Index length, double* panel) {
  const hn::CappedTag<double, panel_width> tag;
  constexpr Index width = hn::MaxLanes(tag);
  constexpr Index parts = panel_width / width;
  for (Index j = end; j-- > 0;) {
    const double* v = reflectors + j * length;
    hn::Vec<decltype(tag)> dots[parts];
    for (auto& dot : dots) dot = hn::Zero(tag);
    for (Index i = j; i < length; ++i) {
      for (Index k = 0; k < parts; ++k)
        dots[k] += hn::Set(tag, v[i]) * hn::LoadU(tag, panel + i * panel_width + k * width);
    }
    for (Index i = j; i < length; ++i) {
      const auto factor = hn::Set(tag, v[i]);
      for (Index k = 0; k < parts; ++k) {
        double* part = panel + i * panel_width + k * width;
        hn::StoreU(hn::LoadU(tag, part) - factor * dots[k], tag, part);
      }
    }
  }
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

void reflect_panel(const double* reflectors, Index end, Index length, double* panel) {
  NDX_BEST_COPY(reflect)(reflectors, end, length, panel);
}

}  // namespace ndx::kernels
#endif
