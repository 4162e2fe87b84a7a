// Products of the half types are made in float32. Where an element is used so seldom that a copy of
// the whole would take longer than the product, it is converted in registers or in the cache.
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/streamed_products.hpp"
#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/run.hpp"

namespace ndx::dense {
namespace {

/// So many float32 elements stay in the second-level cache.
constexpr Index half_tile_elements = Index{1} << 16;

/// y = A x, if there is a kernel for it. Where the sums are cut follows from the shape alone.
bool multiply_by_half_vector(std::string_view operation, const Matrix& a, const Matrix& x,
                             const Matrix& y) {
  constexpr Index band = kernels::least_half_run, most_runs = 16;
  const Index m = a.rows, k = a.columns;
  const bool is_along = a.column_stride == 1 && k >= band;
  if (x.columns != 1 || !(is_along || (a.row_stride == 1 && m >= band && k >= 8))) return false;
  const auto kernel = kernels::half_vector_kernel(a.dtype, is_along);
  if (kernel == nullptr) return false;
  if (x.row_stride != 1) {
    const OwnedMatrix packed(operation, x.dtype, k);
    copy(x, packed);
    return multiply_by_half_vector(operation, a, packed, y);
  }
  // Threads share the rows if there are many, and otherwise the terms.
  const bool has_few_rows = m < (is_along ? 8 * band : 4096);
  const Index runs =
      has_few_rows ? std::clamp<Index>(std::min(m * k / half_tile_elements, k / 128), 1, most_runs)
                   : 1;
  const Index bands = runs > 1 ? 1 : std::max<Index>(m / band, 1);
  const OwnedMatrix totals(operation, DType::float64, m, runs);
  parallel_for(runs * bands, threads_for(m * k * 2), [&](Index begin, Index end) {
    const Index top = runs > 1 ? 0 : begin * band;
    const Index rows = (runs > 1 || end == bands ? m : end * band) - top;
    for (Index run = runs > 1 ? begin : 0; run < std::min(end, runs); ++run) {
      const Index first = k * run / runs, terms = k * (run + 1) / runs - first;
      double* const sums = &totals.at<double>(top, run);
      std::fill_n(sums, rows, 0.0);
      kernel(run_of(a.block(top, first, rows, terms)), rows, terms, x.address(first, 0), sums);
    }
  });
  double* const sums = &totals.at<double>(0);
  for (Index run = 1; run < runs; ++run) {
#pragma omp simd
    for (Index i = 0; i < m; ++i) sums[i] += sums[run * m + i];
  }
  cpu::copy_elements(array_of(totals.column_range(0, 1)), array_of(y));
  return true;
}

/// Whether A or C is large, and B is small or thin.
bool repays_tiles(const Matrix& a, const Matrix& b) {
  const Index longer = std::max(b.rows, b.columns), shorter = std::min(b.rows, b.columns);
  const bool is_thin = b.columns <= 16 || (shorter <= 64 && longer <= 512);
  return is_thin && shorter > 0 && a.rows >= 64 && a.rows * longer >= 4 * half_tile_elements &&
         !is_long_sum(DType::float32, a.columns);
}

/// Room for float32 elements, whose rows or columns are contiguous.
struct HalfTile {
  HalfTile(std::string_view operation, bool by_rows, Index height, Index width)
      : room(operation, DType::float32, by_rows ? width : height, by_rows ? height : width),
        matrix(by_rows ? room.transposed() : Matrix(room)) {}

  OwnedMatrix room;
  Matrix matrix;
};

/// Converts A and C a tile at a time. The tiles follow from the shapes and layouts alone.
void multiply_by_tiles(std::string_view operation, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  const Index m = a.rows, k = a.columns, n = b.columns;
  const bool by_rows = a.runs_along_rows() || k == 1;
  const Index height = by_rows ? half_tile_elements / std::max(k, n)
                               : std::min({divide_up(m, 4), Index{1024}, half_tile_elements / n});
  const Index width = by_rows ? k : std::min(k, half_tile_elements / height);
  const Call call({operation, backend(), DType::float32}, n == 1 ? Routine::gemv : Routine::gemm);
  const OwnedMatrix right(operation, DType::float32, k, n);
  cpu::copy_elements(array_of(b), array_of(right));
  const int threads = threads_for(m * (k + n) * 4);
  parallel_for(divide_up(m, height), threads, [&](Index band, Index end) {
    const BackendScope scope(call.backend);  // whose factory gives the thread its scratch memory
    const HalfTile tiles(operation, by_rows, height, width);
    const HalfTile all_sums(operation, c.runs_along_rows(), height, n);
    for (; band < end; ++band) {
      const Index top = band * height, rows = std::min(height, m - top);
      const Matrix sums = all_sums.matrix.row_range(0, rows);
      for (Index first = 0; first < k; first += width) {
        const Index terms = std::min(width, k - first);
        const Matrix tile = tiles.matrix.block(0, 0, rows, terms);
        cpu::copy_elements(array_of(a.block(top, first, rows, terms)), array_of(tile));
        (n == 1 ? gemv : gemm)(call, 1, tile, right.row_range(first, terms), first > 0 ? 1 : 0,
                               sums);
      }
      cpu::copy_elements(array_of(sums), array_of(c.row_range(top, rows)));
    }
  });
}

/// For a task whose batch has one product. Returns whether one of its operands is thin.
bool multiply_thin_halves(const Task& task) {
  const NDArray &left = task.input(0), &right = task.input(1);
  const auto upright = [&](const Matrix& m) { return left.rank() == 1 ? m.transposed() : m; };
  const Matrix a = upright(matrix_of(left)), b = matrix_of(right);
  const Matrix c = upright(matrix_of(task.output(), core_rank_of(left) + core_rank_of(right) - 2));
  if (multiply_by_half_vector(task.operation, a, b, c) ||
      multiply_by_half_vector(task.operation, b.transposed(), a.transposed(), c.transposed()))
    return true;
  if (repays_tiles(a, b)) {
    multiply_by_tiles(task.operation, a, b, c);
  } else if (repays_tiles(b.transposed(), a.transposed())) {
    multiply_by_tiles(task.operation, b.transposed(), a.transposed(), c.transposed());
  } else {
    return false;
  }
  return true;
}

/// Takes a large batch a few products at a time along one axis, unless each step would convert the
/// same large operand again. Returns whether it did.
bool multiply_half_batch(const Task& task, int axis, int batch_rank) {
  const NDArray &left = task.input(0), &right = task.input(1), &out = task.output();
  const Index count = out.size(axis);
  const auto own_axis = [&](const NDArray& x) {
    const int own = axis - batch_rank + x.rank() - core_rank_of(x);
    return own >= 0 && x.size(own) > 1 ? own : -1;
  };
  Index each = out.size() / count;
  for (const NDArray* x : task.inputs) {
    const int own = own_axis(*x);
    const Index size = own < 0 ? x->size() : x->size() / count;
    if ((own < 0 || x->strides()[own] == 0) && size > half_tile_elements / 4) return false;
    if (own >= 0) each += size;
  }
  if (each * count <= 2 * half_tile_elements) return false;
  const Index step = std::max<Index>(half_tile_elements / each, 1);
  const Backend current = backend();
  const int threads = each > 4 * half_tile_elements ? 1 : threads_for(each * count * 4);
  parallel_for(divide_up(count, step), threads, [&](Index i, Index end) {
    const BackendScope scope(current);
    for (; i < end; ++i) {
      const auto part = [&](const NDArray& x, int own) {
        return own < 0 ? x : narrow(x, own, i * step, std::min(step, count - i * step));
      };
      const NDArray a = part(left, own_axis(left)), b = part(right, own_axis(right));
      const NDArray c = part(out, axis);
      multiply_halves(task.on({&a, &b}, {&c}));
    }
  });
  return true;
}

/// As float32. The elements that a broadcast or a window repeats are converted once.
NDArray widened_halves(const NDArray& x) {
  if (x.size() <= half_tile_elements / 16) return cpu::copy_like(x, DType::float32);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.strides()[axis] != 0 || x.size(axis) == 1) continue;
    const NDArray once = widened_halves(narrow(x, axis, 0, 1));
    Shape strides = once.strides();
    strides[axis] = 0;
    return make_view(once, x.shape(), std::move(strides));
  }
  const Extent extent(x);
  const Index first = extent.first / 2, count = extent.bytes() / 2;
  if (count >= x.size()) return cpu::copy_like(x, DType::float32);
  const NDArray span = cpu::copy_like(make_view(x, {count}, {1}, first), DType::float32);
  return make_view(span, x.shape(), x.strides(), -first);
}

}  // namespace

void multiply_halves(const Task& task) {
  const NDArray &left = task.input(0), &right = task.input(1), &out = task.output();
  if (left.size() + right.size() + out.size() > 256) {
    const int batch_rank = out.rank() + 2 - core_rank_of(left) - core_rank_of(right);
    int axis = 0;
    while (axis < batch_rank && out.size(axis) == 1) ++axis;
    if (axis < batch_rank ? multiply_half_batch(task, axis, batch_rank)
                          : multiply_thin_halves(task))
      return;
  }
  const NDArray a = widened_halves(left), b = widened_halves(right);
  const NDArray product = allocate(task.operation, out.shape(), DType::float32);
  cpu::run(task.on({&a, &b}, {&product}));
  cpu::copy_elements(product, out);
}

}  // namespace ndx::dense
