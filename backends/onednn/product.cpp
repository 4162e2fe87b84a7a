#include "onednn/product.hpp"

#include <utility>

#include "ndx/sdk/task.hpp"

namespace ndx::onednn {
namespace {

std::optional<Layout> layout_of(const abi::Array& array, bool is_transposed) {
  // oneDNN's kernels hold the distance of a few hundred rows, in bytes, in 32 bits.
  constexpr Int longest_step = Int{1} << 19;
  const Int* const shape = array.shape + array.rank - 2;
  const Int* const strides = array.strides + array.rank - 2;
  // The stride of an axis of size 1 says nothing.
  const auto along = [&](int axis) -> std::optional<Layout> {
    const Int pitch = shape[1 - axis] == 1 ? shape[axis] : strides[1 - axis];
    if ((shape[axis] > 1 && strides[axis] != 1) || pitch < shape[axis] || pitch > longest_step)
      return {};
    return (axis == 1) != is_transposed ? Layout{pitch, 1} : Layout{1, pitch};
  };
  const auto by_rows = along(is_transposed ? 0 : 1);
  return by_rows ? by_rows : along(is_transposed ? 1 : 0);
}

}  // namespace

std::optional<Product> Product::of(const abi::Task& task) {
  Product product{};
  product.a_ = &task.inputs[0];
  product.b_ = &task.inputs[1];
  product.c_ = &task.outputs[0];
  const abi::Array& out = *product.c_;
  if (product.a_->rank < 2 || product.b_->rank < 2) return {};
  Int m = out.shape[out.rank - 2], n = out.shape[out.rank - 1];
  const Int k = product.a_->shape[product.a_->rank - 1];
  if (k == 0 || sdk::size_of(out) == 0) return {};
  const bool is_transposed = n > 1 && out.strides[out.rank - 1] != 1;
  if (is_transposed) {
    std::swap(product.a_, product.b_);
    std::swap(m, n);
  }
  const auto a = layout_of(*product.a_, is_transposed), b = layout_of(*product.b_, is_transposed);
  const auto c = layout_of(out, is_transposed);
  if (!a || !b || !c || c->column != 1) return {};
  product.shapes = {out.dtype, m, n, k, *a, *b, *c};
  return product;
}

Int Product::count() const {
  Int count = 1;
  for (int axis = 0; axis < c_->rank - 2; ++axis) count *= c_->shape[axis];
  return count;
}

std::byte* Product::at(const abi::Array& array, Int item, Int offset) const {
  for (int back = 3; back <= array.rank; ++back) {
    const Int size = c_->shape[c_->rank - back];
    if (array.shape[array.rank - back] > 1)
      offset += item % size * array.strides[array.rank - back];
    item /= size;
  }
  return static_cast<std::byte*>(array.data) + offset * itemsize(array.dtype);
}

}  // namespace ndx::onednn
