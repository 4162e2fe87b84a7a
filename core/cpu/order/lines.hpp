// How sort and argsort get at the lines along an axis.
#pragma once

#include "array/axes_last.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/order/keys.hpp"
#include "primitives/task.hpp"

namespace ndx::cpu {

/// The dtype in which rows are sorted.
constexpr DType row_dtype(DType dtype) {
  return is_complex(dtype) ? DType::complex128 : keyed_dtype(dtype);
}

/// Calls `body(from, to, rows)` over threads, on blocks of the lines along an axis. They are
/// contiguous rows: the input's in row_dtype, and the output's in `written`.
inline void for_line_blocks(const Task& task, int axis, DType written,
                            FunctionRef<void(const void*, void*, Index)> body) {
  const NDArray& input = task.input();
  const NDArray& output = task.output();
  if (output.size() == 0) return;
  const AxisSet along(std::uint64_t{1} << axis);
  const Index length = input.shape()[axis];
  const NDArray lines[] = {with_axes_last(input, along), with_axes_last(output, along)};
  for_row_slabs(lines, input.rank() - 1, [&](Slab slab) {
    const NDArray rows = contiguous_as(task.operation, slab[0], row_dtype(input.dtype()));
    write_contiguously(task.operation, slab[1], written, [&](const NDArray& out) {
      const std::byte* from = bytes_of(rows);
      std::byte* to = bytes_of(out);
      for_row_blocks(quotient(rows.size(), length), length, [&](Index first, Index count) {
        body(from + first * length * itemsize(rows.dtype()),
             to + first * output.shape()[axis] * itemsize(written), count);
      });
    });
  });
}

}  // namespace ndx::cpu
