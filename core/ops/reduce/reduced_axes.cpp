#include "ops/reduce/reduced_axes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/arithmetic.hpp"
#include "ops/elementwise/formula.hpp"

namespace ndx {

Terms::Terms(const abi::Program& formula, Arrays inputs, const Shape& common, DType result)
    : program(formula), arrays(inputs), leader(inputs[0]), shape(common), dtype(result) {
  for (const NDArray* input : inputs) {
    if (input->size() > leader->size()) leader = input;
  }
}

ReducedAxes::ReducedAxes(std::string_view name, const Shape& shape, const Axes& axes)
    : name_(name), reduced_(name, axes, rank_of(shape)), shape_(shape), result_shape_(shape_) {
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (reduced_.contains(axis)) count_ *= std::exchange(result_shape_[axis], 1);
  }
}

Shape ReducedAxes::final_shape(bool keepdims) const {
  return keepdims ? result_shape_ : without_axes(result_shape_, reduced_);
}

NDArray ReducedAxes::reduce(Reduction kind, const Terms& x, DType dtype, const Scalar& ddof) const {
  const NDArray& leader = *x.leader;
  NDArray result = detail::Access::was_made_in_c_order(leader) && leader.shape() == shape_
                       ? allocate(name_, result_shape_, dtype)
                       : allocate_like(name_, result_shape_, dtype,
                                       broadcast_strides(leader.shape(), leader.strides(), shape_));
  reduce_into(result, kind, x, ddof);
  return result;
}

NDArray ReducedAxes::reduce(Reduction kind, const Formula& x, DType dtype) const {
  return reduce(kind, Terms(x.program(), x.inputs(), shape_, x.result()), dtype);
}

void ReducedAxes::reduce_into(const NDArray& out, Reduction kind, const Terms& x,
                              const Scalar& ddof) const {
  if (out.rank() == rank_of(shape_)) {
    const bool is_spread = kind == Reduction::variance || kind == Reduction::deviation;
    const double wanted = is_spread ? checked_ddof(ddof) : 0;
    // The primitive takes whole numbers alone. A larger divisor cannot make it overflow.
    const double whole = std::floor(wanted);
    run({name_,
         abi::Reduce{kind, reduced_.bits(), static_cast<Index>(whole), x.program},
         x.inputs(),
         {&out}});
    if (whole == wanted) return;
    const auto count = static_cast<double>(count_);
    const double ratio = std::max(count - whole, 1.0) / std::max(count - wanted, 0.0);
    return multiply(out, kind == Reduction::variance ? ratio : std::sqrt(ratio), out);
  }
  Shape strides;
  for (int axis = 0, kept = 0; axis < rank_of(shape_); ++axis)
    strides.push_back(reduced_.contains(axis) ? 1 : out.strides()[kept++]);
  reduce_into(make_view(out, result_shape_, std::move(strides)), kind, x, ddof);
}

double ReducedAxes::checked_ddof(const Scalar& ddof) const {
  if (is_complex(ddof.dtype()) || !(std::abs(ddof.item<double>()) < 0x1p62))
    fail<ValueError>(name_, "ddof is ", ddof, "; give a real number, such as 0 or 1");
  return ddof.item<double>();
}

void ReducedAxes::require_terms() const {
  if (count_ > 0) return;
  fail<ValueError>(name_, "a reduced axis of shape ", shape_,
                   " is empty, so there is nothing to pick; check size() first");
}

NDArray ReducedAxes::finish(const NDArray& result, bool keepdims) const {
  if (keepdims) return result;
  return with_layout(result, without_axes(result.shape(), reduced_),
                     without_axes(result.strides(), reduced_));
}

DType sum_dtype(DType dtype) {
  return is_inexact(dtype) ? dtype : is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
}

DType mean_dtype(DType dtype) { return is_inexact(dtype) ? dtype : DType::float64; }

DType variance_dtype(DType dtype) { return real_dtype(mean_dtype(dtype)); }

}  // namespace ndx
