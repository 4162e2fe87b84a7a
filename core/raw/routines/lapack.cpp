// The members of Lapack for linear systems and QR; lapack_spectral.cpp has the others.
#include "ndx/lapack.hpp"

#include <cmath>

#include "cpu/linalg/factor.hpp"
#include "ndx/creation.hpp"
#include "ops/linalg/rank_review.hpp"
#include "raw/routines/arguments.hpp"

namespace ndx {

using namespace dense;

namespace {

/// The pivots of a matrix of that shape, checked, since a wrong one would write outside it.
std::vector<Index> pivots_for(const Context& context, const Matrix& lu, const NDArray& pivots) {
  if (!is_integer(pivots.dtype())) {
    fail<DTypeError>(context.operation, "the pivots are ", pivots.dtype(),
                     "; give the integers that getrf returned");
  }
  with_shape(context, "pivots", pivots, {std::min(lu.rows, lu.columns)});
  std::vector<Index> rows = pivots.to_vector<Index>();
  for (const Index row : rows) {
    if (row < 0 || row >= lu.rows) {
      fail<IndexError>(context.operation, "pivot ", row, " is out of range for ", lu.rows,
                       " rows; give the zero-based ones that getrf returned");
    }
  }
  return rows;
}

/// A finite square matrix, or that part of one.
Matrix finite_square(const Context& context, std::string_view name, const NDArray& array,
                     Part part = Part::whole) {
  const Matrix m = as_square(context, name, array);
  require_finite(context, name, m, part);
  return m;
}

/// Checks B, and runs `solve(factor, B)` on both in LAPACK's form.
void solve_in_place(const Call& call, const Matrix& factor, Destination& b_array,
                    FunctionRef<void(const Staged&, const Staged&)> solve) {
  const Matrix b = as_right_side(call, "b", b_array, factor.rows);
  require_target(call.operation, b_array);
  require_finite(call, "b", b);
  if (b.empty()) return;
  const Staged sb(call, b, Form::columns);
  solve(Staged(call, factor, Form::columns), sb);
  sb.commit();
}

void require_norm(const Context& context, double a_norm) {
  if (!(a_norm >= 0) || std::isinf(a_norm)) {
    fail<ValueError>(context.operation, "a_norm is ", a_norm,
                     "; give the norm of the original matrix, which is finite and 0 or more");
  }
}

/// Runs `estimate(factor, rcond)`, unless the answer is plain.
double reciprocal_condition(const Call& call, const Matrix& factor, Form form, Diagonal diagonal,
                            FunctionRef<void(const Staged&, double*)> estimate) {
  if (factor.empty()) return 1;
  double rcond = 0;
  if (diagonal == Diagonal::unit || find_zero_on_diagonal(factor) < 0) {
    estimate(Staged(call, factor, form), &rcond);
  }
  return rcond;
}

abi::Norm norm_of(ConditionNorm norm, bool transposed = false) {
  return (norm == ConditionNorm::one) != transposed ? abi::Norm::one : abi::Norm::infinity;
}

std::vector<Index> explicit_qr(std::string_view operation, Backend backend, Destination& a_array,
                               Destination& r_array, bool pivoted) {
  const Context context = context_for(operation, backend, {&*a_array, &*r_array});
  const Matrix a = as_matrix(context, "a", a_array);
  const Index k = std::min(a.rows, a.columns);
  const Matrix r = as_output(context, "r", r_array, {k, a.columns}, context.dtype);
  require_target(operation, a_array);
  require_apart(context, {&*a_array, &*r_array});
  QrFactors factors(context, a.rows, a.columns, k, pivoted);
  copy(factors.factor(a, r), a.column_range(0, k));
  set_zero(a.column_range(k, a.columns - k));
  return factors.permutation;
}

/// Checks tau and the reflectors that it belongs to.
Matrix tau_for(const Context& context, const Matrix& reflectors, const NDArray& tau_array) {
  const Matrix tau = as_vector(context, "tau", tau_array);
  if (tau.rows > std::min(reflectors.rows, reflectors.columns)) {
    fail<ShapeError>(context.operation, "tau has ", tau.rows, " elements but the reflectors have ",
                     "shape ", Shape{reflectors.rows, reflectors.columns},
                     "; give a column for each");
  }
  require_finite(context, "tau", tau);
  require_finite(context, "reflectors", reflectors.column_range(0, tau.rows), Part::below);
  return tau;
}

Index least_squares(Routine routine, Backend backend, const NDArray& a_array,
                    const NDArray& b_array, Destination& x_array,
                    std::optional<Destination> s_array, std::optional<double> rcond) {
  const Context context = context_for(abi::name_of(routine), backend, {&a_array, &b_array});
  const Matrix a = as_matrix(context, "a", a_array);
  const Matrix b = as_right_side(context, "b", b_array, a.rows);
  Shape x_shape = b_array.shape();
  x_shape[0] = a.columns;
  const Matrix x = as_output(context, "x", x_array, x_shape, context.dtype);
  if (s_array) {
    as_output(context, "s", *s_array, {std::min(a.rows, a.columns)}, real_dtype(context.dtype));
    require_apart(context, {&*x_array, &**s_array});
  }
  const LeastSquares solver(context, routine, a.rows, a.columns, b.columns);
  Index rank = solver.solve(a, b, first_rcond(context.operation, rcond, a_array, context.dtype));
  if (routine == Routine::gelsd && !rcond && !a.empty()) {
    const BackendScope scope(backend);
    RankReview review(a_array, array_of(solver.s())(all, 0), context.dtype);
    if (const std::optional<ScaledInverse> inverse = review.inverse(0)) {
      if (!x.empty()) array_of(solver.x()).assign(inverse->times(array_of(b)));
      rank = inverse->rank;
    }
  }
  copy(solver.x(), x);
  if (s_array) copy(solver.s(), host_matrix(context, *s_array));
  return rank;
}

}  // namespace

NDArray Lapack::getrf(Destination a) const {
  const Context context = context_for("getrf", backend_, {&*a});
  const Matrix m = as_matrix(context, "a", a);
  require_target("getrf", a);
  NDArray pivots = allocate("getrf", {std::min(m.rows, m.columns)}, DType::int64);
  if (m.empty()) return pivots;
  LuFactors factors(context, m.rows, m.columns);
  factors.factor(m, {});
  std::copy(factors.pivots.begin(), factors.pivots.end(), pivots.data<Index>());
  copy(factors.lu, m);
  return pivots;
}

linalg::Lu Lapack::unpack_lu(const NDArray& lu, const NDArray& pivots) const {
  const Context context = context_for("unpack_lu", backend_, {&lu});
  const Matrix m = as_matrix(context, "lu", lu);
  const std::vector<Index> rows = pivots_for(context, m, pivots);
  linalg::Lu result{allocate("unpack_lu", {m.rows, m.rows}, m.dtype),
                    allocate("unpack_lu", {m.rows, pivots.size()}, m.dtype),
                    allocate("unpack_lu", {pivots.size(), m.columns}, m.dtype)};
  dense::unpack_lu(m, rows.data(), host_matrix(context, result.p), host_matrix(context, result.l),
                   host_matrix(context, result.u));
  return result;
}

void Lapack::getrs(const NDArray& lu, const NDArray& pivots, Destination b, Transpose op) const {
  const Call call(context_for("getrs", backend_, {&lu, &*b}), Routine::getrs);
  const Unaliased input(lu, b);
  const Matrix m = finite_square(call, "lu", input);
  const std::vector<Index> rows = pivots_for(call, m, pivots);
  require_regular(call, "lu", m);
  solve_in_place(call, m, b, [&](const Staged& sa, const Staged& sb) {
    call(abi::Getrs<>{to_abi(op), m.rows, sb.stored().columns, sa.data(), sa.step(), rows.data(),
                      sb.data(), sb.step()});
  });
}

void Lapack::getri(Destination lu, const NDArray& pivots) const {
  const Call call(context_for("getri", backend_, {&*lu}), Routine::getri);
  const Matrix m = finite_square(call, "lu", lu);
  const std::vector<Index> rows = pivots_for(call, m, pivots);
  require_target("getri", lu);
  require_regular(call, "lu", m);
  if (m.empty()) return;
  const Staged sa(call, m, Form::columns);
  call(abi::Getri<>{m.rows, sa.data(), sa.step(), rows.data()});
  sa.commit();
}

double Lapack::gecon(const NDArray& lu, double a_norm, ConditionNorm norm) const {
  const Call call(context_for("gecon", backend_, {&lu}), Routine::gecon);
  const Matrix m = finite_square(call, "lu", lu);
  require_norm(call, a_norm);
  return reciprocal_condition(
      call, m, Form::columns, Diagonal::non_unit, [&](const Staged& sa, double* rcond) {
        call(abi::Gecon<>{norm_of(norm), m.rows, sa.data(), sa.step(), a_norm, rcond});
      });
}

// The transpose of a Hermitian matrix is its conjugate, and so are the factor and the inverse of
// that. So potrf, potri and pocon use a row-major matrix where it is, with the other triangle.

void Lapack::potrf(Destination a, Uplo uplo) const {
  const Call call(context_for("potrf", backend_, {&*a}), Routine::potrf);
  const Matrix m = finite_square(call, "a", a, part_of(uplo));
  require_target("potrf", a);
  if (m.empty()) return;
  // It works on a copy, since a matrix turns out to be indefinite only when half overwritten.
  const Workpiece work(call, m.rows, m.rows);
  const bool swapped = call.is_by_rows(m);
  const Matrix target = swapped ? m.transposed() : m;
  const Uplo half = flipped(uplo, swapped);
  copy_triangle(target, work, half);
  require_definite(call, call(abi::Potrf<>{to_abi(half), m.rows, work.data, work.column_stride}),
                   work);
  copy(work, target);
}

void Lapack::potrs(const NDArray& factor, Destination b, Uplo uplo) const {
  const Call call(context_for("potrs", backend_, {&factor, &*b}), Routine::potrs);
  const Unaliased input(factor, b);
  const Matrix m = finite_square(call, "factor", input, part_of(uplo));
  require_regular(call, "factor", m);
  const bool swapped = call.is_by_rows(m) && !is_complex(call.dtype);
  solve_in_place(call, swapped ? m.transposed() : m, b, [&](const Staged& sa, const Staged& sb) {
    call(abi::Potrs<>{to_abi(flipped(uplo, swapped)), m.rows, sb.stored().columns, sa.data(),
                      sa.step(), sb.data(), sb.step()});
  });
}

void Lapack::potri(Destination factor, Uplo uplo) const {
  const Call call(context_for("potri", backend_, {&*factor}), Routine::potri);
  const Matrix m = finite_square(call, "factor", factor, part_of(uplo));
  require_target("potri", factor);
  require_regular(call, "factor", m);
  if (m.empty()) return;
  const Staged sa(call, m, Form::either);
  const Uplo half = flipped(uplo, sa.is_transposed());
  call(abi::Potrf<>{to_abi(half), m.rows, sa.data(), sa.step()});
  mirror(sa.stored(), half, true);
  sa.commit();
}

double Lapack::pocon(const NDArray& factor, double a_norm, Uplo uplo) const {
  const Call call(context_for("pocon", backend_, {&factor}), Routine::pocon);
  const Matrix m = finite_square(call, "factor", factor, part_of(uplo));
  require_norm(call, a_norm);
  return reciprocal_condition(call, m, Form::either, Diagonal::non_unit,
                              [&](const Staged& sa, double* rcond) {
                                call(abi::Pocon<>{to_abi(flipped(uplo, sa.is_transposed())), m.rows,
                                                  sa.data(), sa.step(), a_norm, rcond});
                              });
}

void Lapack::trtrs(const NDArray& a, Destination b, Uplo uplo, Transpose op,
                   Diagonal diagonal) const {
  const Call call(context_for("trtrs", backend_, {&a, &*b}), Routine::trtrs);
  const Unaliased input(a, b);
  const Matrix m = finite_square(call, "a", input, part_of(uplo, diagonal));
  if (diagonal == Diagonal::non_unit) require_regular(call, "a", m);
  const bool swapped = call.is_by_rows(m) && !m.applying(op).is_conjugated;
  if (swapped) op = op == Transpose::none ? Transpose::transpose : Transpose::none;
  solve_in_place(call, swapped ? m.transposed() : m, b, [&](const Staged& sa, const Staged& sb) {
    call(abi::Trtrs<>{to_abi(flipped(uplo, swapped)), to_abi(op), to_abi(diagonal), m.rows,
                      sb.stored().columns, sa.data(), sa.step(), sb.data(), sb.step()});
  });
}

void Lapack::trtri(Destination a, Uplo uplo, Diagonal diagonal) const {
  const Call call(context_for("trtri", backend_, {&*a}), Routine::trtri);
  const Matrix m = finite_square(call, "a", a, part_of(uplo, diagonal));
  require_target("trtri", a);
  if (diagonal == Diagonal::non_unit) require_regular(call, "a", m);
  if (m.empty()) return;
  const Staged sa(call, m, Form::either);
  call(abi::Trtri<>{to_abi(flipped(uplo, sa.is_transposed())), to_abi(diagonal), m.rows, sa.data(),
                    sa.step()});
  sa.commit();
}

double Lapack::trcon(const NDArray& a, Uplo uplo, ConditionNorm norm, Diagonal diagonal) const {
  const Call call(context_for("trcon", backend_, {&a}), Routine::trcon);
  const Matrix m = finite_square(call, "a", a, part_of(uplo, diagonal));
  return reciprocal_condition(
      call, m, Form::either, diagonal, [&](const Staged& sa, double* rcond) {
        call(abi::Trcon<>{norm_of(norm, sa.is_transposed()),
                          to_abi(flipped(uplo, sa.is_transposed())), to_abi(diagonal), m.rows,
                          sa.data(), sa.step(), rcond});
      });
}

void Lapack::geqrf(Destination a, Destination r) const {
  explicit_qr("geqrf", backend_, a, r, false);
}

NDArray Lapack::geqp3(Destination a, Destination r) const {
  const std::vector<Index> permutation = explicit_qr("geqp3", backend_, a, r, true);
  return array(permutation, {a->size(1)});
}

NDArray Lapack::geqrf_reflectors(Destination a) const {
  const Call call(context_for("geqrf_reflectors", backend_, {&*a}), Routine::geqrf);
  const Matrix m = as_matrix(call, "a", a);
  require_target(call.operation, a);
  require_finite(call, "a", m);
  NDArray tau = allocate(call.operation, {std::min(m.rows, m.columns)}, m.dtype);
  if (m.empty()) return tau;
  const Staged sa(call, m, Form::columns);
  call(abi::Geqrf<>{m.rows, m.columns, sa.data(), sa.step(), host_bytes(call.operation, tau)});
  sa.commit();
  return tau;
}

void Lapack::orgqr(Destination reflectors, const NDArray& tau) const {
  const Call call(context_for("orgqr", backend_, {&*reflectors, &tau}), Routine::orgqr,
                  Routine::ungqr);
  const Matrix m = as_matrix(call, "reflectors", reflectors);
  if (m.columns > m.rows) {
    fail<ShapeError>("orgqr", "the reflectors have shape ", reflectors->shape(), " but Q has only ",
                     m.rows, " columns; give a view of that many");
  }
  const Unaliased input(tau, reflectors);
  const Matrix factors = tau_for(call, m, input);
  require_target("orgqr", reflectors);
  expand_reflectors(call, m, factors.rows, factors);
}

void Lapack::ormqr(const NDArray& reflectors, const NDArray& tau, Destination c, Side side,
                   Transpose op) const {
  const Call call(context_for("ormqr", backend_, {&reflectors, &tau, &*c}), Routine::ormqr,
                  Routine::unmqr);
  const Matrix m = as_matrix(call, "reflectors", reflectors);
  const Unaliased input(tau, c);
  const Matrix factors = tau_for(call, m, input);
  Matrix target = side == Side::left
                      ? as_right_side(call, "c", c, m.rows)
                      : with_shape(call, "c", c, {as_matrix(call, "c", c).rows, m.rows});
  require_target("ormqr", c);
  require_finite(call, "c", target);
  if (target.empty() || factors.empty()) return;
  // Q^T C is the conjugate of Q^H conj(C).
  target = target.conjugated(op == Transpose::transpose);
  if (op != Transpose::none) op = is_complex(m.dtype) ? Transpose::conjugate : Transpose::transpose;
  // LAPACK writes to the reflectors for a moment, so it gets a copy.
  const Workpiece work(call, m.rows, factors.rows);
  copy(m.column_range(0, factors.rows), work);
  const Staged st(call, factors, Form::columns);
  const Staged sc(call, target, Form::columns);
  call(abi::Ormqr<>{to_abi(side), to_abi(op), target.rows, target.columns, factors.rows, work.data,
                    work.column_stride, st.data(), sc.data(), sc.step()});
  sc.commit();
}

void Lapack::gels(const NDArray& a, const NDArray& b, Destination x) const {
  least_squares(Routine::gels, backend_, a, b, x, std::nullopt, std::nullopt);
}

Index Lapack::gelsd(const NDArray& a, const NDArray& b, Destination x, std::optional<Destination> s,
                    std::optional<double> rcond) const {
  return least_squares(Routine::gelsd, backend_, a, b, x, s, rcond);
}

}  // namespace ndx
