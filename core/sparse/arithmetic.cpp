// Element-wise operations between a sparse array and a dense one or a number.
#include "ndx/arithmetic.hpp"

#include <cstring>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/kinds.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

using DenseOperation = NDArray (*)(const Operand&, const Operand&);

/// The elements of a dense array, broadcast, at the stored entries.
NDArray elements_at(std::string_view name, const Coo& array, const NDArray& given) {
  const NDArray dense = given.to_host();
  if (!broadcasts_to(dense.shape(), array.shape())) {
    fail<ShapeError>(name, "shape ", dense.shape(), " does not broadcast to the sparse shape ",
                     array.shape(), "; give sizes that are equal or 1");
  }
  const Shape strides = broadcast_strides(dense.shape(), dense.strides(), array.shape());
  NDArray result = allocate(name, {array.nnz()}, dense.dtype());
  parallel_for(array.nnz(), threads_for(array.nnz() * 32), [&](Index entry, Index end) {
    kernels::visit_width(itemsize(dense.dtype()), [&]<class T>(T) {
      const std::span<const Index> steps(strides.begin(), strides.size());
      const Index* index = elements(array.indices()) + entry * array.rank();
      const T* from = elements<T>(dense);
      for (T *to = elements<T>(result) + entry, *stop = to + (end - entry); to != stop; ++to) {
        Index offset = 0;
        for (const Index step : steps) offset += step * *index++;
        std::memcpy(to, from + offset, sizeof(T));
      }
    });
  });
  return result;
}

template <class Sparse>
Sparse scale(std::string_view name, DenseOperation operation, const Sparse& a, const Operand& by) {
  if (by.array() == nullptr) return holding(a, operation(a.values(), by));
  return holding(a, operation(a.values(), elements_at(name, a, *by.array())));
}

}  // namespace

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
