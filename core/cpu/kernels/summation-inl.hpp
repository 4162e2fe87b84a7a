// Accurate sums of floats, in an order that does not depend on the width of the vectors.
#if defined(NDX_KERNELS_SUMMATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NDX_KERNELS_SUMMATION_INL
#undef NDX_KERNELS_SUMMATION_INL
#else
#define NDX_KERNELS_SUMMATION_INL
#endif

#include <algorithm>
#include <type_traits>

#include "cpu/kernels/loops-inl.hpp"
#include "cpu/kernels/reducers.hpp"
#include "cpu/kernels/scaled_sum.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {

/// A line is summed in this many lanes, whatever the width of the vectors that hold them.
constexpr Index lanes = 8;
using LaneTag = hn::CappedTag<double, lanes>;
using Lanes = hn::Vec<LaneTag>;
constexpr Index lane_width = hn::MaxLanes(LaneTag());

/// The sum of `term(x)` for `count` pointers that are `step` apart, added in pairs.
template <Index count, class T, class Term>
HWY_INLINE auto tree_sum(const T* x, Index step, const Term& term) {
  if constexpr (count == 1) {
    return term(x);
  } else {
    return tree_sum<count / 2>(x, step, term) +
           tree_sum<count - count / 2>(x + count / 2 * step, step, term);
  }
}

template <class Tag>
struct Loaded {
  HWY_INLINE hn::Vec<Tag> operator()(const hn::TFromD<Tag>* x) const { return hn::LoadU(Tag(), x); }
};

// A term is a function of one element, or with `of_lanes` of a vector of them.

struct Itself {
  template <class T>
  HWY_INLINE T operator()(const T* x) const {
    return *x;
  }
  static HWY_INLINE Lanes of_lanes(const double* x) { return hn::LoadU(LaneTag(), x); }
  static HWY_INLINE Lanes of_lanes(const float* x) {
    return hn::PromoteTo(LaneTag(), hn::LoadU(hn::Rebind<float, LaneTag>(), x));
  }
};

template <class Term>
struct OnLanes {
  template <class T>
  HWY_INLINE Lanes operator()(const T* x) const {
    return term.of_lanes(x);
  }
  Term term;
};

/// The running sums of one line.
class LaneSums {
public:
  /// The elements that add_group takes.
  template <class T>
  static constexpr Index group = 256 / sizeof(T);

  HWY_INLINE LaneSums() {
    for (Lanes& part : parts_) part = hn::Zero(LaneTag());
  }

  /// Adds `count` terms to each lane.
  template <Index count, class T, class Term>
  HWY_INLINE void add(const T* x, Term term) {
    for (Index k = 0; k < part_count; ++k)
      parts_[k] += tree_sum<count>(x + k * lane_width, lanes, OnLanes<Term>{term});
  }

  template <class T, class Term>
  HWY_INLINE void add_group(const T* x, Term term) {
    add<group<T> / lanes>(x, term);
  }

  /// Eight floats are added before they widen. The tree joins its even and odd rows last, so that
  /// one vector can hold both.
  HWY_INLINE void add_group(const float* x, Itself) {
    const hn::Rebind<float, LaneTag> narrow;
#if HWY_TARGET == HWY_AVX3
    const auto both = tree_sum<4>(x, 2 * lanes, Loaded<hn::ScalableTag<float>>());
    parts_[0] += hn::PromoteTo(LaneTag(), LowerHalf(narrow, both) + UpperHalf(narrow, both));
#elif HWY_TARGET == HWY_AVX2
    const Loaded<hn::ScalableTag<float>> load;
    const auto sums = tree_sum<4>(x, 2 * lanes, load) + tree_sum<4>(x + lanes, 2 * lanes, load);
    parts_[0] += hn::PromoteTo(LaneTag(), LowerHalf(narrow, sums));
    parts_[1] += hn::PromoteTo(LaneTag(), UpperHalf(narrow, sums));
#else
    const Loaded<std::remove_const_t<decltype(narrow)>> load;
    for (Index k = 0; k < part_count; ++k, x += lane_width) {
      parts_[k] += hn::PromoteTo(
          LaneTag(), tree_sum<4>(x, 2 * lanes, load) + tree_sum<4>(x + lanes, 2 * lanes, load));
    }
#endif
  }

  HWY_INLINE double total() const {
    Lanes folded[part_count];
    std::copy_n(parts_, part_count, folded);
    for (Index half = part_count / 2; half > 0; half /= 2) {
      for (Index k = 0; k < half; ++k) folded[k] += folded[k + half];
    }
    return add_halves(LaneTag(), folded[0]);
  }

  /// The totals of the even lanes and of the odd ones.
  HWY_INLINE void pair_totals(double* totals) const {
    double each[lanes];
    for (Index k = 0; k < part_count; ++k) hn::StoreU(parts_[k], LaneTag(), each + k * lane_width);
    for (Index k = 0; k < 2; ++k) totals[k] = (each[k] + each[k + 4]) + (each[k + 2] + each[k + 6]);
  }

private:
  template <class Tag>
  static HWY_INLINE double add_halves(Tag, hn::Vec<Tag> v) {
    if constexpr (hn::MaxLanes(Tag()) == 1) {
      return hn::GetLane(v);
    } else {
      const hn::Half<Tag> half;
      return add_halves(half, LowerHalf(half, v) + UpperHalf(half, v));
    }
  }

  static constexpr Index part_count = lanes / lane_width;
  Lanes parts_[part_count];
};

/// A few terms at a time are added as a tree in their own type, and those sums as doubles. Lines
/// that are `pitch` apart take turns, as memory serves several streams faster than one. Each has
/// one total, or one for each of the two `parts` that alternate in it.
template <Index lines, Index parts = 1, class T, class Term>
HWY_INLINE void line_sums(const T* x, Index pitch, Index count, Term term, bool prefetches,
                          double* totals) {
  constexpr Index group = LaneSums::group<T>;
  LaneSums sums[lines];
  Index done = 0;
  for (; done + group <= count; done += group) {
    HWY_UNROLL(4)
    for (Index line = 0; line < lines; ++line) {
      if (prefetches) prefetch_ahead<group>(x + line * pitch + done);
      sums[line].add_group(x + line * pitch + done, term);
    }
  }
  for (; done + lanes <= count; done += lanes) {
    HWY_UNROLL(4)
    for (Index line = 0; line < lines; ++line)
      sums[line].template add<1>(x + line * pitch + done, term);
  }
  HWY_UNROLL(4)
  for (Index line = 0; line < lines; ++line) {
    if constexpr (parts == 1) {
      totals[line] = sums[line].total();
    } else {
      sums[line].pair_totals(totals + 2 * line);
    }
  }
  for (; done < count; ++done) {
    HWY_UNROLL(4)
    for (Index line = 0; line < lines; ++line)
      totals[line * parts + done % parts] += term(x + line * pitch + done);
  }
}

/// A running double for each result, in two arrays of the states. Where the terms are doubles too,
/// the second carries the rounding error.
template <Float T>
class Totals {
public:
  Totals(const States& states, int first_array)
      : sums_(states.array<double>(first_array)), errors_(states.array<double>(first_array + 1)) {}

  void clear(Index count) const {
    std::fill_n(sums_, count, 0.0);
    if constexpr (is_compensated) std::fill_n(errors_, count, 0.0);
  }

  HWY_INLINE void add(Index i, double x) const {
    const double sum = sums_[i] + x;
    if constexpr (is_compensated) errors_[i] += rounding_error(sums_[i], x, sum);
    sums_[i] = sum;
  }

  HWY_INLINE void add(Index i, const Totals& other) const {
    add(i, other.sums_[i]);
    if constexpr (is_compensated) errors_[i] += other.errors_[i];
  }

  HWY_INLINE double operator[](Index i) const {
    // The error of a sum that met an infinity is NaN.
    if constexpr (is_compensated) return sums_[i] + (is_nan(errors_[i]) ? 0 : errors_[i]);
    return sums_[i];
  }

  const double* divided(Index count, double divisor) const {
    if constexpr (is_compensated) {
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) sums_[i] = (*this)[i];
    }
    if (divisor != 1) {
      for (Index i = 0; i < count; ++i) sums_[i] /= divisor;
    }
    return sums_;
  }

private:
  static constexpr bool is_compensated = sizeof(T) == sizeof(double);
  double* sums_;
  double* errors_;
};

/// Hands the lines to `R::take_rows` in groups of eight, and the rest in as few as can be. A group
/// has a line from each eighth of the tile, so that memory serves eight long streams.
template <class R>
void take_across(const Lines& lines, const States& given) {
  States states = given;
  const Index share = lines.length / 8;
  Lines apart = lines;
  apart.pitch *= share;
  for (Index row = 0; row < share; ++row, states.taken += 8)
    R::template take_rows<8>(lines.line<typename R::Input>(row), apart, states);
  for (Index row = 8 * share; row < lines.length;) {
    const Index rows = std::min<Index>(lines.length - row, 4);
    const auto take = rows == 4   ? R::template take_rows<4>
                      : rows == 3 ? R::template take_rows<3>
                      : rows == 2 ? R::template take_rows<2>
                                  : R::template take_rows<1>;
    take(lines.line<typename R::Input>(row), lines, states);
    row += rows;
    states.taken += rows;
  }
}

}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
