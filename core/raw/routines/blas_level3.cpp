// A row-major output is handed over as its transpose, with the whole equation transposed.
#include "base/threads.hpp"
#include "cpu/linalg/batch.hpp"
#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/multiply.hpp"
#include "raw/routines/arguments.hpp"

namespace ndx {

using namespace dense;

namespace {

void require_product(const Context& context, const Matrix& a, const Matrix& b, const Matrix& c) {
  if (a.columns != b.rows || c.rows != a.rows || c.columns != b.columns) {
    fail<ShapeError>(context.operation, "op(a) is ", Shape{a.rows, a.columns}, ", op(b) is ",
                     Shape{b.rows, b.columns}, " and c is ", Shape{c.rows, c.columns},
                     "; they must be (m, k), (k, n) and (m, n)");
  }
}

/// Whether the backend can step through the operand's matrices where they are.
bool is_strided_input(const Call& call, const Matrix& m, Index stride) {
  if (stride < 0 || !call.fits(m)) return false;
  if (call.is_by_rows(m)) return call.leading_dimension(m.transposed()) != 0;
  return call.leading_dimension(m) != 0 && !m.is_conjugated;
}

void symmetric_product(const Call& call, bool hermitian, const Scalar& alpha_value,
                       const NDArray& a_array, const NDArray& b_array, const Scalar& beta_value,
                       Destination& c_array, Uplo uplo, Side side) {
  const Unaliased a_input(a_array, c_array);
  const Unaliased b_input(b_array, c_array);
  Matrix b = as_matrix(call, "b", b_input);
  const Index order = side == Side::left ? b.rows : b.columns;
  Matrix a = with_shape(call, "a", a_input, {order, order});
  Matrix c = as_output(call, "c", c_array, b_array.shape(), call.dtype);
  const Coefficient alpha = coefficient(call, "alpha", alpha_value);
  const Coefficient beta = coefficient(call, "beta", beta_value);
  if (alpha == 0.0 || c.empty()) return apply_beta(c, beta);

  if (call.is_by_rows(c)) {
    a = a.transposed();
    b = b.transposed();
    c = c.transposed();
    uplo = flipped(uplo);
    side = opposite(side);
  }
  const Staged sa(call, a, hermitian && is_complex(call.dtype) ? Form::columns : Form::either);
  const Staged sb(call, b, Form::columns);
  const Staged sc(call, c, Form::columns, values_for(beta));
  call(abi::Symm<>{to_abi(side), to_abi(flipped(uplo, sa.is_transposed())), c.rows, c.columns,
                   to_abi(alpha), sa.data(), sa.step(), sb.data(), sb.step(), to_abi(beta),
                   sc.data(), sc.step()});
  sc.commit();
}

/// Of rank k without `second`, and of rank 2k with it.
void symmetric_update(const Call& call, bool hermitian, const Scalar& alpha, const NDArray& a_array,
                      const NDArray* second, const Scalar& beta, Destination& c_array, Uplo uplo,
                      Transpose op) {
  const Unaliased a_input(a_array, c_array);
  const Unaliased b_input(second != nullptr ? *second : a_array, c_array);
  const Matrix a = as_matrix(call, "a", a_input).applying(op);
  std::optional<Matrix> b;
  if (second != nullptr) b = with_shape(call, "b", b_input, a_array.shape()).applying(op);
  update_triangle(call, hermitian && is_complex(call.dtype), coefficient(call, "alpha", alpha), a,
                  b, coefficient(call, "beta", beta),
                  as_output(call, "c", c_array, {a.rows, a.rows}, call.dtype), uplo);
}

void triangular(Routine routine, Backend backend, const Scalar& alpha_value, const NDArray& a_array,
                Destination& b_array, Uplo uplo, Side side, Transpose op, Diagonal diagonal) {
  const Call call(context_for(abi::name_of(routine), backend, {&a_array, &*b_array}), routine);
  const Unaliased a_input(a_array, b_array);
  const Matrix b = as_matrix(call, "b", b_array);
  const Index order = side == Side::left ? b.rows : b.columns;
  const Matrix a = with_shape(call, "a", a_input, {order, order}).applying(op);
  const Coefficient alpha = coefficient(call, "alpha", alpha_value);
  require_target(call.operation, b_array);
  apply_triangle(call, alpha, a, b, flipped(uplo, op != Transpose::none), side, diagonal);
}

}  // namespace

void Blas::gemm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                Destination c, Transpose op_a, Transpose op_b) const {
  const Call call(context_for("gemm", backend_, {&a, &b, &*c}), Routine::gemm);
  const Unaliased a_input(a, c);
  const Unaliased b_input(b, c);
  const Matrix left = as_matrix(call, "a", a_input).applying(op_a);
  const Matrix right = as_matrix(call, "b", b_input).applying(op_b);
  const Matrix product = as_matrix(call, "c", c);
  require_product(call, left, right, product);
  require_target("gemm", c);
  dense::gemm(call, coefficient(call, "alpha", alpha), left, right, coefficient(call, "beta", beta),
              product);
}

void Blas::gemm_batched(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                        Destination c, Transpose op_a, Transpose op_b) const {
  const Call call(context_for("gemm_batched", backend_, {&a, &b, &*c}), Routine::gemm_batched);
  if (c->rank() != 3 || a.rank() < 2 || b.rank() < 2 || !broadcasts_to(batch_of(a), batch_of(c)) ||
      !broadcasts_to(batch_of(b), batch_of(c))) {
    fail<ShapeError>(call.operation, "the shapes are ", a.shape(), ", ", b.shape(), " and ",
                     c->shape(), "; give c three axes, and a and b one matrix or as many as c");
  }
  const Shape batch = batch_of(c);
  const Unaliased a_input(a, c);
  const Unaliased b_input(b, c);
  Stack left(a_input, batch);
  Stack right(b_input, batch);
  Stack product(c, batch);
  left.first = left.first.applying(op_a);
  right.first = right.first.applying(op_b);
  require_product(call, left.first, right.first, product.first);
  const Coefficient al = coefficient(call, "alpha", alpha);
  const Coefficient be = coefficient(call, "beta", beta);
  require_target(call.operation, c);
  if (c->size() == 0) return;

  if (call.is_by_rows(product.first)) {
    std::swap(left, right);
    for (Stack* stack : {&left, &right, &product}) stack->first = stack->first.transposed();
  }
  const auto is_strided = [&](const Stack& stack) {
    return is_strided_input(call, stack.first, stack.strides()[0]);
  };
  if (al == 0.0 || left.first.empty() || !is_strided(left) || !is_strided(right) ||
      !is_strided(product) || is_long_sum(call.dtype, left.first.columns)) {
    const Call single(call, Routine::gemm);
    for (Index i = 0; i < batch[0]; ++i) dense::gemm(single, al, left[i], right[i], be, product[i]);
    return;
  }
  const Staged sa(call, left.first, Form::either);
  const Staged sb(call, right.first, Form::either);
  const Matrix& first = product.first;
  // A vendor goes through the batch in order, and a small product does not repay its threads.
  constexpr Index most_shared_steps = Index{1} << 18;
  const Index steps = first.rows * first.columns * left.first.columns;
  const Index cost = std::min<Index>(batch[0], 1 << 20) * (steps / 2 + 256);
  const bool is_shared = steps <= most_shared_steps && batch[0] >= 2 * available_threads();
  parallel_for(batch[0], is_shared ? threads_for(cost) : 1, [&](Index begin, Index end) {
    const auto from = [&](void* data, const Stack& stack) {
      return static_cast<std::byte*>(data) + begin * stack.strides()[0] * itemsize(call.dtype);
    };
    call(abi::GemmBatched<>{sa.op(), sb.op(), first.rows, first.columns, left.first.columns,
                            to_abi(al), from(sa.data(), left), sa.step(), left.strides()[0],
                            from(sb.data(), right), sb.step(), right.strides()[0], to_abi(be),
                            from(first.data, product), call.leading_dimension(first),
                            product.strides()[0], end - begin});
  });
}

void Blas::symm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                Destination c, Uplo uplo, Side side) const {
  const Call call(context_for("symm", backend_, {&a, &b, &*c}), Routine::symm);
  symmetric_product(call, false, alpha, a, b, beta, c, uplo, side);
}

void Blas::hemm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                Destination c, Uplo uplo, Side side) const {
  const Call call(context_for("hemm", backend_, {&a, &b, &*c}), Routine::symm, Routine::hemm);
  symmetric_product(call, true, alpha, a, b, beta, c, uplo, side);
}

void Blas::syrk(const Scalar& alpha, const NDArray& a, const Scalar& beta, Destination c, Uplo uplo,
                Transpose op) const {
  const Call call(context_for("syrk", backend_, {&a, &*c}), Routine::syrk);
  symmetric_update(call, false, alpha, a, nullptr, beta, c, uplo, op);
}

void Blas::herk(double alpha, const NDArray& a, double beta, Destination c, Uplo uplo,
                Transpose op) const {
  const Call call(context_for("herk", backend_, {&a, &*c}), Routine::syrk, Routine::herk);
  symmetric_update(call, true, alpha, a, nullptr, beta, c, uplo, op);
}

void Blas::syr2k(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                 Destination c, Uplo uplo, Transpose op) const {
  const Call call(context_for("syr2k", backend_, {&a, &b, &*c}), Routine::syr2k);
  symmetric_update(call, false, alpha, a, &b, beta, c, uplo, op);
}

void Blas::her2k(const Scalar& alpha, const NDArray& a, const NDArray& b, double beta,
                 Destination c, Uplo uplo, Transpose op) const {
  const Call call(context_for("her2k", backend_, {&a, &b, &*c}), Routine::syr2k, Routine::her2k);
  symmetric_update(call, true, alpha, a, &b, beta, c, uplo, op);
}

void Blas::trmm(const Scalar& alpha, const NDArray& a, Destination b, Uplo uplo, Side side,
                Transpose op, Diagonal diagonal) const {
  triangular(Routine::trmm, backend_, alpha, a, b, uplo, side, op, diagonal);
}

void Blas::trsm(const Scalar& alpha, const NDArray& a, Destination b, Uplo uplo, Side side,
                Transpose op, Diagonal diagonal) const {
  triangular(Routine::trsm, backend_, alpha, a, b, uplo, side, op, diagonal);
}

}  // namespace ndx
