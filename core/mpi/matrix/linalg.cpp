#include "ndx/mpi/linalg.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "mpi/matrix/problem.hpp"
#include "mpi/matrix/scalapack.hpp"
#include "ndx/logic.hpp"
#include "ops/devices.hpp"
#include "ops/linalg/problem.hpp"

namespace ndx::mpi {
namespace {

const char* triangle_text(Uplo uplo) {
  return uplo == Uplo::lower ? " and the lower triangle" : " and the upper triangle";
}

/// Collective. A finite working copy of one triangle, with zeros in the other.
Matrix checked_triangle(std::string_view operation, const Matrix& a, Uplo uplo, int copies) {
  Channel& channel = a.group().channel();
  std::optional<Matrix> copy;
  channel.agree(operation, [&] {
    require_square(operation, a);
    Terms terms = scalapack::checked_terms(operation, a, nullptr, copies, triangle_text(uplo));
    copy = working_copy(operation, a, dense::factor_dtype(a.dtype()));
    return terms;
  });
  scalapack::keep_triangle(uplo, *copy);
  channel.together(operation, [&] { require_finite(operation, "a", *copy); });
  return *copy;
}

/// Collective.
Matrix checked_whole(std::string_view operation, const Matrix& a) {
  std::optional<Matrix> copy;
  a.group().channel().agree(operation, [&] {
    require_matrix(operation, a);
    Terms terms = scalapack::checked_terms(operation, a, nullptr, 4);
    require_finite(operation, "a",
                   copy.emplace(working_copy(operation, a, dense::factor_dtype(a.dtype()))));
    return terms;
  });
  return *copy;
}

void require_converged(std::string_view operation, int info) {
  if (info != 0)
    fail<LinAlgError>(operation, "the iteration did not converge (info ", info,
                      "); scale the matrix, or use float64");
}

/// Collective.
void require_finite_factors(std::string_view operation, const Matrix& factors) {
  factors.group().channel().together(operation, [&] {
    if (!is_finite_here(factors))
      fail<LinAlgError>(operation, "the factors of a overflow ", factors.dtype(),
                        "; scale the matrix");
  });
}

Shape product_shape(const Shape& a, const Shape& b) {
  if (a[-1] != b[0] || a.size() + b.size() == 2) {
    fail<ShapeError>("matmul", "the shapes are ", a, " and ", b,
                     "; the last size of one must be the first of the other, ",
                     "and for two vectors use sum(a * b)");
  }
  return a.size() == 1 ? Shape{b[1]} : b.size() == 1 ? Shape{a[0]} : Shape{a[0], b[1]};
}

}  // namespace

void require_matrix(std::string_view operation, const Matrix& a) {
  if (a.shape().size() != 2)
    fail<ShapeError>(operation, "a has shape ", a.shape(), "; give a matrix");
}

void require_square(std::string_view operation, const Matrix& a) {
  if (a.shape().size() != 2 || a.shape()[0] != a.shape()[1])
    fail<ShapeError>(operation, "a has shape ", a.shape(), "; give a square matrix");
}

void require_same_rows(std::string_view operation, const Matrix& a, const Matrix& b) {
  if (a.shape()[0] != b.shape()[0])
    fail<ShapeError>(operation, "a has shape ", a.shape(), " and b ", b.shape(),
                     "; give b as many rows as a");
}

bool is_finite_here(const Matrix& matrix) {
  // The sum needs no memory, and settles all but the cases near overflow.
  const NDArray part = matrix.local();
  return isfinite(ndx::sum(part)) || all_of(isfinite(part));
}

void require_finite(std::string_view operation, const char* name, const Matrix& matrix) {
  if (!is_finite_here(matrix))
    fail<LinAlgError>(operation, name, " holds a NaN or an infinity; replace those first");
}

Matrix working_copy(std::string_view operation, const Matrix& matrix, DType dtype) {
  Matrix copy = Tiles(matrix).allocate(operation, dtype);
  copy.local().assign(matrix.local());
  return copy;
}

Matrix matmul(const Matrix& a, const Matrix& b) {
  constexpr std::string_view operation = "matmul";
  const Turn turn(operation);
  const DType dtype = promote_types(a.dtype(), b.dtype()), wide = working_dtype(dtype);
  Matrix left = a, right = b;
  std::optional<Matrix> c;
  a.group().channel().agree(operation, [&] {
    if (!is_inexact(dtype))
      fail<DTypeError>(operation, "ScaLAPACK cannot multiply ", dtype,
                       "; convert to floats with astype");
    Terms terms = scalapack::checked_terms(operation, a, &b, 1);
    c = Tiles(a).with_shape(product_shape(a.shape(), b.shape())).allocate(operation, wide);
    scalapack::checked_terms(operation, *c, nullptr, 1);
    for (Matrix* operand : {&left, &right}) {
      if (operand->dtype() != wide) *operand = working_copy(operation, *operand, wide);
    }
    return terms;
  });
  const Tiles result(*c);
  const bool is_turned = a.shape().size() == 1;  // A vector lies as a column, so x B is B^T x.
  if (b.shape()[0] == 0) {
    c->local().assign(0);
  } else {
    scalapack::gemm(is_turned ? 'T' : 'N', result.size(0), result.size(1), b.shape()[0],
                    is_turned ? right : left, is_turned ? left : right, *c);
  }
  return dtype == wide ? *c : c->astype(dtype);
}

Matrix solve(const Matrix& a, const Matrix& b) {
  constexpr std::string_view operation = "solve";
  const Turn turn(operation);
  std::optional<Matrix> factors, x;
  a.group().channel().agree(operation, [&] {
    require_square(operation, a);
    require_same_rows(operation, a, b);
    Terms terms = scalapack::checked_terms(operation, a, &b, 1);
    const DType dtype =
        promote_types(dense::factor_dtype(a.dtype()), dense::factor_dtype(b.dtype()));
    require_finite(operation, "a", factors.emplace(working_copy(operation, a, dtype)));
    require_finite(operation, "b", x.emplace(working_copy(operation, b, dtype)));
    return terms;
  });
  if (const int info = scalapack::gesv(operation, *factors, *x))
    fail<LinAlgError>(operation, "a is singular, as pivot ", info - 1, " is 0; use lstsq");
  require_finite_factors(operation, *factors);
  return *x;
}

Matrix cholesky(const Matrix& a, Uplo uplo) {
  constexpr std::string_view operation = "cholesky";
  const Turn turn(operation);
  Matrix factor = checked_triangle(operation, a, uplo, 1);
  if (const int info = scalapack::potrf(uplo, factor))
    fail<LinAlgError>(operation, "a is not positive definite, as its leading minor of order ", info,
                      " is not; use solve or eigh");
  require_finite_factors(operation, factor);
  return factor;
}

Eigh eigh(const Matrix& a, Uplo uplo) {
  constexpr std::string_view operation = "eigh";
  const Turn turn(operation);
  const Matrix triangle = checked_triangle(operation, a, uplo, 4);
  const Tiles tiles(a);
  std::optional<Eigh> found;
  tiles.channel().together(operation, [&] {
    found = {host_array(operation, {tiles.size(0)}, real_dtype(triangle.dtype())),
             tiles.allocate(operation, triangle.dtype())};
  });
  if (tiles.size(0) > 0)
    require_converged(operation,
                      scalapack::heevd(operation, uplo, triangle, found->values, found->vectors));
  return {sent_home(found->values), found->vectors};
}

Svd svd_in_place(std::string_view operation, const Matrix& a) {
  const Tiles tiles(a);
  const Index m = tiles.size(0), n = tiles.size(1), k = std::min(m, n);
  if (is_row_of_two(a)) {
    const linalg::Svd whole = linalg::svd(a.gather());
    return {scatter(whole.u, tiles.group, tiles.tiling), whole.s,
            scatter(whole.vt, tiles.group, tiles.tiling)};
  }
  std::optional<Svd> found;
  tiles.channel().together(operation, [&] {
    found = {tiles.with_shape({m, k}).allocate(operation, a.dtype()),
             host_array(operation, {k}, real_dtype(a.dtype())),
             tiles.with_shape({k, n}).allocate(operation, a.dtype())};
  });
  if (k > 0)
    require_converged(operation, scalapack::gesvd(operation, a, found->s, &found->u, &found->vt));
  return {found->u, sent_home(found->s), found->vt};
}

Svd svd(const Matrix& a) {
  const Turn turn("svd");
  return svd_in_place("svd", checked_whole("svd", a));
}

NDArray svdvals(const Matrix& a) {
  constexpr std::string_view operation = "svdvals";
  const Turn turn(operation);
  const Matrix copy = checked_whole(operation, a);
  if (is_row_of_two(a)) return svd_in_place(operation, copy).s;
  NDArray s;
  a.group().channel().together(operation, [&] {
    s = host_array(operation, {std::min(a.shape()[0], a.shape()[1])}, real_dtype(copy.dtype()));
  });
  if (s.size() > 0)
    require_converged(operation, scalapack::gesvd(operation, copy, s, nullptr, nullptr));
  return sent_home(s);
}

}  // namespace ndx::mpi
