// The slices of some elements along a set of axes, from which every reduction is made. Results keep
// those axes with size 1, so that they broadcast against the elements.
#pragma once

#include <algorithm>

#include "cpu/iterate/reduce.hpp"
#include "ndx/abi/primitives/axes.hpp"

namespace ndx::cpu {

using kernels::Accumulation;

/// It refers to what the elements do.
struct Slices {
  /// The number of elements in each.
  Index count() const;
  /// A new array for their results, laid out as the elements are.
  NDArray results(DType) const;
  /// The same slices of other elements.
  Slices of(const Elements& others) const { return {others, axes}; }
  /// The elements as an array, which may be the one that holds them.
  NDArray stored() const;

  /// Sums take complex elements too, and are divided by `divisor` if they are floats.
  /// \{
  void accumulate(Accumulation, const NDArray& out, double divisor = 1) const;
  NDArray accumulate(Accumulation, DType result, double divisor = 1) const;
  /// \}

  Elements elements;
  AxisSet axes;
};

/// Whether the test holds for every element of a dense float64 array.
template <class Test>
bool holds_throughout(const NDArray& results, Test test) {
  const double* first = elements_of<double>(results);
  return std::all_of(first, first + results.size(), test);
}

/// The variance, the deviation or the norm.
void reduce_squares(const abi::Reduce&, const Slices&, const NDArray& out);

void reduce_exponentials(const Slices&, const NDArray& out);

}  // namespace ndx::cpu
