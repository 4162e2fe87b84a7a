// The matrices of BLAS and LAPACK calls, which are in the host's memory, on their way to the GPU
// and back.
#pragma once

#include <optional>

#include "launch/tensor.hpp"
#include "ndx/abi/types.hpp"

namespace ndx::cuda {

/// Column-major, and not empty.
struct HostMatrix {
  template <class T>
  HostMatrix(const T* first, Int its_rows, Int its_columns, Int its_leading,
             std::optional<abi::Uplo> its_half = {},
             abi::Diagonal its_diagonal = abi::Diagonal::non_unit)
      : data(reinterpret_cast<std::byte*>(const_cast<T*>(first))),
        dtype(dtype_of<T>),
        rows(its_rows),
        columns(its_columns),
        leading(its_leading),
        half(its_half),
        diagonal(its_diagonal) {}

  /// A new packed matrix, with zeros for the elements that are not its own.
  Tensor upload(Gpu& gpu) const;
  /// Writes only its own elements.
  void download(Gpu& gpu, const Tensor& from) const;

  std::byte* data;
  DType dtype;
  Int rows, columns, leading;
  std::optional<abi::Uplo> half;  ///< if it has only a triangle
  abi::Diagonal diagonal;         ///< a unit diagonal is not its own
};

/// The turn of a call, which declines if any of its sizes is 0.
struct RoutineTurn : Gpu::Turn {
  RoutineTurn(Gpu& gpu, std::initializer_list<Int> sizes) : Turn(gpu) {
    if (std::min(sizes) == 0) throw sdk::Declined("it is empty");
  }
};

}  // namespace ndx::cuda
