#include "ndx/products.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "array/residence.hpp"
#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/linalg.hpp"
#include "ndx/reductions.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/contract.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/repeats.hpp"

namespace ndx {

using namespace dense;

namespace {

/// From so many terms on, a conjugate costs more than the steps that avoid it.
constexpr Index least_unconjugated_terms = 128;
constexpr Index least_unconjugated_size = 2048;

/// Every axis but the summed ones is free.
Roles summing(const NDArray& array, const Shape& summed) {
  Roles roles;
  roles.summed = summed;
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

NDArray conjugate_of(const NDArray& a) {
  if (!is_complex(a.dtype())) return a;
  return map_distinct(a, [](const NDArray& part) { return conj(part); });
}

/// A real view with one more axis, for the two parts.
NDArray parts_of(const NDArray& a) {
  const NDArray reals = complex_part(a, 0);
  return make_view(reals, joined(reals.shape(), {2}), joined(reals.strides(), {1}));
}

/// Sums conj(x) * y over the last axis; the others broadcast.
NDArray conjugate_dots(std::string_view operation, const NDArray& x, const NDArray& y) {
  Roles roles = summing(x, {x.rank() - 1});
  std::swap(roles.batch, roles.free);
  if (!is_complex(x.dtype()) || x.dtype() != y.dtype() || x.size(-1) < least_unconjugated_terms ||
      x.size() < least_unconjugated_size || x.rank() == max_rank) {
    return contract(operation, conjugate_of(x), roles, y, roles);
  }
  // matmul cannot conjugate, but it gives the sums of each part of x with each of y.
  roles.free = {x.rank()};
  const NDArray sums = contract(operation, parts_of(x), roles, parts_of(y), roles);
  NDArray result = allocate(operation, sub_shape(sums.shape(), 0, x.rank() - 1), x.dtype());
  add(sums(ellipsis, 0, 0), sums(ellipsis, 1, 1), complex_part(result, 0));
  subtract(sums(ellipsis, 0, 1), sums(ellipsis, 1, 0), complex_part(result, 1));
  return result;
}

/// A view with that axis last.
NDArray ending_in(const NDArray& a, int axis) {
  return make_view(a, joined(without_axis(a.shape(), axis), {a.shape()[axis]}),
                   joined(without_axis(a.strides(), axis), {a.strides()[axis]}));
}

}  // namespace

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
  if (would_expand(a) && would_expand(b) && a.shape() != b.shape()) {
    const Beside beside(b);
    const DType dtype = promote_types(a.dtype(), b.dtype());
    NDArray total = zeros({}, is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype);
    Index done = 0;
    for_slabs({&a, 1}, first_axes(a.rank()), harmless_copy, [&](Slab slab) {
      const Index first = std::exchange(done, done + slab[0].size());
      total =
          add(total, vdot(as_dtype(slab[0], working_dtype(dtype)), take(b, arange(first, done))));
    });
    return as_dtype(total, dtype);
  }
  if (would_expand(a) || would_expand(b)) {
    const Shape& shape = (would_expand(a) ? a : b).shape();
    const Shape axes = axis_range(0, rank_of(shape));
    return sum_over("vdot", conjugate_of(a.reshape(shape)), axes, b.reshape(shape), axes);
  }
  const NDArray x = a.reshape({a.size()}), y = b.reshape({b.size()});
  if (is_complex(x.dtype()) && x.size() >= least_unconjugated_size)
    return conjugate_dots("vdot", x, y);
  return multiply_stacks("vdot", conjugate_of(x), y);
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
  return conjugate_dots("vecdot", x, y);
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
