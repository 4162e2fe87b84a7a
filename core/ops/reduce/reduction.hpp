// One call of a reduction: its array and axes, and the steps from which every reduction is made.
#pragma once

#include <string_view>

#include "cpu/iterate/reduce.hpp"
#include "ndx/reductions.hpp"

namespace ndx {

/// Results have the reduced axes with size 1, so that they broadcast against the array, until
/// finish() is called.
class ReductionCall {
public:
  ReductionCall(std::string_view name, const Shape&, const Axes&);

  std::string_view name() const { return name_; }
  /// The number of elements that go into each result.
  Index count() const { return count_; }

  /// Reduces elements of the call's shape. Sums take complex ones too, and are divided by
  /// `divisor` if they are floats.
  NDArray reduce(kernels::Reduction, const Elements&, DType result, double divisor = 1) const;
  /// The same for a reduction that has no answer for no elements, where it is a ValueError.
  NDArray pick(kernels::Reduction, const Elements&, DType result) const;
  /// The mean of elements of the call's shape.
  NDArray mean(const Elements&, DType result) const;

  /// The result with its final shape.
  NDArray finish(const NDArray& result, bool keepdims) const;

private:
  /// The elements are read in the dtype `read`.
  void reduce_into(kernels::Reduction, const Elements&, DType read, const NDArray& result,
                   double divisor) const;

  std::string_view name_;
  AxisSet reduced_;
  Shape shape_;
  Shape result_shape_;
  Index count_ = 1;
};

/// The reduction of this name, for one that reads its elements and nothing else: sum, prod, mean,
/// var, stddev, min, max, argmin, argmax, all_of, any_of, or count_nonzero of booleans.
NDArray reduce_by_name(std::string_view name, const Elements&, const Axes&, VarOptions);

/// int64 for booleans and signed integers, uint64 for unsigned ones, and otherwise the same.
DType sum_dtype(DType);
/// float64 for booleans and integers, and otherwise the same.
DType mean_dtype(DType);

/// Checks `out` as require_output does, and copies the result into it.
void deliver_exactly(std::string_view operation, const NDArray& result, Destination& out);

}  // namespace ndx

/// Defines both public forms of a reduction from `NDArray compute_##name(const ReductionCall&,
/// const NDArray&, Options)`.
#define NDX_DEFINE_REDUCTION(name, Options)                                         \
  NDArray name(const NDArray& x, const Axes& axes, Options options) {               \
    const ReductionCall call(#name, x.shape(), axes);                               \
    return call.finish(compute_##name(call, x, options), options.keepdims);         \
  }                                                                                 \
  void name(const NDArray& x, const Axes& axes, Destination out, Options options) { \
    deliver_exactly(#name, name(x, axes, options), out);                            \
  }
