// The cases of level 2 BLAS.
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

using Scheme = Layout::Scheme;

Scheme scheme_of(const Case& c) {
  using R = Routine;
  if (c.is(R::gbmv, R::sbmv, R::hbmv, R::tbmv, R::tbsv)) return Scheme::band;
  if (c.is(R::spmv, R::hpmv, R::tpmv, R::tpsv, R::spr, R::hpr, R::spr2, R::hpr2))
    return Scheme::packed;
  return Scheme::full;
}

Int width_of(Case& c, const char* name, Int size) {
  return scheme_of(c) == Scheme::band ? c.band_width(name, size) : Form::all;
}

Operand& input_vector(Case& c, std::string_view name, Int n) {
  Matrix values = random_matrix(c, n);
  // netlib's loops, and those modelled on them, treat a zero element apart.
  if (n > 1 && c.one_in(3)) values(c.integer(0, n - 1)) = 0;
  return c.vector(name, Access::input, std::move(values));
}

}  // namespace

void cases::gemv(Case& c) {
  const Transpose trans = c.trans();
  const auto [m, n] = c.sizes("m", "n");
  const Form form{width_of(c, "kl", m), width_of(c, "ku", n)};
  const Value alpha = c.scalar("alpha");
  const Value beta = c.scalar("beta");
  const auto [outer, inner] = stored_shape(trans, m, n);
  Operand& a = c.matrix("a", Access::input, random_matrix(c, m, n), form, scheme_of(c));
  Operand& x = input_vector(c, "x", inner);
  Operand& y =
      c.vector("y", inner == 0 ? Access::update : scaled_by(beta), random_matrix(c, outer));
  if (c.is(Routine::gbmv)) {
    c.call(abi::Gbmv<>{trans, m, n, form.below, form.above, to_abi(alpha), a.data(), a.leading(),
                       x.data(), x.increment(), to_abi(beta), y.data(), y.increment()});
  } else {
    c.call(abi::Gemv<>{trans, m, n, to_abi(alpha), a.data(), a.leading(), x.data(), x.increment(),
                       to_abi(beta), y.data(), y.increment()});
  }

  const Matrix result = y.after();
  if (inner == 0 && outer > 0 && beta != Value(1)) {
    const bool is_left = std::equal(result.begin(), result.end(), y.before().begin());
    c.note(is_left ? "an empty x leaves y alone" : "an empty x scales y by beta");
    if (is_left) return;
  }
  expect_sum(c, "y", result, {{alpha, Factor(a.before(), trans), x.before()}, {beta, y.before()}},
             Tolerance::of_sums(inner));
}

void cases::symv(Case& c) {
  const Uplo uplo = c.uplo();
  const Int n = c.size();
  const Int k = width_of(c, "k", n);
  const Value alpha = c.scalar("alpha");
  const Value beta = c.scalar("beta");
  Operand& a = c.matrix("a", Access::input, random_matrix(c, n, n),
                        Form::triangle(uplo, Form::Mirror::hermitian, k), scheme_of(c));
  Operand& x = input_vector(c, "x", n);
  Operand& y = c.vector("y", scaled_by(beta), random_matrix(c, n));
  if (scheme_of(c) == Scheme::full) {
    c.call(abi::Symv<>{uplo, n, to_abi(alpha), a.data(), a.leading(), x.data(), x.increment(),
                       to_abi(beta), y.data(), y.increment()});
  } else if (scheme_of(c) == Scheme::band) {
    c.call(abi::Sbmv<>{uplo, n, k, to_abi(alpha), a.data(), a.leading(), x.data(), x.increment(),
                       to_abi(beta), y.data(), y.increment()});
  } else {
    c.call(abi::Spmv<>{uplo, n, to_abi(alpha), a.data(), x.data(), x.increment(), to_abi(beta),
                       y.data(), y.increment()});
  }
  expect_sum(c, "y", y.after(), {{alpha, a.before(), x.before()}, {beta, y.before()}},
             Tolerance::of_sums(n));
}

void cases::trmv(Case& c) {
  const Uplo uplo = c.uplo();
  const Transpose trans = c.trans();
  const abi::Diagonal diag = c.diag();
  const bool solves = c.is(Routine::trsv, Routine::tbsv, Routine::tpsv);
  const Data data = solves ? c.pick("data", {Data::random, Data::ill_conditioned}) : Data::random;
  const Int n = c.size();
  const Int k = width_of(c, "k", n);
  Operand& a = c.matrix("a", Access::input, triangular_matrix(c, n, data),
                        Form::triangular(uplo, diag, k), scheme_of(c));
  Operand& x = c.vector("x", Access::update, random_matrix(c, n));
  if (scheme_of(c) == Scheme::full) {
    c.call(abi::Trmv<>{uplo, trans, diag, n, a.data(), a.leading(), x.data(), x.increment()});
  } else if (scheme_of(c) == Scheme::band) {
    c.call(abi::Tbmv<>{uplo, trans, diag, n, k, a.data(), a.leading(), x.data(), x.increment()});
  } else {
    c.call(abi::Tpmv<>{uplo, trans, diag, n, a.data(), x.data(), x.increment()});
  }

  const Factor op_a(a.before(), trans);
  const Matrix result = x.after();
  if (solves) {
    expect_sum(c, "the right-hand side is not op(A) x", x.before(), {{1, op_a, result}},
               Tolerance::of_sums(n, column_norm(result)));
  } else {
    expect_sum(c, "x", result, {{1, op_a, x.before()}}, Tolerance::of_sums(n));
  }
}

void cases::ger(Case& c) {
  const auto [m, n] = c.sizes("m", "n");
  const Value alpha = c.scalar("alpha");
  Operand& x = input_vector(c, "x", m);
  Operand& y = input_vector(c, "y", n);
  Operand& a = c.matrix("a", Access::update, random_matrix(c, m, n));
  c.call(abi::Ger<>{m, n, to_abi(alpha), x.data(), x.increment(), y.data(), y.increment(), a.data(),
                    a.leading()});
  const Factor row(y.before(), c.is(Routine::gerc) ? Transpose::conjugate : Transpose::transpose);
  expect_sum(c, "A", a.after(), {{alpha, x.before(), row}, {1, a.before()}}, Tolerance::of_sums(2));
}

void cases::syr(Case& c) {
  const Uplo uplo = c.uplo();
  const Int n = c.size();
  const Value alpha = c.scalar("alpha", true);
  Operand& x = input_vector(c, "x", n);
  Operand& a =
      c.matrix("a", Access::update, random_matrix(c, n, n), Form::hermitian(uplo), scheme_of(c));
  if (scheme_of(c) == Scheme::full) {
    c.call(abi::Syr<>{uplo, n, to_abi(alpha).real, x.data(), x.increment(), a.data(), a.leading()});
  } else {
    c.call(abi::Spr<>{uplo, n, to_abi(alpha).real, x.data(), x.increment(), a.data()});
  }
  expect_sum(c, "A", a.after(), {{alpha, x.before(), adjoint(x.before())}, {1, a.before()}},
             Tolerance::of_sums(2));
}

void cases::syr2(Case& c) {
  const Uplo uplo = c.uplo();
  const Int n = c.size();
  const Value alpha = c.scalar("alpha");
  Operand& x = input_vector(c, "x", n);
  Operand& y = input_vector(c, "y", n);
  Operand& a =
      c.matrix("a", Access::update, random_matrix(c, n, n), Form::hermitian(uplo), scheme_of(c));
  if (scheme_of(c) == Scheme::full) {
    c.call(abi::Syr2<>{uplo, n, to_abi(alpha), x.data(), x.increment(), y.data(), y.increment(),
                       a.data(), a.leading()});
  } else {
    c.call(abi::Spr2<>{uplo, n, to_abi(alpha), x.data(), x.increment(), y.data(), y.increment(),
                       a.data()});
  }
  expect_sum(c, "A", a.after(),
             {{alpha, x.before(), adjoint(y.before())},
              {std::conj(alpha), y.before(), adjoint(x.before())},
              {1, a.before()}},
             Tolerance::of_sums(3));
}

}  // namespace ndx::conformance
