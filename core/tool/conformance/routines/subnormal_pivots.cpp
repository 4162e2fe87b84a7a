// Pivots so small that their reciprocals overflow, though the results are ordinary numbers. The
// data are small integers times a power of two, so that underflow rounds nothing away.
#include "base/message.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

/// A diagonal matrix that makes every line subnormal, or just one.
Matrix subnormal_scales(Case& c, Int order) {
  const Wide scale = std::ldexp(1.0L, c.real_element == Element::float32 ? -136 : -1040);
  const Int only = c.one_in(2) ? c.record("at", c.integer(0, order - 1)) : -1;
  Matrix scales = identity(order, order);
  for (Int i = 0; i < order; ++i) scales(i, i) = only < 0 || i == only ? scale : 1;
  return scales;
}

/// Small integers in a narrow band, about a diagonal of 16s that keeps it well conditioned.
Matrix dominant_matrix(Case& c, Int order, Uplo uplo, Int width) {
  Matrix a = with_form(random_matrix(c, order, order, Data::integers),
                       Form::triangular(uplo, abi::Diagonal::non_unit, width));
  for (Int i = 0; i < order; ++i) {
    a(i, i) = (c.is_complex && c.one_in(2) ? Value(0, 16) : Value(16)) * (c.one_in(2) ? 1.0L : -1);
  }
  return a;
}

/// A unit lower triangle whose multipliers are so small that each pivot is the diagonal's.
Matrix multipliers(Case& c, Int order) {
  return with_form(scaled(dominant_matrix(c, order, Uplo::lower, 2), 0.125L), unit_lower);
}

/// The two triangles in one matrix, as getrf leaves them.
Matrix packed_factors(const Matrix& l, Matrix u) {
  for (Int j = 0; j < l.columns(); ++j) {
    for (Int i = j + 1; i < l.rows(); ++i) u(i, j) = l(i, j);
  }
  return u;
}

void expect_solution(Case& c, const Matrix& actual, const Matrix& x, Int order) {
  expect_sum(c, "X", actual, {{1, x}}, Tolerance::of_sums(order, 4));
}

void solve_from_lu(Case& c, Transpose trans, Int n, const Matrix& u, const Matrix& x) {
  // L is not I only where it mixes no subnormal row into an ordinary one.
  const bool is_uniform = std::abs(u(0, 0)) < 1 && std::abs(u(n - 1, n - 1)) < 1;
  const Matrix l = is_uniform ? multipliers(c, n) : identity(n, n);
  Matrix p = identity(n, n), rows(n, 1);
  for (Int i = 0; i < n; ++i) {
    const Int other = c.integer(i, n - 1);
    rows(i) = static_cast<Wide>(other);
    for (Int row = 0; row < n; ++row) std::swap(p(row, i), p(row, other));
  }
  const Matrix whole = evaluate({1, p, l, u});
  Operand& a = c.matrix("a", Access::input, packed_factors(l, u));
  Operand& pivots = c.array("pivots", Access::input, Element::index, rows);
  Operand& b = c.matrix("b", Access::update, evaluate({1, Factor(whole, trans), x}));
  c.call(abi::Getrs<>{trans, n, x.columns(), a.data(), a.leading(), pivots.indices(), b.data(),
                      b.leading()});
  expect_solution(c, b.after(), x, n);
}

}  // namespace

void cases::subnormal_solve(Case& c) {
  using enum Routine;
  constexpr abi::Diagonal diag = abi::Diagonal::non_unit;
  const bool is_left =
      !c.is(trsm) || c.pick("side", {abi::Side::left, abi::Side::right}) == abi::Side::left;
  const Uplo uplo = c.is(getrs) ? Uplo::upper : c.pick("uplo", {Uplo::lower, Uplo::upper});
  const Transpose trans = c.trans();
  const Int n = c.size();
  const bool is_vector = c.is(trsv, tbsv, tpsv);
  const Int count = is_vector ? 1 : c.record("nrhs", c.integer(1, 9));
  constexpr Int width = 2;

  // The scaled lines are whole equations.
  const Matrix scales = subnormal_scales(c, n), plain = dominant_matrix(c, n, uplo, width);
  const Matrix values = is_left == (trans == Transpose::none) ? evaluate({1, scales, plain})
                                                              : evaluate({1, plain, scales});
  const Matrix x = random_matrix(c, is_left ? n : count, is_left ? count : n, Data::integers);
  if (c.is(getrs)) return solve_from_lu(c, trans, n, values, x);

  using Scheme = Layout::Scheme;
  Operand& a = c.matrix("a", Access::input, values,
                        Form::triangular(uplo, diag, c.is(tbsv) ? width : Form::all),
                        c.is(tbsv)   ? Scheme::band
                        : c.is(tpsv) ? Scheme::packed
                                     : Scheme::full);
  const Factor op_a(values, trans);
  const Matrix given = is_left ? evaluate({1, op_a, x}) : evaluate({1, x, op_a});
  Operand& b =
      is_vector ? c.vector("x", Access::update, given) : c.matrix("b", Access::update, given);
  if (c.is(trsv)) {
    c.call(abi::Trmv<>{uplo, trans, diag, n, a.data(), a.leading(), b.data(), b.increment()});
  } else if (c.is(tbsv)) {
    c.call(
        abi::Tbmv<>{uplo, trans, diag, n, width, a.data(), a.leading(), b.data(), b.increment()});
  } else if (c.is(tpsv)) {
    c.call(abi::Tpmv<>{uplo, trans, diag, n, a.data(), b.data(), b.increment()});
  } else if (c.is(trsm)) {
    c.call(abi::Trmm<>{is_left ? abi::Side::left : abi::Side::right, uplo, trans, diag, x.rows(),
                       x.columns(), to_abi(1), a.data(), a.leading(), b.data(), b.leading()});
  } else {
    c.call(abi::Trtrs<>{uplo, trans, diag, n, count, a.data(), a.leading(), b.data(), b.leading()});
  }
  expect_solution(c, b.after(), x, n);
}

void cases::subnormal_lu(Case& c) {
  const Int n = c.size();
  const Matrix scales = subnormal_scales(c, n), l = multipliers(c, n);
  const Matrix plain = dominant_matrix(c, n, Uplo::upper, 2);
  Operand& a = c.matrix("a", Access::update, evaluate({1, l, plain, scales}));
  Operand& pivots = c.array("pivots", Access::output, Element::index, Matrix(n, 1));
  c.call(abi::Getrf<>{n, n, a.data(), a.leading(), pivots.indices()});

  Matrix factors = a.after();
  const Matrix rows = pivots.after();
  for (Int j = 0; j < n; ++j) {
    if (rows(j) != Value(static_cast<Wide>(j))) {
      throw Failure{text("pivots[", j, "] is ", c.show(rows(j)), ", which was not the largest")};
    }
    for (Int i = 0; i <= j; ++i) factors(i, j) /= scales(j, j).real();
  }
  expect_sum(c, "the factors, with U's scale taken out", factors, {{1, packed_factors(l, plain)}},
             Tolerance::of_sums(n, 16));
}

}  // namespace ndx::conformance
