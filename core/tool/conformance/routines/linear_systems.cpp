// The cases of LAPACK's LU, Cholesky and triangular routines. Those that take a factorisation get
// one that the runner made, so that a fault in one routine is not blamed on another.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

const Form upper = Form::triangular(Uplo::upper);

Data choose_data(Case& c, bool may_be_singular) {
  return may_be_singular ? c.choose("data", {Data::random, Data::ill_conditioned, Data::singular})
                         : c.choose("data", {Data::random, Data::ill_conditioned});
}

/// The info that singular data must give: a position that counts from one, or 0.
Int draw_info(Case& c, Data data, Int order) {
  return data == Data::singular && order > 0 ? c.record("at", c.integer(0, order - 1)) + 1 : 0;
}

/// The P of A = P L U.
Matrix permutation_of(const Matrix& pivots, Int rows) {
  Matrix p = identity(rows, rows);
  for (Int i = 0; i < pivots.rows(); ++i) {
    const auto other = static_cast<Int>(pivots(i).real());
    if (other < i || other >= rows) {
      throw Failure{text("pivots[", i, "] is ", other, ", outside ", i, " to ", rows - 1)};
    }
    for (Int row = 0; row < rows; ++row) std::swap(p(row, i), p(row, other));
  }
  return p;
}

/// The factorisation that a routine is given. In each family it stands for A = P L U: a Cholesky
/// factor has P = I and L = U^H, and a triangular matrix has two factors of I.
struct Factored {
  enum class Family { lu, cholesky, triangular };

  Factored(Case& c, bool may_be_singular, bool has_right_side)
      : family(c.is(Routine::getrs, Routine::getri, Routine::gecon)   ? Family::lu
               : c.is(Routine::potrs, Routine::potri, Routine::pocon) ? Family::cholesky
                                                                      : Family::triangular),
        uplo(family == Family::lu ? Uplo::upper : c.uplo()),
        diag(family == Family::triangular ? c.diag() : abi::Diagonal::non_unit) {
    const Data data = choose_data(c, may_be_singular);
    const auto sizes = has_right_side ? c.sizes("n", "nrhs") : std::array<Int, 2>{c.size(), 0};
    n = sizes[0];
    nrhs = sizes[1];
    // With no right-hand side there is nothing to solve, and so no need to find the zero.
    if (diag == abi::Diagonal::non_unit && (nrhs > 0 || !has_right_side)) {
      info = draw_info(c, data, n);
    }
    store(c, draw_factors(c, data), c.is(Routine::getri, Routine::potri, Routine::trtri));
  }

  Matrix draw_factors(Case& c, Data data) const {
    Matrix values = triangular_matrix(c, n, data);
    for (Int i = 0; i < n; ++i) {
      if (family == Family::cholesky) values(i, i) = std::abs(values(i, i));
      if (i + 1 == info) values(i, i) = 0;
      // Two ill-conditioned factors would leave an estimate or an inverse no correct digit.
      if (family == Family::triangular || data != Data::ill_conditioned) continue;
      for (Int j = 0; j < n; ++j) values(i, j) *= i == j ? 1 : 0.25L;
    }
    return values;
  }

  void store(Case& c, Matrix values, bool is_overwritten) {
    a = &c.matrix("a", is_overwritten ? Access::update : Access::input, std::move(values),
                  family == Family::lu ? Form{} : Form::triangular(uplo, diag));
    p = l = u = identity(n, n);
    if (family == Family::lu) {
      Matrix rows(n, 1);
      for (Int i = 0; i < n; ++i) rows(i) = static_cast<Wide>(c.integer(i, n - 1));
      p = permutation_of(rows, n);
      pivots = c.array("pivots", Access::input, Element::index, rows).indices();
      l = with_form(a->before(), unit_lower);
      u = with_form(a->before(), upper);
      return;
    }
    (uplo == Uplo::lower ? l : u) = a->before();
    if (family == Family::cholesky)
      (uplo == Uplo::lower ? u : l) = evaluate({1, adjoint(a->before())});
  }

  Tolerance tolerance(const Matrix& result) const {
    return Tolerance::of_sums(2 * n, column_norm(l) * column_norm(u) * column_norm(result));
  }

  Family family;
  Uplo uplo;
  abi::Diagonal diag;
  Int n = 0, nrhs = 0;
  Int info = 0;
  Operand* a = nullptr;
  const Int* pivots = nullptr;
  Matrix p, l, u;
};

using Family = Factored::Family;

}  // namespace

void cases::getrf(Case& c) {
  const Data data = choose_data(c, true);
  const auto [m, n] = c.sizes("m", "n");
  const Int k = std::min(m, n);
  const Int info = draw_info(c, data, k);
  Matrix values = random_matrix(c, m, n);
  if (data == Data::ill_conditioned) {
    const Reflectors left = random_unitary(c, m);
    values = rotated(left, diagonal(spectrum(c, k, data), m, n), random_unitary(c, n));
  }
  for (Int i = 0; i < m && info > 0; ++i) values(i, info - 1) = 0;
  Operand& a = c.matrix("a", Access::update, std::move(values));
  Operand& pivots = c.array("pivots", Access::output, Element::index, Matrix(k, 1));
  c.call(abi::Getrf<>{m, n, a.data(), a.leading(), pivots.indices()}, info);

  const Matrix factors = a.after();
  const Matrix l = with_form(block(factors, m, k), unit_lower);
  const Matrix u = with_form(block(factors, k, n), upper);
  expect_sum(c, "A is not P L U", a.before(), {{1, permutation_of(pivots.after(), m), l, u}},
             Tolerance::of_sums(k, column_norm(u)));
  // Complex pivots are chosen by |real| + |imag|, which allows a modulus of sqrt(2).
  for (const Value& multiplier : l) {
    if (std::norm(multiplier) <= (c.is_complex ? 2 : 1) * (1 + 16 * c.epsilon)) continue;
    throw Failure{text("L holds ", c.show(multiplier), ", so a pivot was not the largest")};
  }
}

void cases::potrf(Case& c) {
  const Uplo uplo = c.uplo();
  const Data data = choose_data(c, true);
  const Int n = c.size();
  const Int info = draw_info(c, data, n);
  Matrix values = positive_definite_matrix(c, n, data);
  if (info > 0) values(info - 1, info - 1) = -1;
  Operand& a = c.matrix("a", Access::update, std::move(values), Form::hermitian(uplo));
  c.call(abi::Potrf<>{uplo, n, a.data(), a.leading()}, info);
  if (info == 0) expect_cholesky(c, "A", a, uplo);
}

void cases::solve(Case& c) {
  const Transpose trans = c.is(Routine::potrs) ? Transpose::none : c.trans();
  const Factored f(c, c.is(Routine::trtrs), true);
  Operand& a = *f.a;
  Operand& b = c.matrix("b", Access::update, random_matrix(c, f.n, f.nrhs));
  if (f.family == Family::lu) {
    c.call(
        abi::Getrs<>{trans, f.n, f.nrhs, a.data(), a.leading(), f.pivots, b.data(), b.leading()});
  } else if (f.family == Family::cholesky) {
    c.call(abi::Potrs<>{f.uplo, f.n, f.nrhs, a.data(), a.leading(), b.data(), b.leading()});
  } else {
    c.call(abi::Trtrs<>{f.uplo, trans, f.diag, f.n, f.nrhs, a.data(), a.leading(), b.data(),
                        b.leading()},
           f.info);
  }
  if (f.info > 0) return;

  const Matrix x = b.after();
  const Term product = trans == Transpose::none
                           ? Term{1, f.p, f.l, f.u, x}
                           : Term{1, Factor(f.u, trans), Factor(f.l, trans), Factor(f.p, trans), x};
  expect_sum(c, "B is not op(A) X", b.before(), {product}, f.tolerance(x));
}

void cases::invert(Case& c) {
  const Factored f(c, true, false);
  Operand& a = *f.a;
  if (f.family == Family::lu) {
    c.call(abi::Getri<>{f.n, a.data(), a.leading(), f.pivots}, f.info);
  } else if (f.family == Family::cholesky) {
    a.result_is(Form::hermitian(f.uplo));
    c.call(abi::Potrf<>{f.uplo, f.n, a.data(), a.leading()}, f.info);
  } else {
    c.call(abi::Trtri<>{f.uplo, f.diag, f.n, a.data(), a.leading()}, f.info);
  }
  if (f.info > 0) return;
  const Matrix inverse = a.after();
  expect_sum(c, "I is not the inverse times A", identity(f.n, f.n), {{1, inverse, f.p, f.l, f.u}},
             f.tolerance(inverse));
}

void cases::condition(Case& c) {
  const abi::Norm kind = c.is(Routine::pocon)
                             ? abi::Norm::one
                             : c.choose("norm", {abi::Norm::one, abi::Norm::infinity});
  const Factored f(c, false, false);
  Operand& a = *f.a;
  // P changes neither norm.
  const Wide a_norm = rounded(norm(evaluate({1, f.l, f.u}), kind), c.real_element).real();
  const auto given_norm = static_cast<double>(a_norm);
  double rcond = unwritten;
  if (f.family == Family::lu) {
    c.call(abi::Gecon<>{kind, f.n, a.data(), a.leading(), given_norm, &rcond});
  } else if (f.family == Family::cholesky) {
    c.call(abi::Pocon<>{f.uplo, f.n, a.data(), a.leading(), given_norm, &rcond});
  } else {
    c.call(abi::Trcon<>{kind, f.uplo, f.diag, f.n, a.data(), a.leading(), &rcond});
  }
  if (f.n == 0) return c.expect_near("rcond", rcond, 1, 0);

  const Matrix inverse =
      evaluate({1, triangular_inverse(f.u, Uplo::upper), triangular_inverse(f.l, Uplo::lower)});
  const Wide truth = 1 / (a_norm * norm(inverse, kind));
  // The estimate of the inverse's norm is the norm of one product with it, and so never too high.
  // No theorem limits how low it is; 30 is the factor that LAPACK's own tests allow.
  const Wide slack = std::min(0.5L, Tolerance::of_sums(f.n).units * c.epsilon / truth);
  c.expect_near("rcond", rcond, truth, rcond < truth ? slack * truth : 29 * truth);
}

}  // namespace ndx::conformance
