/// \file
/// The primitives that rest on the order of values. NaN is greater than every number, and unless it
/// is said otherwise all NaNs are equal, as are both zeros. Complex numbers order first by where
/// they have NaN (nowhere, in the imaginary part, in the real part, in both), then by the real part
/// and then by the imaginary part.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// Sorts each line of the only input into the only output, which has its shape and dtype. A real
/// -0.0 is less than 0.0, and a real NaN may come out as any NaN. Equal complex numbers keep their
/// order.
struct Sort {
  std::int32_t axis;  ///< along which the lines run, counted from 0
  bool descending;    ///< whether the greatest comes first
};

/// The indices that sort each line of the only input. Equal values keep their order, in either
/// direction. The only output is int64 and has the input's shape, except that it may be shorter
/// along the axis: then it takes the first of the indices.
struct Argsort {
  std::int32_t axis;  ///< along which the lines run, counted from 0
  bool descending;    ///< whether the greatest comes first
};

/// What stands at position x among sorted values. Let a and b be the values of rank floor(x) and
/// ceil(x), and w be `x - floor(x)`. Where w is 0 the result is a.
enum class Interpolation : std::int32_t {
  /// In double: the midpoint if w is 0.5; else `a * (1 - w) + b * w` if `b - a` is not finite; else
  /// `a + (b - a) * w` if w is less than 0.5; else `b - (b - a) * (1 - w)`.
  linear,
  lower,    ///< a
  higher,   ///< b
  nearest,  ///< the nearer, and at a tie that of even rank
  midpoint  ///< std::midpoint of a and b, in double
};

/// Quantiles of the slices of the only input, which is real. No slice is empty. Among the n values
/// of a slice, ordered as by Sort, fraction q lies at position `q * (n - 1)`, computed in double.
///
/// The only output has any shape with one element for each fraction and slice. In C order, it takes
/// the first fraction of every slice, then the second, and so on; the slices are in the C order of
/// the other axes. It has the input's dtype, except that linear and midpoint give float64 for
/// integers and booleans. Half types are rounded to float32 first.
struct Select {
  std::uint64_t axes;           ///< bit k is set if the slices run along axis k
  const double* fractions;      ///< each from 0 to 1, in any order, in the host's memory
  Int fraction_count;           ///< the length of `fractions`
  Interpolation interpolation;  ///< between two ranks
  /// Whether NaN is left out, so that only a slice of nothing else gives NaN. Otherwise one does.
  bool skips_nan;
};

/// For each element of the second input, how many elements of the first, an ascending vector, are
/// less. The two have any dtypes, and are compared exactly, as if neither were converted. The only
/// output is int64 and has the second input's shape. If the vector does not ascend, each result is
/// still from 0 to its length.
struct Searchsorted {
  bool counts_equal;  ///< whether equal elements count too
};

/// How a value finds its bin. One that has none is left out.
enum class Binning : std::int32_t {
  /// The second input is a real vector that never falls and has no NaN, with one more element than
  /// there are bins. Bin k takes the values from edge k up to but without edge k + 1, and the last
  /// takes its upper edge too. Values and edges are compared exactly.
  edges,
  value  ///< Bin k takes the values that equal k. They are integers or booleans.
};

/// Counts the elements of the first input, which is real and of any shape, by bins. The only output
/// is a vector with an element for each bin, of which `Binning::edges` has at least one.
struct Histogram {
  Binning binning;  ///< which says whether the edges are an input
  /// If so, the last input holds real weights in the shape of the first, and the output holds their
  /// sums as float64; otherwise it is int64. ndx adds from 0 in C order, in double. Another order
  /// will do if it is the same from run to run.
  bool is_weighted;
};

}  // namespace ndx::abi
