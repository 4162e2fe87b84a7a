// Products of the half types are made in float32.
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/run.hpp"

namespace ndx::dense {
namespace {

/// So many float32 elements stay in the second-level cache.
constexpr Index half_tile_elements = Index{1} << 16;

/// Whether A is large, and each of its elements is used so seldom that a copy of it all would take
/// longer than the product.
bool repays_tiles(const Matrix& a, const Matrix& b) {
  return b.columns <= 16 && a.rows >= 64 && a.rows * a.columns >= 4 * half_tile_elements &&
         !is_long_sum(DType::float32, a.columns);
}

/// Converts A a tile at a time. The tiles follow from its shape and layout alone.
void multiply_by_tiles(std::string_view operation, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  const Index m = a.rows, k = a.columns, n = b.columns;
  const bool by_rows = a.runs_along_rows();
  const Index height =
      by_rows ? half_tile_elements / std::max(k, n) : std::min<Index>(divide_up(m, 4), 1024);
  const Index width = by_rows ? k : std::min(k, half_tile_elements / height);
  const Call call({operation, backend(), DType::float32}, n == 1 ? Routine::gemv : Routine::gemm);
  const OwnedMatrix right(operation, DType::float32, k, n);
  cpu::copy_elements(array_of(b), array_of(right));
  parallel_for(divide_up(m, height), threads_for(m * k * 4), [&](Index band, Index end) {
    const BackendScope scope(call.backend);  // whose factory gives the thread its scratch memory
    const OwnedMatrix room(operation, DType::float32, by_rows ? width : height,
                           by_rows ? height : width);
    const OwnedMatrix all_sums(operation, DType::float32, height, n);
    for (; band < end; ++band) {
      const Index top = band * height, rows = std::min(height, m - top);
      const Matrix sums = all_sums.row_range(0, rows);
      for (Index first = 0; first < k; first += width) {
        const Index terms = std::min(width, k - first);
        const Matrix tile = (by_rows ? room.transposed() : Matrix(room)).block(0, 0, rows, terms);
        cpu::copy_elements(array_of(a.block(top, first, rows, terms)), array_of(tile));
        (n == 1 ? gemv : gemm)(call, 1, tile, right.row_range(first, terms), first > 0 ? 1 : 0,
                               sums);
      }
      cpu::copy_elements(array_of(sums), array_of(c.row_range(top, rows)));
    }
  });
}

}  // namespace

void multiply_halves(const Task& task) {
  const NDArray &left = task.input(0), &right = task.input(1), &out = task.output();
  if (left.rank() <= 2 && right.rank() <= 2) {
    const auto upright = [&](const Matrix& m) { return left.rank() == 1 ? m.transposed() : m; };
    const Matrix a = upright(matrix_of(left)), b = matrix_of(right), c = upright(matrix_of(out));
    if (repays_tiles(a, b)) return multiply_by_tiles(task.operation, a, b, c);
    if (repays_tiles(b.transposed(), a.transposed()))
      return multiply_by_tiles(task.operation, b.transposed(), a.transposed(), c.transposed());
  }
  const NDArray a = cpu::copy_like(left, DType::float32);
  const NDArray b = cpu::copy_like(right, DType::float32);
  const NDArray product = allocate(task.operation, out.shape(), DType::float32);
  cpu::run(task.on({&a, &b}, {&product}));
  cpu::copy_elements(product, out);
}

}  // namespace ndx::dense
