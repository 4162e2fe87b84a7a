// Coo: construction, conversion and permutation.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/indexing/positions.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ops/devices.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

Coo checked_coo(const NDArray& values, const NDArray& indices, const Shape& shape) {
  require_sizes("Coo", shape);
  require_shape("Coo", "the values", values, {values.size()});
  require_shape("Coo", "the indices", indices, {values.size(), rank_of(shape)});
  const NDArray own = copy_indices("Coo", "the indices", indices);
  const Index* index = elements(own);
  for (Index entry = 0; entry < values.size(); ++entry) {
    for (int axis = 0; axis < rank_of(shape); ++axis, ++index) {
      if (*index >= 0 && *index < shape[axis]) continue;
      fail<IndexError>("Coo", "entry ", entry, " has index ", *index, " on axis ", axis,
                       " of shape ", shape, "; indices count from 0 and stay below the size");
    }
  }
  return sorted_coo(shape, own, values.copy());
}

Coo nonzero_entries(const NDArray& dense) {
  const NDArray positions = flatnonzero(dense).to_host();
  touch("Coo", positions, Use::read);
  const NDArray indices = new_indices({positions.size(), dense.rank()});
  for (int axis = 0; axis < dense.rank(); ++axis) {
    Shape unit = filled_shape(dense.rank(), 0);
    unit[axis] = 1;
    if (positions.size() > 0)
      cpu::locate_positions(positions, dense.shape(), unit, elements(indices) + axis, dense.rank());
  }
  return Assembler::coo(dense.shape(), indices, take(dense, positions));
}

/// The first entry whose leading coordinates are not before `key`.
Index first_entry_from(const Coo& array, const Shape& key) {
  Index low = 0;
  for (Index high = array.nnz(); low < high;) {
    const Index middle = std::midpoint(low, high);
    const Index* index = elements(array.indices()) + middle * array.rank();
    if (std::lexicographical_compare(index, index + key.size(), key.begin(), key.end())) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

Coo::Coo() : Coo(zeros({0, 0})) {}

Coo::Coo(const NDArray& values, const NDArray& indices, const Shape& shape)
    : Coo(checked_coo(values, indices, shape)) {}

Coo::Coo(const NDArray& dense) : Coo(nonzero_entries(dense)) {}

Coo::Coo(const Csr& matrix) : Coo(matrix.to_coo()) {}

Coo::Coo(const Shape& shape, const NDArray& indices, const NDArray& values, const Assembler&)
    : shape_(shape),
      indices_(packed(indices, DType::int64).read_only()),
      values_(packed(values, values.dtype()).read_only()) {}

NDArray Coo::element(std::initializer_list<Index> indices) const {
  if (indices.size() != shape_.size()) {
    fail<IndexError>("at", indices.size(), " indices for shape ", shape_,
                     "; give one for each axis");
  }
  Shape key;
  for (const Index index : indices) {
    key.push_back(resolve_index("at", index, rank_of(key), shape_[key.size()]));
  }
  const Index entry = first_entry_from(*this, key);
  const bool is_stored =
      entry < nnz() && std::equal(key.begin(), key.end(), elements(indices_) + entry * rank());
  return is_stored ? values_(entry) : zeros({}, dtype());
}

Coo Coo::permute(const Axes& axes) const {
  const Shape order = resolve_axes("permute", axes, rank());
  if (order.size() != shape_.size()) {
    fail<ShapeError>("permute", "axes ", axes.listed(), " do not cover shape ", shape_,
                     "; list every axis once");
  }
  // Counting sorts a matrix sooner, if its sides are not much longer than its list of entries.
  if (rank() == 2 && order[0] == 1 && std::max(shape_[0], shape_[1]) / 4 < nnz())
    return to_csr().transpose().to_coo();
  Shape shape;
  const NDArray indices = new_indices(indices_.shape());
  for (const Index axis : order) {
    indices(all, shape.size()) = indices_(all, axis);
    shape.push_back(shape_[axis]);
  }
  return sorted_coo(shape, indices, values_);
}

Coo Coo::transpose() const {
  std::vector<int> axes(shape_.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return permute(axes);
}

Coo Coo::with_values(const NDArray& values) const {
  require_shape("with_values", "the values", values, {nnz()});
  return Assembler::coo(shape_, indices_, values.copy());
}

Coo Coo::astype(DType dtype) const {
  return Assembler::coo(shape_, indices_, values_.astype(dtype));
}

Coo Coo::without_zeros() const {
  if (all_of(values_)) return *this;
  const NDArray kept = flatnonzero(values_);
  return Assembler::coo(shape_, take(indices_, kept, 0), take(values_, kept, 0));
}

NDArray Coo::to_dense() const {
  NDArray dense = zeros_on_host("to_dense", shape_, dtype());
  kernels::visit_width(itemsize(dtype()), [&]<class T>(T) {
    const Index* index = elements(indices_);
    const std::span<const Index> strides(dense.strides().begin(), shape_.size());
    const T* from = elements<T>(values_);
    T* to = elements<T>(dense);
    for (Index entry = 0, count = nnz(); entry < count; ++entry) {
      Index offset = 0;
      for (const Index stride : strides) offset += stride * *index++;
      std::memcpy(to + offset, from + entry, sizeof(T));
    }
  });
  return sent_home(std::move(dense));
}

Csr Coo::to_csr() const {
  require_matrix("to_csr", shape_);
  const NDArray pointers = allocate("to_csr", {checked_add("to_csr", shape_[0], 1)}, DType::int64);
  const NDArray columns = new_indices({nnz()});
  find_pointers(keys_of(*this, 0), shape_[0], elements(pointers),
                [from = elements(indices_), to = elements(columns)](Index entry) {
                  to[entry] = from[2 * entry + 1];
                });
  return Assembler::csr(shape_, pointers, columns, values_);
}

}  // namespace ndx::sparse
