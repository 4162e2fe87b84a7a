// Whether arrays are close or equal. Each test is one formula, so that no mask need be stored.
#include "array/residence.hpp"
#include "base/message.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/elementwise/formula.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/repeats.hpp"

namespace ndx {
namespace {

using Term = Formula::Term;

/// abs(x - y) as float64, for integers whose own conversion would round the difference away.
Term distance_of_integers(Formula& f, const Term& x, const Term& y) {
  const auto difference_as = [&](DType dtype) {
    return f.apply(Operation::subtract, {f.convert(x, dtype), f.convert(y, dtype)});
  };
  const Term exact =
      f.apply(Operation::abs, {f.convert(difference_as(DType::uint64), DType::int64)});
  const Term rough = f.apply(Operation::abs, {difference_as(DType::float64)});
  return f.apply(Operation::where,
                 {f.apply(Operation::less, {rough, Scalar(0x1p62)}), exact, rough});
}

void allow_two_nans(Formula& f, const Term& holds, const Term& x, const Term& y) {
  const Term both = f.apply(Operation::logical_and,
                            {f.apply(Operation::isnan, {x}), f.apply(Operation::isnan, {y})});
  f.apply(Operation::logical_or, {holds, both});
}

bool holds_everywhere(std::string_view operation, const Formula& test, const Shape& shape) {
  return element_count(shape) == 0 || ReducedAxes(operation, shape, all)
                                          .reduce(Reduction::min, test, DType::boolean)
                                          .item<bool>();
}

struct Closeness {
  Closeness(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
    if (!(rtol >= 0 && atol >= 0)) {
      fail<ValueError>("isclose", "rtol is ", rtol, " and atol is ", atol,
                       "; both must be 0 or more");
    }
    const Operand operands[] = {a, b, 1.0};
    shape = broadcast_operands("isclose", operands);
    const DType dtype = promote_operands(operands);
    // A wider tolerance drowns the rounding of 64-bit integers.
    const bool is_whole =
        rtol < 1e-9 && is_integer(dtype_of_operand(a)) && is_integer(dtype_of_operand(b));
    first = as_array(a, is_whole ? dtype_of_operand(a) : dtype);
    second = as_array(b, is_whole ? dtype_of_operand(b) : dtype);

    const Term x = f.read_as(first, working_dtype(dtype));
    const Term y = f.read_as(second, working_dtype(dtype));
    const Term distance = is_whole
                              ? distance_of_integers(f, f.read(first), f.read(second))
                              : f.apply(Operation::abs, {f.apply(Operation::subtract, {x, y})});
    const Term relative =
        f.apply(Operation::multiply, {f.apply(Operation::abs, {y}), Scalar(rtol)});
    const Term limit = f.apply(Operation::add, {relative, Scalar(atol)});
    const Term within = f.apply(Operation::less_equal, {distance, limit});
    if (is_whole) return;
    const Term near = f.apply(Operation::logical_and, {within, f.apply(Operation::isfinite, {y})});
    const Term close = f.apply(Operation::logical_or, {near, f.apply(Operation::equal, {x, y})});
    if (equal_nan) allow_two_nans(f, close, x, y);
  }
  Closeness(const Closeness&) = delete;
  Closeness& operator=(const Closeness&) = delete;

  Shape shape;
  NDArray first, second;
  Formula f{"isclose"};  // which refers to those two
};

}  // namespace

NDArray isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
  const Closeness test(a, b, rtol, atol, equal_nan);
  const Beside beside_a(test.first);
  const Beside beside_b(test.second);
  NDArray result = result_for("isclose", test.f.operands(), DType::boolean);
  test.f.map_into(result);
  return result;
}

void isclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan,
             Destination out) {
  deliver("isclose", isclose(a, b, rtol, atol, equal_nan), out);
}

bool allclose(const Operand& a, const Operand& b, double rtol, double atol, bool equal_nan) {
  const Closeness test(a, b, rtol, atol, equal_nan);
  const Beside beside_a(test.first);
  const Beside beside_b(test.second);
  return holds_everywhere("allclose", test.f, test.shape);
}

bool array_equal(const NDArray& a, const NDArray& b, bool equal_nan) {
  if (a.shape() != b.shape()) return false;
  if (a.size() <= harmless_copy && !equal_nan) return all_of(a == b).item<bool>();
  Formula f("array_equal");
  const Term same = f.apply(Operation::equal, {f.read(a), f.read(b)});
  if (equal_nan && is_inexact(a.dtype()) && is_inexact(b.dtype()))
    allow_two_nans(f, same, f.read(a), f.read(b));
  return holds_everywhere("array_equal", f, a.shape());
}

}  // namespace ndx
