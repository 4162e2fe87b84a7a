#include "cpu/indexing/slice_list.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/elements/steps.hpp"
#include "cpu/indexing/positions.hpp"

namespace ndx::cpu {
namespace {

/// The one step that goes through the axes from `first` up to `last` in C order, if there is one.
std::optional<Index> even_stride(const Shape& shape, const Shape& strides, int first, int last) {
  Index stride = 0;
  Index count = 1;
  for (int axis = last; axis-- > first;) {
    if (shape[axis] == 1) continue;
    if (count == 1) stride = strides[axis];
    if (strides[axis] != stride * count) return std::nullopt;
    count *= shape[axis];
  }
  return stride;
}

/// Whether the indices lie from 0 to `size - 1`. Signs, unlike comparisons, have vector
/// instructions on every processor.
bool lie_below(Index size, const Index* indices, Index count) {
  const auto highest = static_cast<std::uint64_t>(size - 1);
  std::uint64_t signs = 0;
#pragma omp simd reduction(| : signs)
  for (Index i = 0; i < count; ++i) {
    const auto index = static_cast<std::uint64_t>(indices[i]);
    signs |= index | (highest - index);
  }
  return signs >> 63 == 0;
}

/// One array of indices, and the axes through which it counts.
class IndexArray {
public:
  IndexArray(const abi::Indexing& indexing, const Task& task, const NDArray& indexed, int k)
      : operation_(task.operation),
        axes_(indexing.axes[k]),
        indices_(task.input(k + 1)),
        indexed_(indexed),
        stride_(even_stride(indexed.shape(), indexed.strides(), axes_.first, end())) {
    for (int axis = axes_.first; axis < end(); ++axis) size_ *= indexed.shape()[axis];
    if (stride_) *stride_ *= itemsize(indexed.dtype());
  }

  /// The factor with which the indices will do as offsets just as they are, if there is one.
  std::optional<Index> scale() const { return stride_ && are_plain() ? stride_ : std::nullopt; }

  /// Its offsets in bytes, added to any that there are so far.
  NDArray added_to(const NDArray* so_far) const {
    if (stride_) return scaled_and_added(*stride_, so_far);
    Shape strides = sub_shape(indexed_.strides(), axes_.first, end());
    for (Index& stride : strides) stride *= itemsize(indexed_.dtype());
    NDArray offsets = allocate_sum(nullptr);
    locate_positions(are_plain() ? indices_ : scaled_and_added(1, nullptr), covered(), strides,
                     elements_of<Index>(offsets));
    if (so_far == nullptr) return offsets;
    NDArray sum = allocate_sum(so_far);
    apply_kernel(Operation::add, {{offsets, DType::int64}, {*so_far, DType::int64}}, sum);
    return sum;
  }

private:
  int end() const { return axes_.first + axes_.count; }
  Shape covered() const { return sub_shape(indexed_.shape(), axes_.first, end()); }

  NDArray allocate_sum(const NDArray* so_far) const {
    if (so_far == nullptr) return allocate(operation_, indices_.shape(), DType::int64);
    return allocate(operation_, broadcast_shapes(operation_, so_far->shape(), indices_.shape()),
                    DType::int64);
  }

  /// Whether the indices are int64 in C order, legal, and not negative.
  bool are_plain() const {
    if (indices_.dtype() != DType::int64 || !indices_.is_contiguous()) return false;
    if (axes_.is_checked) return true;
    constexpr Index block_size = 4096;
    const Index* indices = elements_of<Index>(indices_);
    std::atomic<bool> are_all = true;
    parallel_for(indices_.size(), threads_for(indices_.size() * 8), [&](Index first, Index last) {
      for (; first < last && are_all.load(std::memory_order_relaxed); first += block_size) {
        if (!lie_below(size_, indices + first, std::min(block_size, last - first)))
          are_all.store(false, std::memory_order_relaxed);
      }
    });
    return are_all.load();
  }

  /// Checks the indices on the way.
  NDArray scaled_and_added(Index scale, const NDArray* so_far) const {
    const auto add_line = [&](const void* const* inputs, void* output, Index count) {
      const auto* given = static_cast<const Index*>(inputs[0]);
      auto* after = static_cast<Index*>(output);
      if (!axes_.is_checked && !lie_below(size_, given, count)) {
        count_from_front(given, after, count);
        given = after;
      }
      const Index step = scale;
      if (so_far == nullptr) {
#pragma GCC unroll 4
        for (Index i = 0; i < count; ++i) after[i] = given[i] * step;
        return;
      }
      const auto* before = static_cast<const Index*>(inputs[1]);
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) after[i] = before[i] + given[i] * step;
    };
    NDArray sum = allocate_sum(so_far);
    const Input inputs[] = {{indices_, DType::int64},
                            {so_far != nullptr ? *so_far : indices_, DType::int64}};
    map_elements(add_line, {inputs, so_far != nullptr ? 2U : 1U}, DType::int64, sum);
    return sum;
  }

  void count_from_front(const Index* given, Index* out, Index count) const {
    // The largest uint64 indices are read as negative, and must not count from the end.
    const Index wrap = is_signed_integer(indices_.dtype()) ? size_ : 0;
    const auto limit = static_cast<std::uint64_t>(size_);
    for (Index i = 0; i < count; ++i) {
      const Index index = given[i] + (given[i] < 0 ? wrap : 0);
      if (static_cast<std::uint64_t>(index) >= limit) [[unlikely]]
        refuse(given[i]);
      out[i] = index;
    }
  }

  [[noreturn, gnu::noinline]] void refuse(Index index) const {
    fail<IndexError>(
        operation_, "index ",
        is_signed_integer(indices_.dtype()) ? Scalar(index)
                                            : Scalar(static_cast<std::uint64_t>(index)),
        " is out of range for ",
        axes_.reported_axis < 0 ? text("the ", size_, " positions of shape ", covered())
                                : text("axis ", axes_.reported_axis, " of size ", size_),
        size_ == 0 ? "; there is nothing to pick" : text("; use ", -size_, " to ", size_ - 1));
  }

  std::string_view operation_;
  abi::IndexedAxes axes_;
  const NDArray& indices_;
  const NDArray& indexed_;
  std::optional<Index> stride_;  // in bytes, if the axes step evenly
  Index size_ = 1;
};

Shape shape_of_picks(const Task& task) {
  Shape picks;
  for (const NDArray* indices : task.inputs.subspan(1))
    picks = broadcast_shapes(task.operation, picks, indices->shape());
  return picks;
}

/// The sum over all arrays of indices but one, which leaves some.
NDArray sum_offsets(const abi::Indexing& indexing, const Task& task, const NDArray& indexed,
                    int left_out = -1) {
  std::optional<NDArray> sum;
  // Checked indices are mostly short ranges, whose sum is still small.
  for (const bool is_checked : {true, false}) {
    for (int k = 0; k < indexing.count; ++k) {
      if (k != left_out && indexing.axes[k].is_checked == is_checked)
        sum = IndexArray(indexing, task, indexed, k).added_to(sum ? &*sum : nullptr);
    }
  }
  return std::move(sum).value();
}

NDArray offsets_in_bytes(const abi::Indexing& indexing, const Task& task, const NDArray& indexed) {
  if (indexing.count == 0) return host_scalar(0, DType::int64);
  const Shape picks = shape_of_picks(task);
  if (checked_count(task.operation, picks, DType::int64) == 0)
    return allocate(task.operation, picks, DType::int64);
  return sum_offsets(indexing, task, indexed);
}

/// It sets `scale` if that is not 1.
NDArray find_offsets(const abi::Indexing& indexing, const Task& task, const NDArray& indexed,
                     Index& scale) {
  const std::optional<Index> own =
      indexing.count == 1 ? IndexArray(indexing, task, indexed, 0).scale() : std::nullopt;
  if (!own) return offsets_in_bytes(indexing, task, indexed);
  scale = *own;
  return task.input(1);
}

}  // namespace

SliceList::SliceList(const abi::Indexing& indexing, const Task& task, const NDArray& array)
    : indexed(array), place(indexing.place), offsets(find_offsets(indexing, task, array, scale)) {
  const AxisSet is_indexed = indexed_axes(indexing);
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (!is_indexed.contains(axis)) {
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
    } else if (array.shape()[axis] > 1) {
      shortest_stride = std::min(shortest_stride, std::abs(byte_stride(array, axis, array.rank())));
    }
  }
}

std::optional<ElementList> list_elements(const abi::Indexing& indexing, const Task& task,
                                         const NDArray& indexed) {
  if (indexing.count < 2) return std::nullopt;
  int axes = 0;
  int largest = 0;
  for (int k = 0; k < indexing.count; ++k) {
    if (task.input(k + 1).size() == 0) return std::nullopt;
    axes += indexing.axes[k].count;
    if (task.input(k + 1).size() > task.input(largest + 1).size()) largest = k;
  }
  const auto scale_of = [&](int k) { return IndexArray(indexing, task, indexed, k).scale(); };
  const std::optional<Index> scale = axes == indexed.rank() ? scale_of(largest) : std::nullopt;
  if (!scale) return std::nullopt;
  const std::optional<Index> other = indexing.count == 2 ? scale_of(1 - largest) : std::nullopt;
  return ElementList{
      indexed,
      shape_of_picks(task),
      {other ? task.input(2 - largest) : sum_offsets(indexing, task, indexed, largest),
       task.input(largest + 1)},
      {other.value_or(1), *scale}};
}

std::optional<Packing> packing_of(const NDArray& packed, const SliceList& slices) {
  const Shape shape = slices.picked_shape();
  const Shape strides = broadcast_strides(packed.shape(), packed.strides(), shape);
  const int end = slices.place + slices.offsets.rank();
  const std::optional<Index> pick_stride = even_stride(shape, strides, slices.place, end);
  if (!pick_stride) return std::nullopt;
  return Packing{*pick_stride, joined(sub_shape(strides, 0, slices.place),
                                      sub_shape(strides, end, rank_of(shape)))};
}

}  // namespace ndx::cpu
