#include "launch/tensor.hpp"

#include <numeric>

namespace ndx::cuda {

Int product_of(std::span<const Int> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Int{1}, std::multiplies{});
}

Sizes strides_in_c_order(const Sizes& shape) {
  Sizes strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), Int{1}, std::multiplies{});
  return strides;
}

DType real_dtype(DType dtype) {
  return !is_complex(dtype) ? dtype : dtype == DType::complex64 ? DType::float32 : DType::float64;
}

DType unsigned_dtype(Int bytes) {
  return static_cast<DType>(static_cast<int>(DType::uint8) + bits_for(bytes));
}

Tensor::Tensor(const abi::Array& array)
    : data(static_cast<std::byte*>(array.data)),
      dtype(array.dtype),
      shape(array.shape, array.shape + array.rank),
      strides(array.strides, array.strides + array.rank) {
  if (dtype < DType::boolean || dtype > DType::complex128) throw sdk::Declined("an unknown dtype");
}

Tensor::Tensor(Gpu& gpu, DType its_dtype, Sizes its_shape)
    : dtype(its_dtype), shape(std::move(its_shape)), strides(strides_in_c_order(shape)) {
  const Int wanted = bytes();
  if (wanted == 0) return;
  owner.reset(gpu.pool.allocate(wanted),
              [&gpu, wanted](void* memory) { gpu.pool.release(memory, wanted); });
  data = static_cast<std::byte*>(owner.get());
}

Int Tensor::step_along(int axis, int whole_rank) const {
  const int own = axis - whole_rank + rank();
  return own < 0 || shape[own] == 1 ? 0 : strides[own];
}

bool Tensor::is_contiguous() const {
  Int expected = 1;
  for (int axis = rank() - 1; axis >= 0; expected *= shape[axis--]) {
    if (shape[axis] != 1 && strides[axis] != expected) return size() == 0;
  }
  return true;
}

Tensor Tensor::sliced(int axis, Int first, Int count) const {
  Tensor view = *this;
  view.data += first * stride(axis) * itemsize(dtype);
  view.shape[axis < 0 ? axis + rank() : axis] = count;
  return view;
}

Tensor Tensor::with_axis(int axis) const {
  Tensor view = *this;
  if (axis < 0) axis += rank() + 1;
  view.shape.insert(view.shape.begin() + axis, 1);
  view.strides.insert(view.strides.begin() + axis, 0);
  return view;
}

Tensor Tensor::moved_last(AxisSet axes) const {
  Tensor view = *this;
  int next = 0;
  for (const AxisSet wanted : {~axes, axes}) {
    for (int axis = 0; axis < rank(); ++axis) {
      if ((wanted >> axis & 1) == 0) continue;
      view.shape[next] = shape[axis];
      view.strides[next++] = strides[axis];
    }
  }
  return view;
}

Tensor Tensor::broadcast_to(const Sizes& wanted) const {
  Tensor view = reshaped(wanted);
  for (int axis = 0; axis < view.rank(); ++axis) view.strides[axis] = step_along(axis, view.rank());
  return view;
}

Tensor Tensor::reshaped(Sizes wanted) const {
  Tensor view = *this;
  view.strides = strides_in_c_order(wanted);
  view.shape = std::move(wanted);
  return view;
}

Tensor Tensor::transposed() const { return moved_last(AxisSet{1} << (rank() - 2)); }

Tensor Tensor::diagonal() const {
  Tensor view = sliced(-2, 0, std::min(length(-2), length(-1)));
  view.shape.pop_back();
  view.strides.pop_back();
  view.strides.back() += stride(-1);
  return view;
}

Tensor Tensor::as_bits() const {
  Tensor view = *this;
  if (!is_complex(dtype)) view.dtype = unsigned_dtype(itemsize(dtype));
  return view;
}

Sizes common_shape(Tensors arrays, int rank) {
  Sizes shape(rank, 1);
  for (const Tensor& array : arrays) {
    for (int axis = -std::min(rank, array.rank()); axis < 0; ++axis) {
      if (array.length(axis) != 1) shape[rank + axis] = array.length(axis);
    }
  }
  return shape;
}

}  // namespace ndx::cuda
