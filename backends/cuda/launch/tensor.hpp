// Arrays on the GPU as the host sees them, and views of those. A negative axis counts from the end.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>

#include "ndx/abi/primitives.hpp"
#include "ndx/dtype.hpp"
#include "runtime/gpu.hpp"

namespace ndx::cuda {

using Sizes = boost::container::small_vector<Int, 6>;
/// Bit k stands for axis k.
using AxisSet = std::uint64_t;
inline constexpr AxisSet every_axis = ~AxisSet{0};

constexpr Int divide_up(Int count, Int each) { return (count + each - 1) / each; }
/// The least k for which 2^k is at least `count`.
constexpr int bits_for(Int count) {
  return count > 1 ? 64 - std::countl_zero(static_cast<std::uint64_t>(count - 1)) : 0;
}

Int product_of(std::span<const Int> sizes);
inline std::span<const Int> all_of(const Sizes& sizes) { return {sizes.data(), sizes.size()}; }
Sizes strides_in_c_order(const Sizes& shape);

/// The dtype of a complex number's parts; any other itself.
DType real_dtype(DType dtype);
/// The unsigned dtype of that width.
DType unsigned_dtype(Int bytes);

struct Tensor {
  /// With a null address.
  Tensor() = default;
  explicit Tensor(const abi::Array& array);
  /// New, in C order. Its memory goes back when the last view ends.
  Tensor(Gpu& gpu, DType its_dtype, Sizes its_shape);

  int rank() const { return static_cast<int>(shape.size()); }
  Int size() const { return product_of(all_of(shape)); }
  Int bytes() const { return size() * itemsize(dtype); }
  Int length(int axis) const { return shape[axis < 0 ? axis + rank() : axis]; }
  Int stride(int axis) const { return strides[axis < 0 ? axis + rank() : axis]; }
  /// Along an axis of an array of `whole_rank` to which it broadcasts.
  Int step_along(int axis, int whole_rank) const;
  bool is_contiguous() const;
  bool is_aligned(Int bytes) const { return reinterpret_cast<std::uintptr_t>(data) % bytes == 0; }

  Tensor sliced(int axis, Int first, Int count) const;
  /// With a new axis of size 1, which has that number afterwards.
  Tensor with_axis(int axis) const;
  /// With those axes after the others.
  Tensor moved_last(AxisSet axes) const;
  Tensor broadcast_to(const Sizes& wanted) const;
  /// Of a contiguous array.
  Tensor reshaped(Sizes wanted) const;
  /// Over the last two axes.
  /// \{
  Tensor transposed() const;
  Tensor diagonal() const;
  /// \}
  /// The same bits in a dtype that kernels move unchanged. There are few such, so few kernels.
  Tensor as_bits() const;

  std::byte* data = nullptr;
  DType dtype = DType::uint8;
  Sizes shape, strides;
  std::shared_ptr<void> owner;
};

using Tensors = std::span<const Tensor>;

/// The shape of that rank to which the arrays broadcast together.
Sizes common_shape(Tensors arrays, int rank);

}  // namespace ndx::cuda
