// Kernels that sum floats, and their squared deviations.
#include <algorithm>

#include "kernels/dispatch.hpp"
#include "kernels/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sums.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// The sum of `term(x)` over `count` elements, added in pairs.
template <Index count, class T, class Term>
HWY_INLINE auto tree_sum(const T* x, Index step, Term term) {
  if constexpr (count == 1) {
    return term(*x);
  } else {
    return tree_sum<count / 2>(x, step, term) +
           tree_sum<count - count / 2>(x + count / 2 * step, step, term);
  }
}

struct Itself {
  template <class T>
  HWY_INLINE T operator()(T x) const {
    return x;
  }
};

struct Distance {
  HWY_INLINE double operator()(double x) const { return x - origin; }
  double origin;
};

struct SquaredDeviation {
  HWY_INLINE double operator()(double x) const {
    const double deviation = (x - origin) - mean;
    return deviation * deviation;
  }
  double origin;
  double mean;
};

/// A few terms at a time are added as a tree in their own type, and those sums as doubles. Lines
/// that are `pitch` apart take turns, as memory serves several streams faster than one.
template <Index lines, class T, class Term>
HWY_INLINE void line_sums(const T* x, Index pitch, Index count, Term term, bool prefetches,
                          double* totals) {
  constexpr Index lanes = 8;
  constexpr Index group = 256 / sizeof(T);
  const Index grouped = count & -group;
  const Index whole = count & -lanes;
  // Cleared by whole vectors: g++ would use narrower stores, which a wide load must wait for.
  double sums[lines][lanes];
  const hn::CappedTag<double, lanes> tag;
  for (auto& own : sums) {
    for (Index k = 0; k < lanes; k += hn::MaxLanes(tag)) hn::StoreU(hn::Zero(tag), tag, own + k);
  }
  for (Index done = 0; done < grouped; done += group) {
    for (Index line = 0; line < lines; ++line) {
      const T* first = x + line * pitch + done;
      if (prefetches) prefetch_ahead<group>(first);
      NDX_KEEP_AS_LOOP
      for (Index k = 0; k < lanes; ++k)
        sums[line][k] += tree_sum<group / lanes>(first + k, lanes, term);
    }
  }
  for (Index line = 0; line < lines; ++line, x += pitch) {
    double* own = sums[line];
    for (Index i = grouped; i < whole; i += lanes) {
      NDX_KEEP_AS_LOOP
      for (Index k = 0; k < lanes; ++k) own[k] += term(x[i + k]);
    }
    NDX_KEEP_AS_LOOP
    for (Index k = 0; k < 4; ++k) own[k] += own[k + 4];
    double total = tree_sum<4>(own, 1, Itself{});
    for (Index i = whole; i < count; ++i) total += term(x[i]);
    totals[line] = total;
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
    if constexpr (is_compensated) {
      const double taken = sum - sums_[i];
      errors_[i] += (sums_[i] - (sum - taken)) + (x - taken);
    }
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

/// Hands the lines to `R::take_rows` in groups of eight, and the rest in as few as can be.
template <class R>
void take_across(const Lines& lines, const States& given) {
  States states = given;
  for (Index row = 0; row < lines.length;) {
    const Index left = lines.length - row;
    const Index rows = left >= 8 ? 8 : std::min<Index>(left, 4);
    const auto take = rows == 8   ? R::template take_rows<8>
                      : rows == 4 ? R::template take_rows<4>
                      : rows == 3 ? R::template take_rows<3>
                      : rows == 2 ? R::template take_rows<2>
                                  : R::template take_rows<1>;
    take(lines.line<typename R::Input>(row), lines.pitch, states);
    row += rows;
    states.taken += rows;
  }
}

template <Float T>
struct FloatSum {
  using Input = T;
  using Result = double;
  static constexpr int arrays = 2;
  static constexpr Index streams = 4;
  /// What is summed before the rounding is corrected.
  static constexpr Index piece = sizeof(T) == 4 ? 4096 : 1024;
  static constexpr Index longest_line = 32768;

  static void start(const States& states) { Totals<T>(states, 0).clear(states.count); }

  /// Adds each of `count` lines to result `first`, or with a `step` of 1 to those from there on.
  template <Index count>
  static HWY_INLINE void add_lines(const T* x, Index pitch, Index length, bool prefetches,
                                   Totals<T> totals, Index first, Index step) {
    for (Index done = 0; done < length; done += piece) {
      double sums[count];
      line_sums<count>(x + done, pitch, std::min(length - done, piece), Itself{}, prefetches, sums);
      for (Index k = 0; k < count; ++k) totals.add(first + k * step, sums[k]);
    }
  }

  static void along(const Lines& lines, const States& states) {
    const Totals<T> totals(states, 0);
    Index i = 0;
    for (; lines.is_distant && i + streams <= states.count; i += streams)
      add_lines<streams>(lines.line<T>(i), lines.pitch, lines.length, false, totals, i, 1);
    // Short lines in the cache would spend as long on the general loop as on their terms.
    if (!lines.is_distant && lines.length <= piece) {
      for (; i < states.count; ++i)
        totals.add(i, line_sum(lines.line<T>(i), lines.length, Itself{}, false));
    }
    const Index part = lines.is_distant ? lines.length / (streams * piece) * piece : 0;
    for (; i < states.count; ++i) {
      const T* x = lines.line<T>(i);
      add_lines<streams>(x, part, part, false, totals, i, 0);
      add_lines<1>(x + streams * part, 0, lines.length - streams * part, lines.is_distant, totals,
                   i, 0);
    }
  }

  template <Index rows>
  static void take_rows(const T* x, Index pitch, const States& states) {
    const Totals<T> totals(states, 0);
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) totals.add(i, tree_sum<rows>(x + i, pitch, Itself{}));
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

/// The sum of squared deviations from the mean, in one pass over memory. A group of elements, which
/// is in the cache, is summed about its own mean, and groups are joined by the formula of Chan,
/// Golub and LeVeque. Measuring from the first element keeps the digits of close values.
template <Float T>
class Spread {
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
      const SquaredDeviation term{origin, sum * spread.per_new_};
      spread.join(i, sum, line_sum(x, lines.length, term, false));
    }
  }

  template <Index rows>
  static void take_rows(const T* x, Index pitch, const States& states) {
    const Spread spread(states, rows);
    const Index count = states.count;
    if (states.taken == 0) std::copy_n(x, count, spread.origins_);
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) {
      const double origin = spread.origins_[i];
      const double sum = tree_sum<rows>(x + i, pitch, Distance{origin});
      const SquaredDeviation term{origin, sum * spread.per_new_};
      spread.join(i, sum, tree_sum<rows>(x + i, pitch, term));
    }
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

Reducer lookup(Reduction reduction, DType dtype) {
  const bool is_wide = dtype == DType::float64;
  if (reduction == Reduction::sum)
    return is_wide ? reducer_of<FloatSum<double>>() : reducer_of<FloatSum<float>>();
  return is_wide ? reducer_of<Spread<double>>() : reducer_of<Spread<float>>();
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer float_sum_reducer(Reduction reduction, DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup);
  return best(reduction, dtype);
}

}  // namespace ndx::kernels
#endif
