// The matmul primitive. plan_for() chooses how a product is computed; only a batch may overrule it.
#include "array/blocks.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/dispatch.hpp"
#include "cpu/kernels/panel_products.hpp"
#include "cpu/linalg/dots.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/linalg/small_products.hpp"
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

/// Whether ndx's kernels are the better choice for a batch of them.
bool suits_dots(const DotRun& dots) {
  return kernels::instruction_set() != kernels::InstructionSet::baseline || dots.is_short();
}

/// Whether the backend's routine is made for one such run, and can read it where it lies.
bool suits_backend(const DotRun& dots, Method method, const Call& call, const Matrix& matrix) {
  const bool is_in_place =
      call.leading_dimension(matrix) != 0 || call.leading_dimension(matrix.transposed()) != 0;
  return !dots.is_short() && !dots.is_narrow() &&
         (method == Method::dot || (method == Method::gemv && is_in_place));
}

void multiply_one(std::string_view operation, const Matrix& a, const Matrix& b, const Matrix& c) {
  if (!has_plain_rows(c) && has_plain_rows(c.transposed()) && is_inexact(c.dtype))
    return multiply_one(operation, b.transposed(), a.transposed(), c.transposed());
  const auto [method, kernel] = plan_for(a, b, c);
  if (method == Method::small) return multiply_in_bands(kernel, a, b, c);
  if (method == Method::integers) return multiply_integers(operation, a, b, c);
  const Call call = call_for(operation, method, c.dtype);
  const auto dots = DotRun::of(a, b, c);
  if (dots && suits_dots(*dots) && !suits_backend(*dots, method, call, c.columns == 1 ? a : b))
    return (*dots)(a, b, c);
  if (!multiply_in_pieces(a, b, c)) multiply_large(method, call, a, b, c);
}

/// What multiply_one does for a small product of few rows, with the matrices in registers. Returns
/// whether it was one.
[[gnu::noinline]] bool multiply_tiny(const Task& task) {
  const Matrix a = matrix_of(task.input(0), 2), b = matrix_of(task.input(1), 2);
  const Matrix c = matrix_of(task.output(), 2);
  if (c.rows > 2 * small_band) return false;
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
  const Index count = element_count(batch);
  const EvenRun even(batch, left, right, product);
  const bool are_dots = product.first.rows == 1 && product.first.columns == 1 && even.length >= 8;
  if (plan.method == Method::small && !are_dots)
    return multiply_small_stacks(plan.kernel, batch, even, left, right, product);
  Matrix tall_a = left.first;
  Matrix tall_c = product.first;
  if (plan.method != Method::small && fold_batch(batch, left, right, product, tall_a, tall_c))
    return multiply_one(operation, tall_a, right.first, tall_c);
  if (plan.method == Method::integers)
    return multiply_integer_stacks(operation, batch, even, left, right, product);
  const auto dots = DotRun::of(left.first, right.first, product.first, even);
  if (dots && suits_dots(*dots)) {
    backend();  // as for a small product
    const Index step = dots->items(), runs = count / step;
    // Each of a few runs is better shared itself.
    const int threads =
        threads_for(std::min<Index>(runs, 1 << 24) * std::min<Index>(dots->cost(), 1 << 24));
    return parallel_for(runs, runs < 4 * threads && dots->cost() >= least_shared_cost ? 1 : threads,
                        [&](Index i, Index end) {
                          for (; i < end; ++i)
                            (*dots)(left[i * step], right[i * step], product[i * step]);
                        });
  }
  const Call call = call_for(operation, plan.method, out.dtype());
  for_each_range(call.backend, batch, left.first.rows, right.first.columns, right.first.rows,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i)
                     multiply_large(plan.method, call, left[i], right[i], product[i]);
                 });
}

/// Where neither factor changes along an axis of the product, it makes one slice and copies that.
/// Returns whether there was such an axis.
bool multiply_broadcast(const Task& task) {
  const NDArray &a = task.input(0), &b = task.input(1), &out = task.output();
  const auto is_broadcast = [](const NDArray& x) { return std::ranges::count(x.strides(), 0) > 0; };
  if (!is_broadcast(a) && !is_broadcast(b)) return false;
  if (a.size() == 0 || std::max(a.size(), b.size()) < 1024) return false;
  const int batch_rank = out.rank() - (core_rank_of(a) + core_rank_of(b) - 2);
  for (int axis = 0; axis < out.rank(); ++axis) {
    // The same axis in each factor, or a negative number.
    const bool is_row = axis == batch_rank && a.rank() > 1;
    const int of_a = axis < batch_rank ? axis - batch_rank + a.rank() - 2
                     : is_row          ? a.rank() - 2
                                       : -1;
    const int of_b = axis < batch_rank ? axis - batch_rank + b.rank() - 2
                     : is_row          ? -1
                                       : b.rank() - 1;
    const auto changes = [](const NDArray& x, int own) {
      return own >= 0 && x.size(own) > 1 && x.strides()[own] != 0;
    };
    if (out.size(axis) == 1 || changes(a, of_a) || changes(b, of_b)) continue;
    const auto first = [](const NDArray& x, int own) {
      return own >= 0 ? narrow(x, own, 0, 1) : x;
    };
    const NDArray left = first(a, of_a), right = first(b, of_b), slice = first(out, axis);
    run(task.on({&left, &right}, {&slice}));
    copy_elements(slice, narrow(out, axis, 1, out.size(axis) - 1));
    return true;
  }
  return false;
}

[[gnu::noinline]] void multiply_any(const Task& task) {
  const NDArray& out = task.output();
  if (out.size() == 0 || multiply_broadcast(task)) return;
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
