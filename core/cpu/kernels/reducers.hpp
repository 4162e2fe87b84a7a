// The inner loops of reductions. Each works on the running states of several results at once.
#pragma once

#include <cstddef>

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

enum class Accumulation { sum, squares, squared_deviation, product, min, max, argmin, argmax };

/// How a running value may leave the range of its floats although the result is within it.
enum class Hazard { none, overflow, overflow_or_underflow };

/// The states of `count` results, as arrays whose meaning is the reducer's own. Each has room for
/// eight bytes a result; wider values spill into the next.
struct States {
  static constexpr int most_arrays = 5;

  std::byte* memory;
  Index array_bytes;
  Index count;
  Index taken;  // how many elements each result has had

  template <class T>
  T* array(int nth) const {
    return reinterpret_cast<T*>(memory + nth * array_bytes);
  }
};

/// Contiguous lines, `pitch` elements apart, that bring `length` more elements to each result.
struct Lines {
  const void* data;
  Index pitch;
  Index length;
  Index position;   // how many elements of each result come before these
  bool is_distant;  // whether they lie beyond the nearer caches, so that prefetching pays

  template <class T>
  const T* line(Index nth) const {
    return static_cast<const T*>(data) + nth * pitch;
  }
};

/// What a reducer has unless it says otherwise.
struct ReducerDefaults {
  /// It bounds how many terms a sum adds before it corrects for rounding.
  static constexpr Index longest_line = 4096;
  static constexpr bool may_split = true;
  static constexpr bool is_light = false;
  static constexpr Hazard hazard = Hazard::none;
  static constexpr std::nullptr_t packed = nullptr;
};

inline constexpr Index longest_packed_line = 8;

struct Reducer {
  DType input;
  DType result;
  /// Whether elements must arrive in C order. If not, the states hold values as wide as `result`.
  bool needs_order;
  bool may_split;      // whether a result may be merged from parts
  bool is_light;       // whether it is as quick as reading alone, so that threads pay later
  Hazard hazard;       // against which scaled_reducer is proof
  int arrays;          // of its states
  Index longest_line;  // that `along` takes

  void (*start)(const States&);
  /// Each result has a line of its own.
  void (*along)(const Lines&, const States&);
  /// Each line has one element for every result.
  void (*across)(const Lines&, const States&);
  /// Takes in the states of the elements that come next.
  void (*merge)(const States& later, const States&);
  /// Returns the results, which live in the states. Sums of floats are divided by `divisor`.
  const void* (*finish)(const States&, double divisor);
  /// If not null, does all of that at once for `count` lines of 2 to longest_packed_line elements
  /// that follow each other without a gap. These results have the input's dtype.
  void (*packed)(const Lines&, Index count, double divisor, void* results);
};

/// The reducer for elements of `dtype`, which may need converting to its input. Complex
/// elements have the squares of their two parts summed apart. squares takes no integers, and
/// squared_deviation floats alone.
Reducer find_reducer(Accumulation, DType dtype);

/// The part of that which serves sums of floats and of their squares.
Reducer float_sum_reducer(Accumulation, DType dtype);

/// The part that serves squared deviations of float32 or float64.
Reducer spread_reducer(DType dtype);

/// The sum, the min or the max of those float32 or float64 elements that are not NaN.
Reducer number_reducer(Accumulation, DType dtype);

/// The part of that which serves sums.
Reducer number_sum_reducer(DType dtype);

/// The part that serves products of float32 or float64.
Reducer float_product_reducer(DType dtype);

/// A slower sum of floats, or product of complex numbers, that has no hazard.
Reducer scaled_reducer(Accumulation);

/// From a class with a member for each field.
template <class R>
Reducer reducer_of(bool needs_order = false) {
  return {dtype_of<typename R::Input>,
          dtype_of<typename R::Result>,
          needs_order,
          R::may_split,
          R::is_light,
          R::hazard,
          R::arrays,
          R::longest_line,
          R::start,
          R::along,
          R::across,
          R::merge,
          R::finish,
          R::packed};
}

}  // namespace ndx::kernels
