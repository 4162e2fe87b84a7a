#include "ops/linalg/contract.hpp"

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/products.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/repeats.hpp"

namespace ndx::dense {
namespace {

/// Many dot products of integers shorter than this are quicker as one multiplication and one sum.
constexpr Index shortest_integer_dot = 32;

/// An operand, seen as a batch of matrices.
struct Factor {
  Factor(const NDArray& source, const Roles& of_axes, bool is_left)
      : array(source), roles(of_axes), matrices(sizes_of(source, of_axes.batch)) {
    Shape shape, strides;
    const Shape &rows = is_left ? roles.free : roles.summed,
                &columns = is_left ? roles.summed : roles.free;
    for (const Shape* axes : {&roles.batch, &rows, &columns}) {
      Index count = 1;
      for (const Index axis : *axes) {
        shape.push_back(array.shape()[axis]);
        strides.push_back(array.strides()[axis]);
        count *= array.shape()[axis];
      }
      if (axes != &roles.batch) matrices.push_back(count);
    }
    ordered = make_view(array, std::move(shape), std::move(strides));
  }

  bool expands() const {
    return would_expand(array) && !reshaped_strides(ordered, matrices, Order::c);
  }
  NDArray as_matrices() const {
    return ordered.shape() == matrices ? ordered : ordered.reshape(matrices);
  }

  const NDArray& array;
  const Roles& roles;
  Shape matrices;
  NDArray ordered;
};

/// The first of the axes that is longer than 1, as a place in their list, or -1.
int first_long(const NDArray& array, const Shape& axes) {
  for (int i = 0; i < rank_of(axes); ++i) {
    if (array.shape()[axes[i]] > 1) return i;
  }
  return -1;
}

/// Cuts one axis of `cut`, which is `a` or `b`, into slices that are harmless to copy.
NDArray contract_in_slices(std::string_view operation, const Factor& a, const Factor& b,
                           const Factor& cut, const Shape& shape, DType dtype) {
  const Shape Roles::*role = &Roles::summed;
  if (first_long(cut.array, cut.roles.free) >= 0) role = &Roles::free;
  if (first_long(cut.array, cut.roles.batch) >= 0) role = &Roles::batch;
  const int place = first_long(cut.array, cut.roles.*role);
  const Index length = cut.array.shape()[(cut.roles.*role)[place]];
  const Index step = std::max<Index>(harmless_copy / (cut.array.size() / length), 1);
  const auto product_from = [&](Index first, DType type) {
    const auto slice = [&](const Factor& x) {
      if (role == &Roles::free && &x != &cut) return distinct_as(x.array, type);
      const auto axis = static_cast<int>((x.roles.*role)[place]);
      if (x.array.size(axis) == 1) return distinct_as(x.array, type);
      return distinct_as(narrow(x.array, axis, first, std::min(step, length - first)), type);
    };
    return contract(operation, slice(a), a.roles, slice(b), b.roles);
  };
  if (role == &Roles::summed) {
    const DType wide = is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype;
    NDArray total = as_dtype(product_from(0, working_dtype(dtype)), wide);
    for (Index first = step; first < length; first += step)
      total = add(total, product_from(first, working_dtype(dtype)));
    return as_dtype(total, dtype);
  }
  const int axis = place + (role == &Roles::batch ? 0 : rank_of(a.roles.batch)) +
                   (role == &Roles::free && &cut == &b ? rank_of(a.roles.free) : 0);
  NDArray result = allocate(operation, shape, dtype);
  for (Index first = 0; first < length; first += step) {
    copy_into(product_from(first, dtype),
              narrow(result, axis, first, std::min(step, length - first)));
  }
  return result;
}

}  // namespace

Shape sizes_of(const NDArray& array, const Shape& axes) {
  Shape sizes;
  for (const Index axis : axes) sizes.push_back(array.shape()[axis]);
  return sizes;
}

NDArray contract(std::string_view operation, const NDArray& a, const Roles& of_a, const NDArray& b,
                 const Roles& of_b) {
  const Shape batch = broadcast_shapes(operation, sizes_of(a, of_a.batch), sizes_of(b, of_b.batch));
  const Shape shape = joined(joined(batch, sizes_of(a, of_a.free)), sizes_of(b, of_b.free));
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const Factor x(a, of_a, true), y(b, of_b, false);
  const Index inner = x.matrices[batch.size() + 1];
  const bool by_sum = !is_inexact(dtype) && inner < shortest_integer_dot && !batch.empty() &&
                      x.matrices[batch.size()] == 1 && y.matrices[batch.size() + 1] == 1;
  for (const Factor* factor : {&x, &y}) {
    if (by_sum ? would_expand(factor->array) : factor->expands())
      return contract_in_slices(operation, x, y, *factor, shape, dtype);
  }
  const NDArray left = x.as_matrices(), right = y.as_matrices();
  NDArray product;
  if (inner == 1) {
    product = multiply(left, right);
  } else if (by_sum) {
    product = as_dtype(sum(multiply(left, matrix_transpose(right)), -1), dtype);
  } else {
    product = multiply_stacks(operation, left, right);
  }
  return product.shape() == shape ? product : product.reshape(shape);
}

}  // namespace ndx::dense
