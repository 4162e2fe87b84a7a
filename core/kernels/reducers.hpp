// The inner loops of reductions. Each works on the running states of several results at once.
#pragma once

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

enum class Reduction { sum, squared_deviation, product, min, max, argmin, argmax };

/// The states of `count` results, as two arrays whose meaning is the reducer's own.
struct States {
  static constexpr Index first_bytes = 16;
  static constexpr Index second_bytes = 8;

  void* first_array;
  void* second_array;
  const double* centres;  // for squared_deviation
  Index count;

  template <class T>
  T* first() const {
    return static_cast<T*>(first_array);
  }
  template <class T>
  T* second() const {
    return static_cast<T*>(second_array);
  }
};

/// Contiguous lines, `pitch` elements apart, that bring `length` more elements to each result.
struct Lines {
  const void* data;
  Index pitch;
  Index length;
  Index position;  // how many elements of each result come before these
};

struct Reducer {
  DType input;
  DType result;
  bool needs_order;  // whether elements must arrive in C order

  void (*start)(const States&);
  /// Each result has a line of its own.
  void (*along)(const Lines&, const States&);
  /// Each line has one element for every result.
  void (*across)(const Lines&, const States&);
  /// Takes in the states of the elements that come next.
  void (*merge)(const States& later, const States&);
  /// Returns the results, which live in the states. Sums of floats are divided by `divisor`.
  const void* (*finish)(const States&, double divisor);
};

/// The reducer for elements of `dtype`, which may need converting to its input. Sums take no
/// complex dtype, and squared_deviation takes floats alone.
Reducer find_reducer(Reduction, DType dtype);

}  // namespace ndx::kernels
