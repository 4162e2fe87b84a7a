// Kernels that sum floats, their squares and their squared deviations.
#include <algorithm>
#include <array>
#include <type_traits>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/reducers.hpp"
#include "cpu/kernels/scaled_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/sums.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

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

struct UnlessNan {
  template <class T>
  HWY_INLINE T operator()(const T* x) const {
    return is_nan(*x) ? 0 : *x;
  }
  template <class T>
  static HWY_INLINE Lanes of_lanes(const T* x) {
    const Lanes values = Itself::of_lanes(x);
    return hn::IfThenElseZero(hn::Eq(values, values), values);
  }
};

struct Squared {
  template <class T>
  HWY_INLINE double operator()(const T* x) const {
    return static_cast<double>(*x) * *x;
  }
  template <class T>
  static HWY_INLINE Lanes of_lanes(const T* x) {
    const Lanes values = Itself::of_lanes(x);
    return values * values;
  }
};

struct Distance {
  template <class T>
  HWY_INLINE double operator()(const T* x) const {
    return *x - origin;
  }
  template <class T>
  HWY_INLINE Lanes of_lanes(const T* x) const {
    return Itself::of_lanes(x) - hn::Set(LaneTag(), origin);
  }
  double origin;
};

struct SquaredDeviation {
  template <class T>
  HWY_INLINE double operator()(const T* x) const {
    const double deviation = distance(x) - mean;
    return deviation * deviation;
  }
  template <class T>
  HWY_INLINE Lanes of_lanes(const T* x) const {
    const Lanes deviation = distance.of_lanes(x) - hn::Set(LaneTag(), mean);
    return deviation * deviation;
  }
  Distance distance;
  double mean;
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

template <class T, class Term>
HWY_INLINE double line_sum(const T* x, Index count, Term term, bool prefetches) {
  double total = 0;
  line_sums<1>(x, 0, count, term, prefetches, &total);
  return total;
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

/// Calls `take(i)` for the `count` columns of the `rows` lines from `x` on, in a vectorised loop.
template <Index rows, class T, class Take>
HWY_INLINE void for_each_column(const T* x, const Lines& lines, Index count, Take take) {
  constexpr Index strip = 64 / sizeof(T);
  const Index pitch = lines.pitch;
  Index done = 0;
  for (const Index end = rows == 8 && lines.is_distant ? count : 0; done + strip <= end;
       done += strip) {
    prefetch_rows<rows, strip>(x + done, pitch);
    NDX_KEEP_AS_LOOP
    for (Index i = 0; i < strip; ++i) take(done + i);
  }
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = done; i < count; ++i) take(i);
}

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

/// With two `parts`, a line has its even and its odd elements added to two results.
template <Float T, class Term = Itself, Index parts = 1>
struct FloatSum : ReducerDefaults {
  using Input = T;
  using Result = double;
  static constexpr int arrays = 2;
  static constexpr Index streams = 4;
  /// What is summed before the rounding is corrected.
  static constexpr Index piece = sizeof(T) == 4 ? 4096 : 1024;
  static constexpr Index longest_line = Index{1} << 20;
  static constexpr bool is_light = true;
  static constexpr Hazard hazard = Hazard::overflow;

  static void start(const States& states) { Totals<T>(states, 0).clear(states.count); }

  /// Adds each of `count` lines to a result: `first`, and those that are `step` apart.
  template <Index count>
  static HWY_INLINE void add_lines(const T* x, Index pitch, Index length, bool prefetches,
                                   Totals<T> totals, Index first, Index step) {
    for (Index done = 0; done < length; done += piece) {
      double sums[count * parts];
      line_sums<count, parts>(x + done, pitch, std::min(length - done, piece), Term{}, prefetches,
                              sums);
      for (Index k = 0; k < count * parts; ++k)
        totals.add((first + k / parts * step) * parts + k % parts, sums[k]);
    }
  }

  template <Index length>
  static void sum_packed(const Lines& lines, Index count, T* HWY_RESTRICT sums) {
    constexpr Index batch = 32;
    const T* x = lines.line<T>(0);
    // Adding zero makes a sum of negative zeros what it is in a longer line.
    const auto sum = [&](Index i) { sums[i] = tree_sum<length>(x + i * length, 1, Term{}) + 0; };
    Index done = 0;
    for (; done + batch <= count; done += batch) {
      if (lines.is_distant) prefetch_ahead<batch * length>(x + done * length);
      NDX_KEEP_AS_LOOP
      for (Index i = 0; i < batch; ++i) sum(done + i);
    }
    for (; done < count; ++done) sum(done);
  }

  static void packed(const Lines& lines, Index count, double divisor, void* results) {
    static constexpr std::array kernels{sum_packed<2>, sum_packed<3>, sum_packed<4>, sum_packed<5>,
                                        sum_packed<6>, sum_packed<7>, sum_packed<8>};
    static_assert(kernels.size() + 1 == longest_packed_line);
    auto* sums = static_cast<T*>(results);
    kernels[lines.length - 2](lines, count, sums);
    if (divisor == 1) return;
    for (Index i = 0; i < count; ++i) sums[i] = static_cast<T>(sums[i] / divisor);
  }

  static void along(const Lines& lines, const States& states) {
    const Totals<T> totals(states, 0);
    const Index share = states.count / streams;
    for (Index i = 0; i < share; ++i) {
      add_lines<streams>(lines.line<T>(i), share * lines.pitch, lines.length, false, totals, i,
                         share);
    }
    const Index part = lines.length / (streams * piece) * piece;
    for (Index i = share * streams; i < states.count; ++i) {
      const T* x = lines.line<T>(i);
      add_lines<streams>(x, part, part, false, totals, i, 0);
      add_lines<1>(x + streams * part, 0, lines.length - streams * part, lines.is_distant, totals,
                   i, 0);
    }
  }

  template <Index rows>
  static void take_rows(const T* x, const Lines& lines, const States& states) {
    const Totals<T> totals(states, 0);
    const Index pitch = lines.pitch;
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) totals.add(i, tree_sum<rows>(x + i, pitch, Term{}));
  }

  static constexpr auto across = take_across<FloatSum>;

  static void merge(const States& later, const States& states) {
    const Totals<T> totals(states, 0);
    const Totals<T> others(later, 0);
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) totals.add(i, others);
  }

  static const void* finish(const States& states, double divisor) {
    return Totals<T>(states, 0).divided(states.count, divisor);
  }
};

/// Its results are doubles, which show any overflow.
template <Float T>
struct Squares : FloatSum<T, Squared> {
  static constexpr Hazard hazard = Hazard::none;
  static constexpr std::nullptr_t packed = nullptr;
};

/// The sums of the real and of the imaginary parts, whose states alternate as the parts do.
template <Float T, class Term>
struct ComplexSum : ReducerDefaults {
  using Input = std::complex<T>;
  using Result = std::complex<double>;
  using Parts = FloatSum<T, Term>;
  static constexpr int arrays = 2 * Parts::arrays;
  static constexpr Index longest_line = Parts::longest_line;
  static constexpr bool is_light = true;
  static constexpr Hazard hazard = std::is_same_v<Term, Itself> ? Hazard::overflow : Hazard::none;

  static States of_parts(const States& states) {
    return {states.memory, 2 * states.array_bytes, 2 * states.count, states.taken};
  }

  static void start(const States& states) { Parts::start(of_parts(states)); }

  static void along(const Lines& lines, const States& states) {
    FloatSum<T, Term, 2>::along(
        {lines.data, 2 * lines.pitch, 2 * lines.length, 0, lines.is_distant},
        {states.memory, 2 * states.array_bytes, states.count, states.taken});
  }

  static void across(const Lines& lines, const States& states) {
    Parts::across({lines.data, 2 * lines.pitch, lines.length, 0, lines.is_distant},
                  of_parts(states));
  }

  static void merge(const States& later, const States& states) {
    Parts::merge(of_parts(later), of_parts(states));
  }

  static const void* finish(const States& states, double divisor) {
    return Parts::finish(of_parts(states), divisor);
  }
};

template <class Term>
Reducer complex_sum(DType dtype) {
  return dtype == DType::complex128 ? reducer_of<ComplexSum<double, Term>>()
                                    : reducer_of<ComplexSum<float, Term>>();
}

/// The sum of squared deviations from the mean, in one pass over memory. A group of elements, which
/// is in the cache, is summed about its own mean, and groups are joined by the formula of Chan,
/// Golub and LeVeque. Measuring from the first element keeps the digits of close values.
template <Float T>
class Spread : public ReducerDefaults {
public:
  using Input = T;
  using Result = double;
  static constexpr int arrays = 5;

  static void start(const States& states) {
    const Spread spread(states, 1);
    spread.squares_.clear(states.count);
    spread.sums_.clear(states.count);
  }

  static void along(const Lines& lines, const States& states) {
    const Spread spread(states, lines.length);
    for (Index i = 0; i < states.count; ++i) {
      const T* x = lines.line<T>(i);
      const double origin = states.taken == 0 ? spread.origins_[i] = x[0] : spread.origins_[i];
      const double sum = line_sum(x, lines.length, Distance{origin}, lines.is_distant);
      const SquaredDeviation term{{origin}, sum * spread.per_new_};
      spread.join(i, sum, line_sum(x, lines.length, term, false));
    }
  }

  template <Index rows>
  static void take_rows(const T* x, const Lines& lines, const States& states) {
    const Spread spread(states, rows);
    const Index pitch = lines.pitch;
    const Index count = states.count;
    if (states.taken == 0) std::copy_n(x, count, spread.origins_);
    for_each_column<rows>(x, lines, count, [=](Index i) {
      // Eight floats that are close add up exactly as doubles, so they need no origin.
      constexpr bool is_exact = sizeof(T) == 4 && rows == 8;
      const Distance distance{is_exact ? 0 : spread.origins_[i]};
      const double sum = tree_sum<rows>(x + i, pitch, distance);
      const double squares =
          tree_sum<rows>(x + i, pitch, SquaredDeviation{distance, sum * spread.per_new_});
      spread.join(i, is_exact ? sum - rows * spread.origins_[i] : sum, squares);
    });
  }

  static constexpr auto across = take_across<Spread>;

  static void merge(const States& later, const States& states) {
    const Spread spread(states, later.taken);
    const Spread other(later, 1);
    const auto new_count = static_cast<double>(later.taken);
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) {
      const double moved = other.origins_[i] - spread.origins_[i];
      spread.join(i, other.sums_[i] + moved * new_count, other.squares_[i]);
    }
  }

  static const void* finish(const States& states, double divisor) {
    return Totals<T>(states, 0).divided(states.count, divisor);
  }

private:
  /// For taking in `added` more elements of each result.
  Spread(const States& states, Index added)
      : squares_(states, 0),
        sums_(states, 2),
        origins_(states.array<double>(4)),
        per_old_(states.taken > 0 ? 1 / static_cast<double>(states.taken) : 0),
        per_new_(1 / static_cast<double>(added)),
        weight_(states.taken > 0 ? 1 / (per_old_ + per_new_) : 0) {}

  HWY_INLINE void join(Index i, double sum, double squares) const {
    const double gap = sum * per_new_ - sums_[i] * per_old_;
    squares_.add(i, squares + gap * weight_ * gap);
    sums_.add(i, sum);
  }

  Totals<T> squares_;
  Totals<T> sums_;
  double* origins_;
  double per_old_;
  double per_new_;
  double weight_;
};

Reducer lookup(Accumulation kind, DType dtype) {
  if (is_complex(dtype))
    return kind == Accumulation::sum ? complex_sum<Itself>(dtype) : complex_sum<Squared>(dtype);
  const bool is_wide = dtype == DType::float64;
  if (kind == Accumulation::sum)
    return is_wide ? reducer_of<FloatSum<double>>() : reducer_of<FloatSum<float>>();
  if (kind == Accumulation::squares)
    return is_wide ? reducer_of<Squares<double>>() : reducer_of<Squares<float>>();
  return is_wide ? reducer_of<Spread<double>>() : reducer_of<Spread<float>>();
}

Reducer lookup_number_sum(DType dtype) {
  return dtype == DType::float64 ? reducer_of<FloatSum<double, UnlessNan>>()
                                 : reducer_of<FloatSum<float, UnlessNan>>();
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer float_sum_reducer(Accumulation kind, DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup);
  return best(kind, dtype);
}

Reducer number_sum_reducer(DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup_number_sum);
  return best(dtype);
}

}  // namespace ndx::kernels
#endif
