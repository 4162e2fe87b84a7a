// A row-major matrix is handed over as its transpose. Where that leaves a conjugate that BLAS has
// no flag for, the whole equation is conjugated instead, which copies only vectors.
#include "base/shapes.hpp"
#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/multiply.hpp"
#include "raw/routines/arguments.hpp"

namespace ndx {

using namespace dense;

namespace {

enum class Storage { whole, band, packed };

/// How a symmetric, Hermitian or triangular matrix of order n is held in `a`.
Matrix stored_triangle(const Context& context, Storage storage, const NDArray& a, Index n) {
  if (storage == Storage::whole) return with_shape(context, "a", a, {n, n});
  if (storage == Storage::packed) {
    return with_shape(context, "packed", a, {checked_multiply(context.operation, n, n + 1) / 2});
  }
  return with_shape(context, "band", a,
                    {std::max<Index>(as_matrix(context, "band", a).rows, 1), n});
}

/// A symmetric routine's name for real arrays, or a Hermitian one's for any.
struct Name {
  std::string_view text;
  std::string_view for_complex = {};

  Context context(Backend backend, std::initializer_list<const NDArray*> arrays) const {
    const Context result = context_for(text, backend, arrays);
    if (!for_complex.empty()) require_real(result, for_complex);
    return result;
  }
};

Routine pick(Storage storage, Routine whole, Routine band, Routine packed) {
  return storage == Storage::whole ? whole : storage == Storage::band ? band : packed;
}

void hermitian_product(Name name, Backend backend, Storage storage, const Scalar& alpha_value,
                       const NDArray& a_array, const NDArray& x_array, const Scalar& beta_value,
                       Destination& y_array, Uplo uplo) {
  const Call call(name.context(backend, {&a_array, &x_array, &*y_array}),
                  pick(storage, Routine::symv, Routine::sbmv, Routine::spmv),
                  pick(storage, Routine::hemv, Routine::hbmv, Routine::hpmv));
  const Unaliased a_input(a_array, y_array);
  const Unaliased x_input(x_array, y_array);
  const Matrix x = as_vector(call, "x", x_input);
  const Index n = x.rows;
  const Matrix a = stored_triangle(call, storage, a_input, n);
  const Matrix y = as_output(call, "y", y_array, {n}, call.dtype);
  const Coefficient alpha = coefficient(call, "alpha", alpha_value);
  const Coefficient beta = coefficient(call, "beta", beta_value);
  if (alpha == 0.0 || n == 0) return apply_beta(y, beta);

  const Staged sa(call, a, storage == Storage::whole ? Form::either : Form::columns);
  const bool swapped = sa.is_transposed();
  const Staged sx(call, x.conjugated(swapped), Form::vector);
  const Staged sy(call, y.conjugated(swapped), Form::vector, values_for(beta));
  const abi::Uplo half = to_abi(flipped(uplo, swapped));
  const abi::Number al = to_abi(conjugated(alpha, swapped));
  const abi::Number be = to_abi(conjugated(beta, swapped));
  if (storage == Storage::whole) {
    call(abi::Symv<>{half, n, al, sa.data(), sa.step(), sx.data(), sx.step(), be, sy.data(),
                     sy.step()});
  } else if (storage == Storage::band) {
    call(abi::Sbmv<>{half, n, a.rows - 1, al, sa.data(), sa.step(), sx.data(), sx.step(), be,
                     sy.data(), sy.step()});
  } else {
    call(abi::Spmv<>{half, n, al, sa.data(), sx.data(), sx.step(), be, sy.data(), sy.step()});
  }
  sy.commit();
}

void triangular(Routine routine, Backend backend, Storage storage, const NDArray& a_array,
                Destination& x_array, Uplo uplo, Transpose op, Diagonal diagonal) {
  const Call call(context_for(abi::name_of(routine), backend, {&a_array, &*x_array}), routine);
  const Unaliased a_input(a_array, x_array);
  Matrix x = as_vector(call, "x", x_array);
  const Index n = x.rows;
  Matrix a = stored_triangle(call, storage, a_input, n);
  require_target(call.operation, x_array);
  if (n == 0) return;

  if (storage == Storage::whole) {
    a = a.applying(op);
    const bool conjugate_all = a.is_conjugated && !call.is_by_rows(a);
    a = a.conjugated(conjugate_all);
    x = x.conjugated(conjugate_all);
  }
  const Staged sa(call, a, storage == Storage::whole ? Form::either : Form::columns);
  const Staged sx(call, x, Form::vector);
  if (storage == Storage::whole) {
    const Uplo half = flipped(uplo, (op != Transpose::none) != sa.is_transposed());
    call(abi::Trmv<>{to_abi(half), sa.op(), to_abi(diagonal), n, sa.data(), sa.step(), sx.data(),
                     sx.step()});
  } else if (storage == Storage::band) {
    call(abi::Tbmv<>{to_abi(uplo), to_abi(op), to_abi(diagonal), n, a.rows - 1, sa.data(),
                     sa.step(), sx.data(), sx.step()});
  } else {
    call(abi::Tpmv<>{to_abi(uplo), to_abi(op), to_abi(diagonal), n, sa.data(), sx.data(),
                     sx.step()});
  }
  sx.commit();
}

void general_update(std::string_view operation, Backend backend, bool conjugate_y,
                    const Scalar& alpha_value, const NDArray& x_array, const NDArray& y_array,
                    Destination& a_array) {
  const Context context = context_for(operation, backend, {&x_array, &y_array, &*a_array});
  const Unaliased x_input(x_array, a_array);
  const Unaliased y_input(y_array, a_array);
  Matrix x = as_vector(context, "x", x_input);
  Matrix y = as_vector(context, "y", y_input).conjugated(conjugate_y);
  Matrix a = as_output(context, "a", a_array, {x.rows, y.rows}, context.dtype);
  const Coefficient alpha = coefficient(context, "alpha", alpha_value);
  if (alpha == 0.0 || a.empty()) return;

  Call call(context, Routine::ger);
  if (call.is_by_rows(a)) {
    a = a.transposed();
    std::swap(x, y);
  }
  if (y.is_conjugated) {
    call = Call(context, Routine::gerc);
    y = y.conjugated();
  }
  const Staged sx(call, x, Form::vector);
  const Staged sy(call, y, Form::vector);
  const Staged sa(call, a, Form::columns);
  call(abi::Ger<>{a.rows, a.columns, to_abi(alpha), sx.data(), sx.step(), sy.data(), sy.step(),
                  sa.data(), sa.step()});
  sa.commit();
}

/// Of rank 1 without `second`, and of rank 2 with it.
void hermitian_update(Name name, Backend backend, Storage storage, const Scalar& alpha_value,
                      const NDArray& x_array, const NDArray* second, Destination& a_array,
                      Uplo uplo) {
  const bool is_packed = storage == Storage::packed;
  const NDArray& y_array = second != nullptr ? *second : x_array;
  const Context context = name.context(backend, {&x_array, &y_array, &*a_array});
  const Unaliased x_input(x_array, a_array);
  const Unaliased y_input(y_array, a_array);
  const Matrix x = as_vector(context, "x", x_input);
  const Index n = x.rows;
  const Matrix y = with_shape(context, "y", y_input, {n});
  const Matrix a = stored_triangle(context, storage, a_array, n);
  const Coefficient alpha = coefficient(context, "alpha", alpha_value);
  require_target(context.operation, a_array);
  if (alpha == 0.0 || n == 0) return;

  const Call call = second != nullptr ? Call(context, is_packed ? Routine::spr2 : Routine::syr2,
                                             is_packed ? Routine::hpr2 : Routine::her2)
                                      : Call(context, is_packed ? Routine::spr : Routine::syr,
                                             is_packed ? Routine::hpr : Routine::her);
  const Staged sa(call, a, is_packed ? Form::columns : Form::either);
  const bool swapped = sa.is_transposed();
  const abi::Uplo half = to_abi(flipped(uplo, swapped));
  const abi::Number al = to_abi(conjugated(alpha, swapped));
  const Staged sx(call, x.conjugated(swapped), Form::vector);
  if (second == nullptr && is_packed) {
    call(abi::Spr<>{half, n, al.real, sx.data(), sx.step(), sa.data()});
  } else if (second == nullptr) {
    call(abi::Syr<>{half, n, al.real, sx.data(), sx.step(), sa.data(), sa.step()});
  } else if (const Staged sy(call, y.conjugated(swapped), Form::vector); is_packed) {
    call(abi::Spr2<>{half, n, al, sx.data(), sx.step(), sy.data(), sy.step(), sa.data()});
  } else {
    call(
        abi::Syr2<>{half, n, al, sx.data(), sx.step(), sy.data(), sy.step(), sa.data(), sa.step()});
  }
  sa.commit();
}

}  // namespace

void Blas::gemv(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta,
                Destination y, Transpose op) const {
  const Call call(context_for("gemv", backend_, {&a, &x, &*y}), Routine::gemv);
  const Unaliased a_input(a, y);
  const Unaliased x_input(x, y);
  const Matrix m = as_matrix(call, "a", a_input).applying(op);
  const Matrix source = with_shape(call, "x", x_input, {m.columns});
  dense::gemv(call, coefficient(call, "alpha", alpha), m, source, coefficient(call, "beta", beta),
              as_output(call, "y", y, {m.rows}, call.dtype));
}

void Blas::gbmv(const Scalar& alpha, const NDArray& band, Index kl, Index ku, const NDArray& x,
                const Scalar& beta, Destination y, Transpose op) const {
  const Call call(context_for("gbmv", backend_, {&band, &x, &*y}), Routine::gbmv);
  if (kl < 0 || ku < 0) {
    fail<ValueError>("gbmv", "kl is ", kl, " and ku is ", ku, "; both must be 0 or more");
  }
  const Unaliased band_input(band, y);
  const Unaliased x_input(x, y);
  const Matrix source = as_vector(call, "x", x_input);
  const Matrix target = as_vector(call, "y", y);
  const Index m = op == Transpose::none ? target.rows : source.rows;
  const Index n = op == Transpose::none ? source.rows : target.rows;
  const Index diagonals = checked_add("gbmv", checked_add("gbmv", kl, ku), 1);
  const Matrix a = with_shape(call, "band", band_input, {diagonals, n});
  const Coefficient al = coefficient(call, "alpha", alpha);
  const Coefficient be = coefficient(call, "beta", beta);
  require_target("gbmv", y);
  if (al == 0.0 || m == 0 || n == 0) return apply_beta(target, be);
  if (is_long_sum(call.dtype, std::min(diagonals, source.rows))) {
    const DType wide = promote_types(call.dtype, DType::float64);
    const NDArray wide_y = y->astype(wide);
    gbmv(alpha, band.astype(wide), kl, ku, x.astype(wide), beta, wide_y, op);
    return array_of(target).assign(wide_y.reshape({-1, 1}));
  }

  const Staged sa(call, a, Form::columns);
  const Staged sx(call, source, Form::vector);
  const Staged sy(call, target, Form::vector, values_for(be));
  call(abi::Gbmv<>{to_abi(op), m, n, kl, ku, to_abi(al), sa.data(), sa.step(), sx.data(), sx.step(),
                   to_abi(be), sy.data(), sy.step()});
  sy.commit();
}

#define NDX_PRODUCTS(real, complex, storage)                                                      \
  void Blas::real(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta,    \
                  Destination y, Uplo uplo) const {                                               \
    hermitian_product({#real, #complex}, backend_, storage, alpha, a, x, beta, y, uplo);          \
  }                                                                                               \
  void Blas::complex(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta, \
                     Destination y, Uplo uplo) const {                                            \
    hermitian_product({#complex}, backend_, storage, alpha, a, x, beta, y, uplo);                 \
  }
NDX_PRODUCTS(symv, hemv, Storage::whole)
NDX_PRODUCTS(sbmv, hbmv, Storage::band)
NDX_PRODUCTS(spmv, hpmv, Storage::packed)

#define NDX_TRIANGULAR(name, storage)                                                          \
  void Blas::name(const NDArray& a, Destination x, Uplo uplo, Transpose op, Diagonal diagonal) \
      const {                                                                                  \
    triangular(Routine::name, backend_, storage, a, x, uplo, op, diagonal);                    \
  }
NDX_TRIANGULAR(trmv, Storage::whole)
NDX_TRIANGULAR(trsv, Storage::whole)
NDX_TRIANGULAR(tbmv, Storage::band)
NDX_TRIANGULAR(tbsv, Storage::band)
NDX_TRIANGULAR(tpmv, Storage::packed)
NDX_TRIANGULAR(tpsv, Storage::packed)

void Blas::ger(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a) const {
  general_update("ger", backend_, false, alpha, x, y, a);
}

void Blas::gerc(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a) const {
  general_update("gerc", backend_, true, alpha, x, y, a);
}

#define NDX_UPDATES(name, storage, for_complex, for_complex2)                                \
  void Blas::name(double alpha, const NDArray& x, Destination a, Uplo uplo) const {          \
    hermitian_update({#name, for_complex}, backend_, storage, alpha, x, nullptr, a, uplo);   \
  }                                                                                          \
  void Blas::name##2(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a, \
                     Uplo uplo) const {                                                      \
    hermitian_update({#name "2", for_complex2}, backend_, storage, alpha, x, &y, a, uplo);   \
  }
NDX_UPDATES(syr, Storage::whole, "her", "her2")
NDX_UPDATES(spr, Storage::packed, "hpr", "hpr2")
NDX_UPDATES(her, Storage::whole, "", "")
NDX_UPDATES(hpr, Storage::packed, "", "")

}  // namespace ndx
