// Kernels that reduce.
#include "kernels/reducers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reducers.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class T>
const Stored<T>* line_of(const Lines& lines, Index line) {
  return static_cast<const Stored<T>*>(lines.data) + line * lines.pitch;
}

/// Sums of floats or of their squared distances from a centre. Eight terms are added as a tree;
/// those go into a double, with its rounding error carried beside it if the terms are doubles too.
template <Float T, bool centred>
struct FloatSum {
  using Input = T;
  using Result = double;
  using Term = std::conditional_t<centred, double, T>;
  static constexpr bool compensated = sizeof(T) == sizeof(double);
  static constexpr Index lanes = 16;

  static HWY_INLINE Term term(T x, double centre) {
    if constexpr (centred) return (x - centre) * (x - centre);
    return x;
  }

  template <Index count>
  static HWY_INLINE Term tree(const T* x, Index step, double centre) {
    if constexpr (count == 1) {
      return term(*x, centre);
    } else {
      return tree<count / 2>(x, step, centre) + tree<count / 2>(x + count / 2 * step, step, centre);
    }
  }

  static HWY_INLINE void add(double* sums, double* errors, Index i, double x) {
    const double sum = sums[i] + x;
    if constexpr (compensated) {
      const double taken = sum - sums[i];
      errors[i] += (sums[i] - (sum - taken)) + (x - taken);
    }
    sums[i] = sum;
  }

  static void start(const States& states) {
    std::fill_n(states.first<double>(), states.count, 0.0);
    if constexpr (compensated) std::fill_n(states.second<double>(), states.count, 0.0);
  }

  static double line_sum(const T* x, Index count, double centre) {
    double total = 0;
    Index i = 0;
    if (count >= lanes) {
      double sums[lanes] = {};
      for (; i + 8 * lanes <= count; i += 8 * lanes) {
        NDX_KEEP_AS_LOOP
        for (Index k = 0; k < lanes; ++k) sums[k] += tree<8>(x + i + k, lanes, centre);
      }
      for (; i + lanes <= count; i += lanes) {
        NDX_KEEP_AS_LOOP
        for (Index k = 0; k < lanes; ++k) sums[k] += term(x[i + k], centre);
      }
      total = FloatSum<double, false>::tree<lanes>(sums, 1, 0);
    }
    for (; i < count; ++i) total += term(x[i], centre);
    return total;
  }

  static void along(const Lines& lines, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      const double sum =
          line_sum(line_of<T>(lines, i), lines.length, centred ? states.centres[i] : 0);
      add(states.first<double>(), states.second<double>(), i, sum);
    }
  }

  template <Index rows>
  static void add_rows(const T* x, Index pitch, const States& states) {
    auto* sums = states.first<double>();
    auto* errors = states.second<double>();
    const double* centres = states.centres;
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i)
      add(sums, errors, i, tree<rows>(x + i, pitch, centred ? centres[i] : 0));
  }

  static void across(const Lines& lines, const States& states) {
    Index row = 0;
    for (; row + 8 <= lines.length; row += 8)
      add_rows<8>(line_of<T>(lines, row), lines.pitch, states);
    for (; row + 2 <= lines.length; row += 2)
      add_rows<2>(line_of<T>(lines, row), lines.pitch, states);
    if (row < lines.length) add_rows<1>(line_of<T>(lines, row), lines.pitch, states);
  }

  static void merge(const States& later, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      add(states.first<double>(), states.second<double>(), i, later.first<double>()[i]);
      if constexpr (compensated) states.second<double>()[i] += later.second<double>()[i];
    }
  }

  static const void* finish(const States& states, double divisor) {
    auto* sums = states.first<double>();
    const Index count = states.count;
    if constexpr (compensated) {
      // The error of a sum that met an infinity is NaN.
      const auto* errors = states.second<double>();
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) sums[i] += is_nan(errors[i]) ? 0 : errors[i];
    }
    if (divisor != 1) {
      for (Index i = 0; i < count; ++i) sums[i] /= divisor;
    }
    return sums;
  }
};

/// A reduction that combines elements into one running value by `How::combine`.
template <class T, class Running, class How>
struct Fold {
  using Input = T;
  using Result = Running;
  using Value = Stored<Running>;

  static HWY_INLINE Value read(Stored<T> x) { return convert<Running>(static_cast<T>(x)); }

  static void start(const States& states) {
    std::fill_n(states.first<Value>(), states.count, How::template identity<Running>());
  }

  static Value fold(const Stored<T>* x, Index count, Value value) {
    Index i = 0;
#if NDX_HAS_VECTORS
    if constexpr (Float<T> && requires { How::is_greatest; })
      i = How::fold_vectors(x, count, value);
#endif
    for (; i < count; ++i) value = How::combine(value, read(x[i]));
    return value;
  }

  static void along(const Lines& lines, const States& states) {
    auto* values = states.first<Value>();
    for (Index i = 0; i < states.count; ++i)
      values[i] = fold(line_of<T>(lines, i), lines.length, values[i]);
  }

  static void across(const Lines& lines, const States& states) {
    auto* values = states.first<Value>();
    const Index count = states.count;
    for (Index row = 0; row < lines.length; ++row) {
      const Stored<T>* x = line_of<T>(lines, row);
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) values[i] = How::combine(values[i], read(x[i]));
    }
  }

  static void merge(const States& later, const States& states) {
    Fold<Running, Running, How>::across({later.first<Value>(), 0, 1, 0}, states);
  }

  static const void* finish(const States& states, double) { return states.first<Value>(); }
};

struct Adding {
  template <class T>
  static T identity() {
    return 0;
  }
  template <class T>
  static T combine(T a, T b) {
    return a + b;
  }
};

struct Multiplying {
  template <class T>
  static T identity() {
    return 1;
  }
  template <class T>
  static T combine(T a, T b) {
    if constexpr (ComplexElement<T>) return complex_product(a, b);
    return a * b;
  }
};

/// The greatest or the least, where the first NaN beats everything.
template <bool greatest>
struct Extreme {
  static constexpr bool is_greatest = greatest;

  template <class T>
  static T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (ComplexElement<T>) {
      return {identity<typename T::value_type>(), identity<typename T::value_type>()};
    } else if constexpr (Float<T>) {
      return greatest ? -Limits::infinity() : Limits::infinity();
    } else {
      return greatest ? Limits::min() : Limits::max();
    }
  }

  template <class T>
  static HWY_INLINE bool beats(T x, T best) {
    if constexpr (Float<T>) return !(greatest ? x <= best : x >= best) & !is_nan(best);
    return (greatest ? is_less(best, x) : is_less(x, best)) || (is_nan(x) && !is_nan(best));
  }

  template <class T>
  static HWY_INLINE T combine(T best, T x) {
    return beats(x, best) ? x : best;
  }

#if NDX_HAS_VECTORS
  template <class V>
  static HWY_INLINE V pick(V a, V b) {
    return greatest ? hn::Max(a, b) : hn::Min(a, b);
  }

  /// Folds whole pairs of vectors into `value`, and returns how many elements that was.
  template <Float T>
  static Index fold_vectors(const T* x, Index count, T& value) {
    const hn::ScalableTag<T> tag;
    constexpr Index width = hn::MaxLanes(tag);
    if (count < 2 * width) return 0;
    auto best = hn::Set(tag, identity<T>());
    auto no_nan = hn::Eq(best, best);
    Index i = 0;
    for (; i + 2 * width <= count; i += 2 * width) {
      const auto a = hn::LoadU(tag, x + i);
      const auto b = hn::LoadU(tag, x + i + width);
      best = pick(best, pick(a, b));
      no_nan = hn::And(no_nan, hn::And(hn::Eq(a, a), hn::Eq(b, b)));
    }
    const T found = hn::GetLane(greatest ? hn::MaxOfLanes(tag, best) : hn::MinOfLanes(tag, best));
    value = combine(value, hn::AllTrue(tag, no_nan) ? found : std::numeric_limits<T>::quiet_NaN());
    return i;
  }
#endif
};

/// The position of the first extreme. The state is the extreme so far, and its position.
template <class T, class How>
struct Position {
  using Input = T;
  using Result = Index;
  using Values = Fold<T, T, How>;
  using Value = typename Values::Value;

  static void start(const States& states) {
    Values::start(states);
    std::fill_n(states.second<Index>(), states.count, 0);
  }

  /// Finds the best block at the speed of a plain maximum, and searches only that one.
  static void along(const Lines& lines, const States& states) {
    constexpr Index block = 256;
    for (Index line = 0; line < states.count; ++line) {
      const Value* x = line_of<T>(lines, line);
      Value& best = states.first<Value>()[line];
      Index at = -1;
      for (Index i = 0; i < lines.length; i += block) {
        const Value folded = Values::fold(x + i, std::min(block, lines.length - i), best);
        if (How::beats(folded, best)) at = i;
        best = folded;
      }
      if (at < 0) continue;
      while (How::beats(best, Values::read(x[at]))) ++at;
      states.second<Index>()[line] = lines.position + at;
    }
  }

  template <int rows>
  static void visit_rows(const Value* x, Index pitch, Index position, const States& states) {
    auto* values = states.first<Value>();
    auto* positions = states.second<Index>();
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) {
      Value best = values[i];
      int winner = -1;
      for (int row = 0; row < rows; ++row) {
        const Value candidate = Values::read(x[row * pitch + i]);
        const bool wins = How::beats(candidate, best);
        best = wins ? candidate : best;
        winner = wins ? row : winner;
      }
      values[i] = best;
      positions[i] = winner < 0 ? positions[i] : position + winner;
    }
  }

  static void across(const Lines& lines, const States& states) {
    Index row = 0;
    if constexpr (Float<T>) {
      for (; row + 8 <= lines.length; row += 8)
        visit_rows<8>(line_of<T>(lines, row), lines.pitch, lines.position + row, states);
    }
    for (; row < lines.length; ++row)
      visit_rows<1>(line_of<T>(lines, row), lines.pitch, lines.position + row, states);
  }

  static void merge(const States& later, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      if (!How::beats(later.first<Value>()[i], states.first<Value>()[i])) continue;
      states.first<Value>()[i] = later.first<Value>()[i];
      states.second<Index>()[i] = later.second<Index>()[i];
    }
  }

  static const void* finish(const States& states, double) { return states.second<Index>(); }
};

template <class R>
Reducer reducer_of(bool needs_order = false) {
  return {dtype_of<typename R::Input>,
          dtype_of<typename R::Result>,
          needs_order,
          R::start,
          R::along,
          R::across,
          R::merge,
          R::finish};
}

template <class T>
Reducer summing(bool centred) {
  if constexpr (Float<T>) {
    return centred ? reducer_of<FloatSum<T, true>>() : reducer_of<FloatSum<T, false>>();
  } else if constexpr (std::integral<T>) {
    // The low 64 bits of a sum do not depend on its sign.
    return reducer_of<Fold<T, std::uint64_t, Adding>>();
  } else {
    return {};
  }
}

template <class T>
Reducer reducer_for(Reduction reduction) {
  using Wide = std::conditional_t<ComplexElement<T>, std::complex<double>,
                                  std::conditional_t<Float<T>, double, std::uint64_t>>;
  switch (reduction) {
    case Reduction::sum: return summing<T>(false);
    case Reduction::squared_deviation: return summing<T>(true);
    case Reduction::product: return reducer_of<Fold<Wide, Wide, Multiplying>>();
    case Reduction::min: return reducer_of<Fold<T, T, Extreme<false>>>();
    case Reduction::max: return reducer_of<Fold<T, T, Extreme<true>>>();
    case Reduction::argmin: return reducer_of<Position<T, Extreme<false>>>(true);
    case Reduction::argmax: break;
  }
  return reducer_of<Position<T, Extreme<true>>>(true);
}

Reducer lookup(Reduction reduction, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) {
    return reducer_for<std::conditional_t<HalfElement<T>, float, T>>(reduction);
  });
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer find_reducer(Reduction reduction, DType dtype) {
  return NDX_BEST_COPY(lookup)(reduction, dtype);
}

}  // namespace ndx::kernels
#endif
