#include "array/blocks.hpp"
#include "cpu/kernels/products.hpp"
#include "ndx/products.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/batch.hpp"
#include "ops/linalg/checks.hpp"
#include "ops/linalg/multiply.hpp"

namespace ndx {

using namespace dense;

namespace {

/// Whether half of A A^T and a mirror image cost less than the whole, with OpenBLAS and BLIS.
bool repays_symmetry(const Matrix& a) { return a.rows >= 256 && a.columns >= 64; }

int core_rank(const NDArray& array) { return std::min(array.rank(), 2); }

Shape product_shape(std::string_view operation, const NDArray& a, const NDArray& b) {
  if (a.rank() == 0 || b.rank() == 0) {
    fail<ShapeError>(operation, "shapes ", a.shape(), " and ", b.shape(),
                     " include one of rank 0; use * to multiply by a number");
  }
  const Index columns = a.shape()[a.rank() - 1];
  const Index rows = b.shape()[b.rank() - core_rank(b)];
  if (columns != rows) {
    fail<ShapeError>(operation, "shapes ", a.shape(), " and ", b.shape(),
                     " do not multiply; the columns of the first, ", columns,
                     ", must equal the rows of the second, ", rows);
  }
  Shape shape;
  if (a.rank() > 2 || b.rank() > 2) {
    for (int back = 3; back <= std::min(a.rank(), b.rank()); ++back) {
      if (a.size(-back) != b.size(-back) && a.size(-back) != 1 && b.size(-back) != 1) {
        fail<ShapeError>(operation, "the batches of shapes ", a.shape(), " and ", b.shape(),
                         " do not broadcast; before the last two axes, sizes must be equal or 1");
      }
    }
    shape = broadcast_shapes(operation, batch_of(a, core_rank(a)), batch_of(b, core_rank(b)));
  }
  if (a.rank() > 1) shape.push_back(a.shape()[a.rank() - 2]);
  if (b.rank() > 1) shape.push_back(b.shape()[b.rank() - 1]);
  return shape;
}

bool is_transpose_of(const Matrix& a, const Matrix& b) {
  return a.data == b.data && a.rows == b.columns && a.row_stride == b.column_stride &&
         a.column_stride == b.row_stride;
}

/// The routine that suits these sizes.
Routine routine_for(const Matrix& c) {
  if (c.rows == 1 && c.columns == 1) return Routine::dot;
  return c.rows == 1 || c.columns == 1 ? Routine::gemv : Routine::gemm;
}

void multiply_floats(const Call& call, const Matrix& a, const Matrix& b, const Matrix& c) {
  if (c.rows == 1 && c.columns == 1) {
    const Coefficient sum = dense::dot(call, a.transposed(), b);
    return visit_blas_type(c.dtype, [&]<class T>(T) { c.at<T>(0) = convert<T>(sum); });
  }
  if (c.columns == 1) return gemv(call, 1, a, b, 0, c);
  if (c.rows == 1) return gemv(call, 1, b.transposed(), a.transposed(), 0, c.transposed());
  if (repays_symmetry(a) && is_transpose_of(a, b)) {
    if (const Call syrk(call, Routine::syrk); syrk.fits(a)) {
      update_triangle(syrk, false, 1, a, std::nullopt, 0, c, Uplo::lower);
      // netlib's syrk skips zeros, and so loses 0 times NaN.
      if (find_non_finite_on_diagonal(c) < 0) return mirror(c, Uplo::lower, false);
    }
  }
  gemm(call, 1, a, b, 0, c);
}

/// Adds the rows of the next matrices along an axis to `m`, if they follow on evenly.
bool append_rows(Matrix& m, Index count, Index stride) {
  if (m.rows == 1) m.row_stride = stride;
  if (stride != m.rows * m.row_stride) return false;
  m.rows *= count;
  return true;
}

/// A batch of matrices times a single one is one tall product, if the strides allow.
bool fold_batch(const Shape& batch, const Stack& a, const Stack& b, const Stack& c, Matrix& tall_a,
                Matrix& tall_c) {
  for (int axis = rank_of(batch) - 1; axis >= 0; --axis) {
    if (batch[axis] == 1) continue;
    if (b.strides()[axis] != 0 || !append_rows(tall_a, batch[axis], a.strides()[axis]) ||
        !append_rows(tall_c, batch[axis], c.strides()[axis])) {
      return false;
    }
  }
  return true;
}

kernels::MatrixRun run_of(const Matrix& m, Index next = 0) {
  return {m.data, {m.row_stride, m.column_stride}, next};
}

/// Whether the kernels can write it.
bool has_plain_rows(const Matrix& c) { return c.column_stride == 1 || c.columns == 1; }

/// ndx's own kernel for this product, or null if it is the backend's.
[[gnu::always_inline]] inline kernels::ProductKernel own_kernel(const Matrix& a, const Matrix& c) {
  if (!has_plain_rows(c)) return nullptr;
  const auto kernel = kernels::small_product_kernel(c.dtype, c.rows, c.columns, a.columns);
  if (kernel != nullptr) backend();  // so that a bad setting does not wait for a large input
  return kernel;
}

/// How long ndx's kernels take for one product, in the units of threads_for.
Index cost_of(const Matrix& a, const Matrix& c) {
  const Index m = c.rows, n = c.columns, k = a.columns;
  return (m * k + k * n + m * n + m * n * k / 8) * itemsize(c.dtype);
}

/// The working memory of ndx's kernels, for one thread.
struct KernelRoom : Scratch {
  explicit KernelRoom(const Matrix& b)
      : Scratch(kernels::product_room(b.dtype, b.columns, b.rows)) {}
};

/// Threads take bands of rows, which changes no sum.
void multiply_in_bands(kernels::ProductKernel kernel, const Matrix& a, const Matrix& b,
                       const Matrix& c) {
  constexpr Index band = 8;
  parallel_for(divide_up(c.rows, band), threads_for(cost_of(a, c)), [&](Index first, Index end) {
    const Index top = first * band;
    const Index rows = std::min(end * band, c.rows) - top;
    KernelRoom room(b);
    kernel({1, rows, c.columns, a.columns, run_of(a.row_range(top, rows)), run_of(b),
            run_of(c.row_range(top, rows)), room.take(0)});
  });
}

/// Not inlined, or its room would stay on the stack while a backend runs.
[[gnu::noinline]] void multiply_alone(kernels::ProductKernel kernel, const Matrix& a,
                                      const Matrix& b, const Matrix& c) {
  KernelRoom room(b);
  kernel({1, c.rows, c.columns, a.columns, run_of(a), run_of(b), run_of(c), room.take(0)});
}

/// Returns whether ndx's own kernels took it.
[[gnu::always_inline]] inline bool multiply_small(const Matrix& a, const Matrix& b,
                                                  const Matrix& c) {
  const auto kernel = own_kernel(a, c);
  if (kernel == nullptr) return false;
  if (c.rows > 16) {
    multiply_in_bands(kernel, a, b, c);
  } else {
    multiply_alone(kernel, a, b, c);
  }
  return true;
}

void multiply_small_stacks(kernels::ProductKernel kernel, const Shape& batch, const Stack& a,
                           const Stack& b, const Stack& c) {
  int axis = rank_of(batch) - 1;
  while (axis > 0 && batch[axis] == 1) --axis;
  const Index m = c.first.rows, n = c.first.columns, k = a.first.columns;
  const Index count = element_count(batch);
  parallel_for(
      count, threads_for(std::min<Index>(count, 1 << 30) * cost_of(a.first, c.first)),
      [&](Index i, Index end) {
        KernelRoom room(b.first);
        while (i < end) {
          const Index length = std::min(end - i, batch[axis] - i % batch[axis]);
          kernel({length, m, n, k, run_of(a[i], a.strides()[axis]), run_of(b[i], b.strides()[axis]),
                  run_of(c[i], c.strides()[axis]), room.take(0)});
          i += length;
        }
      });
}

void multiply_one(std::string_view operation, const Matrix& a, const Matrix& b, const Matrix& c) {
  if (!is_inexact(c.dtype)) return multiply_integers(operation, a, b, c);
  if (!has_plain_rows(c) && has_plain_rows(c.transposed())) {
    return multiply_one(operation, b.transposed(), a.transposed(), c.transposed());
  }
  if (multiply_small(a, b, c)) return;
  multiply_floats(Call({operation, backend(), c.dtype}, routine_for(c)), a, b, c);
}

/// The three have one dtype, which is not a half type, and `out` overlaps neither operand.
void multiply_into(std::string_view operation, const NDArray& a, const NDArray& b,
                   const NDArray& out) {
  if (out.size() == 0) return;
  if (a.rank() == 2 && b.rank() <= 2) {
    return multiply_one(operation, matrix_of(a), matrix_of(b), matrix_of(out));
  }
  const int out_core = core_rank(a) + core_rank(b) - 2;
  const Shape batch = batch_of(out, out_core);
  Stack left(a, batch, core_rank(a));
  const Stack right(b, batch, core_rank(b));
  Stack product(out, batch, out_core);
  if (a.rank() == 1) {
    left.first = left.first.transposed();
    product.first = product.first.transposed();
  }
  if (const auto kernel = batch.empty() ? nullptr : own_kernel(left.first, product.first)) {
    return multiply_small_stacks(kernel, batch, left, right, product);
  }
  Matrix tall_a = left.first;
  Matrix tall_c = product.first;
  if (fold_batch(batch, left, right, product, tall_a, tall_c)) {
    return multiply_one(operation, tall_a, right.first, tall_c);
  }
  if (!is_inexact(out.dtype())) {
    for (Index i = 0, count = element_count(batch); i < count; ++i) {
      multiply_integers(operation, left[i], right[i], product[i]);
    }
    return;
  }
  const Call call({operation, backend(), out.dtype()}, routine_for(product.first));
  for_each_range(call.backend, batch, left.first.rows, right.first.columns, right.first.rows,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     multiply_floats(call, left[i], right[i], product[i]);
                   }
                 });
}

bool needs_conversion(const NDArray& a, const NDArray& b) {
  return a.dtype() != b.dtype() || is_half(a.dtype());
}

/// Two matrices that fit together and need no conversion. A tiny product takes less time than
/// working out a general shape does.
bool are_plain_factors(const NDArray& a, const NDArray& b) {
  return a.rank() == 2 && b.rank() == 2 && a.shape()[1] == b.shape()[0] && !needs_conversion(a, b);
}

NDArray multiply_plain(std::string_view operation, const NDArray& a, const NDArray& b) {
  const Matrix left = matrix_of(a, 2), right = matrix_of(b, 2);
  const bool is_like_a =
      left.columns == right.columns && left.row_stride == left.columns && left.column_stride == 1;
  NDArray result = is_like_a ? allocate_twin(a, a.dtype())
                             : allocate(operation, {left.rows, right.columns}, a.dtype());
  const Matrix product{bytes_of(result), a.dtype(), left.rows, right.columns, right.columns, 1};
  if (!multiply_small(left, right, product) && !product.empty()) {
    multiply_one(operation, matrix_of(a), matrix_of(b), matrix_of(result));
  }
  return result;
}

}  // namespace

NDArray dense::multiply_stacks(std::string_view operation, const NDArray& a, const NDArray& b) {
  if (are_plain_factors(a, b)) return multiply_plain(operation, a, b);
  const Shape shape = product_shape(operation, a, b);
  if (needs_conversion(a, b)) {
    const DType dtype = promote_types(a.dtype(), b.dtype());
    const DType working = working_dtype(dtype);
    return converted(multiply_stacks(operation, converted(a, working), converted(b, working)),
                     dtype);
  }
  NDArray result = allocate(operation, shape, a.dtype());
  multiply_into(operation, a, b, result);
  return result;
}

NDArray matmul(const NDArray& a, const NDArray& b) { return multiply_stacks("matmul", a, b); }

void matmul(const NDArray& a, const NDArray& b, Destination out) {
  require_output("matmul", out, product_shape("matmul", a, b), promote_types(a.dtype(), b.dtype()));
  if (needs_conversion(a, b) || out->dtype() != a.dtype() || overlap(a, out) || overlap(b, out)) {
    return out->assign(matmul(a, b));
  }
  multiply_into("matmul", a, b, out);
}

}  // namespace ndx
