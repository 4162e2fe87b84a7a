// The functions of linalg that take a matrix apart, and the determinant.
#include <cmath>

#include "dispatch/run.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ops/linalg/derivatives.hpp"
#include "ops/linalg/problem.hpp"
#include "ops/reduce/reduced_axes.hpp"

namespace ndx {

using namespace dense;

namespace {

/// Within this of 0, a logarithm is that of a normal float64.
constexpr double largest_logarithm = 708;

/// What abi::LuJob::pivots gives.
NDArray signed_pivots(std::string_view operation, const NDArray& a) {
  const Problem p(operation, a, Problem::Kind::square);
  NDArray pivots = p.result({p.n});
  run({operation, abi::Lu{abi::LuJob::pivots}, {&p.a}, {&pivots}});
  return pivots;
}

NDArray product_of_rows(std::string_view operation, const NDArray& x, DType dtype) {
  NDArray product = allocate(operation, batch_of(x, 1), dtype);
  ReducedAxes(operation, x.shape(), -1).reduce_into(product, Reduction::product, x);
  return product;
}

}  // namespace

linalg::Lu linalg::lu(const NDArray& a) {
  const Problem p("lu", a, Problem::Kind::any);
  Lu result{p.result({p.m, p.m}), p.result({p.m, p.k}), p.result({p.k, p.n})};
  run({"lu", abi::Lu{abi::LuJob::factors}, {&p.a}, {&result.p, &result.l, &result.u}});
  return result;
}

NDArray linalg::det(const NDArray& a) {
  if (is_followed("det", a)) return followed_det(a);
  const NDArray pivots = signed_pivots("det", a);
  return product_of_rows("det", pivots, pivots.dtype());
}

linalg::Slogdet linalg::slogdet(const NDArray& a) {
  if (is_followed("slogdet", a)) return followed_slogdet(a);
  const NDArray pivots = signed_pivots("slogdet", a);
  const DType dtype = pivots.dtype();
  const DType wide = promote_types(dtype, DType::float64);
  // Near 1 a sum of logarithms would cancel, so it serves only where the product is out of range.
  const NDArray product = product_of_rows("slogdet", pivots, wide);
  NDArray signs = sign(product);
  NDArray logarithms = log(abs(product));
  const double largest =
      logarithms.size() == 0
          ? 0
          : std::abs((logarithms.size() == 1 ? logarithms : max(abs(logarithms))).item<double>());
  if (!(largest < largest_logarithm)) {
    const NDArray is_in_range = abs(logarithms) < largest_logarithm;
    const NDArray factors = as_dtype(pivots, wide);
    const NDArray terms = is_complex(wide) ? real(log(factors)) : log(abs(factors));
    signs = where(is_in_range, signs, sign(product_of_rows("slogdet", sign(factors), wide)));
    logarithms = where(is_in_range, logarithms, sum(terms, -1));
  }
  return {as_dtype(signs, dtype), as_dtype(logarithms, real_dtype(dtype))};
}

NDArray linalg::cholesky(const NDArray& a, Uplo uplo) {
  const Problem p("cholesky", a, Problem::Kind::square);
  NDArray result = p.result({p.n, p.n});
  run({"cholesky", abi::Cholesky{to_abi(uplo)}, {&p.a}, {&result}});
  return result;
}

linalg::Qr linalg::qr(const NDArray& a, QrMode mode) {
  const Problem p("qr", a, Problem::Kind::any);
  const bool is_full = mode == QrMode::complete;
  const Index inner = is_full ? p.m : p.k;
  Qr result{p.result({p.m, mode == QrMode::r ? 0 : inner}), p.result({inner, p.n})};
  if (mode == QrMode::r) {
    run({"qr", abi::Qr{abi::QrJob::r_only}, {&p.a}, {&result.r}});
  } else {
    run({"qr",
         abi::Qr{is_full ? abi::QrJob::full : abi::QrJob::thin},
         {&p.a},
         {&result.r, &result.q}});
  }
  return result;
}

NDArray dense::singular_values(const Problem& p) {
  NDArray s = p.result({p.k}, real_dtype(p.dtype));
  run({p.operation, abi::Svd{abi::SvdJob::none}, {&p.a}, {&s}});
  return s;
}

linalg::Svd dense::svd(const Problem& p, linalg::SvdOptions options) {
  const bool is_full = options.full_matrices;
  linalg::Svd result{p.result({p.m, is_full ? p.m : p.k}), p.result({p.k}, real_dtype(p.dtype)),
                     p.result({is_full ? p.n : p.k, p.n})};
  const abi::Svd attributes{is_full ? abi::SvdJob::full : abi::SvdJob::thin};
  run({p.operation, attributes, {&p.a}, {&result.s, &result.u, &result.vt}});
  return result;
}

NDArray dense::hermitian_eigenvalues(const Problem& p, Uplo uplo) {
  NDArray values = p.result({p.n}, real_dtype(p.dtype));
  run({p.operation, abi::Eigh{to_abi(uplo), abi::EigenJob::values}, {&p.a}, {&values}});
  return values;
}

linalg::Eigh dense::eigh(const Problem& p, Uplo uplo) {
  linalg::Eigh result{p.result({p.n}, real_dtype(p.dtype)), p.result({p.n, p.n})};
  const abi::Eigh attributes{to_abi(uplo), abi::EigenJob::vectors};
  run({p.operation, attributes, {&p.a}, {&result.values, &result.vectors}});
  return result;
}

linalg::Svd linalg::svd(const NDArray& a, SvdOptions options) {
  return dense::svd(Problem("svd", a, Problem::Kind::any), options);
}

NDArray linalg::svdvals(const NDArray& a) {
  return singular_values(Problem("svdvals", a, Problem::Kind::any));
}

linalg::Eigh linalg::eigh(const NDArray& a, Uplo uplo) {
  return dense::eigh(Problem("eigh", a, Problem::Kind::square), uplo);
}

NDArray linalg::eigvalsh(const NDArray& a, Uplo uplo) {
  return hermitian_eigenvalues(Problem("eigvalsh", a, Problem::Kind::square), uplo);
}

linalg::Eig linalg::eig(const NDArray& a) {
  const Problem p("eig", a, Problem::Kind::square);
  const DType dtype = complex_dtype(p.dtype);
  Eig result{p.result({p.n}, dtype), p.result({p.n, p.n}, dtype)};
  run({"eig", abi::Eig{abi::EigenJob::vectors}, {&p.a}, {&result.values, &result.vectors}});
  return result;
}

NDArray linalg::eigvals(const NDArray& a) {
  const Problem p("eigvals", a, Problem::Kind::square);
  NDArray values = p.result({p.n}, complex_dtype(p.dtype));
  run({"eigvals", abi::Eig{abi::EigenJob::values}, {&p.a}, {&values}});
  return values;
}

}  // namespace ndx
