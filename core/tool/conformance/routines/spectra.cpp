// The cases of LAPACK's singular value and eigenvalue routines. Vectors are judged by residuals.
// Where there are none, the matrix is built from the values that must come out.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/eigenvalues.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

using abi::EigenJob;
using abi::SvdJob;

Data choose_data(Case& c) {
  return c.choose(
      "data", {Data::random, Data::ill_conditioned, Data::rank_deficient, Data::huge, Data::tiny});
}

SvdJob choose_job(Case& c, const char* name) {
  return c.choose(name, {SvdJob::none, SvdJob::thin, SvdJob::full});
}

EigenJob choose_job(Case& c) { return c.choose("job", {EigenJob::values, EigenJob::vectors}); }

Matrix square_diagonal(const Matrix& values) {
  return diagonal(values, values.rows(), values.rows());
}

/// Requires M M^H X = X S^2, which holds for the singular vectors of one side alone.
void expect_singular_vectors(Case& c, const char* what, const Factor& m, const Factor& x,
                             const Matrix& s) {
  expect_orthonormal(c, what, x);
  const Matrix sigma = diagonal(s, x.columns(), x.columns());
  expect_sum(c, text(what, " are not singular vectors"), Matrix(x.rows(), x.columns()),
             {{1, m, adjoint(m), x}, {-1, x, sigma, sigma}},
             Tolerance::of_iteration(m.rows() + m.columns(), std::norm(s(0))));
}

void expect_conjugate_pairs(const Matrix& w) {
  for (Int i = 0; i < w.rows(); ++i) {
    if (w(i).imag() == 0) continue;
    if (w(i).imag() < 0 || i + 1 == w.rows() || w(i + 1) != std::conj(w(i))) {
      throw Failure{text("eigenvalue ", i, " does not start a conjugate pair, the positive first")};
    }
    ++i;
  }
}

}  // namespace

void cases::svd(Case& c) {
  const bool has_one_job = c.is(Routine::gesdd);
  const SvdJob job_u = choose_job(c, has_one_job ? "job" : "job_u");
  const SvdJob job_vt = has_one_job ? job_u : choose_job(c, "job_vt");
  const Data data = choose_data(c);
  const auto [m, n] = c.sizes("m", "n");
  const Int k = std::min(m, n);
  const bool has_u = job_u != SvdJob::none;
  const bool has_vt = job_vt != SvdJob::none;
  const bool is_known = data != Data::random || !has_u || !has_vt;
  const Matrix known = spectrum(c, k, data);
  const Reflectors left = random_unitary(c, m);
  Operand& a = c.matrix("a", Access::update,
                        is_known ? rotated(left, diagonal(known, m, n), random_unitary(c, n))
                                 : random_matrix(c, m, n));
  Operand& s = c.array("s", Access::output, c.real_element, Matrix(k, 1));
  Operand& u = c.result("u", c.element, has_u ? m : 0, job_u == SvdJob::full ? m : k);
  Operand& vt = c.result("vt", c.element, job_vt == SvdJob::full ? n : has_vt ? k : 0, n);
  if (has_one_job) {
    c.call(abi::Gesdd<>{job_u, m, n, a.data(), a.leading(), s.data(), u.data(), u.leading(),
                        vt.data(), vt.leading()});
  } else {
    c.call(abi::Gesvd<>{job_u, job_vt, m, n, a.data(), a.leading(), s.data(), u.data(), u.leading(),
                        vt.data(), vt.leading()});
  }
  if (k == 0) return;

  const Matrix values = s.after();
  if (!std::is_sorted(std::reverse_iterator(values.end()), std::reverse_iterator(values.begin()),
                      [](const Value& x, const Value& y) { return x.real() < y.real(); }) ||
      values(k - 1).real() < 0) {
    throw Failure{"the singular values do not descend, or one is negative"};
  }
  const Tolerance tolerance =
      Tolerance::of_iteration(m + n, is_known ? known(0).real() : column_norm(a.before()));
  if (is_known) expect_sum(c, "s", values, {{1, known}}, tolerance);
  const Matrix columns = u.after();
  const Matrix rows = vt.after();
  if (has_u && has_vt) {
    expect_orthonormal(c, "the columns of U", columns);
    expect_orthonormal(c, "the rows of VT", adjoint(rows));
    expect_sum(c, "A is not U S VT", a.before(),
               {{1, columns, diagonal(values, columns.columns(), rows.rows()), rows}}, tolerance);
  } else if (has_u) {
    expect_singular_vectors(c, "the columns of U", a.before(), columns, values);
  } else if (has_vt) {
    expect_singular_vectors(c, "the rows of VT", adjoint(a.before()), adjoint(rows), values);
  }
}

void cases::syevd(Case& c) {
  const EigenJob job = choose_job(c);
  const Uplo uplo = c.uplo();
  const Data data = choose_data(c);
  const Int n = c.size();
  const bool is_known = data != Data::random || job == EigenJob::values;
  const Matrix known = signed_spectrum(c, n, data);
  const Reflectors q = random_unitary(c, n);
  Operand& a = c.matrix("a", Access::update,
                        is_known ? rotated(q, square_diagonal(known), q) : random_matrix(c, n, n),
                        Form::hermitian(uplo));
  Operand& w = c.array("w", Access::output, c.real_element, Matrix(n, 1));
  if (job == EigenJob::vectors) a.result_is({});
  c.call(abi::Syevd<>{job, uplo, n, a.data(), a.leading(), w.data()});

  const Matrix values = w.after();
  const Tolerance tolerance =
      Tolerance::of_iteration(n, is_known ? scale_of(c, data) : column_norm(a.before()));
  expect_ascending(values);
  if (is_known) expect_sum(c, "w", values, {{1, ascending(known)}}, tolerance);
  if (job == EigenJob::values) return;
  const Matrix v = a.after();
  expect_orthonormal(c, "the eigenvectors", v);
  expect_sum(c, "A is not V W V^H", a.before(), {{1, v, square_diagonal(values), adjoint(v)}},
             tolerance);
}

void cases::sygvd(Case& c) {
  const EigenJob job = choose_job(c);
  const Int problem = c.choose("problem", {1, 2, 3});
  const Uplo uplo = c.uplo();
  const Data data = c.pick("data", {Data::random, Data::random, Data::random, Data::singular});
  const Int n = c.size();
  Matrix a_values = random_matrix(c, n, n);
  Matrix b_values = positive_definite_matrix(c, n);
  Matrix known = signed_spectrum(c, n, Data::random);
  if (job == EigenJob::values) {
    // With the same eigenvectors, the eigenvalues of A and B simply divide or multiply.
    const Reflectors q = random_unitary(c, n);
    Matrix weights(n, 1);
    for (Value& weight : weights) weight = c.uniform(0.5, 2);
    a_values = rotated(q, square_diagonal(known), q);
    b_values = rotated(q, square_diagonal(weights), q);
    for (Int i = 0; i < n; ++i) known(i) *= problem == 1 ? 1.0L / weights(i) : weights(i);
  }
  const Int minor = data == Data::singular && n > 0 ? c.record("at", c.integer(0, n - 1)) + 1 : 0;
  if (minor > 0) b_values(minor - 1, minor - 1) = -1;
  Operand& a = c.matrix("a", Access::update, std::move(a_values), Form::hermitian(uplo));
  Operand& b = c.matrix("b", Access::update, std::move(b_values), Form::hermitian(uplo));
  Operand& w = c.array("w", Access::output, c.real_element, Matrix(n, 1));
  if (job == EigenJob::vectors) a.result_is({});
  c.call(
      abi::Sygvd<>{problem, job, uplo, n, a.data(), a.leading(), b.data(), b.leading(), w.data()},
      minor > 0 ? n + minor : 0);
  if (minor > 0) return;

  expect_cholesky(c, "B", b, uplo);
  const Matrix values = w.after();
  expect_ascending(values);
  if (job == EigenJob::values) {
    return expect_sum(c, "w", values, {{1, ascending(known)}}, Tolerance::of_iteration(n, 4));
  }
  const Matrix v = a.after();
  const Matrix lambda = square_diagonal(values);
  const Matrix& first = problem == 3 ? b.before() : a.before();
  const Matrix& second = problem == 3 ? a.before() : b.before();
  const Wide scale = column_norm(first) * column_norm(v) * (problem == 1 ? 1 : column_norm(second));
  expect_sum(c, "the residual of the eigenvectors", Matrix(n, n),
             {problem == 1 ? Term{1, first, v} : Term{1, first, second, v},
              problem == 1 ? Term{-1, second, v, lambda} : Term{-1, v, lambda}},
             Tolerance::of_iteration(n, scale));
  if (problem == 3) {
    expect_sum(c, "B is not V V^H", b.before(), {{1, v, adjoint(v)}},
               Tolerance::of_iteration(n, column_norm(b.before())));
  } else {
    expect_sum(c, "I is not V^H B V", identity(n, n), {{1, adjoint(v), b.before(), v}},
               Tolerance::of_iteration(n, 1));
  }
}

void cases::geev(Case& c) {
  const bool has_left = c.choose("left", {false, true});
  const bool has_right = c.choose("right", {false, true});
  const Data data = has_left || has_right
                        ? c.choose("data", {Data::random, Data::normal, Data::defective})
                        : c.record("data", Data::normal);
  const Int n = c.size();
  Matrix known = random_matrix(c, n);
  Matrix values = random_matrix(c, n, n);
  if (data != Data::random) {
    Matrix form = data == Data::normal ? normal_form(c, known) : scaled(identity(n, n), 0.5);
    for (Int i = 1; data == Data::defective && i < n; ++i) form(i - 1, i) = i % 4 == 0 ? 0 : 1;
    const Reflectors q = random_unitary(c, n);
    values = rotated(q, form, q);
  }
  Operand& a = c.matrix("a", Access::update, std::move(values));
  Operand& w = c.array("w", Access::output, c.complex_element, Matrix(n, 1));
  Operand& vl = c.result("vl", c.complex_element, has_left ? n : 0, n);
  Operand& vr = c.result("vr", c.complex_element, has_right ? n : 0, n);
  c.call(abi::Geev<>{n, a.data(), a.leading(), w.data(), has_left ? vl.data() : nullptr,
                     vl.leading(), has_right ? vr.data() : nullptr, vr.leading()});

  const Matrix eigenvalues = w.after();
  const Tolerance tolerance = Tolerance::of_iteration(n, 2 * column_norm(a.before()));
  const Wide bound = tolerance.units * c.epsilon * tolerance.floor;
  if (data == Data::normal) expect_same_set(c, eigenvalues, known, bound);
  // Residuals alone would allow one eigenvalue to be given twice.
  Value trace = 0, sum = 0;
  for (Int i = 0; i < n; ++i) {
    trace += a.before()(i, i);
    sum += eigenvalues(i);
  }
  c.expect_near("the sum of the eigenvalues is not the trace", sum, trace, bound * n);
  if (!c.is_complex) expect_conjugate_pairs(eigenvalues);
  const Matrix lambda = square_diagonal(eigenvalues);
  if (has_right) expect_eigenvectors(c, "VR", a.before(), vr.after(), lambda, tolerance);
  if (has_left)
    expect_eigenvectors(c, "VL", adjoint(a.before()), vl.after(), adjoint(lambda), tolerance);
}

}  // namespace ndx::conformance
