// The cases of LAPACK's QR and least-squares routines.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

Reflectors reflectors_in(const Matrix& a, const Matrix& tau) {
  return {with_form(block(a, a.rows(), tau.rows()), unit_lower), tau};
}

/// k reflectors as geqrf leaves them, with other numbers where R and any further columns would be.
struct StoredReflectors {
  Operand& a;
  Operand& tau;
  Reflectors q;
};

StoredReflectors store_reflectors(Case& c, Access access, Int rows, Int columns, Int k) {
  const Reflectors drawn = random_reflectors(c, rows, k);
  Matrix values = random_matrix(c, rows, columns);
  for (Int j = 0; j < k; ++j) {
    for (Int i = j + 1; i < rows; ++i) values(i, j) = drawn.vectors(i, j);
  }
  Operand& a = c.matrix("a", access, std::move(values));
  Operand& tau = c.array("tau", Access::input, c.element, drawn.tau);
  return {a, tau, reflectors_in(a.before(), tau.before())};
}

Matrix permuted_columns(const Matrix& a, const Matrix& permutation) {
  Matrix result(a.rows(), a.columns());
  std::vector<bool> is_taken(a.columns());
  for (Int j = 0; j < a.columns(); ++j) {
    const auto from = static_cast<Int>(permutation(j).real());
    if (from < 0 || from >= a.columns() || is_taken[from]) {
      throw Failure{text("permutation[", j, "] is ", from, ", which is out of range or repeated")};
    }
    is_taken[from] = true;
    for (Int i = 0; i < a.rows(); ++i) result(i, j) = a(i, from);
  }
  return result;
}

/// Each pivot column must have been the longest of those left. Their lengths are updated, not
/// recomputed, which keeps only half of their digits.
void expect_longest_first(Case& c, const Matrix& r) {
  const Wide noise = Tolerance::of_iteration(r.rows(), 0).units * c.epsilon * column_norm(r);
  for (Int j = 1; j < r.columns(); ++j) {
    Wide squares = 0;
    for (Int i = std::min(j, r.rows() - 1); i >= 0; --i) {
      squares += std::norm(r(i, j));
      const Wide pivot = std::sqrt(std::norm(r(i, i)));
      if (std::sqrt(squares) <= pivot * (1 + 64 * std::sqrt(c.epsilon)) + noise) continue;
      throw Failure{text("column ", j, " of R was longer than the pivot of step ", i)};
    }
  }
}

/// The problem M X = B for M = U S V^H, whose solution is known from those factors.
struct KnownProblem {
  /// Only the first `rank` singular values count.
  KnownProblem(Case& c, Int rows, Int columns, Int nrhs, const Matrix& s, Int rank,
               bool consistent) {
    const Reflectors u = random_unitary(c, rows);
    const Reflectors v = random_unitary(c, columns);
    Matrix y(columns, nrhs);
    Matrix w = consistent ? Matrix(rows, nrhs) : random_matrix(c, rows, nrhs);
    for (Int j = 0; j < nrhs; ++j) {
      for (Int i = 0; i < rank; ++i) {
        y(i, j) = c.number();
        w(i, j) = s(i) * y(i, j);
      }
    }
    matrix = rotated(u, diagonal(s, rows, columns), v);
    solution = evaluate({1, v, y});
    // B has room for the solution too.
    right_side = random_matrix(c, std::max(rows, columns), nrhs);
    const Matrix b = evaluate({1, u, w});
    for (Int j = 0; j < nrhs; ++j) {
      for (Int i = 0; i < rows; ++i) right_side(i, j) = b(i, j);
    }
    // The perturbation bound of least squares: the condition number, squared where there is a
    // residual. A solver that forms the normal equations squares it always, and fails.
    const Wide condition = rank > 0 ? 1 / s(rank - 1).real() : 0;
    const Wide residual = consistent ? 0 : column_norm(w);
    tolerance = Tolerance::of_iteration(std::max(rows, columns),
                                        condition * (column_norm(y) + condition * residual));
  }

  void expect_solution(Case& c, const Operand& b) const {
    expect_sum(c, "X", block(b.after(), solution.rows(), solution.columns()), {{1, solution}},
               tolerance);
  }

  Matrix matrix, right_side, solution;
  Tolerance tolerance{0};
};

}  // namespace

void cases::geqrf(Case& c) {
  const Data data = c.choose(
      "data", {Data::random, Data::ill_conditioned, Data::rank_deficient, Data::huge, Data::tiny});
  const auto [m, n] = c.sizes("m", "n");
  const Int k = std::min(m, n);
  Matrix values = random_matrix(c, m, n, data);
  if (data == Data::ill_conditioned || data == Data::rank_deficient) {
    const Reflectors left = random_unitary(c, m);
    values = rotated(left, diagonal(spectrum(c, k, data), m, n), random_unitary(c, n));
  }
  Operand& a = c.matrix("a", Access::update, std::move(values));
  Operand& tau = c.array("tau", Access::output, c.element, Matrix(k, 1));
  Matrix original = a.before();
  if (c.is(Routine::geqp3)) {
    Operand& permutation = c.array("permutation", Access::output, Element::index, Matrix(n, 1));
    c.call(abi::Geqp3<>{m, n, a.data(), a.leading(), permutation.indices(), tau.data()});
    original = permuted_columns(original, permutation.after());
  } else {
    c.call(abi::Geqrf<>{m, n, a.data(), a.leading(), tau.data()});
  }

  const Matrix factors = a.after();
  const Reflectors q = reflectors_in(factors, tau.after());
  const Matrix r = with_form(factors, Form::triangular(Uplo::upper));
  for (Int j = 0; j < k; ++j) {
    const Wide length = column_norm(block(q.vectors, m, 1, j));
    c.expect_near("a reflector is not unitary: |tau v|^2 is not 2 real(tau)",
                  std::norm(q.tau(j)) * length * length, 2 * q.tau(j).real(),
                  4 * Tolerance::of_sums(m).units * c.epsilon);
  }
  expect_sum(c, "A is not Q R", original, {{1, q, r}}, Tolerance::of_sums(m + n, column_norm(r)));
  if (c.is(Routine::geqp3)) expect_longest_first(c, r);
}

void cases::orgqr(Case& c) {
  const bool is_whole = c.choose("k_is_n", {true, false});
  const auto [n, extra] = c.sizes("n", "spare_rows");
  const Int m = c.record("m", n + (c.one_in(3) ? 0 : extra / 2));
  const Int k = c.record("k", is_whole ? n : c.integer(0, n));
  const StoredReflectors stored = store_reflectors(c, Access::update, m, n, k);
  c.call(abi::Orgqr<>{m, n, k, stored.a.data(), stored.a.leading(), stored.tau.data()});
  expect_sum(c, "Q", stored.a.after(), {{1, stored.q, identity(m, n)}},
             Tolerance::of_sums(m + k, 1));
}

void cases::ormqr(Case& c) {
  const abi::Side side = c.side();
  const Transpose trans = c.trans_or(Transpose::conjugate);
  const auto [m, n] = c.sizes("m", "n");
  const Int order = side == abi::Side::left ? m : n;
  const Int k = c.record("k", c.one_in(2) ? order : c.integer(0, order));
  const StoredReflectors stored = store_reflectors(c, Access::input, order, k, k);
  Operand& out = c.matrix("c", Access::update, random_matrix(c, m, n));
  c.call(abi::Ormqr<>{side, trans, m, n, k, stored.a.data(), stored.a.leading(), stored.tau.data(),
                      out.data(), out.leading()});
  // Transposing a product on the right makes each gauge the norm of a row of C.
  const Factor q(stored.q, trans);
  const Tolerance tolerance = Tolerance::of_sums(order + k);
  if (side == abi::Side::left)
    return expect_sum(c, "C", out.after(), {{1, q, out.before()}}, tolerance);
  expect_sum(c, "C^H", evaluate({1, adjoint(out.after())}),
             {{1, adjoint(q), adjoint(out.before())}}, tolerance);
}

void cases::gels(Case& c) {
  const Transpose trans = c.trans_or(Transpose::conjugate);
  const Data data = c.choose("data", {Data::random, Data::ill_conditioned, Data::singular});
  const auto [m, n, nrhs] = c.sizes("m", "n", "nrhs");
  const Int k = std::min(m, n);
  const auto [rows, columns] = stored_shape(trans, m, n);
  const KnownProblem problem(c, rows, columns, nrhs, spectrum(c, k, data), k,
                             data == Data::ill_conditioned);
  Matrix values = evaluate({1, Factor(problem.matrix, trans)});
  // A matrix of nothing but zeros gets the solution 0, so one other column must be left.
  const Int info =
      data == Data::singular && k > 1 && nrhs > 0 ? c.record("at", c.integer(0, k - 1)) + 1 : 0;
  for (Int i = 0; i < std::max(m, n) && info > 0; ++i) {
    (m >= n ? values(i, info - 1) : values(info - 1, i)) = 0;
  }
  Operand& a = c.matrix("a", Access::update, std::move(values));
  Operand& b = c.matrix("b", Access::update, problem.right_side);
  c.call(abi::Gels<>{trans, m, n, nrhs, a.data(), a.leading(), b.data(), b.leading()}, info);
  if (info == 0) problem.expect_solution(c, b);
}

void cases::gelsd(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::ill_conditioned, Data::rank_deficient});
  const auto [m, n] = c.sizes("m", "n");
  const Int nrhs = c.record("nrhs", c.integer(1, 24));
  const Int k = std::min(m, n);
  Matrix values = spectrum(c, k, data);
  // A value that is small but well above epsilon shows whether rcond is heeded.
  const bool truncates = data == Data::rank_deficient;
  const Int rank = truncates ? (k + 1) / 2 : k;
  if (rank < k) values(rank) = 0x1p-10L;
  const double rcond = to_abi(c.record("rcond", Value(truncates ? 0x1p-5L : -1))).real;
  const KnownProblem problem(c, m, n, nrhs, values, rank, data == Data::ill_conditioned);
  Operand& a = c.matrix("a", Access::update, problem.matrix);
  Operand& b = c.matrix("b", Access::update, problem.right_side);
  Operand& s = c.array("s", Access::output, c.real_element, Matrix(k, 1));
  Int found = -1;
  c.call(abi::Gelsd<>{m, n, nrhs, a.data(), a.leading(), b.data(), b.leading(), s.data(), rcond,
                      &found});
  if (found != rank) throw Failure{text("the rank is ", found, ", not ", rank)};
  expect_sum(c, "s", s.after(), {{1, values}}, Tolerance::of_iteration(std::max(m, n), 1));
  if (k > 0) problem.expect_solution(c, b);
}

}  // namespace ndx::conformance
