#include "routines/staging.hpp"

#include <cstring>
#include <vector>

#include "linalg/matrices.hpp"
#include "primitives/elements.hpp"

namespace ndx::cuda {
namespace {

bool is_dense(const HostMatrix& matrix) {
  return !matrix.half && (matrix.leading == matrix.rows || matrix.columns == 1);
}

/// Calls `visit(own place, place if packed, bytes)` for each column.
template <class Visit>
void for_each_column(const HostMatrix& matrix, std::byte* packed, Visit visit) {
  const Int unit = itemsize(matrix.dtype), skipped = matrix.diagonal == abi::Diagonal::unit ? 1 : 0;
  for (Int j = 0; j < matrix.columns; ++j) {
    const Int first = matrix.half == abi::Uplo::lower ? j + skipped : 0;
    const Int end = matrix.half == abi::Uplo::upper ? j + 1 - skipped : matrix.rows;
    visit(matrix.data + (first + j * matrix.leading) * unit,
          packed + (first + j * matrix.rows) * unit, (end - first) * unit);
  }
}

}  // namespace

Tensor HostMatrix::upload(Gpu& gpu) const {
  Tensor result = new_matrices(gpu, dtype, {rows, columns});
  std::vector<std::byte> packed(is_dense(*this) ? 0 : result.bytes());
  if (!packed.empty())
    for_each_column(*this, packed.data(),
                    [](std::byte* own, std::byte* to, Int bytes) { std::memcpy(to, own, bytes); });
  gpu.stream.upload(result.data, packed.empty() ? data : packed.data(), result.bytes());
  return result;
}

void HostMatrix::download(Gpu& gpu, const Tensor& from) const {
  const Tensor result = contiguous(gpu, (from.rank() == 1 ? from : from.transposed()));
  std::vector<std::byte> packed(is_dense(*this) ? 0 : result.bytes());
  gpu.stream.download(packed.empty() ? data : packed.data(), result.data, result.bytes());
  if (!packed.empty())
    for_each_column(*this, packed.data(),
                    [](std::byte* own, std::byte* at, Int bytes) { std::memcpy(own, at, bytes); });
}

}  // namespace ndx::cuda
