// The axes of one call of a reduction, and the reduce primitive over them.
#pragma once

#include <string_view>

#include "base/shapes.hpp"
#include "ndx/abi/primitives/axes.hpp"
#include "ops/copying.hpp"
#include "primitives/task.hpp"

namespace ndx {

using abi::Reduction;

class Formula;

/// What a reduction reads: an array, or a program over several. It refers to its arguments.
struct Terms {
  Terms(const NDArray& only) : leader(&only), shape(only.shape()), dtype(only.dtype()) {}
  /// The arrays broadcast to `common`.
  Terms(const abi::Program&, Arrays, const Shape& common, DType result);

  Arrays inputs() const { return program.instruction_count > 0 ? arrays : Arrays(&leader, 1); }

  abi::Program program{};
  Arrays arrays;
  const NDArray* leader;  // the largest array, whose layout the result follows
  const Shape& shape;
  DType dtype;
};

/// Results have these axes with size 1, so that they broadcast against the terms, until finish().
class ReducedAxes {
public:
  ReducedAxes(std::string_view name, const Shape&, const Axes&);

  std::string_view name() const { return name_; }
  /// The number of terms that go into each result.
  Index count() const { return count_; }
  /// The shape of a result after finish().
  Shape final_shape(bool keepdims) const;

  /// Reduces terms of the call's shape.
  NDArray reduce(Reduction, const Terms&, DType result, const Scalar& ddof = 0) const;
  /// The same for the values of a formula, one of whose arrays has that shape.
  NDArray reduce(Reduction, const Formula&, DType result) const;
  /// The same into an array of either final shape.
  void reduce_into(const NDArray& out, Reduction, const Terms&, const Scalar& ddof = 0) const;
  /// The number, or a ValueError unless it is finite and real.
  double checked_ddof(const Scalar&) const;
  /// A ValueError if the results have no terms.
  void require_terms() const;

  NDArray finish(const NDArray& result, bool keepdims) const;

private:
  std::string_view name_;
  AxisSet reduced_;
  Shape shape_;
  Shape result_shape_;
  Index count_ = 1;
};

/// int64 for booleans and signed integers, uint64 for unsigned ones, and otherwise the same.
DType sum_dtype(DType);
/// float64 for booleans and integers, and otherwise the same.
DType mean_dtype(DType);
/// The same, but real.
DType variance_dtype(DType);

}  // namespace ndx
