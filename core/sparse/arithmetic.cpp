// Element-wise operations, sums and diagonals.
#include "ndx/arithmetic.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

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
NDArray values_or_zero(const NDArray& values, const NDArray& entries) {
  return take(concat({values, zeros({1}, values.dtype())}), entries, 0);
}

/// Merges two lists of entries by their keys, and notes where each of the result comes from.
class Merge {
public:
  /// A key is `width` indices.
  Merge(Keep keep, const NDArray& a_values, const NDArray& b_values, Index width)
      : keep_(keep),
        a_values_(a_values),
        b_values_(b_values),
        from_a_(
            new_indices({keep == Keep::either ? a_values.size() + b_values.size()
                                              : std::min(a_values.size(), b_values.size()) + 1})),
        from_b_(new_indices(from_a_.shape())),
        keys_(new_indices({from_a_.size(), width})) {}

  /// Appends the sorted runs from `i` up to `a_end` and from `j` up to `b_end`, and returns how
  /// many entries there are now. `width` is the constructor's, as a constant where it is known.
  Index append(auto width, const Index* a_keys, Index i, Index a_end, const Index* b_keys, Index j,
               Index b_end) {
    Index count = count_;
    // Without a branch on the order, which is seldom predictable.
    const auto step = [&](bool in_a, bool in_b) {
      std::copy_n(in_a ? a_keys + i * width : b_keys + j * width, Index{width},
                  elements(keys_) + count * width);
      elements(from_a_)[count] = in_a ? i : a_values_.size();
      elements(from_b_)[count] = in_b ? j : b_values_.size();
      count += Index{keep_ == Keep::either} | Index{in_a == in_b};
      i += Index{in_a};
      j += Index{in_b};
    };
    while (i < a_end && j < b_end) {
      Index ahead = 0;
      for (Index k = 0; k < width && ahead == 0; ++k) {
        ahead = a_keys[i * width + k] - b_keys[j * width + k];
      }
      step(ahead <= 0, ahead >= 0);
    }
    while (keep_ == Keep::either && i < a_end) step(true, false);
    while (keep_ == Keep::either && j < b_end) step(false, true);
    return count_ = count;
  }

  NDArray keys() const { return narrow(keys_, 0, 0, count_).copy(); }
  /// The operation on the values that meet.
  NDArray values(DenseOperation operation) const {
    return operation(values_or_zero(a_values_, narrow(from_a_, 0, 0, count_)),
                     values_or_zero(b_values_, narrow(from_b_, 0, 0, count_)));
  }

private:
  Keep keep_;
  const NDArray& a_values_;
  const NDArray& b_values_;
  NDArray from_a_;
  NDArray from_b_;
  NDArray keys_;
  Index count_ = 0;
};

void require_equal_shapes(std::string_view name, const Shape& a, const Shape& b) {
  if (a != b) {
    fail<ShapeError>(name, "the sparse shapes ", a, " and ", b,
                     " differ; sparse arrays do not broadcast, so give equal shapes");
  }
}

Coo combine(std::string_view name, DenseOperation operation, Keep keep, const Coo& a,
            const Coo& b) {
  require_equal_shapes(name, a.shape(), b.shape());
  Merge merge(keep, a.values(), b.values(), a.rank());
  merge.append(Index{a.rank()}, elements(a.indices()), 0, a.nnz(), elements(b.indices()), 0,
               b.nnz());
  return Assembler::coo(a.shape(), merge.keys(), merge.values(operation)).without_zeros();
}

Csr combine(std::string_view name, DenseOperation operation, Keep keep, const Csr& a,
            const Csr& b) {
  require_equal_shapes(name, a.shape(), b.shape());
  Merge merge(keep, a.values(), b.values(), 1);
  const NDArray pointers = zeros(a.pointers().shape(), DType::int64);
  const Index* a_pointers = elements(a.pointers());
  const Index* b_pointers = elements(b.pointers());
  for (Index row = 0; row < a.shape()[0]; ++row) {
    elements(pointers)[row + 1] = merge.append(
        std::integral_constant<Index, 1>(), elements(a.columns()), a_pointers[row],
        a_pointers[row + 1], elements(b.columns()), b_pointers[row], b_pointers[row + 1]);
  }
  return Assembler::csr(a.shape(), pointers, merge.keys().ravel(), merge.values(operation))
      .without_zeros();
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

/// As with_values, for new values that need no copy.
Coo holding(const Coo& a, const NDArray& values) {
  return Assembler::coo(a.shape(), a.indices(), values);
}
Csr holding(const Csr& a, const NDArray& values) {
  return Assembler::csr(a.shape(), a.pointers(), a.columns(), values);
}

template <class Sparse>
Sparse scale(std::string_view name, DenseOperation operation, const Sparse& a, const Operand& by) {
  if (by.array() == nullptr) return holding(a, operation(a.values(), by));
  return holding(a, operation(a.values(), elements_at(name, a, *by.array())));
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
  if (kept.empty()) {
    const NDArray total = ndx::sum(array.values());
    return options.keepdims ? with_layout(total, with_ones, with_ones) : total;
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
Csr operator+(const Csr& a, const Csr& b) { return combine("add", add, Keep::either, a, b); }
Csr operator-(const Csr& a, const Csr& b) {
  return combine("subtract", subtract, Keep::either, a, b);
}
Csr operator*(const Csr& a, const Csr& b) {
  return combine("multiply", multiply, Keep::both, a, b);
}

Coo operator*(const Coo& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Coo operator*(const Operand& a, const Coo& b) { return b * a; }
Coo operator/(const Coo& a, const Operand& b) { return scale("divide", divide, a, b); }
Coo operator-(const Coo& a) { return holding(a, negative(a.values())); }
Csr operator*(const Csr& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Csr operator*(const Operand& a, const Csr& b) { return b * a; }
Csr operator/(const Csr& a, const Operand& b) { return scale("divide", divide, a, b); }
Csr operator-(const Csr& a) { return holding(a, negative(a.values())); }

NDArray operator+(const Coo& a, const NDArray& b) { return add(a.to_dense(), b); }
NDArray operator+(const NDArray& a, const Coo& b) { return add(a, b.to_dense()); }
NDArray operator-(const Coo& a, const NDArray& b) { return subtract(a.to_dense(), b); }
NDArray operator-(const NDArray& a, const Coo& b) { return subtract(a, b.to_dense()); }

}  // namespace ndx::sparse
