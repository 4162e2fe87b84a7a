#include "cpu/iterate/one_tile.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "array/blocks.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

using kernels::Steps;

/// Long rows need no packing, but up to this much of it for all operands is quicker than a plan.
constexpr Index needless_packing_bytes = 3 * staged_line_bytes;

/// The output as rows and columns, and how the operands step along them.
class Rectangle {
public:
  explicit Rectangle(const NDArray& out) : columns_(out.size()) {
    int long_axes = 0;
    for (int axis = -out.rank(); axis < 0; ++axis) {
      if (out.shape()[axis] == 1) continue;
      row_axis_ = std::exchange(column_axis_, axis);
      ++long_axes;
    }
    is_flattened_ = long_axes > 2;
    if (long_axes != 2) return;
    if (std::abs(out.strides()[row_axis_]) < std::abs(out.strides()[column_axis_]))
      std::swap(row_axis_, column_axis_);
    rows_ = out.shape()[row_axis_];
    columns_ = out.shape()[column_axis_];
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }

  /// Whether two steps describe the operand.
  bool suits(const NDArray& array) const {
    return !is_flattened_ || array.size() == 1 ||
           (array.size() == columns_ && array.is_contiguous());
  }
  Steps steps_of(const NDArray& array) const {
    if (array.size() == 1) return {0, 0};
    if (is_flattened_) return {0, 1};
    return {rows_ > 1 ? step(array, row_axis_) : 0, step(array, column_axis_)};
  }
  bool is_line(Steps steps) const {
    return columns_ == 1 || (steps.column == 1 && (rows_ == 1 || steps.row == columns_));
  }

  void pack(void* line, const void* from, Steps steps, DType dtype) const {
    const kernels::TileCopy copy = kernels::tile_copy(itemsize(dtype));
    if (steps.row == steps.column * columns_)
      return copy(line, {0, 1}, from, steps, 1, rows_ * columns_);
    copy(line, {columns_, 1}, from, steps, rows_, columns_);
  }
  void unpack(void* to, Steps steps, const void* line, DType dtype) const {
    kernels::tile_copy(itemsize(dtype))(to, steps, line, {columns_, 1}, rows_, columns_);
  }

private:
  static Index step(const NDArray& array, int axis) {
    return -axis > array.rank() || array.shape()[axis] == 1 ? 0 : array.strides()[axis];
  }

  Index rows_ = 1;
  Index columns_;
  int row_axis_ = 0;  // counted from the end, as broadcasting does
  int column_axis_ = 0;
  bool is_flattened_;  // three or more axes, as one row
};

}  // namespace

bool map_one_tile(LineFunction function, std::span<const Input> inputs, DType result,
                  const NDArray& out) {
  const Index count = out.size();
  if (count > staged_line_bytes || count * itemsize(result) > staged_line_bytes) return false;
  const Rectangle tile(out);
  bool suits = tile.suits(out);
  Index widest = std::max(itemsize(result), itemsize(out.dtype()));
  Index buffers = result == out.dtype() ? 1 : 2;
  for (const Input& input : inputs) {
    const DType stored = input.array != nullptr ? input.array->dtype() : input.dtype;
    suits = suits && (input.array == nullptr || tile.suits(*input.array));
    widest = std::max({widest, itemsize(input.dtype), itemsize(stored)});
    buffers += stored == input.dtype ? 1 : 2;
  }
  const Index bytes = count * widest;
  const bool has_long_rows = tile.rows() > 1 && tile.columns() * widest >= short_row_bytes;
  if (!suits || bytes > staged_line_bytes ||
      (has_long_rows && buffers * bytes > needless_packing_bytes)) {
    return false;
  }

  alignas(cache_line) std::byte room[4 * staged_line_bytes];
  Scratch scratch(buffers * Scratch::room_for(bytes), room);
  const void* lines[max_inputs];
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const NDArray* array = inputs[k].array;
    const DType stored = array != nullptr ? array->dtype() : inputs[k].dtype;
    const Steps steps = array != nullptr ? tile.steps_of(*array) : Steps{0, 0};
    lines[k] = array != nullptr ? bytes_of(*array) : inputs[k].constant;
    if (!tile.is_line(steps)) {
      void* packed = scratch.take(bytes);
      tile.pack(packed, lines[k], steps, stored);
      lines[k] = packed;
    }
    if (stored != inputs[k].dtype) {
      void* converted = scratch.take(bytes);
      kernels::cast_kernel(stored, inputs[k].dtype)(&lines[k], converted, count);
      lines[k] = converted;
    }
  }

  const Steps steps = tile.steps_of(out);
  void* const stored = tile.is_line(steps) ? bytes_of(out) : scratch.take(bytes);
  void* const computed = result == out.dtype() ? stored : scratch.take(bytes);
  function(lines, computed, count);
  if (computed != stored) kernels::cast_kernel(result, out.dtype())(&computed, stored, count);
  if (!tile.is_line(steps)) tile.unpack(bytes_of(out), steps, stored, out.dtype());
  return true;
}

}  // namespace ndx::cpu
