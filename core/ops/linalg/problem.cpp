#include "ops/linalg/problem.hpp"

#include "ndx/arithmetic.hpp"
#include "ops/repeats.hpp"

namespace ndx::dense {

Problem::Problem(std::string_view name, const NDArray& matrices, Kind kind,
                 std::optional<DType> other)
    : operation(name),
      dtype(promote_types(factor_dtype(matrices.dtype()),
                          factor_dtype(other.value_or(matrices.dtype())))),
      a(matrices) {
  if (a.rank() < 2) {
    fail<ShapeError>(name, "a has shape ", a.shape(), "; give a matrix or a batch of them");
  }
  m = a.size(-2);
  n = a.size(-1);
  k = std::min(m, n);
  if (kind == Kind::square && m != n) {
    fail<ShapeError>(name, "a has shape ", a.shape(), "; its matrices must be square");
  }
  if (a.dtype() != dtype) a = distinct_as(matrices, dtype);
  batch = batch_of(a);
}

NDArray matrix_in(const NDArray& array, const Shape& batch, Index index) {
  const Shape strides = broadcast_strides(batch_of(array), array.strides(), batch);
  Index offset = 0;
  for (int axis = rank_of(batch) - 1; axis >= 0; --axis) {
    offset += index % batch[axis] * strides[axis];
    index /= batch[axis];
  }
  const int rank = array.rank();
  return make_view(array, sub_shape(array.shape(), rank - 2, rank),
                   sub_shape(array.strides(), rank - 2, rank), offset);
}

NDArray adjoint(const NDArray& a) { return matrix_transpose(is_complex(a.dtype()) ? conj(a) : a); }

}  // namespace ndx::dense
