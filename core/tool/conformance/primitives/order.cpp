// The cases of sort, argsort, select, searchsorted and histogram, all of which are exact.
#include "ndx/abi/primitives/order.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

Sample sorted(Sample vector) {
  const Sample out(vector.name, vector.dtype, vector.shape);
  return on_core({abi::Sort{0, false}, {std::move(vector)}, {out}});
}

void sort_case(Case& c) {
  const bool descending = c.choose("descending", {false, true});
  const Fill fill = choose_fill(c);
  const Sample x =
      draw_sample(c, "x", c.dtype, draw_shape(c, 1), fill == Fill::sprinkled ? Fill::wide : fill);
  const abi::Sort sort{draw_axis(c, x.shape), descending};
  expect_like_core(c, {sort, {x}, {{"out", c.dtype, x.shape}}}, Match::signs);
}

void argsort_case(Case& c) {
  const bool descending = c.choose("descending", {false, true});
  const Fill fill = choose_fill(c);
  const Sample x = draw_sample(c, "x", c.dtype, draw_shape(c, 1), fill);
  const abi::Argsort argsort{draw_axis(c, x.shape), descending};
  Sizes shape = x.shape;
  Int& length = shape[argsort.axis];
  if (c.one_in(3)) length = c.integer(0, c.one_in(2) ? length : std::min<Int>(length, 5));
  expect_like_core(c, {argsort, {x}, {{"out", DType::int64, shape}}}, Match::bits);
}

void select_case(Case& c) {
  using abi::Interpolation;
  const auto interpolation = c.choose_named<Interpolation>(
      "interpolation", {"linear", "lower", "higher", "nearest", "midpoint"});
  const bool skips_nan = c.choose("skips_nan", {false, true});
  const Fill fill = pick_fill(c, {Fill::ordinary, Fill::ties, Fill::special, Fill::sprinkled});
  const Sample x = draw_sample(c, "x", c.dtype, draw_shape(c, 0, 31), fill);
  std::vector<double> fractions(c.one_in(2) ? 1 : c.integer(c.size_kind() != Kind::empty, 6));
  for (double& fraction : fractions) {
    fraction = c.one_in(2) ? static_cast<double>(c.integer(0, 4)) / 4 : c.uniform(0, 1);
    c.add_argument("q", text(fraction));
  }
  const abi::Select select{draw_axes(c, x.shape, false), fractions.data(), std::ssize(fractions),
                           interpolation, skips_nan};
  Sizes shape{std::ssize(fractions)};
  for (Int axis = 0; axis < x.rank(); ++axis) {
    if ((select.axes >> axis & 1) == 0) shape.push_back(x.shape[axis]);
  }
  if (c.one_in(4)) shape = {count_of(shape)};
  const bool blends =
      interpolation == Interpolation::linear || interpolation == Interpolation::midpoint;
  const DType dtype = blends && !is_inexact(c.dtype) ? DType::float64 : c.dtype;
  expect_like_core(c, {select, {x}, {{"out", dtype, shape}}},
                   blends ? Match::numbers : Match::signs);
}

void searchsorted_case(Case& c) {
  const abi::Searchsorted search{c.choose("counts_equal", {false, true})};
  const Fill fill = choose_fill(c);
  const Sizes shape = draw_shape(c);
  const bool has_no_vector = c.size_kind() == Kind::empty && c.one_in(2);
  const Int length = has_no_vector ? 0 : c.integer(1, count_of(shape) + 20);
  const Sample unsorted = draw_sample(c, "sorted", c.dtype, {length}, fill);
  const Sample values = draw_sample(c, "values", c.one_in(2) ? c.dtype : draw_dtype(c),
                                    has_no_vector ? Sizes{5} : shape, fill);
  const Sample out("out", DType::int64, values.shape);
  expect_like_core(c, {search, {sorted(unsorted), values}, {out}}, Match::bits);
  if (!c.one_in(4)) return;
  c.add_argument("then", "unsorted");
  const Sample found = on_backend(c, {search, {unsorted, values}, {out}}).front();
  for (Int i = 0; i < found.size(); ++i) {
    const Wide position = found.get(i).real();
    if (position >= 0 && position <= length) continue;
    throw Failure{text(found.place_of(i), " lies outside a vector that does not ascend")};
  }
}

Sample draw_edges(Case& c, Int bins, Fill fill) {
  Sample edges =
      draw_sample(c, "edges", c.one_in(2) ? c.dtype : draw_real_dtype(c), {bins + 1}, fill);
  for (Int i = 0; i <= bins; ++i) {
    if (std::isnan(edges.get(i).real())) edges.set(i, 0);
  }
  if (c.one_in(3) && is_inexact(edges.dtype)) {
    for (Int i = 0; i <= bins; ++i) edges.set(i, -3 + 6.0L * i / bins);
  }
  return sorted(edges);
}

void histogram_case(Case& c) {
  const bool is_weighted = c.choose("is_weighted", {false, true});
  const bool by_value = c.choose("by_value", {false, !is_inexact(c.dtype)});
  const Fill fill = pick_fill(c, {Fill::ordinary, Fill::ties, Fill::special});
  const Int bins =
      c.integer(by_value ? 0 : 1, c.size_kind() > Kind::small && c.one_in(2) ? 700 : 12);
  Samples inputs{draw_sample(c, "x", c.dtype, draw_shape(c), fill)};
  const Sizes shape = inputs[0].shape;
  if (!by_value) inputs.push_back(draw_edges(c, bins, fill));
  if (is_weighted) {
    const DType dtype = c.one_in(2) ? DType::float32 : draw_real_dtype(c);
    Sample& weights = inputs.emplace_back(draw_sample(c, "weights", dtype, shape, Fill::ties));
    // Whole numbers add up exactly in any order, and these only in double precision.
    for (Int i = 0; itemsize(dtype) >= 4 && i < weights.size(); i += 3) weights.set(i, 0x1p30L);
  }
  const abi::Histogram histogram{by_value ? abi::Binning::value : abi::Binning::edges, is_weighted};
  const Sample out("out", is_weighted ? DType::float64 : DType::int64, {bins});
  expect_like_core(c, {histogram, inputs, {out}}, Match::numbers);
}

}  // namespace

Plan primitive_plans::sort(DType) { return plan_of(sort_case, 8); }
Plan primitive_plans::argsort(DType) { return plan_of(argsort_case, 8); }
Plan primitive_plans::searchsorted(DType) { return plan_of(searchsorted_case, 8); }

Plan primitive_plans::select(DType dtype) {
  return is_complex(dtype) ? no_plan : plan_of(select_case, 10);
}

Plan primitive_plans::histogram(DType dtype) {
  return is_complex(dtype) ? no_plan : plan_of(histogram_case, 4);
}

}  // namespace ndx::conformance
