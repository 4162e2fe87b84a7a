#include "ndx/products.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/linalg.hpp"
#include "ndx/reductions.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/contract.hpp"
#include "ops/linalg/matmul.hpp"

namespace ndx {

using namespace dense;

namespace {

/// Many dot products shorter than this are quicker as one multiplication and one sum.
constexpr Index shortest_dot = 32;

Shape sizes_of(const NDArray& array, const std::vector<int>& axes) {
  Shape sizes;
  for (const int axis : axes) sizes.push_back(array.shape()[axis]);
  return sizes;
}

/// The batch axes, then `rows` merged into one axis and `columns` into another.
NDArray as_matrices(const NDArray& array, std::vector<int> order, const std::vector<int>& rows,
                    const std::vector<int>& columns) {
  const Shape shape = joined(sizes_of(array, order), {element_count(sizes_of(array, rows)),
                                                      element_count(sizes_of(array, columns))});
  order.insert(order.end(), rows.begin(), rows.end());
  order.insert(order.end(), columns.begin(), columns.end());
  return array.permute(order).reshape(shape);
}

/// Every axis but the summed ones is free.
Roles summing(const NDArray& array, const Shape& summed) {
  Roles roles;
  for (const Index axis : summed) roles.summed.push_back(static_cast<int>(axis));
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (std::find(summed.begin(), summed.end(), axis) == summed.end()) roles.free.push_back(axis);
  }
  return roles;
}

NDArray sum_over(std::string_view operation, const NDArray& a, const Shape& a_axes,
                 const NDArray& b, const Shape& b_axes) {
  const Roles of_a = summing(a, a_axes);
  const Roles of_b = summing(b, b_axes);
  if (sizes_of(a, of_a.summed) != sizes_of(b, of_b.summed)) {
    fail<ShapeError>(operation, "axes ", a_axes, " of shape ", a.shape(), " do not match axes ",
                     b_axes, " of shape ", b.shape(), "; summed axes must have equal sizes");
  }
  return contract(operation, a, of_a, b, of_b);
}

Shape axis_range(int first, int count) {
  Shape axes = filled_shape(count, 0);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

NDArray conjugate_of(const NDArray& a) { return is_complex(a.dtype()) ? conj(a) : a; }

/// A view with that axis last.
NDArray ending_in(const NDArray& a, int axis) {
  return make_view(a, joined(without_axis(a.shape(), axis), {a.shape()[axis]}),
                   joined(without_axis(a.strides(), axis), {a.strides()[axis]}));
}

}  // namespace

NDArray dense::contract(std::string_view operation, const NDArray& a, const Roles& of_a,
                        const NDArray& b, const Roles& of_b) {
  const Shape batch = broadcast_shapes(operation, sizes_of(a, of_a.batch), sizes_of(b, of_b.batch));
  const Shape shape = joined(joined(batch, sizes_of(a, of_a.free)), sizes_of(b, of_b.free));
  const NDArray left = as_matrices(a, of_a.batch, of_a.free, of_a.summed);
  const NDArray right = as_matrices(b, of_b.batch, of_b.summed, of_b.free);
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const Index inner = left.size(-1);
  NDArray product;
  if (inner == 1) {
    product = multiply(left, right);
  } else if (left.size(-2) == 1 && right.size(-1) == 1 && inner < shortest_dot && !batch.empty() &&
             !is_half(dtype)) {
    product = as_dtype(sum(multiply(left, matrix_transpose(right)), -1), dtype);
  } else {
    product = multiply_stacks(operation, left, right);
  }
  return product.shape() == shape ? product : product.reshape(shape);
}

NDArray dot(const NDArray& a, const NDArray& b) {
  if (a.rank() == 0 || b.rank() == 0) return multiply(a, b);
  if (b.rank() <= 2) return multiply_stacks("dot", a, b);
  return sum_over("dot", a, {a.rank() - 1}, b, {b.rank() - 2});
}

NDArray inner(const NDArray& a, const NDArray& b) {
  if (a.rank() == 0 || b.rank() == 0) return multiply(a, b);
  return sum_over("inner", a, {a.rank() - 1}, b, {b.rank() - 1});
}

NDArray vdot(const NDArray& a, const NDArray& b) {
  if (a.size() != b.size()) {
    fail<ShapeError>("vdot", "shapes ", a.shape(), " and ", b.shape(),
                     " differ in size; give equally many elements");
  }
  return multiply_stacks("vdot", conjugate_of(a.reshape({a.size()})), b.reshape({b.size()}));
}

NDArray vecdot(const NDArray& a, const NDArray& b, int axis) {
  NDArray x = ending_in(a, resolve_axis("vecdot", axis, a.rank()));
  NDArray y = ending_in(b, resolve_axis("vecdot", axis, b.rank()));
  if (x.size(-1) != y.size(-1)) {
    fail<ShapeError>("vecdot", "shapes ", a.shape(), " and ", b.shape(), " differ along axis ",
                     axis, "; give vectors of one length");
  }
  while (x.rank() < y.rank()) x = x(new_axis);
  while (y.rank() < x.rank()) y = y(new_axis);
  Roles roles = summing(x, {x.rank() - 1});
  std::swap(roles.batch, roles.free);
  return contract("vecdot", conjugate_of(x), roles, y, roles);
}

NDArray outer(const NDArray& a, const NDArray& b) {
  return multiply(a.reshape({a.size(), 1}), b.reshape({1, b.size()}));
}

NDArray kron(const NDArray& a, const NDArray& b) {
  const int rank = std::max(a.rank(), b.rank());
  const Shape a_sizes = joined(filled_shape(rank - a.rank(), 1), a.shape());
  const Shape b_sizes = joined(filled_shape(rank - b.rank(), 1), b.shape());
  // Each axis of the result is a pair: one from a, then one from b. Those of size 1 are left out.
  Shape shape, spread_a, spread_b, pairs;
  const auto add_axis = [&](Index from_a, Index from_b) {
    if (from_a * from_b == 1) return;
    spread_a.push_back(from_a);
    spread_b.push_back(from_b);
    pairs.push_back(from_a * from_b);
  };
  for (int axis = 0; axis < rank; ++axis) {
    shape.push_back(checked_multiply("kron", a_sizes[axis], b_sizes[axis]));
    add_axis(a_sizes[axis], 1);
    add_axis(1, b_sizes[axis]);
  }
  NDArray result = allocate("kron", shape, promote_types(a.dtype(), b.dtype()));
  multiply(a.reshape(spread_a), b.reshape(spread_b), result.reshape(pairs));
  return result;
}

NDArray tensordot(const NDArray& a, const NDArray& b, int count) {
  if (count < 0 || count > std::min(a.rank(), b.rank())) {
    fail<ShapeError>("tensordot", "cannot sum over ", count, " axes of shapes ", a.shape(), " and ",
                     b.shape(), "; use 0 to ", std::min(a.rank(), b.rank()));
  }
  return sum_over("tensordot", a, axis_range(a.rank() - count, count), b, axis_range(0, count));
}

NDArray tensordot(const NDArray& a, const NDArray& b, const Axes& a_axes, const Axes& b_axes) {
  const Shape of_a = resolve_axes("tensordot", a_axes, a.rank());
  return sum_over("tensordot", a, of_a, b, resolve_axes("tensordot", b_axes, b.rank()));
}

NDArray trace(const NDArray& a, Index offset, int axis1, int axis2) {
  if (a.rank() < 2) {
    fail<ShapeError>("trace", "shape ", a.shape(), " has no diagonal; give at least two axes");
  }
  const Shape axes = resolve_axes("trace", {axis1, axis2}, a.rank());
  return sum(diagonal(a, offset, static_cast<int>(axes[0]), static_cast<int>(axes[1])), -1);
}

NDArray linalg::trace(const NDArray& a, Index offset) { return ndx::trace(a, offset, -2, -1); }

NDArray matrix_transpose(Viewed a) {
  if (a->rank() < 2) {
    fail<ShapeError>("matrix_transpose", "shape ", a->shape(),
                     " holds no matrix; give at least two axes");
  }
  return swapaxes(a, -2, -1);
}

}  // namespace ndx
