#include "base/shapes.hpp"

#include <algorithm>
#include <ostream>

#include "base/message.hpp"

namespace ndx {

Index* Shape::copy_to_heap(const Index* values, std::size_t count) {
  auto* heap = new Index[max_rank];
  std::copy_n(values, count, heap);
  return heap;
}

void Shape::push_back_on_heap(Index value) {
  if (size_ == max_rank) {
    fail<ShapeError>("Shape", "more than ", max_rank, " axes, starting ", *this,
                     "; merge some of them");
  }
  if (!on_heap()) storage_.heap = copy_to_heap(storage_.local, size_);
  storage_.heap[size_++] = value;
}

std::string to_string(const Shape& shape) {
  std::string result = "(";
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    result += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  }
  return result + (shape.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << to_string(shape);
}

Index checked_count(std::string_view operation, const Shape& shape, DType dtype) {
  Index bytes = itemsize(dtype);
  for (const Index size : shape) {
    if (size < 0) {
      fail<ShapeError>(operation, "shape ", shape, " has a negative size; use 0 or more");
    }
    if (__builtin_mul_overflow(bytes, std::max<Index>(size, 1), &bytes)) {
      fail<ShapeError>(operation, "shape ", shape, " of ", dtype,
                       " overflows 2^63 bytes; use a smaller shape");
    }
  }
  return element_count(shape);
}

Index checked_add(std::string_view operation, Index a, Index b) {
  Index sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    fail<ShapeError>(operation, "the size ", a, " + ", b, " overflows 64 bits; use smaller sizes");
  }
  return sum;
}

Index checked_multiply(std::string_view operation, Index a, Index b) {
  Index product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail<ShapeError>(operation, "the size ", a, " * ", b, " overflows 64 bits; use smaller sizes");
  }
  return product;
}

Shape dense_strides(const Shape& shape, Order order) {
  Shape strides = shape;
  const int rank = rank_of(shape);
  Index stride = 1;
  for (int step = 0; step < rank; ++step) {
    const int axis = order == Order::c ? rank - 1 - step : step;
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

bool is_dense(const Shape& shape, const Shape& strides, Order order) {
  const int rank = rank_of(shape);
  Index expected = 1;
  bool dense = true;
  for (int step = 0; step < rank; ++step) {
    const int axis = order == Order::c ? rank - 1 - step : step;
    dense = dense && (shape[axis] == 1 || strides[axis] == expected);
    expected *= shape[axis];
  }
  return dense || expected == 0;
}

Shape filled_shape(int rank, Index value) {
  Shape result;
  for (int axis = 0; axis < rank; ++axis) result.push_back(value);
  return result;
}

Shape sub_shape(const Shape& shape, int first, int last) {
  Shape result;
  for (int axis = first; axis < last; ++axis) result.push_back(shape[axis]);
  return result;
}

Shape joined(Shape front, const Shape& back) {
  for (const Index value : back) front.push_back(value);
  return front;
}

Shape with_inserted(const Shape& shape, int axis, Index value) {
  return joined(joined(sub_shape(shape, 0, axis), {value}), sub_shape(shape, axis, rank_of(shape)));
}

Shape without_axis(const Shape& shape, int axis) {
  return joined(sub_shape(shape, 0, axis), sub_shape(shape, axis + 1, rank_of(shape)));
}

Shape broadcast_shapes(std::string_view operation, const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  const std::size_t lead = result.size() - shorter.size();
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    Index& size = result[lead + axis];
    if (size == 1) size = shorter[axis];
    if (size != shorter[axis] && shorter[axis] != 1) {
      fail<ShapeError>(operation, "shapes ", a, " and ", b,
                       " do not broadcast; counted from the last axis, sizes must be equal or 1");
    }
  }
  return result;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  return broadcast_shapes("broadcast_shapes", a, b);
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.begin(), from.end(), to.end() - from.size(),
                    [](Index size, Index target) { return size == target || size == 1; });
}

Shape broadcast_strides(const Shape& shape, const Shape& strides, const Shape& target) {
  Shape result = filled_shape(rank_of(target) - rank_of(shape), 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    result.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  }
  return result;
}

int resolve_axis(std::string_view operation, Index axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail<AxisError>(operation, "axis ", axis, " is out of range for rank ", rank,
                    rank == 0 ? "; give no axis" : text("; use ", -rank, " to ", rank - 1));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape resolve_axes(std::string_view operation, const Axes& axes, int rank) {
  Shape resolved;
  for (int axis = 0; axes.is_all() && axis < rank; ++axis) resolved.push_back(axis);
  for (const Index given : axes.listed()) {
    const int axis = resolve_axis(operation, given, rank);
    if (std::find(resolved.begin(), resolved.end(), axis) != resolved.end()) {
      fail<ValueError>(operation, "axes ", axes.listed(), " name axis ", axis,
                       " twice; list each once");
    }
    resolved.push_back(axis);
  }
  return resolved;
}

AxisSet::AxisSet(std::string_view operation, const Axes& axes, int rank) {
  for (const Index axis : resolve_axes(operation, axes, rank)) bits_ |= std::uint64_t{1} << axis;
}

Shape with_ones(Shape shape, const AxisSet& axes) {
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (axes.contains(axis)) shape[axis] = 1;
  }
  return shape;
}

Shape without_axes(const Shape& shape, const AxisSet& axes) {
  Shape kept;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (!axes.contains(axis)) kept.push_back(shape[axis]);
  }
  return kept;
}

Index resolve_index(std::string_view operation, Index index, int axis, Index size) {
  if (index < -size || index >= size) {
    fail<IndexError>(operation, "index ", index, " is out of range for axis ", axis, " of size ",
                     size,
                     size == 0 ? "; the axis is empty" : text("; use ", -size, " to ", size - 1));
  }
  return index < 0 ? index + size : index;
}

}  // namespace ndx
