// The kernel of variances: squared deviations of floats from their mean.
#include <algorithm>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/spread.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/summation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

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

template <class T, class Term>
HWY_INLINE double line_sum(const T* x, Index count, Term term, bool prefetches) {
  double total = 0;
  line_sums<1>(x, 0, count, term, prefetches, &total);
  return total;
}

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

Reducer lookup(DType dtype) {
  return dtype == DType::float64 ? reducer_of<Spread<double>>() : reducer_of<Spread<float>>();
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer spread_reducer(DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup);
  return best(dtype);
}

}  // namespace ndx::kernels
#endif
