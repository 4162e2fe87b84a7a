// Element-wise operations, sums and diagonals.
#include "ndx/arithmetic.hpp"

#include <algorithm>
#include <compare>
#include <cstring>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

using DenseOperation = NDArray (*)(const Operand&, const Operand&);
enum class Keep { either, both };

/// The values of these entries; the entry after the last is 0.
NDArray values_or_zero(const Coo& array, const NDArray& entries) {
  return take(concat({array.values(), zeros({1}, array.dtype())}), entries, 0);
}

/// Merges the two lists of entries, and applies the operation to the values that meet.
Coo combine(std::string_view name, DenseOperation operation, Keep keep, const Coo& a,
            const Coo& b) {
  if (a.shape() != b.shape()) {
    fail<ShapeError>(name, "the sparse shapes ", a.shape(), " and ", b.shape(),
                     " differ; sparse arrays do not broadcast, so give equal shapes");
  }
  const int rank = a.rank();
  const Index most = keep == Keep::either ? a.nnz() + b.nnz() : std::min(a.nnz(), b.nnz());
  const NDArray indices = new_indices({most, rank});
  const NDArray from_a = new_indices({most});
  const NDArray from_b = new_indices({most});
  Index count = 0;
  for (Index i = 0, j = 0; i < a.nnz() || j < b.nnz();) {
    const Index* left = elements(a.indices()) + i * rank;
    const Index* right = elements(b.indices()) + j * rank;
    bool in_a = i < a.nnz();
    bool in_b = j < b.nnz();
    if (in_a && in_b) {
      const auto order =
          std::lexicographical_compare_three_way(left, left + rank, right, right + rank);
      in_a = std::is_lteq(order);
      in_b = std::is_gteq(order);
    }
    if (keep == Keep::either || (in_a && in_b)) {
      std::copy_n(in_a ? left : right, rank, elements(indices) + count * rank);
      elements(from_a)[count] = in_a ? i : a.nnz();
      elements(from_b)[count++] = in_b ? j : b.nnz();
    }
    i += in_a ? 1 : 0;
    j += in_b ? 1 : 0;
  }
  const NDArray values = operation(values_or_zero(a, narrow(from_a, 0, 0, count)),
                                   values_or_zero(b, narrow(from_b, 0, 0, count)));
  return Assembler::coo(a.shape(), narrow(indices, 0, 0, count).copy(), values).without_zeros();
}

/// The elements of a dense array, broadcast, at the stored entries.
NDArray elements_at(std::string_view name, const Coo& array, const NDArray& dense) {
  if (!broadcasts_to(dense.shape(), array.shape())) {
    fail<ShapeError>(name, "shape ", dense.shape(), " does not broadcast to the sparse shape ",
                     array.shape(), "; give sizes that are equal or 1");
  }
  const Shape strides = broadcast_strides(dense.shape(), dense.strides(), array.shape());
  NDArray result = allocate(name, {array.nnz()}, dense.dtype());
  const Index bytes = itemsize(dense.dtype());
  const Index* index = elements(array.indices());
  for (Index entry = 0; entry < array.nnz(); ++entry) {
    Index offset = 0;
    for (const Index stride : strides) offset += stride * *index++;
    std::memcpy(bytes_of(result) + entry * bytes, bytes_of(dense) + offset * bytes, bytes);
  }
  return result;
}

template <class Sparse>
Sparse scale(std::string_view name, DenseOperation operation, const Sparse& a, const Operand& by) {
  if (by.array() == nullptr) return a.with_values(operation(a.values(), by));
  return a.with_values(operation(a.values(), elements_at(name, a, *by.array())));
}

}  // namespace

NDArray sum(const Coo& array, const Axes& axes, ReduceOptions options) {
  const AxisSet summed("sum", axes, array.rank());
  Shape shape;
  Shape with_ones = array.shape();
  std::vector<Index> kept;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (summed.contains(axis)) {
      with_ones[axis] = 1;
    } else {
      shape.push_back(array.shape()[axis]);
      kept.push_back(axis);
    }
  }
  const DType dtype = ndx::sum(zeros({0}, array.dtype())).dtype();
  const NDArray indices = packed(take(array.indices(), ndx::array(kept), 1), DType::int64);
  NDArray sums = sorted_coo(shape, indices, packed(array.values(), dtype)).to_dense();
  return options.keepdims ? with_layout(sums, with_ones, dense_strides(with_ones, Order::c)) : sums;
}

NDArray diagonal(const Coo& matrix, Index offset) {
  require_matrix("diagonal", matrix.shape());
  const Index rows = matrix.shape()[0];
  const Index columns = matrix.shape()[1];
  const Index length =
      offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset);
  NDArray result = zeros({std::max<Index>(length, 0)}, matrix.dtype());
  const Index bytes = itemsize(matrix.dtype());
  const Index* index = elements(matrix.indices());
  for (Index entry = 0; entry < matrix.nnz(); ++entry, index += 2) {
    if (index[1] - index[0] != offset) continue;
    std::memcpy(bytes_of(result) + std::min(index[0], index[1]) * bytes,
                bytes_of(matrix.values()) + entry * bytes, bytes);
  }
  return result;
}

Coo operator+(const Coo& a, const Coo& b) { return combine("add", add, Keep::either, a, b); }
Coo operator-(const Coo& a, const Coo& b) {
  return combine("subtract", subtract, Keep::either, a, b);
}
Coo operator*(const Coo& a, const Coo& b) {
  return combine("multiply", multiply, Keep::both, a, b);
}
Csr operator+(const Csr& a, const Csr& b) { return (a.to_coo() + b.to_coo()).to_csr(); }
Csr operator-(const Csr& a, const Csr& b) { return (a.to_coo() - b.to_coo()).to_csr(); }
Csr operator*(const Csr& a, const Csr& b) { return (a.to_coo() * b.to_coo()).to_csr(); }

Coo operator*(const Coo& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Coo operator*(const Operand& a, const Coo& b) { return b * a; }
Coo operator/(const Coo& a, const Operand& b) { return scale("divide", divide, a, b); }
Coo operator-(const Coo& a) { return a.with_values(negative(a.values())); }
Csr operator*(const Csr& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Csr operator*(const Operand& a, const Csr& b) { return b * a; }
Csr operator/(const Csr& a, const Operand& b) { return scale("divide", divide, a, b); }
Csr operator-(const Csr& a) { return a.with_values(negative(a.values())); }

NDArray operator+(const Coo& a, const NDArray& b) { return add(a.to_dense(), b); }
NDArray operator+(const NDArray& a, const Coo& b) { return add(a, b.to_dense()); }
NDArray operator-(const Coo& a, const NDArray& b) { return subtract(a.to_dense(), b); }
NDArray operator-(const NDArray& a, const Coo& b) { return subtract(a, b.to_dense()); }

}  // namespace ndx::sparse
