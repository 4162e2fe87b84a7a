// Views by subscripts and by rearranging axes.
#include <algorithm>

#include "array/access.hpp"
#include "array/subscripts.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"

namespace ndx {
namespace {

/// Copying a Shape that has only just been made would stall the processor.
constinit const Shape no_axes;

}  // namespace

ResolvedRange resolve_range(const Range& range, int axis, Index size) {
  if (range.step == 0) {
    fail<ValueError>("index", "the range for axis ", axis, " has step 0; use any other step");
  }
  const bool forward = range.step > 0;
  const Index lowest = forward ? 0 : -1;
  const Index highest = forward ? size : size - 1;
  const auto clipped = [&](Index end) {
    return std::clamp(end < 0 ? end + size : end, lowest, highest);
  };
  const Index start = range.start ? clipped(*range.start) : forward ? lowest : highest;
  const Index stop = range.stop ? clipped(*range.stop) : forward ? highest : lowest;
  if (forward ? stop <= start : stop >= start) return {0, 0};
  if (range.step == 1) return {start, stop - start};
  return {start, (stop - start + (forward ? -1 : 1)) / range.step + 1};
}

int axes_left_over(std::span<const Subscript> subscripts, const Shape& shape) {
  Index used = 0;
  int ellipses = 0;
  for (const Subscript& subscript : subscripts) {
    ellipses += subscript.kind == Subscript::Kind::ellipsis;
    used += subscript.kind == Subscript::Kind::index || subscript.kind == Subscript::Kind::range;
  }
  if (ellipses > 1) fail<IndexError>("index", ellipses, " ellipses; use at most one");
  if (used > rank_of(shape)) {
    fail<IndexError>("index", used, " subscripts for shape ", shape,
                     "; give at most one for each axis");
  }
  return rank_of(shape) - static_cast<int>(used);
}

NDArray subscript_view(Viewed array, std::span<const Subscript> subscripts) {
  NDArray view = (*array)(subscripts);
  if (array.is_unnamed_copy()) detail::Access::mark_stand_in(view);
  return view;
}

// Loops over single elements spend their time here, so the view is built where it will stay.
NDArray NDArray::operator()(std::span<const Subscript> subscripts) const& {
  if (subscripts.size() > shape_.size()) axes_left_over(subscripts, shape_);
  const Index* sizes = shape_.begin();
  const Index* steps = strides_.begin();
  NDArray view(no_axes, no_axes, 1, dtype_);
  Index offset = 0;
  int axis = 0;
  const auto add_axis = [&](Index size, Index stride) {
    view.shape_.push_back(size);
    view.strides_.push_back(stride);
  };
  const auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) add_axis(sizes[axis], steps[axis]);
  };
  for (const Subscript& subscript : subscripts) {
    if (subscript.kind == Subscript::Kind::index) {
      Index index = subscript.index;
      if (index < 0 || index >= sizes[axis])
        index = resolve_index("index", index, axis, sizes[axis]);
      offset += index * steps[axis++];
    } else if (subscript.kind == Subscript::Kind::range) {
      const ResolvedRange span = resolve_range(subscript.range, axis, sizes[axis]);
      offset += span.start * steps[axis];
      // The step of a single element may be huge, and is never taken.
      add_axis(span.count, steps[axis++] * (span.count > 1 ? subscript.range.step : 1));
    } else if (subscript.kind == Subscript::Kind::new_axis) {
      add_axis(1, 0);
    } else {
      keep_axes(axes_left_over(subscripts, shape_));
    }
  }
  keep_axes(rank() - axis);

  view.was_made_in_c_order_ = true;
  for (int own = view.rank(); own-- > 0;) {
    if (view.strides_[own] != view.size_) view.was_made_in_c_order_ = false;
    view.size_ *= view.shape_[own];
  }
  view.offset_ = offset_ + (size_ > 0 ? offset * itemsize(dtype_) : 0);
  view.is_view_ = true;
  view.is_writable_ = is_writable_;
  if (buffer_ != nullptr) buffer_->retain();
  view.buffer_ = buffer_;
  return view;
}

NDArray NDArray::permute(const Axes& axes) const& {
  Shape shape;
  Shape strides;
  for (const Index axis : resolve_axes("permute", axes, rank())) {
    shape.push_back(shape_[axis]);
    strides.push_back(strides_[axis]);
  }
  if (shape.size() != shape_.size()) {
    fail<ShapeError>("permute", "axes ", axes.listed(), " do not cover shape ", shape_,
                     "; list every axis once");
  }
  return make_view(*this, std::move(shape), std::move(strides));
}

NDArray NDArray::transpose() const& {
  Shape shape = shape_;
  Shape strides = strides_;
  std::reverse(shape.begin(), shape.end());
  std::reverse(strides.begin(), strides.end());
  return make_view(*this, std::move(shape), std::move(strides));
}

NDArray NDArray::read_only() const {
  NDArray view = make_view(*this, shape_, strides_);
  view.is_writable_ = false;
  return view;
}

NDArray slice_view(Viewed array, Index index, int axis) {
  axis = resolve_axis("slice", axis, array->rank());
  index = resolve_index("slice", index, axis, array->shape()[axis]);
  return make_view(array, without_axis(array->shape(), axis), without_axis(array->strides(), axis),
                   index * array->strides()[axis]);
}

NDArray NDArray::slice(Index index, int axis) const& { return slice_view(*this, index, axis); }

Index NDArray::tensors_along_dimension(const Axes& kept) const {
  const AxisSet is_kept("tensors_along_dimension", kept, rank());
  Index count = 1;
  for (int axis = 0; axis < rank(); ++axis) count *= is_kept.contains(axis) ? 1 : shape_[axis];
  return count;
}

NDArray NDArray::tensor_along_dimension(Index i, const Axes& kept) const& {
  const AxisSet is_kept("tensor_along_dimension", kept, rank());
  Index count = tensors_along_dimension(kept);
  if (i < -count || i >= count) {
    fail<IndexError>("tensor_along_dimension", "index ", i, " is out of range for the ", count,
                     " tensors of shape ", shape_, " over axes ", kept.listed(),
                     "; see tensors_along_dimension");
  }
  if (i < 0) i += count;
  Shape shape;
  Shape strides;
  Index offset = 0;
  for (int axis = 0; axis < rank(); ++axis) {
    if (is_kept.contains(axis)) {
      shape.push_back(shape_[axis]);
      strides.push_back(strides_[axis]);
    } else {
      count /= shape_[axis];
      offset += i / count * strides_[axis];
      i %= count;
    }
  }
  return make_view(*this, std::move(shape), std::move(strides), offset);
}

NDArray narrow(Viewed array, int axis, Index start, Index count) {
  Shape shape = array->shape();
  shape[axis] = count;
  return make_view(array, std::move(shape), array->strides(),
                   count > 0 ? start * array->strides()[axis] : 0);
}

NDArray complex_part(Viewed array, int part) {
  const DType real = real_dtype(array->dtype());
  Shape strides = array->strides();
  for (Index& stride : strides) stride *= 2;
  const Index first = array->size() > 0 ? part * itemsize(real) : 0;
  return detail::Access::view(array, first, real, Shape(array->shape()), std::move(strides));
}

}  // namespace ndx
