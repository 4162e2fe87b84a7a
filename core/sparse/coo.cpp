// Coo: construction, conversion, and the operations that move entries.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "array/subscripts.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ops/devices.hpp"
#include "sparse/entries.hpp"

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
  const NDArray flat = dense.ravel();
  const NDArray positions = flatnonzero(flat);
  const NDArray indices = new_indices({positions.size(), dense.rank()});
  for (Index entry = 0; entry < positions.size(); ++entry) {
    Index rest = elements(positions)[entry];
    for (int axis = dense.rank(); axis-- > 0; rest /= dense.shape()[axis]) {
      elements(indices)[entry * dense.rank() + axis] = rest % dense.shape()[axis];
    }
  }
  return Assembler::coo(dense.shape(), indices, take(flat, positions, 0));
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

/// The positions that subscripts take from one axis, and the axis of the result that they become.
struct Cut {
  Index start;
  Index count;
  Index step;
  int destination;  // -1 for an integer

  /// Where an index lands, or -1.
  Index position(Index index) const {
    const Index distance = index - start;
    const Index steps = step == 1 ? distance : distance % step == 0 ? distance / step : -1;
    return steps >= 0 && steps < count ? steps : -1;
  }
};

/// One cut for each axis of `from`; `result` receives the shape that they leave.
std::vector<Cut> cuts_of(std::span<const Subscript> subscripts, const Shape& from, Shape& result) {
  const int left_over = axes_left_over(subscripts, from);
  std::vector<Cut> cuts;
  const auto axis = [&] { return static_cast<int>(cuts.size()); };
  const auto keep = [&](const Range& range) {
    const ResolvedRange kept = resolve_range(range, axis(), from[axis()]);
    cuts.push_back({kept.start, kept.count, kept.count > 1 ? range.step : 1, rank_of(result)});
    result.push_back(kept.count);
  };
  for (const Subscript& subscript : subscripts) {
    switch (subscript.kind) {
      case Subscript::Kind::index:
        cuts.push_back({resolve_index("index", subscript.index, axis(), from[axis()]), 1, 1, -1});
        break;
      case Subscript::Kind::range: keep(subscript.range); break;
      case Subscript::Kind::new_axis: result.push_back(1); break;
      case Subscript::Kind::ellipsis:
        for (int i = 0; i < left_over; ++i) keep({});
    }
  }
  while (axis() < rank_of(from)) keep({});
  return cuts;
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

Coo Coo::operator()(std::span<const Subscript> subscripts) const {
  Shape shape;
  const std::vector<Cut> cuts = cuts_of(subscripts, shape_, shape);
  Index begin = 0;
  Index end = nnz();
  if (!cuts.empty()) {
    const Index last = cuts[0].start + (cuts[0].count - 1) * cuts[0].step;
    begin = first_entry_from(*this, {std::min(cuts[0].start, last)});
    end = first_entry_from(*this, {std::max(cuts[0].start, last) + 1});
  }

  std::vector<Index> kept;
  const Index* from = elements(indices_);
  const int axes = rank();
  for (Index entry = begin; entry < end; ++entry) {
    bool is_kept = true;
    for (int axis = 0; axis < axes; ++axis)
      is_kept &= cuts[axis].position(from[entry * axes + axis]) >= 0;
    if (is_kept) kept.push_back(entry);
  }
  const NDArray indices = zeros_on_host("index", {std::ssize(kept), rank_of(shape)}, DType::int64);
  for (int axis = 0; axis < axes; ++axis) {
    const Cut cut = cuts[axis];
    if (cut.destination < 0) continue;
    Index* to = elements(indices);
    Index at = cut.destination;
    const Index pitch = rank_of(shape);
    for (const Index entry : kept) {
      to[at] = cut.position(from[entry * axes + axis]);
      at += pitch;
    }
  }
  return sorted_coo(shape, indices, take(values_, array(kept), 0));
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
  const NDArray kept = flatnonzero(values_);
  if (kept.size() == nnz()) return *this;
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
  const Index* indices = elements(indices_);
  Index* starts = elements(pointers);
  for (Index row = 0, entry = 0, rows = shape_[0], count = nnz(); row <= rows; ++row) {
    while (entry < count && indices[2 * entry] < row) ++entry;
    starts[row] = entry;
  }
  return Assembler::csr(shape_, pointers, indices_(all, 1).copy(), values_);
}

}  // namespace ndx::sparse
