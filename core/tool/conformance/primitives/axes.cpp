// The cases of reduce, scan and softmax. The bounds allow for the errors of both results.
#include "ndx/abi/primitives/axes.hpp"

#include <algorithm>

#include "tool/conformance/primitives/programs.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

using abi::Reduction;

constexpr Wide double_epsilon = std::numeric_limits<double>::epsilon();
/// The epsilons that a sum may be off by, however long it is.
constexpr Wide sum_units = 16;

DType dtype_of_sum(DType dtype) {
  return is_inexact(dtype) ? dtype : is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
}

DType smallest_float(DType dtype) {
  return is_inexact(dtype) ? dtype : promote_types(dtype, DType::float16);
}

DType draw_result_dtype(Case& c, Reduction kind, bool may_widen) {
  DType dtype = is_inexact(c.dtype) ? c.dtype : DType::float64;
  switch (kind) {
    case Reduction::min:
    case Reduction::max: return c.one_in(5) ? DType::boolean : c.dtype;
    case Reduction::argmin:
    case Reduction::argmax: return DType::int64;
    case Reduction::sum:
    case Reduction::product: dtype = dtype_of_sum(c.dtype); break;
    case Reduction::logsumexp: dtype = smallest_float(c.dtype); break;
    case Reduction::mean: break;
    default: dtype = real_dtype(dtype);
  }
  return is_inexact(dtype) && may_widen && c.one_in(5) ? promote_types(dtype, DType::float64)
                                                       : dtype;
}

/// Of the precision in which the work may be done.
Wide working_epsilon(DType dtype) { return FloatFormat(working_dtype(dtype)).epsilon(); }

Wide finite_magnitude(const Value& value) {
  const auto finite = [](Wide part) { return std::isfinite(part) ? part : 0; };
  return magnitude({finite(value.real()), finite(value.imag())});
}

/// What the errors of a slice's reduction are measured by.
struct Slice {
  Wide count = 0;
  Wide total = 0;        ///< of the finite magnitudes
  Wide largest = 0;      ///< of them
  Wide top = -infinity;  ///< the greatest real part
};

std::vector<Slice> slices_of(const Sample& elements, const Sample& out) {
  std::vector<Slice> slices(out.size());
  const Sizes positions = positions_in(out.shape, elements.shape);
  for (Int i = 0; i < elements.size(); ++i) {
    const Value value = elements.get(i);
    Slice& slice = slices[positions[i]];
    slice = {slice.count + 1, slice.total + finite_magnitude(value),
             std::max(slice.largest, finite_magnitude(value)), std::fmax(slice.top, value.real())};
  }
  return slices;
}

Wide reduction_bound(Reduction kind, const Slice& slice, Wide epsilon, const Value& expected) {
  const Wide size = finite_magnitude(expected);
  // The distances from the mean are only as exact as the mean is.
  const Wide mean_error = double_epsilon * slice.largest;
  switch (kind) {
    case Reduction::sum: return sum_units * epsilon * slice.total;
    case Reduction::mean: return sum_units * epsilon * slice.total / slice.count;
    case Reduction::product: return 4 * slice.count * double_epsilon * size + epsilon * size;
    case Reduction::variance: return sum_units * (epsilon * size + mean_error * std::sqrt(size));
    case Reduction::deviation: return sum_units * (epsilon * size + (size > 0 ? mean_error : 0));
    case Reduction::logsumexp:
      return sum_units * epsilon * (std::fabs(slice.top) + std::fabs(expected.real() - slice.top));
    default: return sum_units * epsilon * size;
  }
}

/// Takes turns with four kinds of data, of which the first is the one that is hardest on accuracy.
Fill choose_terms(Case& c, Reduction kind) {
  const Int turn = c.next_choice(4);
  const bool is_sum = kind == Reduction::sum || kind == Reduction::mean;
  const bool is_spread = kind == Reduction::variance || kind == Reduction::deviation;
  if (kind == Reduction::product) {
    // What a complex product makes of an infinity depends on the order.
    if (turn == 0 || c.is_complex || c.size_kind() > Kind::medium)
      return pick_fill(c, {Fill::near_one});
  } else if (turn == 0 || c.size_kind() > Kind::medium) {
    return pick_fill(c, {is_sum ? Fill::constant : is_spread ? Fill::offset : Fill::ordinary});
  }
  if (turn == 1) return pick_fill(c, {Fill::ordinary, Fill::ties, Fill::ties});
  return pick_fill(c, {turn == 2 ? Fill::special : Fill::sprinkled});
}

/// Among complex numbers with a NaN in either part, min and max may give any.
Sample with_whole_nans(Sample sample) {
  for (Int i = 0; i < sample.size(); ++i) {
    if (std::isnan(magnitude(sample.get(i)))) sample.set(i, {unwritten, unwritten});
  }
  return sample;
}

int reduction_count(DType dtype) {
  return static_cast<int>(Reduction::logsumexp) + !is_complex(dtype);
}

void reduce_case(Case& c) {
  constexpr const char* names[] = {"sum",    "mean",     "product",   "min",  "max",      "argmin",
                                   "argmax", "variance", "deviation", "norm", "logsumexp"};
  const auto kind = static_cast<Reduction>(c.next_choice(reduction_count(c.dtype)));
  c.add_argument("kind", names[static_cast<int>(kind)]);
  const Fill fill = choose_terms(c, kind);
  Sizes shape = draw_shape(c);
  if (fill == Fill::constant && c.size_kind() > Kind::medium) {
    shape = c.one_in(2) ? Sizes{count_of(shape), 2} : Sizes{2, count_of(shape)};
  }
  const bool has_program = fill != Fill::constant && kind != Reduction::product && c.one_in(5);
  Expression e;
  if (has_program) {
    e = draw_expression(c, shape);
  } else {
    e.inputs.push_back(draw_sample(c, "x", c.dtype, shape, fill));
  }
  const bool is_spread = kind == Reduction::variance || kind == Reduction::deviation;
  const abi::Reduce reduce{
      kind, draw_axes(c, shape, kind != Reduction::argmin && kind != Reduction::argmax),
      is_spread ? c.pick<Int>("ddof", {0, 1, 3}) : 0, e.program()};
  Sizes kept = shape;
  for (std::size_t axis = 0; axis < kept.size(); ++axis) {
    if ((reduce.axes >> axis & 1) != 0) kept[axis] = 1;
  }
  const Sample out("out", draw_result_dtype(c, kind, fill != Fill::constant), kept);
  const Problem problem(reduce, e.inputs, {out});
  if (kind == Reduction::min || kind == Reduction::max) {
    const Sample actual = with_whole_nans(on_backend(c, problem).front());
    return expect_same(c, actual, with_whole_nans(on_core(problem)), Match::numbers);
  }
  if (!is_inexact(out.dtype)) return expect_like_core(c, problem, Match::numbers);
  const bool is_narrow = is_inexact(c.dtype) || kind == Reduction::logsumexp;
  const DType precision = is_narrow ? smallest_float(c.dtype) : DType::float64;
  std::vector<Slice> slices;
  expect_near_core(c, problem, Match::numbers, [&](Int i, const Value& expected) {
    if (slices.empty()) {
      slices = slices_of(has_program
                             ? on_core({abi::Map{e.program()}, e.inputs, {{"x", c.dtype, shape}}})
                             : e.inputs[0],
                         out);
    }
    return reduction_bound(kind, slices[i], working_epsilon(precision), expected) +
           FloatFormat(out.dtype).ulp(finite_magnitude(expected));
  });
}

void scan_case(Case& c) {
  const Reduction kind = c.next_choice(2) == 0 ? Reduction::sum : Reduction::product;
  c.add_argument("kind", kind == Reduction::sum ? "sum" : "product");
  const Fill fill = choose_terms(c, kind);
  const Sample x = draw_sample(c, "x", c.dtype, draw_shape(c, 1), fill);
  const abi::Scan scan{kind, draw_axis(c, x.shape)};
  const Problem problem(scan, {x}, {{"out", dtype_of_sum(c.dtype), x.shape}});
  if (!is_inexact(c.dtype)) return expect_like_core(c, problem, Match::numbers);

  const Int step = count_of({x.shape.begin() + scan.axis + 1, x.shape.end()});
  const auto terms_before = [&](Int i) { return i / step % x.shape[scan.axis]; };
  std::vector<Wide> totals;
  expect_near_core(c, problem, Match::numbers, [&](Int i, const Value& expected) {
    for (Int j = std::ssize(totals); j <= i; ++j) {
      totals.push_back(finite_magnitude(x.get(j)) + (terms_before(j) > 0 ? totals[j - step] : 0));
    }
    const Wide size = finite_magnitude(expected);
    return terms_before(i) * double_epsilon * (kind == Reduction::sum ? totals[i] : 4 * size) +
           FloatFormat(c.dtype).ulp(size);
  });
}

void softmax_case(Case& c) {
  const bool logarithmic = c.choose("logarithmic", {false, true});
  const Fill fill = c.next_choice(2) == 0 ? pick_fill(c, {Fill::ordinary, Fill::offset})
                                          : pick_fill(c, {Fill::special, Fill::sprinkled});
  const Sample x = draw_sample(c, "x", c.dtype, draw_shape(c, 1), fill);
  const abi::Softmax softmax{draw_axis(c, x.shape), logarithmic};
  const DType dtype = smallest_float(c.dtype);
  const FloatFormat format(dtype);
  expect_near_core(c, {softmax, {x}, {{"out", dtype, x.shape}}}, Match::numbers,
                   [&](Int, const Value& expected) {
                     // The rounding of an exponent costs as many epsilons as it is large.
                     const Wide size = magnitude(expected);
                     const Wide exponent = size > 0 && size < 1 ? -std::log(size) : 0;
                     return (sum_units + 2 * exponent) * working_epsilon(dtype) * size +
                            2 * format.ulp(size);
                   });
}

}  // namespace

Plan primitive_plans::reduce(DType dtype) {
  return plan_of(reduce_case, Int{4} * reduction_count(dtype),
                 is_inexact(dtype) ? reduction_count(dtype) : 4);
}

Plan primitive_plans::scan(DType) { return plan_of(scan_case, 8, 2); }

Plan primitive_plans::softmax(DType dtype) {
  return is_complex(dtype) ? no_plan : plan_of(softmax_case, 4);
}

}  // namespace ndx::conformance
