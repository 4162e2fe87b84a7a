#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arranging.hpp"
#include "ndx/views.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

/// Fills an axis from `start + size` to its end, going by the `size` positions from `start`.
void fill_border(const NDArray& padded, int axis, Index start, Index size, PadMode mode,
                 const Scalar& value) {
  const Index length = padded.shape()[axis] - start;
  const auto part = [&](Index first, Index count) {
    return narrow(padded, axis, start + first, count);
  };
  if (length == size) return;
  if (mode == PadMode::constant) return fill_with(value, part(size, length - size));
  if (mode == PadMode::edge || size == 1) {
    return copy_into(part(size - 1, 1), part(size, length - size));
  }

  Index filled = size;
  if (mode != PadMode::wrap) {
    const Index skipped = mode == PadMode::reflect ? 1 : 0;
    const Index count = std::min(length - size, size - 2 * skipped);
    copy_into(flip(part(size - skipped - count, count), axis), part(size, count));
    filled += count;
  }
  // What is filled is now one period, and each copy doubles it.
  for (; filled < length; filled += std::min(filled, length - filled)) {
    const Index count = std::min(filled, length - filled);
    copy_into(part(0, count), part(filled, count));
  }
}

}  // namespace

PadWidths::PadWidths(std::initializer_list<std::initializer_list<Index>> each) {
  for (const std::initializer_list<Index> widths : each) {
    if (widths.size() != 1 && widths.size() != 2) {
      fail<ValueError>("pad", "an axis has the widths ", Shape(widths),
                       "; give one, or two for before and after");
    }
    pairs.emplace_back(*widths.begin(), *(widths.end() - 1));
  }
}

NDArray pad(const NDArray& array, const PadWidths& widths, PadMode mode, const Scalar& value) {
  const auto& pairs = widths.pairs;
  if (pairs.size() != 1 && std::ssize(pairs) != array.rank()) {
    fail<ShapeError>("pad", pairs.size(), " pairs of widths for shape ", array.shape(),
                     "; give one pair, or one for each axis");
  }
  if (mode == PadMode::constant) require_number_fits("pad", value, array.dtype());
  Shape shape = array.shape();
  Shape starts;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const auto [before, after] = pairs[axis % pairs.size()];
    if (before < 0 || after < 0) {
      fail<ValueError>("pad", "widths ", before, " and ", after, " for axis ", axis,
                       "; use 0 or more");
    }
    starts.push_back(before);
    shape[axis] = checked_add("pad", shape[axis], checked_add("pad", before, after));
    if (mode != PadMode::constant && array.shape()[axis] == 0 && shape[axis] > 0) {
      fail<ValueError>("pad", "axis ", axis, " of shape ", array.shape(),
                       " has no elements to extend; use PadMode::constant");
    }
  }

  NDArray result = allocate("pad", shape, array.dtype());
  if (result.size() == 0) return result;
  // The part of the result that is padded along the axes before `end`, and not yet along the
  // others.
  const auto padded_before = [&](int end) {
    NDArray part = result;
    for (int axis = end; axis < array.rank(); ++axis)
      part = narrow(part, axis, starts[axis], array.shape()[axis]);
    return part;
  };
  copy_into(array, padded_before(0));
  for (int axis = 0; axis < array.rank(); ++axis) {
    const NDArray padded = padded_before(axis + 1);
    const Index size = array.shape()[axis];
    fill_border(padded, axis, starts[axis], size, mode, value);
    fill_border(flip(padded, axis), axis, shape[axis] - starts[axis] - size, size, mode, value);
  }
  return result;
}

}  // namespace ndx
