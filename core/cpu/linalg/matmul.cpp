// The matmul primitive. plan_for() chooses how a product is computed; only a batch may overrule it.
#include "array/blocks.hpp"
#include "cpu/kernels/dot_products.hpp"
#include "cpu/kernels/panel_products.hpp"
#include "cpu/linalg/batch.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {

using namespace dense;

namespace {

enum class Method {
  integers,   ///< ndx's loops for integers and booleans
  small,      ///< ndx's kernels, which end before a backend would have started
  gram,       ///< ndx's kernel for A A^T, where A has a few long rows
  dot,        ///< this and the following are the backend's routines
  gemv,       ///< for one row or one column
  symmetric,  ///< syrk and a mirror image, for A A^T
  gemm,
};

struct ProductPlan {
  Method method;
  kernels::ProductKernel kernel = nullptr;  // for Method::small
};

/// Whether the kernels can write it.
bool has_plain_rows(const Matrix& c) { return c.column_stride == 1 || c.columns == 1; }

bool are_transposes(const Matrix& a, const Matrix& b) {
  return a.data == b.data && a.rows == b.columns && a.row_stride == b.column_stride &&
         a.column_stride == b.row_stride;
}

/// Whether half of A A^T and a mirror image cost less than the whole, with OpenBLAS and BLIS.
bool repays_symmetry(const Matrix& a) { return a.rows >= 256 && a.columns >= 64; }

/// For a batch, these are its first matrices, and `step_alike` says whether A and B do.
[[gnu::always_inline]] inline ProductPlan plan_for(const Matrix& a, const Matrix& b,
                                                   const Matrix& c, bool step_alike = true) {
  if (!is_inexact(c.dtype)) return {Method::integers};
  if (has_plain_rows(c)) {
    if (const auto kernel = kernels::small_product_kernel(c.dtype, c.rows, c.columns, a.columns)) {
      backend();  // so that a bad setting does not wait for a large input
      return {Method::small, kernel};
    }
  }
  if (c.rows == 1 && c.columns == 1) return {Method::dot};
  if (c.rows == 1 || c.columns == 1) return {Method::gemv};
  if (!step_alike || !are_transposes(a, b)) return {Method::gemm};
  if (kernels::gram_kernel(a.dtype, a.rows, a.columns) != nullptr) return {Method::gram};
  return {repays_symmetry(a) ? Method::symmetric : Method::gemm};
}

Call call_for(std::string_view operation, Method method, DType dtype) {
  const Routine routine = method == Method::dot    ? Routine::dot
                          : method == Method::gemv ? Routine::gemv
                                                   : Routine::gemm;
  return {{operation, backend(), dtype}, routine};
}

void multiply_large(Method method, const Call& call, const Matrix& a, const Matrix& b,
                    const Matrix& c) {
  if (method == Method::gram) return multiply_by_transpose(call.operation, a, c);
  if (method == Method::dot) {
    const Coefficient sum = dense::dot(call, a.transposed(), b);
    return visit_blas_type(c.dtype, [&]<class T>(T) { c.at<T>(0) = convert<T>(sum); });
  }
  if (method == Method::gemv) {
    if (c.columns == 1) return gemv(call, 1, a, b, 0, c);
    return gemv(call, 1, b.transposed(), a.transposed(), 0, c.transposed());
  }
  if (method == Method::symmetric) {
    if (const Call syrk(call, Routine::syrk); syrk.fits(a)) {
      update_triangle(syrk, false, 1, a, std::nullopt, 0, c, Uplo::lower);
      // netlib's syrk skips zeros, and so loses 0 times NaN.
      if (find_non_finite_on_diagonal(c) < 0) return mirror(c, Uplo::lower, false);
    }
  }
  gemm(call, 1, a, b, 0, c);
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

/// Its callers are not inlined, or the room would stay on the stack while a backend runs.
[[gnu::always_inline]] inline void multiply_alone(kernels::ProductKernel kernel, const Matrix& a,
                                                  const Matrix& b, const Matrix& c) {
  KernelRoom room(b);
  kernel({1, c.rows, c.columns, a.columns, run_of(a), run_of(b), run_of(c), room.take(0)});
}

/// Threads take bands of so many rows, which changes no sum.
constexpr Index band = 8;

[[gnu::noinline]] void multiply_in_bands(kernels::ProductKernel kernel, const Matrix& a,
                                         const Matrix& b, const Matrix& c) {
  if (c.rows <= 2 * band) return multiply_alone(kernel, a, b, c);
  parallel_for(divide_up(c.rows, band), threads_for(cost_of(a, c)), [&](Index first, Index end) {
    const Index top = first * band;
    const Index rows = std::min(end * band, c.rows) - top;
    KernelRoom room(b);
    kernel({1, rows, c.columns, a.columns, run_of(a.row_range(top, rows)), run_of(b),
            run_of(c.row_range(top, rows)), room.take(0)});
  });
}

/// The axis along which a kernel takes a batch.
int innermost_axis(const Shape& batch) {
  int axis = rank_of(batch) - 1;
  while (axis > 0 && batch[axis] == 1) --axis;
  return axis;
}

/// Null unless ndx has a kernel for this batch of dot products.
kernels::ProductKernel kernel_for_dots(const Shape& batch, const Stack& a, const Stack& b) {
  const int axis = innermost_axis(batch);
  // So few products side by side do not fill the vectors.
  if (batch[axis] < 8 && (a.first.column_stride != 1 || b.first.row_stride != 1)) return nullptr;
  return kernels::dot_kernel(a.first.dtype, a.first.columns, run_of(a.first, a.strides()[axis]),
                             run_of(b.first, b.strides()[axis]));
}

[[gnu::noinline]] void multiply_small_stacks(kernels::ProductKernel kernel, const Shape& batch,
                                             const Stack& a, const Stack& b, const Stack& c) {
  const int axis = innermost_axis(batch);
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
  if (!has_plain_rows(c) && has_plain_rows(c.transposed()) && is_inexact(c.dtype))
    return multiply_one(operation, b.transposed(), a.transposed(), c.transposed());
  const auto [method, kernel] = plan_for(a, b, c);
  if (method == Method::small) return multiply_in_bands(kernel, a, b, c);
  if (method == Method::integers) return multiply_integers(operation, a, b, c);
  multiply_large(method, call_for(operation, method, c.dtype), a, b, c);
}

/// What multiply_one does for a small product of few rows, with the matrices in registers. Returns
/// whether it was one.
[[gnu::noinline]] bool multiply_tiny(const Task& task) {
  const Matrix a = matrix_of(task.input(0), 2), b = matrix_of(task.input(1), 2);
  const Matrix c = matrix_of(task.output(), 2);
  if (c.rows > 2 * band) return false;
  const auto [method, kernel] = plan_for(a, b, c);
  if (method == Method::small) multiply_alone(kernel, a, b, c);
  return method == Method::small;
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

[[gnu::noinline]] void multiply_batch(std::string_view operation, const NDArray& a,
                                      const NDArray& b, const NDArray& out) {
  const int out_core = core_rank_of(a) + core_rank_of(b) - 2;
  const Shape batch = batch_of(out, out_core);
  Stack left(a, batch, core_rank_of(a));
  const Stack right(b, batch, core_rank_of(b));
  Stack product(out, batch, out_core);
  if (a.rank() == 1) {
    left.first = left.first.transposed();
    product.first = product.first.transposed();
  }
  const ProductPlan plan =
      plan_for(left.first, right.first, product.first, left.strides() == right.strides());
  if (plan.method == Method::small)
    return multiply_small_stacks(plan.kernel, batch, left, right, product);
  Matrix tall_a = left.first;
  Matrix tall_c = product.first;
  if (fold_batch(batch, left, right, product, tall_a, tall_c))
    return multiply_one(operation, tall_a, right.first, tall_c);
  if (const auto dots =
          plan.method == Method::dot ? kernel_for_dots(batch, left, right) : nullptr) {
    backend();  // as for a small product
    return multiply_small_stacks(dots, batch, left, right, product);
  }
  if (plan.method == Method::integers) {
    for (Index i = 0, count = element_count(batch); i < count; ++i)
      multiply_integers(operation, left[i], right[i], product[i]);
    return;
  }
  const Call call = call_for(operation, plan.method, out.dtype());
  for_each_range(call.backend, batch, left.first.rows, right.first.columns, right.first.rows,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i)
                     multiply_large(plan.method, call, left[i], right[i], product[i]);
                 });
}

[[gnu::noinline]] void multiply_any(const Task& task) {
  const NDArray& out = task.output();
  if (out.size() == 0) return;
  if (is_half(out.dtype())) return multiply_halves(task);
  const NDArray& a = task.input(0);
  const NDArray& b = task.input(1);
  if (a.rank() > 2 || b.rank() > 2) return multiply_batch(task.operation, a, b, out);
  if (a.rank() == 2)
    return multiply_one(task.operation, matrix_of(a), matrix_of(b), matrix_of(out));
  multiply_one(task.operation, matrix_of(a).transposed(), matrix_of(b),
               matrix_of(out).transposed());
}

}  // namespace

void run(const abi::Matmul&, const Task& task) {
  if (task.input(0).rank() != 2 || task.input(1).rank() != 2 || !multiply_tiny(task))
    multiply_any(task);
}

}  // namespace ndx::cpu
