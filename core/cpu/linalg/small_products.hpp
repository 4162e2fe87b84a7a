// The ways in which the kernels for small products are run.
#pragma once

#include "array/blocks.hpp"
#include "cpu/linalg/batch.hpp"

namespace ndx::dense {

/// Threads take bands of so many rows, which changes no sum.
inline constexpr Index small_band = 8;

/// Whether the kernels can write it.
inline bool has_plain_rows(const Matrix& c) { return c.column_stride == 1 || c.columns == 1; }

/// The working memory of the kernels, for one thread.
struct KernelRoom : Scratch {
  explicit KernelRoom(const Matrix& b)
      : Scratch(kernels::product_room(b.dtype, b.columns, b.rows)) {}
};

/// Its callers are not inlined, or the room would stay on the stack while a backend runs.
[[gnu::always_inline]] inline void multiply_alone(kernels::ProductKernel kernel, const Matrix& a,
                                                  const Matrix& b, const Matrix& c) {
  KernelRoom room(b);
  kernel({1, c.rows, c.columns, a.columns, run_of(a), run_of(b), run_of(c), room.take(0)});
}

[[gnu::noinline]] void multiply_in_bands(kernels::ProductKernel, const Matrix& a, const Matrix& b,
                                         const Matrix& c);
[[gnu::noinline]] void multiply_small_stacks(kernels::ProductKernel, const Shape& batch,
                                             const EvenRun&, const Stack& a, const Stack& b,
                                             const Stack& c);
/// A product with only one long side is a run of small ones. Returns whether it was one.
[[gnu::noinline]] bool multiply_in_pieces(const Matrix& a, const Matrix& b, const Matrix& c);

}  // namespace ndx::dense
