// The cases of level 1 BLAS.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

constexpr Tolerance exactly{0};
const Tolerance two_terms = Tolerance::of_sums(2);

Operand& random_vector(Case& c, std::string_view name, Access access, Int n) {
  return c.vector(name, access, random_matrix(c, n));
}

/// Requires (x, y) to have become h (x, y).
void expect_rotation(Case& c, const Operand& x, const Operand& y, const Matrix& h) {
  expect_sum(c, "x", x.after(), {{h(0, 0), x.before()}, {h(0, 1), y.before()}}, two_terms);
  expect_sum(c, "y", y.after(), {{h(1, 0), x.before()}, {h(1, 1), y.before()}}, two_terms);
}

/// The matrix that rotm's five parameters stand for.
Matrix modified_rotation(const Matrix& p) {
  if (p(0) == Value(-2)) return identity(2, 2);
  if (p(0) == Value(-1)) return {{p(1), p(3)}, {p(2), p(4)}};
  if (p(0) == Value(0)) return {{1, p(3)}, {p(2), 1}};
  if (p(0) == Value(1)) return {{p(1), 1}, {-1, p(4)}};
  throw Failure{"the flag is not -2, -1, 0 or 1"};
}

/// The worst case of any order of summation. The roundings in a long sum of one sign do not cancel,
/// so these sums are also tried on integers, where one lost element shows.
Wide summation_units(Int n, Data data) { return data == Data::integers ? 0 : n + 4; }

}  // namespace

void cases::rotg(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::first_zero, Data::second_zero, Data::zero,
                                      Data::huge, Data::tiny});
  const auto draw = [&](const char* name, Data zero_in) {
    const Wide scale = data == Data::zero || data == zero_in ? 0 : scale_of(c, data);
    return c.record(name, rounded(c.number() * scale, c.element));
  };
  const Value a = draw("a", Data::first_zero);
  const Value b = draw("b", Data::second_zero);
  double cosine = unwritten;
  abi::Number sine{unwritten, 0}, r{unwritten, 0};
  c.call(abi::Rotg<>{to_abi(a), to_abi(b), &cosine, &sine, &r});

  const Matrix g{{cosine, from_abi(sine)}, {-std::conj(from_abi(sine)), cosine}};
  expect_sum(c, "the rotation is not unitary", identity(2, 2), {{1, adjoint(g), g}}, two_terms);
  expect_sum(c, "[r; 0] is not the rotated [a; b]", Matrix{{from_abi(r)}, {0}},
             {{1, g, Matrix{{a}, {b}}}}, Tolerance::of_sums(2, magnitude(a) + magnitude(b)));
}

void cases::rot(Case& c) {
  const Int n = c.size();
  const Value cosine = c.scalar("c", true);
  const Value sine = c.scalar("s", true);
  Operand& x = random_vector(c, "x", Access::update, n);
  Operand& y = random_vector(c, "y", Access::update, n);
  c.call(abi::Rot<>{n, x.data(), x.increment(), y.data(), y.increment(), to_abi(cosine).real,
                    to_abi(sine).real});
  expect_rotation(c, x, y, {{cosine, sine}, {-sine, cosine}});
}

void cases::rotmg(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::second_zero, Data::huge, Data::tiny});
  // A weight outside 2^-24 to 2^24 is rescaled.
  const double far = data == Data::huge ? 0x1p30 : data == Data::tiny ? 0x1p-30 : 1;
  const auto draw = [&](const char* name, double value) {
    return to_abi(c.record(name, rounded(value, c.element))).real;
  };
  const Int rescaled = c.integer(1, 3);
  double d1 = draw("d1", c.uniform(0.25, 2) * (rescaled & 1 ? far : 1));
  double d2 = draw("d2", c.uniform(0.25, 2) * (rescaled & 2 ? far : 1));
  double x1 = draw("x1", c.uniform());
  const double y1 = draw("y1", data == Data::second_zero ? 0 : c.uniform());
  const Matrix weights{{d1, 0}, {0, d2}};
  const Matrix input{{x1}, {y1}};
  Operand& parameters = c.array("parameters", Access::output, Element::float64, Matrix(5, 1));
  c.call(abi::Rotmg<>{&d1, &d2, &x1, y1, static_cast<double*>(parameters.data())});

  const Matrix h = modified_rotation(parameters.after());
  expect_sum(c, "[x1; 0] is not H [x1; y1]", Matrix{{x1}, {0}}, {{1, h, input}}, two_terms);
  expect_sum(c, "H does not preserve the weighted norm", weights,
             {{1, adjoint(h), Matrix{{d1, 0}, {0, d2}}, h}}, two_terms);
}

void cases::rotm(Case& c) {
  const int flag = c.choose("flag", {-2, -1, 0, 1});
  const Int n = c.size();
  Matrix p(5, 1);
  p(0) = flag;
  for (Int i = 1; i < 5; ++i) {
    const bool is_implied = flag == -2 || flag == (i == 1 || i == 4 ? 0 : 1);
    p(i) = is_implied ? unwritten : rounded(c.number(), c.element);
  }
  Operand& parameters = c.array("parameters", Access::input, Element::float64, p);
  Operand& x = random_vector(c, "x", Access::update, n);
  Operand& y = random_vector(c, "y", Access::update, n);
  c.call(abi::Rotm<>{n, x.data(), x.increment(), y.data(), y.increment(),
                     static_cast<double*>(parameters.data())});
  expect_rotation(c, x, y, modified_rotation(p));
}

void cases::swap(Case& c) {
  const Int n = c.size();
  Operand& x = random_vector(c, "x", Access::update, n);
  Operand& y = random_vector(c, "y", Access::update, n);
  c.call(abi::Swap<>{n, x.data(), x.increment(), y.data(), y.increment()});
  expect_sum(c, "x", x.after(), {{1, y.before()}}, exactly);
  expect_sum(c, "y", y.after(), {{1, x.before()}}, exactly);
}

void cases::scal(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::integers, Data::huge, Data::non_finite});
  const Int n = c.size();
  const bool has_nan = data == Data::non_finite && n > 0;
  const Value alpha =
      has_nan ? c.record("alpha", Value(0)) : c.scalar("alpha", c.is(Routine::rscal));
  Matrix values = random_matrix(c, n, 1, data);
  if (has_nan) values(0) = unwritten;
  Operand& x = c.vector("x", Access::update, std::move(values), false);
  c.call(abi::Scal<>{n, to_abi(alpha), x.data(), x.increment()});
  if (has_nan) {
    return c.note(x.after()(0) == Value(0) ? "0 times NaN can be 0" : "0 times NaN can be NaN");
  }
  expect_sum(c, "x", x.after(), {{alpha, x.before()}}, two_terms);
}

void cases::copy(Case& c) {
  const Int n = c.size();
  Operand& x = random_vector(c, "x", Access::input, n);
  Operand& y = c.vector("y", Access::output, Matrix(n, 1));
  c.call(abi::Copy<>{n, x.data(), x.increment(), y.data(), y.increment()});
  expect_sum(c, "y", y.after(), {{1, x.before()}}, exactly);
}

void cases::axpy(Case& c) {
  const Int n = c.size();
  const Value alpha = c.scalar("alpha");
  Operand& x = random_vector(c, "x", Access::input, n);
  Operand& y = random_vector(c, "y", Access::update, n);
  c.call(abi::Axpy<>{n, to_abi(alpha), x.data(), x.increment(), y.data(), y.increment()});
  expect_sum(c, "y", y.after(), {{alpha, x.before()}, {1, y.before()}}, two_terms);
}

void cases::dot(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::integers});
  const Int n = c.size();
  Operand& x = c.vector("x", Access::input, random_matrix(c, n, 1, data));
  Operand& y = c.vector("y", Access::input, random_matrix(c, n, 1, data));
  abi::Number result{unwritten, 0};
  c.call(abi::Dot<>{n, x.data(), x.increment(), y.data(), y.increment(), &result});
  const Factor row(x.before(), c.is(Routine::dotc) ? Transpose::conjugate : Transpose::transpose);
  expect_sum(c, "the result", Matrix{{from_abi(result)}}, {{1, row, y.before()}},
             data == Data::integers ? exactly : Tolerance::of_sums(n));
}

void cases::dsdot(Case& c) {
  const Int n = c.size();
  Operand& x = random_vector(c, "x", Access::input, n);
  Operand& y = random_vector(c, "y", Access::input, n);
  Value sum = evaluate({1, adjoint(x.before()), y.before()})(0);
  // Every product is at most 1.
  Wide bound = Tolerance::of_sums(n).units * std::numeric_limits<double>::epsilon() * n;
  abi::Number result{unwritten, 0};
  if (c.is(Routine::sdsdot)) {
    // An addend that cancels the sum lays bare the precision in which it was formed.
    const Value addend = c.record("addend", rounded(c.one_in(2) ? -sum : c.number(), c.element));
    c.call(abi::Sdsdot<>{n, to_abi(addend).real, x.data(), x.increment(), y.data(), y.increment(),
                         &result});
    sum += addend;
    bound += 2 * c.epsilon * magnitude(sum);
  } else {
    c.call(abi::Dot<>{n, x.data(), x.increment(), y.data(), y.increment(), &result});
  }
  c.expect_near("the result", from_abi(result), sum, bound);
}

void cases::nrm2(Case& c) {
  const Data data = c.choose(
      "data", {Data::random, Data::last_largest, Data::huge, Data::tiny, Data::non_finite});
  const Int n = c.size();
  Matrix values = random_matrix(c, n, 1, data);
  if (data == Data::last_largest && n > 0) values(n - 1) *= n;
  const bool has_infinities = data == Data::non_finite && n > 1;
  if (has_infinities) values(0) = values(n - 1) = std::numeric_limits<Wide>::infinity();
  Operand& x = c.vector("x", Access::input, std::move(values), false);
  double result = unwritten;
  c.call(abi::Nrm2<>{n, x.data(), x.increment(), &result});
  if (has_infinities) {
    return c.note(
        text("the norm of two infinities is ", std::isinf(result) ? "" : "not ", "infinite"));
  }
  const Wide norm = column_norm(x.before());
  c.expect_near("the result", result, norm, summation_units(n, data) * c.epsilon * norm);
}

void cases::asum(Case& c) {
  const Data data = c.choose("data", {Data::random, Data::integers});
  const Int n = c.size();
  Operand& x = c.vector("x", Access::input, random_matrix(c, n, 1, data), false);
  double result = unwritten;
  c.call(abi::Nrm2<>{n, x.data(), x.increment(), &result});
  Wide sum = 0;
  for (const Value& value : x.before()) sum += magnitude(value);
  c.expect_near("the result", result, sum, summation_units(n, data) * c.epsilon * sum);
}

void cases::iamax(Case& c) {
  const Data data =
      c.choose("data", {Data::random, Data::integers, Data::last_largest, Data::non_finite});
  const Int n = c.size();
  Matrix values = random_matrix(c, n, 1, data);
  if (data == Data::last_largest && n > 0) values(n - 1) = -3;
  const bool has_nan = data == Data::non_finite && n > 2;
  if (has_nan) values(1) = unwritten;
  Operand& x = c.vector("x", Access::input, std::move(values), false);
  Int result = -1;
  c.call(abi::Iamax<>{n, x.data(), x.increment(), &result});
  if (has_nan)
    return c.note(result == 1 ? "a NaN can count as the largest" : "a NaN can be passed over");

  const Matrix& v = x.before();
  const auto is_smaller = [](const Value& a, const Value& b) {
    return magnitude(a) < magnitude(b);
  };
  const Int first = std::max_element(v.begin(), v.end(), is_smaller) - v.begin();
  if (result == first) return;
  // Rounding |real| + |imag| can make a tie of two elements that differ.
  if (c.is_complex && result >= 0 && result < n && is_smaller(v(result), v(first)) &&
      magnitude(v(result)) >= magnitude(v(first)) * (1 - c.epsilon)) {
    return;
  }
  throw Failure{text("the result is ", result, ", but the first largest element is at ", first)};
}

}  // namespace ndx::conformance
