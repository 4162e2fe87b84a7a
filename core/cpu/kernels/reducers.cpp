// Kernels that fold elements into a running value, or find the place of an extreme.
#include "cpu/kernels/reducers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/reducers.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

struct Multiplying;

/// Hands `R::take_lines` as many lines at a time as it has streams, each from its own part of the
/// tile, and then the rest singly.
template <class R>
void take_along(const Lines& lines, const States& states) {
  const Index share = states.count / R::streams;
  for (Index i = 0; i < share; ++i) R::template take_lines<R::streams>(lines, states, i, share);
  for (Index i = share * R::streams; i < states.count; ++i)
    R::template take_lines<1>(lines, states, i, 0);
}

/// A reduction that combines elements into one running value by `How::combine`.
template <class T, class Running, class How>
struct Fold : ReducerDefaults {
  using Input = T;
  using Result = Running;
  using Value = Stored<Running>;
  static constexpr int arrays = sizeof(Value) > 8 ? 2 : 1;
  // One part of a product could overflow while another is zero, and the two would make a NaN.
  static constexpr bool may_split = !(Inexact<T> && std::is_same_v<How, Multiplying>);
  static constexpr Hazard hazard = may_split ? Hazard::none : Hazard::overflow_or_underflow;

  static HWY_INLINE Value read(Stored<T> x) { return convert<Running>(static_cast<T>(x)); }

  static void start(const States& states) {
    std::fill_n(states.array<Value>(0), states.count, How::template identity<Running>());
  }

  static constexpr bool has_vectors =
      NDX_HAS_VECTORS && (Float<T> || (IntegerElement<T> && sizeof(T) == 4)) && requires {
    How::is_greatest;
  };
  /// Memory serves several lines side by side faster than one.
  static constexpr Index streams = has_vectors ? 4 : 1;

  /// Takes `count` elements of each of `lines` lines, which are `pitch` apart, into their values.
  template <Index lines>
  static HWY_INLINE void fold(const Stored<T>* x, Index pitch, Index count, Value* values,
                              [[maybe_unused]] bool prefetches) {
    if constexpr (has_vectors) {
      if (count >= Index{hn::MaxLanes(hn::ScalableTag<T>())})
        return How::template fold_vectors<lines>(x, pitch, count, values, prefetches);
    }
    for (Index line = 0; line < lines; ++line) {
      Value value = values[line];
      Index i = 0;
      if constexpr (requires { How::fold_abreast(x, count, value); }) {
        if (count >= 64) i = How::fold_abreast(x + line * pitch, count, value);
      }
      for (; i < count; ++i) value = How::combine(value, read(x[line * pitch + i]));
      values[line] = value;
    }
  }

  template <Index count>
  static void take_lines(const Lines& lines, const States& states, Index first, Index step) {
    auto* values = states.array<Value>(0) + first;
    Value folded[count];
    for (Index k = 0; k < count; ++k) folded[k] = values[k * step];
    fold<count>(lines.line<Stored<T>>(first), step * lines.pitch, lines.length, folded,
                lines.is_distant);
    for (Index k = 0; k < count; ++k) values[k * step] = folded[k];
  }

  static constexpr auto along = take_along<Fold>;

  static void across(const Lines& lines, const States& states) {
    auto* values = states.array<Value>(0);
    const Index count = states.count;
    Index row = 0;
    for (const Index pitch = lines.pitch;
         (IntegerElement<T> || has_vectors) && row + 4 <= lines.length; row += 4) {
      const Stored<T>* x = lines.line<Stored<T>>(row);
      Index done = 0;
      if constexpr (has_vectors) done = How::fold_four_rows(x, pitch, count, values);
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = done; i < count; ++i) {
        Value value = values[i];
        for (Index k = 0; k < 4; ++k) value = How::combine(value, read(x[k * pitch + i]));
        values[i] = value;
      }
    }
    for (; row < lines.length; ++row) {
      const Stored<T>* x = lines.line<Stored<T>>(row);
      NDX_INDEPENDENT_ITERATIONS
      for (Index i = 0; i < count; ++i) values[i] = How::combine(values[i], read(x[i]));
    }
  }

  static void merge(const States& later, const States& states) {
    Fold<Running, Running, How>::across({later.array<Value>(0), 0, 1, 0, false}, states);
  }

  static const void* finish(const States& states, double) { return states.array<Value>(0); }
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

/// Narrow elements are added in as few bits as a line of them needs, so that a vector takes more.
template <class T>
struct NarrowSum : Fold<T, std::uint64_t, Adding> {
  using Partial = std::conditional_t<Boolean<T>, std::uint16_t, std::int32_t>;
  static_assert(ReducerDefaults::longest_line <= 1 << 15);

  static HWY_INLINE Partial plus(Partial sum, Stored<T> x) {
    return static_cast<Partial>(sum + static_cast<T>(x));
  }

  static void along(const Lines& lines, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      const Stored<T>* x = lines.line<Stored<T>>(i);
      Partial sum = 0;
      for (Index k = 0; k < lines.length; ++k) sum = plus(sum, x[k]);
      states.array<std::uint64_t>(0)[i] += sum;
    }
  }

  static void across(const Lines& lines, const States& states) {
    constexpr Index strip = 512;
    Partial sums[strip];
    for (Index first = 0; first < states.count; first += strip) {
      const Index count = std::min(strip, states.count - first);
      std::fill_n(sums, count, 0);
      for (Index row = 0; row < lines.length; ++row) {
        const Stored<T>* x = lines.line<Stored<T>>(row) + first;
        for (Index i = 0; i < count; ++i) sums[i] = plus(sums[i], x[i]);
      }
      auto* totals = states.array<std::uint64_t>(0) + first;
      for (Index i = 0; i < count; ++i) totals[i] += sums[i];
    }
  }
};

struct Multiplying {
  template <class T>
  static T identity() {
    return 1;
  }
  template <class T>
  static T combine(T a, T b) {
    return product_of(a, b);
  }

  /// Takes some elements into `product`, in several chains that overlap, and returns how many.
  template <IntegerElement T>
  static HWY_INLINE Index fold_abreast(const T* x, Index count, T& product) {
    T parts[] = {product, 1, 1, 1};
    Index done = 0;
    for (; done + 8 <= count; done += 8) {
      for (Index k = 0; k < 4; ++k) parts[k] *= x[done + 2 * k] * x[done + 2 * k + 1];
    }
    product = parts[0] * parts[1] * parts[2] * parts[3];
    return done;
  }

  /// This takes none unless the product stays finite, as the order decides what infinities give.
  template <ComplexElement T>
  static HWY_INLINE Index fold_abreast(const T* x, Index count, T& product) {
    constexpr Index abreast = 8;
    // checked_loop gives the reason why the parts lie apart.
    double reals[abreast];
    double imaginaries[abreast];
    std::fill_n(reals, abreast, 1);
    std::fill_n(imaginaries, abreast, 0);
    const auto* parts = reinterpret_cast<const double*>(x);
    Index done = 0;
    for (; done + abreast <= count; done += abreast, parts += 2 * abreast) {
      NDX_KEEP_AS_LOOP
      for (Index k = 0; k < abreast; ++k) {
        const double real = reals[k] * parts[2 * k] - imaginaries[k] * parts[2 * k + 1];
        imaginaries[k] = reals[k] * parts[2 * k + 1] + imaginaries[k] * parts[2 * k];
        reals[k] = real;
      }
    }
    T all = product;
    for (Index k = 0; k < abreast; ++k) all = product_of(all, T(reals[k], imaginaries[k]));
    if (!is_finite(all)) return 0;
    product = all;
    return done;
  }
};

/// The greatest or the least, where the first NaN beats everything, or else nothing.
template <bool greatest, bool skips_nan = false>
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
    if constexpr (skips_nan) return greatest ? x > best : x < best;
    if constexpr (Float<T>) return !(greatest ? x <= best : x >= best) & !is_nan(best);
    return (greatest ? is_less(best, x) : is_less(x, best)) || (is_nan(x) && !is_nan(best));
  }

  template <class T>
  static HWY_INLINE T combine(T best, T x) {
    return beats(x, best) ? x : best;
  }

  /// For integers whose comparison is slow, so that several must be under way. It takes at least
  /// 16 elements into `best`, and returns how many.
  template <IntegerElement T>
  requires(sizeof(T) == 8) static HWY_INLINE Index fold_abreast(const T* x, Index count, T& best) {
    constexpr Index abreast = 16;
    T bests[abreast];
    std::copy_n(x, abreast, bests);
    Index done = abreast;
    for (; done + abreast <= count; done += abreast) {
      NDX_KEEP_AS_LOOP
      for (Index k = 0; k < abreast; ++k) bests[k] = combine(bests[k], x[done + k]);
    }
    for (const T each : bests) best = combine(best, each);
    return done;
  }

#if NDX_HAS_VECTORS
  template <class V>
  static HWY_INLINE V pick(V a, V b) {
    return greatest ? hn::Max(a, b) : hn::Min(a, b);
  }

  template <class T>
  static HWY_INLINE Vector<T> load(const T* x) {
    const hn::ScalableTag<T> tag;
    const auto values = hn::LoadU(tag, x);
    if constexpr (!skips_nan) return values;
    return hn::IfThenElse(hn::Eq(values, values), values, hn::Set(tag, identity<T>()));
  }

  /// Takes as many columns as fill whole vectors into their values, and returns how many.
  template <class T>
  static HWY_INLINE Index fold_four_rows(const T* x, Index pitch, Index count, T* values) {
    const hn::ScalableTag<T> tag;
    constexpr Index width = hn::MaxLanes(tag);
    Index i = 0;
    for (; i + width <= count; i += width) {
      auto best = hn::LoadU(tag, values + i);
      auto no_nan = hn::Eq(best, best);
      HWY_UNROLL(4)
      for (Index row = 0; row < 4; ++row) {
        const auto next = load(x + row * pitch + i);
        best = pick(next, best);
        no_nan = hn::And(no_nan, hn::Eq(next, next));
      }
      if constexpr (Float<T> && !skips_nan)
        best = hn::IfThenElse(no_nan, best, hn::Set(tag, std::numeric_limits<T>::quiet_NaN()));
      hn::StoreU(best, tag, values + i);
    }
    return i;
  }

  /// For at least one vector of elements; the last may overlap the one before it.
  template <Index lines, class T>
  static HWY_INLINE void fold_vectors(const T* x, Index pitch, Index count, T* values,
                                      bool prefetches) {
    const hn::ScalableTag<T> tag;
    constexpr Index width = hn::MaxLanes(tag);
    Vector<T> best[lines];
    hn::Mask<hn::ScalableTag<T>> no_nan[lines];
    for (Index k = 0; k < lines; ++k) {
      best[k] = load(x + k * pitch + count - width);
      no_nan[k] = hn::Eq(best[k], best[k]);
    }
    Index i = 0;
    for (; i + 4 * width <= count; i += 4 * width) {
      HWY_UNROLL(4)
      for (Index k = 0; k < lines; ++k) {
        const T* at = x + k * pitch + i;
        if (prefetches && lines == 1) prefetch_ahead<4 * width>(at);
        const auto a = load(at);
        const auto b = load(at + width);
        const auto c = load(at + 2 * width);
        const auto d = load(at + 3 * width);
        best[k] = pick(best[k], pick(pick(a, b), pick(c, d)));
        if constexpr (Float<T> && !skips_nan)
          no_nan[k] = hn::And(no_nan[k], hn::And(hn::And(hn::Eq(a, a), hn::Eq(b, b)),
                                                 hn::And(hn::Eq(c, c), hn::Eq(d, d))));
      }
    }
    HWY_UNROLL(4)
    for (Index k = 0; k < lines; ++k) {
      for (Index rest = i; rest + width < count; rest += width) {
        const auto a = load(x + k * pitch + rest);
        best[k] = pick(best[k], a);
        no_nan[k] = hn::And(no_nan[k], hn::Eq(a, a));
      }
      const T found =
          hn::GetLane(greatest ? hn::MaxOfLanes(tag, best[k]) : hn::MinOfLanes(tag, best[k]));
      values[k] = combine(
          values[k], hn::AllTrue(tag, no_nan[k]) ? found : std::numeric_limits<T>::quiet_NaN());
    }
  }
#endif
};

/// The position of the first extreme. The state is the extreme so far, and its position.
template <class T, class How>
struct Position : ReducerDefaults {
  using Input = T;
  using Result = Index;
  using Values = Fold<T, T, How>;
  using Value = typename Values::Value;
  static constexpr int arrays = Values::arrays + 1;
  static constexpr Index streams = Values::streams;

  static Index* positions(const States& states) { return states.array<Index>(Values::arrays); }

  static void start(const States& states) {
    Values::start(states);
    std::fill_n(positions(states), states.count, 0);
  }

  /// The first place of `best`, which is among the `count` elements.
  static HWY_INLINE Index find(const Value* x, [[maybe_unused]] Index count, Value best) {
    Index at = 0;
#if NDX_HAS_VECTORS
    if constexpr (Float<T> || IntegerElement<T>) {
      const hn::ScalableTag<T> tag;
      constexpr Index width = hn::MaxLanes(tag);
      for (; at + width <= count && !is_nan(best); at += width) {
        const auto found = hn::Eq(hn::LoadU(tag, x + at), hn::Set(tag, best));
        if (!hn::AllFalse(tag, found)) return at + hn::FindFirstTrue(tag, found);
      }
    }
#endif
    while (How::beats(best, Values::read(x[at]))) ++at;
    return at;
  }

  /// Finds the best block at the speed of a plain maximum, and searches only that one.
  template <Index count>
  static void take_lines(const Lines& lines, const States& states, Index first, Index step) {
    constexpr Index block = 512;
    const Value* x = lines.line<Stored<T>>(first);
    const Index pitch = step * lines.pitch;
    auto* values = states.array<Value>(0) + first;
    Value best[count];
    Index at[count];
    for (Index k = 0; k < count; ++k) best[k] = values[k * step];
    std::fill_n(at, count, -1);
    for (Index i = 0; i < lines.length; i += block) {
      Value before[count];
      std::copy_n(best, count, before);
      Values::template fold<count>(x + i, pitch, std::min(block, lines.length - i), best,
                                   lines.is_distant);
      for (Index k = 0; k < count; ++k) at[k] = How::beats(best[k], before[k]) ? i : at[k];
    }
    for (Index k = 0; k < count; ++k) {
      if (at[k] < 0) continue;
      values[k * step] = best[k];
      positions(states)[first + k * step] =
          lines.position + at[k] + find(x + k * pitch + at[k], lines.length - at[k], best[k]);
    }
  }

  static constexpr auto along = take_along<Position>;

  static void visit_row(const Value* x, Index position, const States& states, Index first) {
    auto* values = states.array<Value>(0);
    Index* places = positions(states);
    const Index count = states.count;
    NDX_INDEPENDENT_ITERATIONS
    for (Index i = first; i < count; ++i) {
      const Value candidate = Values::read(x[i]);
      const bool wins = How::beats(candidate, values[i]);
      values[i] = wins ? candidate : values[i];
      places[i] = wins ? position : places[i];
    }
  }

  /// Visits eight rows of as many results as fill whole vectors, and returns how many that was.
  static Index visit_eight_rows([[maybe_unused]] const Lines& lines, [[maybe_unused]] Index top,
                                [[maybe_unused]] const States& states) {
    Index i = 0;
#if NDX_HAS_VECTORS
    if constexpr (Float<T>) {
      const hn::ScalableTag<T> tag;
      constexpr Index width = hn::MaxLanes(tag);
      const T* x = lines.line<T>(top);
      const Index pitch = lines.pitch;
      const Index position = lines.position + top;
      const bool prefetches = lines.is_distant;
      auto* values = states.array<T>(0);
      Index* places = positions(states);
      for (const Index count = states.count; i + width <= count; i += width) {
        if (prefetches) prefetch_rows<8, width>(x + i, pitch);
        auto best = hn::LoadU(tag, values + i);
        auto winner = hn::Set(tag, -1);
        HWY_UNROLL(8)
        for (int row = 0; row < 8; ++row) {
          const auto candidate = hn::LoadU(tag, x + row * pitch + i);
          const auto loses = How::is_greatest ? hn::Le(candidate, best) : hn::Ge(candidate, best);
          const auto wins = hn::AndNot(loses, hn::Eq(best, best));
          best = hn::IfThenElse(wins, candidate, best);
          winner = hn::IfThenElse(wins, hn::Set(tag, static_cast<T>(row)), winner);
        }
        hn::StoreU(best, tag, values + i);
        HWY_ALIGN T winners[width];
        hn::Store(winner, tag, winners);
        NDX_KEEP_AS_LOOP
        for (Index k = 0; k < width; ++k) {
          const Index row = static_cast<std::int32_t>(winners[k]);
          places[i + k] = row < 0 ? places[i + k] : position + row;
        }
      }
    }
#endif
    return i;
  }

  static void across(const Lines& lines, const States& states) {
    for (Index top = 0; top < lines.length; top += 8) {
      const Index end = std::min(top + 8, lines.length);
      const Index done = end - top < 8 ? 0 : visit_eight_rows(lines, top, states);
      for (Index row = top; row < end && done < states.count; ++row)
        visit_row(lines.line<Stored<T>>(row), lines.position + row, states, done);
    }
  }

  static void merge(const States& later, const States& states) {
    for (Index i = 0; i < states.count; ++i) {
      if (!How::beats(later.array<Value>(0)[i], states.array<Value>(0)[i])) continue;
      states.array<Value>(0)[i] = later.array<Value>(0)[i];
      positions(states)[i] = positions(later)[i];
    }
  }

  static const void* finish(const States& states, double) { return positions(states); }
};

template <class T>
Reducer reducer_for(Accumulation kind) {
  using Wide = std::conditional_t<ComplexElement<T>, std::complex<double>, std::uint64_t>;
  switch (kind) {
    case Accumulation::squared_deviation: return spread_reducer(dtype_of<T>);
    case Accumulation::sum:
    case Accumulation::squares:
      // The low 64 bits of a sum do not depend on its sign.
      if constexpr (std::integral<T> && sizeof(T) <= 2) {
        return reducer_of<NarrowSum<T>>();
      } else if constexpr (std::integral<T>) {
        return reducer_of<Fold<T, std::uint64_t, Adding>>();
      }
      return float_sum_reducer(kind, dtype_of<T>);
    case Accumulation::product:
      if constexpr (Float<T>) return float_product_reducer(dtype_of<T>);
      return reducer_of<Fold<Wide, Wide, Multiplying>>();
    case Accumulation::min: return reducer_of<Fold<T, T, Extreme<false>>>();
    case Accumulation::max: return reducer_of<Fold<T, T, Extreme<true>>>();
    case Accumulation::argmin: return reducer_of<Position<T, Extreme<false>>>(true);
    case Accumulation::argmax: break;
  }
  return reducer_of<Position<T, Extreme<true>>>(true);
}

Reducer lookup(Accumulation kind, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) {
    return reducer_for<std::conditional_t<HalfElement<T>, float, T>>(kind);
  });
}

template <Float T>
Reducer extreme_number(Accumulation kind) {
  return kind == Accumulation::max ? reducer_of<Fold<T, T, Extreme<true, true>>>()
                                   : reducer_of<Fold<T, T, Extreme<false, true>>>();
}

Reducer lookup_for_numbers(Accumulation kind, DType dtype) {
  if (kind == Accumulation::sum) return number_sum_reducer(dtype);
  return dtype == DType::float64 ? extreme_number<double>(kind) : extreme_number<float>(kind);
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

Reducer find_reducer(Accumulation kind, DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup);
  return best(kind, dtype);
}

Reducer number_reducer(Accumulation kind, DType dtype) {
  static const auto best = NDX_BEST_COPY(lookup_for_numbers);
  return best(kind, dtype);
}

}  // namespace ndx::kernels
#endif
