// The cases of qr, svd, eigh, eig and lstsq. Vectors are judged by residuals, and the matrices are
// built from the values that must come out.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/eigenvalues.hpp"
#include "tool/conformance/primitives/batch.hpp"

namespace ndx::conformance {
namespace {

Data pick_data(Case& c) {
  return c.pick(
      "data", {Data::random, Data::ill_conditioned, Data::rank_deficient, Data::huge, Data::tiny});
}

abi::EigenJob choose_eigen_job(Case& c) {
  return c.choose("job", {abi::EigenJob::values, abi::EigenJob::vectors});
}

void qr_case(Case& c) {
  const abi::Qr qr{c.choose_named<abi::QrJob>("job", {"r_only", "thin", "full"})};
  const Data data = pick_data(c);
  const auto sizes = c.sizes("m", "n");
  const Int m = sizes[0], n = sizes[1], k = qr.job == abi::QrJob::full ? m : std::min(m, n);
  const Batch batch(c);
  const Matrix known = spectrum(c, std::min(m, n), data);
  const Sample a = batch.input("a", m, n, [&] { return with_spectrum(c, known, m, n); });
  Problem problem(qr, {a}, {batch.output("r", c.dtype, {k, n})});
  if (qr.job != abi::QrJob::r_only) problem.outputs.push_back(batch.output("q", c.dtype, {m, k}));
  const Samples out = on_backend(c, problem);
  const Wide scale = scale_of(c, data);
  for (Int i = 0; i < batch.count(); ++i) {
    const Matrix given = batch.matrix(a, i);
    const Matrix r = batch.matrix(out[0], i);
    expect_form("R", r, Form::triangular(Uplo::upper));
    if (qr.job == abi::QrJob::r_only) {
      expect_sum(c, "R^H R is not A^H A", Matrix(n, n),
                 {{1, adjoint(r), r}, {-1, adjoint(given), given}},
                 Tolerance::of_iteration(m, scale * scale));
      continue;
    }
    const Matrix q = batch.matrix(out[1], i);
    expect_orthonormal(c, "the columns of Q", q);
    expect_sum(c, "A is not Q R", given, {{1, q, r}}, Tolerance::of_iteration(m, scale));
  }
  batch.expect_finite_only(problem, 0);
}

void expect_singular_values(Case& c, const Matrix& s, const Matrix& known, Tolerance tolerance) {
  expect_sum(c, "s", s, {{1, known}}, tolerance);
  for (Int i = 0; i < s.rows(); ++i) {
    if (s(i).real() >= 0 && (i == 0 || s(i).real() <= s(i - 1).real())) continue;
    throw Failure{"the singular values do not descend to at least 0"};
  }
}

void svd_case(Case& c) {
  using abi::SvdJob;
  const abi::Svd svd{c.choose("job", {SvdJob::none, SvdJob::thin, SvdJob::full})};
  const Data data = pick_data(c);
  const auto sizes = c.sizes("m", "n");
  const Int m = sizes[0], n = sizes[1], k = std::min(m, n);
  const Batch batch(c);
  const Matrix known = spectrum(c, k, data);
  const Sample a = batch.input("a", m, n, [&] { return with_spectrum(c, known, m, n); });
  Problem problem(svd, {a}, {batch.output("s", real_dtype(c.dtype), {k})});
  if (svd.job != SvdJob::none) {
    problem.outputs.push_back(batch.output("u", c.dtype, {m, svd.job == SvdJob::full ? m : k}));
    problem.outputs.push_back(batch.output("vt", c.dtype, {svd.job == SvdJob::full ? n : k, n}));
  }
  const Samples out = on_backend(c, problem);
  const Tolerance tolerance = Tolerance::of_iteration(std::max(m, n), scale_of(c, data));
  for (Int i = 0; i < batch.count(); ++i) {
    const Matrix s = batch.vector(out[0], i);
    expect_singular_values(c, s, known, tolerance);
    if (svd.job == SvdJob::none) continue;
    const Matrix u = batch.matrix(out[1], i);
    const Matrix vt = batch.matrix(out[2], i);
    expect_orthonormal(c, "the columns of U", u);
    expect_orthonormal(c, "the rows of VT", adjoint(vt));
    expect_sum(c, "A is not U S VT", batch.matrix(a, i),
               {{1, u, diagonal(s, u.columns(), vt.rows()), vt}}, tolerance);
  }
  batch.expect_finite_only(problem, 0);
}

void eigh_case(Case& c) {
  const abi::Eigh eigh{c.uplo(), choose_eigen_job(c)};
  const Data data = pick_data(c);
  const Int n = c.size();
  const Batch batch(c);
  const Form form = Form::hermitian(eigh.uplo);
  const Matrix known = signed_spectrum(c, n, data);
  const Sample a = batch.input("a", n, n, [&] {
    const Reflectors q = random_unitary(c, n);
    return with_junk(c, rotated(q, diagonal(known, n, n), q), form);
  });
  Problem problem(eigh, {a}, {batch.output("w", real_dtype(c.dtype), {n})});
  if (eigh.job == abi::EigenJob::vectors)
    problem.outputs.push_back(batch.output("v", c.dtype, {n, n}));
  const Samples out = on_backend(c, problem);
  const Tolerance tolerance = Tolerance::of_iteration(n, scale_of(c, data));
  for (Int k = 0; k < batch.count(); ++k) {
    const Matrix w = batch.vector(out[0], k);
    expect_ascending(w);
    expect_sum(c, "w", w, {{1, ascending(known)}}, tolerance);
    if (out.size() == 1) continue;
    const Matrix v = batch.matrix(out[1], k);
    expect_orthonormal(c, "the columns of V", v);
    expect_sum(c, "the residual of V", Matrix(n, n),
               {{1, with_form(batch.matrix(a, k), form), v}, {-1, v, diagonal(w, n, n)}},
               tolerance);
  }
  batch.expect_finite_only(problem, 0, form);
}

void eig_case(Case& c) {
  const abi::Eig eig{choose_eigen_job(c)};
  const bool has_vectors = eig.job == abi::EigenJob::vectors;
  const Data data = c.choose("data", {Data::normal, has_vectors ? Data::random : Data::normal});
  const Int n = c.size();
  const Batch batch(c);
  Matrix known = random_matrix(c, n);
  const Matrix form = normal_form(c, known);
  const Sample a = batch.input("a", n, n, [&] {
    const Reflectors q = random_unitary(c, n);
    return data == Data::normal ? rotated(q, form, q) : random_matrix(c, n, n);
  });
  const DType dtype = promote_types(c.dtype, DType::complex64);
  Problem problem(eig, {a}, {batch.output("w", dtype, {n})});
  if (has_vectors) problem.outputs.push_back(batch.output("v", dtype, {n, n}));
  const Samples out = on_backend(c, problem);
  for (Int k = 0; k < batch.count(); ++k) {
    const Matrix given = batch.matrix(a, k);
    const Matrix w = batch.vector(out[0], k);
    const Tolerance tolerance = Tolerance::of_iteration(n, norm(given, abi::Norm::one));
    if (data == Data::normal)
      expect_same_set(c, w, known, tolerance.units * c.epsilon * tolerance.floor);
    if (has_vectors)
      expect_eigenvectors(c, "V", given, batch.matrix(out[1], k), diagonal(w, n, n), tolerance);
  }
  batch.expect_finite_only(problem, 0);
}

void lstsq_case(Case& c) {
  const bool truncates = c.choose("truncates", {false, true});
  const auto sizes = c.sizes("m", "n");
  const Int m = std::max<Int>(sizes[0], 1), n = std::max<Int>(sizes[1], 1), k = std::min(m, n);
  const Int columns = c.record("c", c.size_kind() == Kind::empty ? 0 : c.integer(1, 9));
  const abi::Lstsq lstsq{truncates ? 0x1p-5 : -1};
  const Batch batch(c);
  // A value that is small but well above epsilon shows whether rcond is heeded.
  const Int rank = truncates ? (k + 1) / 2 : k;
  Matrix known = spectrum(c, k, truncates ? Data::rank_deficient : Data::random);
  if (rank < k) known(rank) = 0x1p-10L;
  Matrix reciprocals(k, 1);
  for (Int i = 0; i < rank; ++i) reciprocals(i) = 1.0L / known(i);

  std::vector<Matrix> inverses;
  const Sample a = batch.input("a", m, n, [&] {
    const Reflectors u = random_unitary(c, m);
    const Reflectors v = random_unitary(c, n);
    inverses.push_back(rotated(v, diagonal(reciprocals, n, m), u));
    return rotated(u, diagonal(known, m, n), v);
  });
  const Sample b = batch.input(
      "b", m, columns, [&] { return random_matrix(c, m, columns); }, true);
  const Problem problem(
      lstsq, {a, b},
      {batch.output("x", c.dtype, {n, columns}), batch.output("s", real_dtype(c.dtype), {k}),
       batch.output("rank", DType::int64, {})});
  const Samples out = on_backend(c, problem);
  for (Int i = 0; i < batch.count(); ++i) {
    const Value found = out[2].get(i);
    if (found != Value(rank)) throw Failure{text("the rank is ", c.show(found), ", not ", rank)};
    expect_singular_values(c, batch.vector(out[1], i), known,
                           Tolerance::of_iteration(std::max(m, n), 1));
    // The error of X may grow with the square of the condition number.
    const Matrix given = batch.matrix(b, i);
    expect_sum(c, "X", batch.matrix(out[0], i), {{1, inverses[i], given}},
               Tolerance::of_iteration(std::max(m, n), (truncates ? 1 : 100) * column_norm(given)));
  }
  batch.expect_finite_only(problem, c.integer(0, 1));
}

}  // namespace

Plan primitive_plans::qr(DType dtype) { return lapack_plan(dtype, qr_case, 6); }
Plan primitive_plans::svd(DType dtype) { return lapack_plan(dtype, svd_case, 6); }
Plan primitive_plans::eigh(DType dtype) { return lapack_plan(dtype, eigh_case, 4); }
Plan primitive_plans::eig(DType dtype) { return lapack_plan(dtype, eig_case, 4); }
Plan primitive_plans::lstsq(DType dtype) { return lapack_plan(dtype, lstsq_case, 4); }

}  // namespace ndx::conformance
