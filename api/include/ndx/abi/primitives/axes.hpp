/// \file
/// The primitives that work along axes. Floats are as accurate as the manual says of ndx's own, no
/// value on the way overflows where the result would not, and results repeat from run to run.
#pragma once

#include "ndx/abi/primitives/elements.hpp"

namespace ndx::abi {

/// What a reduction gives. Unless it is said here, the output has the dtype that ndx's function of
/// that name gives, or a wider one of its kind.
enum class Reduction : std::int32_t {
  sum,
  mean,
  product,
  min,  ///< NaN wins. The output has the elements' dtype, or is boolean: then they convert first.
  max,  ///< likewise
  argmin,     ///< the first, counted in C order through the reduced axes
  argmax,     ///< likewise
  variance,   ///< the squared distances from the mean, over the count less `ddof`, or over 0
  deviation,  ///< its root
  norm,       ///< the root of the sum of squared magnitudes
  logsumexp   ///< of real elements
};

/// Reduces elements into the only output, which has their shape with 1 for each reduced axis.
struct Reduce {
  Reduction kind;      ///< for min and max of no elements, the dtype's highest and lowest value
  std::uint64_t axes;  ///< bit k is set if axis k is reduced
  Int ddof;            ///< for variance and deviation
  /// Makes the elements from the inputs, which broadcast together. With no instructions, the
  /// elements are those of the only input.
  Program program;
};

/// Running sums or products of the only input. The only output has its shape, and the dtype that
/// ndx's cumsum gives. Floats are carried in double precision.
struct Scan {
  Reduction kind;     ///< sum or product
  std::int32_t axis;  ///< counted from 0
};

/// The softmax of the only input, which is real. The only output has its shape, and the smallest
/// float dtype that holds it.
struct Softmax {
  std::int32_t axis;  ///< counted from 0
  bool logarithmic;   ///< whether to give its logarithm
};

}  // namespace ndx::abi
