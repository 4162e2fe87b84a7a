// Kernels that sum floats and their squares.
#include <algorithm>
#include <array>
#include <type_traits>

#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/reducers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/sums.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/summation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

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

Reducer lookup(Accumulation kind, DType dtype) {
  if (is_complex(dtype))
    return kind == Accumulation::sum ? complex_sum<Itself>(dtype) : complex_sum<Squared>(dtype);
  const bool is_wide = dtype == DType::float64;
  if (kind == Accumulation::sum)
    return is_wide ? reducer_of<FloatSum<double>>() : reducer_of<FloatSum<float>>();
  return is_wide ? reducer_of<Squares<double>>() : reducer_of<Squares<float>>();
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
