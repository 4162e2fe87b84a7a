// The kernel that multiplies floats. A running product is a double times a power of two, which is
// counted apart, so it never leaves the range and its factors may come in any order.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/reducers.hpp"
#include "cpu/kernels/scaled_product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/float_products.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// So many running products go abreast, whatever the width of the vectors that hold them.
constexpr Index abreast = 16;

/// The running products of `columns` columns.
template <Index columns>
struct Strip {
  using Tag = hn::CappedTag<double, columns>;
  using Values = hn::Vec<Tag>;
  using Powers = hn::Vec<hn::RebindToSigned<Tag>>;
  static constexpr Index width = hn::MaxLanes(Tag());

  static HWY_INLINE Values all(double x) { return hn::Set(Tag(), x); }
  static HWY_INLINE Values load(const double* x) { return hn::LoadU(Tag(), x); }
  static HWY_INLINE Values load(const float* x) {
    return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), x));
  }

  /// Not 0, infinite or NaN, which no power of two changes.
  static HWY_INLINE auto is_ordinary(Values x) {
    return hn::And(hn::Gt(hn::Abs(x), all(0)),
                   hn::Lt(hn::Abs(x), all(std::numeric_limits<double>::infinity())));
  }

  /// Brings the size of an ordinary value to between 1 and 2, and adds the difference to `powers`.
  static HWY_INLINE Values normalised(Values x, Powers& powers) {
    const auto exponent_bits = all(std::numeric_limits<double>::infinity());
    const auto exponent_of = [&](Values value) HWY_ATTR {
      const auto bits = hn::BitCast(hn::RebindToUnsigned<Tag>(), hn::And(value, exponent_bits));
      return hn::BitCast(hn::RebindToSigned<Tag>(), hn::ShiftRight<52>(bits));
    };
    const Values lift = hn::IfThenElse(hn::Lt(hn::Abs(x), all(0x1p-1022)), all(0x1p64), all(1));
    const Values lifted = hn::Mul(x, lift);
    powers = hn::Add(powers, hn::Sub(exponent_of(lifted), exponent_of(lift)));
    return hn::IfThenElse(is_ordinary(x), hn::Or(hn::AndNot(exponent_bits, lifted), all(1)), x);
  }

  /// It rounds as plain products do, and takes those unless one has come near the range's ends.
  template <class T>
  static HWY_INLINE void take(const T* x, Index pitch, Index rows, double* mantissas,
                              Index* exponents) {
    constexpr Index parts = columns / width;
    Values products[parts];
    Values least[parts];
    for (Index k = 0; k < parts; ++k) {
      products[k] = load(mantissas + k * width);
      least[k] = all(1);
    }
    for (Index row = 0; row < rows; ++row) {
      HWY_UNROLL(4)
      for (Index k = 0; k < parts; ++k) {
        products[k] = hn::Mul(products[k], load(x + row * pitch + k * width));
        least[k] = hn::Min(least[k], hn::Abs(products[k]));
      }
    }
    HWY_UNROLL(4)
    for (Index k = 0; k < parts; ++k) {
      const Index at = k * width;
      const auto is_moderate =
          hn::And(hn::Gt(least[k], all(0x1p-960)), hn::Lt(hn::Abs(products[k]), all(0x1p960)));
      if (hn::AllTrue(Tag(), is_moderate) ||
          hn::AllFalse(Tag(), hn::AndNot(is_moderate, is_ordinary(load(mantissas + at))))) {
        hn::StoreU(products[k], Tag(), mantissas + at);
      } else {
        take_with_care(x + at, pitch, rows, mantissas + at, exponents + at);
      }
    }
  }

  /// One vector of columns, and fewer than 960 rows.
  template <class T>
  static HWY_NOINLINE void take_with_care(const T* x, Index pitch, Index rows, double* mantissas,
                                          Index* exponents) {
    const hn::RebindToSigned<Tag> whole;
    Powers powers = hn::LoadU(whole, exponents);
    Values product = normalised(load(mantissas), powers);
    for (Index row = 0; row < rows; ++row)
      product = hn::Mul(product, normalised(load(x + row * pitch), powers));
    hn::StoreU(product, Tag(), mantissas);
    hn::StoreU(powers, whole, exponents);
  }
};

template <Float T>
struct FloatProduct : ReducerDefaults {
  using Input = T;
  using Result = double;
  static constexpr int arrays = 2;
  /// The rows that a strip takes between two looks at the range.
  static constexpr Index piece = 32;

  static void start(const States& states) {
    std::fill_n(states.array<double>(0), states.count, 1.0);
    std::fill_n(states.array<Index>(1), states.count, 0);
  }

  /// Multiplies a line of at least `abreast` elements into one running product.
  static void take_line(const T* x, Index length, double* mantissa, Index* exponent) {
    double mantissas[abreast];
    Index exponents[abreast] = {};
    std::copy_n(x, abreast, mantissas);
    const Index rows = length / abreast;
    for (Index row = 1; row < rows; row += piece) {
      Strip<abreast>::take(x + row * abreast, abreast, std::min(piece, rows - row), mantissas,
                           exponents);
    }
    Strip<4>::take(mantissas + 4, 4, abreast / 4 - 1, mantissas, exponents);
    Strip<1>::take(mantissas, 1, 4, mantissa, exponent);
    for (const Index each : exponents) *exponent += each;
    Strip<1>::take(x + rows * abreast, 1, length % abreast, mantissa, exponent);
  }

  static void along(const Lines& lines, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      double* mantissa = states.array<double>(0) + i;
      Index* exponent = states.array<Index>(1) + i;
      if (lines.length < 4 * abreast) {
        Strip<1>::take(lines.line<T>(i), 1, lines.length, mantissa, exponent);
      } else {
        take_line(lines.line<T>(i), lines.length, mantissa, exponent);
      }
    }
  }

  static void across(const Lines& lines, const States& states) {
    auto* mantissas = states.array<double>(0);
    auto* exponents = states.array<Index>(1);
    const Index count = states.count;
    const Index pitch = lines.pitch;
    for (Index row = 0; row < lines.length; row += 8) {
      const T* x = lines.line<T>(row);
      const Index rows = std::min<Index>(8, lines.length - row);
      Index i = 0;
      for (; i + abreast <= count; i += abreast)
        Strip<abreast>::take(x + i, pitch, rows, mantissas + i, exponents + i);
      for (; i + 4 <= count; i += 4)
        Strip<4>::take(x + i, pitch, rows, mantissas + i, exponents + i);
      for (; i < count; ++i) Strip<1>::take(x + i, pitch, rows, mantissas + i, exponents + i);
    }
  }

  static void merge(const States& later, const States& states) {
    FloatProduct<double>::across({later.array<double>(0), 0, 1, 0, false}, states);
    for (Index i = 0; i < states.count; ++i) states.array<Index>(1)[i] += later.array<Index>(1)[i];
  }

  static const void* finish(const States& states, double) {
    auto* mantissas = states.array<double>(0);
    const auto* exponents = states.array<Index>(1);
    const Index count = states.count;
    Index any = 0;
    for (Index i = 0; i < count; ++i) any |= exponents[i];
    for (Index i = 0; any != 0 && i < count; ++i)
      mantissas[i] = ScaledProduct<double>{mantissas[i], exponents[i]}.value();
    return mantissas;
  }
};

Reducer lookup(DType dtype) {
  return dtype == DType::float64 ? reducer_of<FloatProduct<double>>()
                                 : reducer_of<FloatProduct<float>>();
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer float_product_reducer(DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup);
  return best(dtype);
}

}  // namespace ndx::kernels
#endif
