#include "tool/conformance/primitives/batch.hpp"

#include "base/message.hpp"

namespace ndx::conformance {

Plan lapack_plan(DType dtype, void (*run)(Case&), int variants) {
  return dtype >= DType::float32 ? Plan{run, variants, 150, 1} : no_plan;
}

Batch::Batch(Case& c) : case_(c) {
  const Kind kind = c.size_kind();
  if (kind > Kind::medium || c.one_in(2)) return;
  shape.resize(kind == Kind::medium ? 1 : c.integer(1, 2));
  for (Int& size : shape)
    size = c.integer(kind == Kind::small || kind == Kind::medium, kind == Kind::medium ? 2 : 3);
  if (kind == Kind::small && c.one_in(8)) shape[0] = 0;
}

Sample Batch::input(std::string name, Int rows, Int columns, FunctionRef<Matrix()> make,
                    bool may_broadcast) const {
  Sizes own = may_broadcast && case_.one_in(3) ? draw_part_of(case_, shape) : shape;
  own.insert(own.end(), {rows, columns});
  Sample sample(std::move(name), case_.dtype, own);
  for (Int start = 0; start < sample.size(); start += rows * columns) {
    const Matrix values = make();
    for (Int i = 0; i < rows * columns; ++i)
      sample.set(start + i, values(i / columns, i % columns));
  }
  return sample;
}

Sample Batch::output(std::string name, DType dtype, const Sizes& own) const {
  Sizes whole = shape;
  whole.insert(whole.end(), own.begin(), own.end());
  return {std::move(name), dtype, whole};
}

Matrix Batch::matrix(const Sample& sample, Int k) const {
  const Int rows = sample.shape.end()[-2];
  const Int columns = sample.shape.back();
  const Int start =
      positions_in({sample.shape.begin(), sample.shape.end() - 2}, shape)[k] * rows * columns;
  Matrix values(rows, columns);
  for (Int i = 0; i < rows * columns; ++i) values(i / columns, i % columns) = sample.get(start + i);
  return values;
}

Matrix Batch::vector(const Sample& sample, Int k) const {
  Matrix values(sample.shape.back(), 1);
  for (Int i = 0; i < values.rows(); ++i) values(i) = sample.get(k * values.rows() + i);
  return values;
}

void Batch::expect_finite_only(Problem problem, std::size_t input, const Form& form) const {
  Sample& sample = problem.inputs[input];
  if (count() == 0 || sample.size() == 0) return;
  const Int column = case_.integer(0, sample.shape.back() - 1);
  const Int end = form.end_row(column, sample.shape.end()[-2]);
  if (form.first_row(column) >= end) return;
  const Int row = case_.integer(form.first_row(column), end - 1);
  const Wide bad = case_.one_in(2) ? unwritten : -infinity;
  const bool is_imaginary = case_.is_complex && row != column && case_.one_in(2);
  set_last(sample, row, column, is_imaginary ? Value{1, bad} : bad);
  expect_declined(case_, problem,
                  text(std::isnan(bad) ? "NaN" : "an infinity", " in ", sample.name));
}

void set_last(Sample& sample, Int row, Int column, const Value& value) {
  const Int columns = sample.shape.back();
  sample.set(sample.size() - (sample.shape.end()[-2] - row) * columns + column, value);
}

Matrix with_junk(const Case& c, Matrix a, const Form& form) {
  for (Int j = 0; j < a.columns(); ++j) {
    for (Int i = 0; i < a.rows(); ++i) {
      if (i < form.first_row(j) || i >= form.end_row(j, a.rows())) a(i, j) = unwritten;
    }
    if (c.is_complex && form.mirror == Form::Mirror::hermitian) a(j, j).imag(7);
  }
  return a;
}

Matrix with_spectrum(Case& c, const Matrix& values, Int rows, Int columns) {
  const Reflectors left = random_unitary(c, rows);
  return rotated(left, diagonal(values, rows, columns), random_unitary(c, columns));
}

void expect_form(std::string_view name, const Matrix& a, const Form& form) {
  const Matrix expected = with_form(a, form);
  for (Int j = 0; j < a.columns(); ++j) {
    for (Int i = 0; i < a.rows(); ++i) {
      if (a(i, j) == expected(i, j)) continue;
      throw Failure{text(name, " is not triangular as it should be, at (", i, ", ", j, ')')};
    }
  }
}

}  // namespace ndx::conformance
