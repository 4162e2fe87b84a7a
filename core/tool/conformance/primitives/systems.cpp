// The cases of matmul, triangular_solve, solve, lu and cholesky.
#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/primitives/batch.hpp"

namespace ndx::conformance {
namespace {

/// The most terms that may be added one after another in single precision.
constexpr Int longest_run = 8192;

void long_product_case(Case& c) {
  const Int length = c.record("p", 32 * longest_run + 1);
  const Sample a = draw_sample(c, "a", c.dtype, {length}, Fill::constant);
  const Sample b = draw_sample(c, "b", c.dtype, {length}, Fill::constant);
  const Value sum = on_backend(c, {abi::Matmul{}, {a, b}, {{"out", c.dtype, {}}}})[0].get(0);
  const Value expected = a.get(0) * b.get(0) * static_cast<Wide>(length);
  c.expect_near("a long sum", sum, expected, longest_run * c.epsilon / 2 * magnitude(expected));
}

void matmul_case(Case& c) {
  const bool is_row = c.choose("a_is_vector", {false, true});
  const bool is_column = c.choose("b_is_vector", {false, true});
  const bool is_rounded = c.next_choice(2) == 0 && c.dtype >= DType::float32;
  if (c.size_kind() == Kind::large && is_row && is_column &&
      real_dtype(c.dtype) == DType::float32) {
    return long_product_case(c);
  }
  const auto sizes = c.sizes("m", "p", "n");
  const Int m = is_row ? 1 : sizes[0], p = sizes[1], n = is_column ? 1 : sizes[2];
  Batch batch(c);
  if (is_row && is_column) batch.shape.clear();
  // Sums of whole numbers are exact in any order. Those of the half types need the float32.
  const Fill fill = pick_fill(c, {is_rounded || c.dtype == DType::boolean ? Fill::ordinary
                                  : is_inexact(c.dtype)                   ? Fill::ties
                                                                          : Fill::wide});
  const auto operand = [&](const char* name, bool is_vector, bool may_broadcast, Int height,
                           Int width) {
    Sizes shape = is_vector ? Sizes{} : may_broadcast ? draw_part_of(c, batch.shape) : batch.shape;
    shape.insert(shape.end(), {height, width});
    Sample sample = draw_sample(c, name, c.dtype, shape, fill);
    if (sample.size() == 0 || is_rounded) return sample;
    if (is_half(c.dtype)) sample.set(0, 1024);
    if (is_floating(c.dtype) && c.one_in(2)) {
      const Int at = c.integer(0, sample.size() - 1);
      sample.set(at, c.one_in(2) ? unwritten : infinity);
    }
    if (c.dtype == DType::boolean) {
      for (Int i = 0; i < sample.size(); ++i) sample.set(i, c.one_in(p / 4 + 2) ? 16 : 0);
    }
    return sample;
  };
  const Int broadcast = is_row || is_column ? 2 : c.integer(0, 3);
  const Sample a = operand("a", is_row, broadcast == 0, m, p);
  const Sample b = operand("b", is_column, broadcast == 1, p, n);

  const abi::Matmul matmul{};
  Problem problem(matmul, {a, b}, {batch.output("out", c.dtype, {m, n})});
  Sizes& shape = problem.outputs[0].shape;
  const Sizes as_matrices = shape;
  const auto flatten = [&](Sample& input) {
    input.shape = {p};
    input.repeated_axis = -1;
  };
  if (is_row) {
    flatten(problem.inputs[0]);
    shape.erase(shape.end() - 2);
  }
  if (is_column) {
    flatten(problem.inputs[1]);
    shape.pop_back();
  }
  if (!is_rounded) return expect_like_core(c, problem, Match::numbers);
  Sample out = on_backend(c, problem).front();
  out.shape = as_matrices;
  for (Int k = 0; k < batch.count(); ++k) {
    expect_sum(c, "A B", batch.matrix(out, k), {{1, batch.matrix(a, k), batch.matrix(b, k)}},
               Tolerance::of_sums(p));
  }
}

void expect_solution(Case& c, const Factor& a, Wide norm, const Matrix& x, const Matrix& b) {
  expect_sum(c, "A X is not B", b, {{1, a, x}},
             Tolerance::of_sums(x.rows(), norm * column_norm(x)));
}

Sample right_sides(Case& c, const Batch& batch, Int rows, Int columns, bool may_broadcast) {
  return batch.input(
      "b", rows, columns, [&] { return random_matrix(c, rows, columns); }, may_broadcast);
}

void triangular_solve_case(Case& c) {
  const abi::TriangularSolve solve{c.uplo(), c.trans(), c.diag()};
  const auto sizes = c.sizes("n", "c");
  const Int n = sizes[0];
  const Batch batch(c);
  const Form form = Form::triangular(solve.uplo, solve.diagonal);
  const bool shares_a = c.one_in(2);
  const Sample a = batch.input(
      "a", n, n, [&] { return with_junk(c, triangular_matrix(c, n), form); }, shares_a);
  const Sample b = right_sides(c, batch, n, sizes[1], !shares_a);
  Problem problem(solve, {a, b}, {batch.output("x", c.dtype, {n, sizes[1]})});
  const Sample x = on_backend(c, problem).front();
  for (Int k = 0; k < batch.count(); ++k) {
    const Matrix triangle = with_form(batch.matrix(a, k), form);
    expect_solution(c, {triangle, solve.transpose}, 1, batch.matrix(x, k), batch.matrix(b, k));
  }
  if (form.unit || x.size() == 0 || c.one_in(2)) {
    return c.one_in(2) ? batch.expect_finite_only(problem, 0, form)
                       : batch.expect_finite_only(problem, 1);
  }
  const Int i = c.integer(0, n - 1);
  set_last(problem.inputs[0], i, i, 0);
  expect_declined(c, problem, "a zero on the diagonal");
}

/// Exchanges some rows, so that pivoting is needed. Returns whether the permutation is odd.
bool shuffle_rows(Case& c, Matrix& a) {
  bool is_odd = false;
  for (Int i = 1; i < a.rows(); ++i) {
    const Int other = c.integer(0, i);
    is_odd = is_odd != (other != i);
    for (Int j = 0; j < a.columns(); ++j) std::swap(a(i, j), a(other, j));
  }
  return is_odd;
}

/// Gives the last matrix a pivot of exactly 0, whichever rows are chosen.
void make_singular(Case& c, Sample& a) {
  const Int rows = a.shape.end()[-2];
  const Int column = c.integer(0, std::min(rows, a.shape.back()) - 1);
  for (Int i = 0; i < rows; ++i) set_last(a, i, column, 0);
}

void solve_case(Case& c) {
  const abi::Solve solve{c.choose("singular_gives_nan", {false, true})};
  const bool inverts = c.choose("inverts", {false, true});
  const Int n = c.size();
  const Int columns = inverts ? n : c.record("c", c.integer(c.size_kind() != Kind::small, 9));
  const Batch batch(c);
  const bool shares_a = !inverts && !solve.singular_gives_nan && c.one_in(2);
  const auto make = [&] {
    Matrix a = with_spectrum(c, spectrum(c, n, Data::random), n, n);
    shuffle_rows(c, a);
    return a;
  };
  Problem problem(solve, {batch.input("a", n, n, make, shares_a)},
                  {batch.output("x", c.dtype, {n, columns})});
  if (!inverts) problem.inputs.push_back(right_sides(c, batch, n, columns, !shares_a));
  Sample& a = problem.inputs[0];
  const bool has_result = problem.outputs[0].size() > 0;
  const bool ends_in_nan =
      c.record("singular", solve.singular_gives_nan && has_result && c.one_in(2));
  if (ends_in_nan) make_singular(c, a);

  const Sample x = on_backend(c, problem).front();
  for (Int k = 0; k < batch.count(); ++k) {
    const Matrix found = batch.matrix(x, k);
    if (ends_in_nan && k == batch.count() - 1) {
      if (std::ranges::all_of(found, [](const Value& v) { return std::isnan(v.real()); })) continue;
      throw Failure{"the X of a singular matrix is not full of NaN"};
    }
    // An inverse may have a small residual on the other side, which costs the condition number.
    expect_solution(c, batch.matrix(a, k), inverts ? 10 : 1, found,
                    inverts ? identity(n, n) : batch.matrix(problem.inputs[1], k));
  }
  if (solve.singular_gives_nan || !has_result || c.one_in(2)) {
    return batch.expect_finite_only(problem, c.integer(0, inverts ? 0 : 1));
  }
  make_singular(c, a);
  expect_declined(c, problem, "a singular matrix");
}

void expect_lu(Case& c, const Matrix& a, const Matrix& p, const Matrix& l, const Matrix& u) {
  if (!std::ranges::all_of(p, [](const Value& v) { return v == Value(0) || v == Value(1); })) {
    throw Failure{"P is not a permutation"};
  }
  expect_orthonormal(c, "the columns of P", p);
  expect_form("L", l, unit_lower);
  expect_form("U", u, Form::triangular(Uplo::upper));
  // A complex pivot may be the largest by either measure.
  const Wide most = (c.is_complex ? 2 : 1) * (1 + 4 * c.epsilon);
  if (std::ranges::any_of(l, [&](const Value& v) { return magnitude(v) > most; })) {
    throw Failure{"L has an element above 1, so a pivot was not the largest"};
  }
  expect_sum(c, "A is not P L U", a, {{1, p, l, u}},
             Tolerance::of_sums(l.columns(), column_norm(a)));
}

void lu_factors_case(Case& c) {
  const abi::Lu lu{abi::LuJob::factors};
  const auto sizes = c.sizes("m", "n");
  const Int m = sizes[0], n = sizes[1], k = std::min(m, n);
  const Batch batch(c);
  Sample a = batch.input("a", m, n, [&] { return random_matrix(c, m, n); });
  if (c.record("singular", a.size() > 0 && c.one_in(4))) make_singular(c, a);
  const Problem problem(lu, {a},
                        {batch.output("p", c.dtype, {m, m}), batch.output("l", c.dtype, {m, k}),
                         batch.output("u", c.dtype, {k, n})});
  const Samples out = on_backend(c, problem);
  for (Int i = 0; i < batch.count(); ++i) {
    expect_lu(c, batch.matrix(a, i), batch.matrix(out[0], i), batch.matrix(out[1], i),
              batch.matrix(out[2], i));
  }
  batch.expect_finite_only(problem, 0);
}

void lu_pivots_case(Case& c) {
  const abi::Lu lu{abi::LuJob::pivots};
  const Int n = c.size();
  const Batch batch(c);
  const Matrix eigenvalues = spectrum(c, n, Data::random);
  std::vector<Value> determinants;
  Sample a = batch.input("a", n, n, [&] {
    const Reflectors q = random_unitary(c, n);
    Matrix made = rotated(q, diagonal(eigenvalues, n, n), q);
    determinants.emplace_back(shuffle_rows(c, made) ? -1 : 1);
    for (const Value& value : eigenvalues) determinants.back() *= value;
    return made;
  });
  if (c.record("singular", a.size() > 0 && c.one_in(4))) {
    make_singular(c, a);
    determinants.back() = 0;
  }
  const Problem problem(lu, {a}, {batch.output("pivots", c.dtype, {n})});
  const Sample pivots = on_backend(c, problem).front();
  for (Int k = 0; k < std::ssize(determinants); ++k) {
    Value product = 1;
    for (const Value& pivot : batch.vector(pivots, k)) {
      product *= pivot;
      if (determinants[k] == Value(0) && (pivot != Value(0) || std::signbit(pivot.real()))) {
        throw Failure{"the pivots of a singular matrix are not all +0"};
      }
    }
    c.expect_near("the product of the pivots", product, determinants[k],
                  (64 + 16 * n) * c.epsilon * magnitude(determinants[k]));
  }
  batch.expect_finite_only(problem, 0);
}

void lu_case(Case& c) {
  const auto job = c.choose_named<abi::LuJob>("job", {"factors", "pivots"});
  job == abi::LuJob::factors ? lu_factors_case(c) : lu_pivots_case(c);
}

void cholesky_case(Case& c) {
  const abi::Cholesky cholesky{c.uplo()};
  const Data data = c.choose("data", {Data::random, Data::ill_conditioned});
  const Int n = c.size();
  const Batch batch(c);
  const Form form = Form::hermitian(cholesky.uplo);
  const Sample a = batch.input(
      "a", n, n, [&] { return with_junk(c, positive_definite_matrix(c, n, data), form); });
  Problem problem(cholesky, {a}, {batch.output("factor", c.dtype, {n, n})});
  const Sample out = on_backend(c, problem).front();
  for (Int k = 0; k < batch.count(); ++k) {
    const Matrix factor = batch.matrix(out, k);
    expect_form("the factor", factor, Form::triangular(cholesky.uplo));
    expect_cholesky_factor(c, "A", with_form(batch.matrix(a, k), form), factor, cholesky.uplo);
  }
  if (a.size() == 0 || c.one_in(2)) return batch.expect_finite_only(problem, 0, form);
  const Int i = c.integer(0, n - 1);
  set_last(problem.inputs[0], i, i, -1);
  expect_declined(c, problem, "a matrix that is not positive definite");
}

}  // namespace

Plan primitive_plans::matmul(DType dtype) {
  return {matmul_case, 8, 150, dtype >= DType::bfloat16 ? 4 : 1};
}
Plan primitive_plans::triangular_solve(DType dtype) {
  return lapack_plan(dtype, triangular_solve_case, 12);
}
Plan primitive_plans::solve(DType dtype) { return lapack_plan(dtype, solve_case, 8); }
Plan primitive_plans::lu(DType dtype) { return lapack_plan(dtype, lu_case, 8); }
Plan primitive_plans::cholesky(DType dtype) { return lapack_plan(dtype, cholesky_case, 4); }

}  // namespace ndx::conformance
