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

template <class T, DotKind kind>
struct DotLoops {
  /// The real numbers of a factor.
  static constexpr int parts = kind == DotKind::real ? 1 : 2;

  /// The sums of each part of A with the like part of B, and with the other one.
  static HWY_INLINE void store(T* c, const T* alike, const T* crossed) {
    if constexpr (kind == DotKind::real) {
      c[0] = alike[0];
    } else if constexpr (kind == DotKind::complex) {
      c[0] = alike[0] - alike[1];
      c[1] = crossed[0] + crossed[1];
    } else {
      c[0] = alike[0];
      c[1] = crossed[0];
      c[2] = crossed[1];
      c[3] = alike[1];
    }
  }

  static HWY_INLINE void add_term(const T* a, const T* b, T* alike, T* crossed) {
    for (int part = 0; part < parts; ++part) {
      alike[part] += a[part] * b[part];
      if constexpr (parts == 2) crossed[part] += a[part] * b[1 - part];
    }
  }

  /// For any layout. A number of terms `fixed` other than 0 unrolls the loop.
  template <int fixed>
  static void plain(const Dots& dots) {
    const Dots p = dots;  // which no store can then change
    constexpr int chains = fixed == 0 && parts == 1 ? 4 : 1;
    const Index k = fixed > 0 ? fixed : p.k;
    for (Index i = 0; i < p.count; ++i) {
      const T* a = static_cast<const T*>(p.a) + i * p.a_steps.row;
      const T* b = static_cast<const T*>(p.b) + i * p.b_steps.row;
      T alike[chains * parts] = {}, crossed[parts] = {};
      const auto add = [&](Index term, int chain) HWY_ATTR {
        add_term(a + term * p.a_steps.column, b + term * p.b_steps.column, alike + chain, crossed);
      };
      Index term = 0;
      for (; term + chains <= k; term += chains) {
        for (int chain = 0; chain < chains; ++chain) add(term + chain, chain);
      }
      if constexpr (chains > 1) {
        for (; term < k; ++term) add(term, 0);
        alike[0] = (alike[0] + alike[1]) + (alike[2] + alike[3]);
      }
      store(static_cast<T*>(p.c) + i * p.c_next, alike, crossed);
    }
  }

  template <int terms, bool shares_b>
  static HWY_INLINE void add_across(const T* __restrict a, Index a_pitch, const T* __restrict b,
                                    Index b_pitch, T* alike, T* crossed, Index count) {
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count * parts; i += parts) {
      T like[parts], other[parts];
      for (int part = 0; part < parts; ++part) like[part] = other[part] = -T{0};
      HWY_UNROLL(8)
      for (int t = 0; t < terms; ++t)
        add_term(a + t * a_pitch + i, b + t * b_pitch + (shares_b ? 0 : i), like, other);
      for (int part = 0; part < parts; ++part) {
        alike[i + part] += like[part];
        if constexpr (parts == 2) crossed[i + part] += other[part];
      }
    }
  }

  /// Each term of a product lies beside that of the next product.
  template <bool shares_b>
  static void across(const Dots& dots) {
    const Dots p = dots;
    constexpr Index most = 8192 / sizeof(T) / parts / parts;
    constexpr int at_once = shares_b && parts == 1 ? 8 : 4;
    const Index a_pitch = p.a_steps.column, b_pitch = p.b_steps.column;
    for (Index first = 0; first < p.count; first += most) {
      const Index count = std::min(most, p.count - first);
      HWY_ALIGN T sums[parts][most * parts];
      for (T* line : sums) std::fill_n(line, count * parts, T{0});
      const T* const a = static_cast<const T*>(p.a) + first * parts;
      const T* const b = static_cast<const T*>(p.b) + first * p.b_steps.row;
      Index term = 0;
      for (; term + at_once <= p.k; term += at_once) {
        add_across<at_once, shares_b>(a + term * a_pitch, a_pitch, b + term * b_pitch, b_pitch,
                                      sums[0], sums[parts - 1], count);
      }
      for (; term < p.k; ++term) {
        add_across<1, shares_b>(a + term * a_pitch, 0, b + term * b_pitch, 0, sums[0],
                                sums[parts - 1], count);
      }
      T* const c = static_cast<T*>(p.c) + first * p.c_next;
      for (Index i = 0; i < count; ++i)
        store(c + i * p.c_next, sums[0] + i * parts, sums[parts - 1] + i * parts);
    }
  }

#if NDX_HAS_VECTORS
  static constexpr hn::ScalableTag<T> tag{};
  static constexpr Index width = hn::MaxLanes(tag);

  /// Adds the lanes up, but keeps the parts apart.
  template <class D>
  static HWY_INLINE void add_lanes(D lanes, hn::Vec<D> x, T* sums) {
    if constexpr (hn::MaxLanes(D()) == parts) {
      hn::StoreU(x, lanes, sums);
    } else {
      const hn::Half<D> half;
      add_lanes(half, hn::Add(hn::LowerHalf(half, x), hn::UpperHalf(half, x)), sums);
    }
  }

  /// Each product has two sums: of every other vector if it is real, and else as `store` takes
  /// them.
  template <int rows, bool shares_b>
  static HWY_INLINE void along_rows(const Dots& p, Index first) {
    const T* const a = static_cast<const T*>(p.a) + first * p.a_steps.row;
    const T* const b = static_cast<const T*>(p.b) + first * p.b_steps.row;
    const Index a_pitch = p.a_steps.row, b_pitch = shares_b ? 0 : p.b_steps.row;
    const Index length = p.k * parts;
    Vector<T> sums[rows][2];
    for (auto& pair : sums) pair[0] = pair[1] = hn::Zero(tag);
    const auto add = [&](Index at, int chain, auto is_repeated) HWY_ATTR {
      HWY_UNROLL(4)
      for (int r = 0; r < rows; ++r) {
        auto x = hn::LoadU(tag, a + r * a_pitch + at), y = hn::LoadU(tag, b + r * b_pitch + at);
        if constexpr (!std::is_same_v<decltype(is_repeated), bool>) {
          x = hn::IfThenZeroElse(is_repeated, x);
          y = hn::IfThenZeroElse(is_repeated, y);
        }
        sums[r][chain] = hn::MulAdd(x, y, sums[r][chain]);
        if constexpr (parts == 2) sums[r][1] = hn::MulAdd(x, hn::Reverse2(tag, y), sums[r][1]);
      }
    };
    Index at = 0;
    for (; at + 2 * width <= length; at += 2 * width) {
      add(at, 0, false);
      add(at + width, 2 - parts, false);
    }
    if (at + width <= length) add(std::exchange(at, at + width), 0, false);
    // The last vector ends with the terms, and so begins with some that have been added.
    if (at < length) add(length - width, 2 - parts, hn::FirstN(tag, at + width - length));
    HWY_UNROLL(4)
    for (int r = 0; r < rows; ++r) {
      T alike[parts], crossed[parts];
      add_lanes(tag, parts == 1 ? hn::Add(sums[r][0], sums[r][1]) : sums[r][0], alike);
      if constexpr (parts == 2) add_lanes(tag, sums[r][1], crossed);
      store(static_cast<T*>(p.c) + (first + r) * p.c_next, alike, crossed);
    }
  }

  /// The terms of each product are contiguous. Few of them take the plain loop.
  template <bool shares_b>
  static void along(const Dots& dots) {
    const Dots p = dots;
    if (p.k * parts < width) return plain<0>(dots);
    Index i = 0;
    if constexpr (shares_b) {
      for (; i + 4 <= p.count; i += 4) along_rows<4, true>(p, i);
    }
    for (; i < p.count; ++i) along_rows<1, shares_b>(p, i);
  }
#endif

  static DotKernel kernel_for(const Dots& p) {
    const bool shares_b = p.b_steps.row == 0;
    const bool can_go_across =
        p.count * parts >= 16 && p.a_steps.row == parts && (shares_b || p.b_steps.row == parts);
#if NDX_HAS_VECTORS
    // A window view can be read either way.
    if (p.a_steps.column == parts && p.b_steps.column == parts &&
        p.k * parts >= (can_go_across ? 8 * width : std::max<Index>(width, 5))) {
      return {shares_b ? along<true> : along<false>, true, false};
    }
#endif
    if (can_go_across) return {shares_b ? across<true> : across<false>, NDX_HAS_VECTORS, true};
    if constexpr (parts == 1) {
      if (p.k == 2) return {plain<2>, false, false};
      if (p.k == 3) return {plain<3>, false, false};
      if (p.k == 4) return {plain<4>, false, false};
    }
    return {plain<0>, false, false};
  }
};

template <class T>
DotKernel dot_kernel_of(DotKind kind, const Dots& dots) {
  if (kind == DotKind::real) return DotLoops<T, DotKind::real>::kernel_for(dots);
  if (kind == DotKind::complex) return DotLoops<T, DotKind::complex>::kernel_for(dots);
  return DotLoops<T, DotKind::pairs>::kernel_for(dots);
}

DotKernel dot_kernel_for(DType real, DotKind kind, const Dots& dots) {
  return real == DType::float32 ? dot_kernel_of<float>(kind, dots)
                                : dot_kernel_of<double>(kind, dots);
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

DotKernel dot_kernel(DType real, DotKind kind, const Dots& dots) {
  static const auto best = NDX_BEST_COPY(dot_kernel_for);
  return best(real, kind, dots);
}

}  // namespace ndx::kernels
#endif
