#include "ops/reduce/reduction.hpp"

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "cpu/iterate/map.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"

namespace ndx {

using kernels::Reduction;

ReductionCall::ReductionCall(std::string_view name, const Shape& shape, const Axes& axes)
    : name_(name), reduced_(name, axes, rank_of(shape)), shape_(shape), result_shape_(shape_) {
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (reduced_.contains(axis)) count_ *= std::exchange(result_shape_[axis], 1);
  }
}

NDArray ReductionCall::reduce(Reduction reduction, const Elements& x, DType dtype,
                              double divisor) const {
  NDArray result = allocate_like(name_, result_shape_, dtype,
                                 broadcast_strides(x.leader->shape(), x.leader->strides(), shape_));
  if (reduction == Reduction::sum && is_complex(x.dtype)) {
    for (const int part : {0, 1})
      reduce_into(reduction, x.part(part), real_dtype(x.dtype), complex_part(result, part),
                  divisor);
    return result;
  }
  const bool is_float_sum = reduction == Reduction::squared_deviation ||
                            (reduction == Reduction::sum && is_inexact(dtype));
  const DType read = dtype == DType::boolean ? dtype : is_float_sum ? mean_dtype(x.dtype) : x.dtype;
  reduce_into(reduction, x, read, result, divisor);
  return result;
}

void ReductionCall::reduce_into(Reduction reduction, const Elements& x, DType read,
                                const NDArray& result, double divisor) const {
  if (reduce_elements(kernels::find_reducer(reduction, read), x, reduced_, result, divisor)) return;
  // Sums that stayed in range keep their bits. Products round alike either way.
  const bool is_sum = reduction == Reduction::sum;
  if (is_sum && all_of(isfinite(result))) return;
  const NDArray again = is_sum ? empty_like(result) : result;
  reduce_elements(kernels::scaled_reducer(reduction, read), x, reduced_, again, divisor);
  if (is_sum) copy_elements(where(isfinite(result), result, again), result);
}

NDArray ReductionCall::pick(Reduction reduction, const Elements& x, DType dtype) const {
  if (count_ == 0) {
    fail<ValueError>(name_, "a reduced axis of shape ", shape_,
                     " is empty, so there is nothing to pick; check size() first");
  }
  return reduce(reduction, x, dtype);
}

NDArray ReductionCall::mean(const Elements& x, DType dtype) const {
  return reduce(Reduction::sum, x, dtype, static_cast<double>(count_));
}

NDArray ReductionCall::finish(const NDArray& result, bool keepdims) const {
  if (keepdims) return result;
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (reduced_.contains(axis)) continue;
    shape.push_back(result.shape()[axis]);
    strides.push_back(result.strides()[axis]);
  }
  return with_layout(result, std::move(shape), std::move(strides));
}

DType sum_dtype(DType dtype) {
  return is_inexact(dtype) ? dtype : is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
}

DType mean_dtype(DType dtype) { return is_inexact(dtype) ? dtype : DType::float64; }

void deliver_exactly(std::string_view operation, const NDArray& result, Destination& out) {
  require_output(operation, out, result.shape(), result.dtype());
  copy_elements(result, out);
}

}  // namespace ndx
