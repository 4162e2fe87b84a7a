// Vectors longer than a vendor's buffer, which it may copy there unchecked. They are strided, or
// are the rows of a wide matrix, since contiguous ones are seldom copied.
#include <algorithm>

#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"
#include "tool/conformance/routines/long_array.hpp"

namespace ndx::conformance {
namespace {

const Spots both = {0, 1};

Matrix at_spots(Case& c, const LongSide& side, Int columns = 1) {
  return random_matrix(c, std::ssize(side.spots), columns, Data::integers);
}

LongArray::Placing tall(const LongSide& side) {
  return {side.spots, both, 1, side.length, 2 * side.length};
}

/// A 2 x length matrix, whose model is well conditioned and has no column of zeros at its end.
struct WideMatrix {
  explicit WideMatrix(Case& c)
      : side(c),
        model(draw(c, std::ssize(side.spots))),
        a(c, "a", {both, side.spots, 1, 2, 2 * side.length}, model) {}

  static Matrix draw(Case& c, Int columns) {
    Matrix values = random_matrix(c, 2, columns, Data::integers);
    values(0, 0) = 16;
    values(1, 1) = 12;
    values(0, columns - 1) = 3;
    return values;
  }

  LongSide side;
  Matrix model;
  LongArray a;
};

const Tolerance of_few_terms = Tolerance::of_iteration(8, 16);

}  // namespace

void cases::long_gemv(Case& c) {
  const Transpose trans = c.trans();
  const LongSide side(c);
  const bool y_is_long = trans == Transpose::none;
  const Matrix values = at_spots(c, side, 2), long_values = at_spots(c, side);
  LongArray a(c, "a", tall(side), values);
  LongArray long_one(c, y_is_long ? "y" : "x", side, 2, long_values);
  Operand& short_one = c.vector(y_is_long ? "x" : "y", y_is_long ? Access::input : Access::update,
                                random_matrix(c, 2, 1, Data::integers));
  abi::Gemv<> call{trans,
                   side.length,
                   2,
                   to_abi(1),
                   a.data(),
                   side.length,
                   long_one.data(),
                   2,
                   to_abi(1),
                   short_one.data(),
                   short_one.increment()};
  if (y_is_long) {
    call.x = short_one.data();
    call.y = long_one.data();
    std::swap(call.incx, call.incy);
  }
  c.call(call);
  expect_sum(c, "y", y_is_long ? long_one.take_result() : short_one.after(),
             {{1, Factor(values, trans), y_is_long ? short_one.before() : long_values},
              {1, y_is_long ? long_values : short_one.before()}},
             of_few_terms);
}

void cases::long_ger(Case& c) {
  const LongSide side(c);
  const Matrix values = at_spots(c, side, 2), x_values = at_spots(c, side);
  LongArray a(c, "a", tall(side), values), x(c, "x", side, 2, x_values);
  Operand& y = c.vector("y", Access::input, random_matrix(c, 2, 1, Data::integers));
  c.call(abi::Ger<>{side.length, 2, to_abi(1), x.data(), 2, y.data(), y.increment(), a.data(),
                    side.length});
  const Factor row(y.before(), c.is(Routine::gerc) ? Transpose::conjugate : Transpose::transpose);
  expect_sum(c, "A", a.take_result(), {{1, x_values, row}, {1, values}}, of_few_terms);
}

void cases::long_band(Case& c) {
  using enum Routine;
  const bool is_triangular = c.is(tbmv, tbsv), is_hermitian = c.is(sbmv, hbmv);
  const Transpose trans = is_hermitian ? Transpose::none : c.trans();
  const Uplo uplo = c.pick("uplo", {Uplo::lower, Uplo::upper});
  const LongSide side(c);
  const Int n = side.length, order = std::ssize(side.spots);

  // One diagonal beside the main one, with no link between spots that are not neighbours.
  Matrix values = at_spots(c, side, order);
  for (Int i = 1; i < order; ++i) {
    if (side.spots[i] != side.spots[i - 1] + 1) values(i, i - 1) = values(i - 1, i) = 0;
  }
  const auto diag = is_triangular ? abi::Diagonal::unit : abi::Diagonal::non_unit;
  const Form form = is_hermitian ? Form::triangle(uplo, Form::Mirror::hermitian, 1)
                                 : Form::triangular(uplo, diag, 1);
  values = with_form(std::move(values), form);
  LongArray a(c, "a", {side.spots, side.spots, 1, 1, 2 * n, form.above, form}, values);
  const Matrix x_values = at_spots(c, side);
  LongArray x(c, "x", side, 2, x_values);
  const Factor op_a(values, trans);

  if (is_triangular) {
    c.call(abi::Tbmv<>{uplo, trans, diag, n, 1, a.data(), 2, x.data(), 2});
    const Matrix result = x.take_result();
    return expect_sum(c, "x", c.is(tbsv) ? x_values : result,
                      {{1, op_a, c.is(tbsv) ? result : x_values}}, of_few_terms);
  }
  const Matrix y_values = at_spots(c, side);
  LongArray y(c, "y", side, 1, y_values);
  const abi::Number one = to_abi(1);
  if (is_hermitian) {
    c.call(abi::Sbmv<>{uplo, n, 1, one, a.data(), 2, x.data(), 2, one, y.data(), 1});
  } else {
    c.call(abi::Gbmv<>{trans, n, n, form.below, form.above, one, a.data(), 2, x.data(), 2, one,
                       y.data(), 1});
  }
  expect_sum(c, "y", y.take_result(), {{1, op_a, x_values}, {1, y_values}}, of_few_terms);
}

void cases::long_qr(Case& c) {
  WideMatrix w(c);
  const Int n = w.side.length;
  Operand& tau = c.array("tau", Access::output, c.element, Matrix(2, 1));
  c.call(abi::Geqrf<>{2, n, w.a.data(), 2, tau.data()});
  const Matrix factors = w.a.take_result();
  const Reflectors q{with_form(block(factors, 2, 2), unit_lower), tau.after()};
  expect_sum(c, "A is not Q R", w.model,
             {{1, q, with_form(factors, Form::triangular(Uplo::upper))}}, of_few_terms);
}

void cases::long_least_norm(Case& c) {
  WideMatrix w(c);
  const Int n = w.side.length;
  // The solution of least norm is the one that is a combination of the rows.
  const Matrix x = evaluate({1, adjoint(w.model), random_matrix(c, 2, 1, Data::integers)});
  const Matrix sums = evaluate({1, w.model, x});
  Matrix given(x.rows(), 1);
  std::copy(sums.begin(), sums.end(), given.begin());
  LongArray b(c, "b", w.side, 1, given);
  if (c.is(Routine::gels)) {
    c.call(abi::Gels<>{Transpose::none, 2, n, 1, w.a.data(), 2, b.data(), n});
  } else {
    Operand& s = c.array("s", Access::output, c.real_element, Matrix(2, 1));
    Int rank = -1;
    c.call(abi::Gelsd<>{2, n, 1, w.a.data(), 2, b.data(), n, s.data(), -1, &rank});
    c.expect_near("the rank", static_cast<Wide>(rank), 2, 0);
  }
  expect_sum(c, "X", b.take_result(), {{1, x}}, of_few_terms);
}

void cases::long_svd(Case& c) {
  WideMatrix w(c);
  const Int n = w.side.length;
  Operand& s = c.array("s", Access::output, c.real_element, Matrix(2, 1));
  Operand& u = c.result("u", c.element, 2, 2);
  LongArray vt(c, "vt", {both, w.side.spots, 1, 2, 2 * n}, Matrix(2, w.model.columns()));
  constexpr abi::SvdJob thin = abi::SvdJob::thin;
  if (c.is(Routine::gesdd)) {
    c.call(abi::Gesdd<>{thin, 2, n, w.a.data(), 2, s.data(), u.data(), u.leading(), vt.data(), 2});
  } else {
    c.call(abi::Gesvd<>{thin, thin, 2, n, w.a.data(), 2, s.data(), u.data(), u.leading(), vt.data(),
                        2});
  }
  const Matrix right = vt.take_result();
  expect_sum(c, "A is not U S VT", w.model, {{1, u.after(), diagonal(s.after(), 2, 2), right}},
             of_few_terms);
  expect_orthonormal(c, "V", adjoint(right));
}

}  // namespace ndx::conformance
