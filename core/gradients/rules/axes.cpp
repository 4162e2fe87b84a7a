// The rules of the primitives that work along axes.
#include "ndx/abi/primitives/axes.hpp"

#include "array/axes_last.hpp"
#include "gradients/rules/helpers.hpp"
#include "gradients/rules/program.hpp"
#include "ndx/joining.hpp"
#include "ndx/scans.hpp"

namespace ndx::gradients {
namespace {

using abi::Reduction;

/// The elements `by` places further along an axis, or back if that is negative, and `fill` for
/// those beyond.
NDArray shifted(const NDArray& x, int axis, Index by, double fill) {
  const Index kept = x.size(axis) - std::abs(by);
  const NDArray filling = full_like(narrow(x, axis, 0, std::abs(by)), fill);
  return by > 0 ? concat({narrow(x, axis, by, kept), filling}, axis)
                : concat({filling, narrow(x, axis, 0, kept)}, axis);
}

NDArray sums_from_the_end(const NDArray& x, int axis) {
  return flip(cumsum(flip(x, axis), axis), axis);
}

/// Whether products can be divided by their factors.
bool are_ordinary(const NDArray& products) {
  const NDArray sizes = abs(products);
  const double least = real_dtype(products.dtype()) == DType::float64 ? 0x1p-1000 : 0x1p-120;
  return all_of((sizes > least) & isfinite(sizes)).item<bool>();
}

/// For each element, the product of the others in its slice.
NDArray products_of_others(const NDArray& x, const NDArray& y, const AxisSet& axes) {
  if (are_ordinary(y)) return y / x;
  const NDArray rows = with_axes_last(x, axes).reshape({-1, slice_length(x.shape(), axes)});
  const NDArray others =
      cumprod(shifted(rows, 1, -1, 1), 1) * flip(cumprod(flip(shifted(rows, 1, 1, 1), 1), 1), 1);
  NDArray result = allocate("prod", x.shape(), others.dtype());
  const NDArray target = with_axes_last(result, axes);
  copy_into(others.reshape(target.shape()), target);
  return result;
}

/// The gradient by the elements of a kind that needs them.
NDArray by_elements(const abi::Reduce& reduce, const NDArray& x, const NDArray& y,
                    const NDArray& g) {
  const AxisSet set(reduce.axes);
  const std::vector<int> axes = listed(set, x.rank());
  const auto divisor =
      static_cast<double>(std::max<Index>(slice_length(x.shape(), set) - reduce.ddof, 0));
  switch (reduce.kind) {
    case Reduction::product: return g * bar(products_of_others(x, y, set));
    case Reduction::variance: return g * 2 / divisor * (x - mean(x, axes, keep));
    case Reduction::deviation: return g / divisor * ((x - mean(x, axes, keep)) / unless_zero(y));
    case Reduction::norm: return g * (x / unless_zero(y));
    case Reduction::logsumexp: return g * exp(x - where(y == -infinity, 0, y));
    default: {
      const NDArray wins = (x == y) | isnan(x);
      return where(wins, g / as_dtype(sum(wins, axes, keep), real_dtype(g.dtype())), 0);
    }
  }
}

/// With s[i] = g[i] + x[i + 1] s[i + 1], it is s times the product before each element. The steps
/// double, and nothing is divided.
NDArray of_running_product(const NDArray& x, const NDArray& y, const NDArray& g, int axis) {
  if (are_ordinary(y)) return sums_from_the_end(g * bar(y), axis) / bar(x);
  // A product from the middle on may overflow, where none from the start does.
  const NDArray wide = as_dtype(bar(x), is_complex(x.dtype()) ? DType::complex128 : DType::float64);
  NDArray sums = g;
  NDArray factors = shifted(wide, axis, 1, 0);
  for (Index by = 1; by < x.size(axis); by *= 2) {
    sums = sums + factors * shifted(sums, axis, by, 0);
    factors = factors * shifted(factors, axis, by, 0);
  }
  return sums * cumprod(shifted(wide, axis, -1, 1), axis);
}

NDArray widened(const NDArray& x) { return as_dtype(x, working_dtype(x.dtype())); }

}  // namespace

Rule rule_for(const abi::Reduce& given, const Task& task, Inputs followed) {
  const bool is_linear = given.kind == Reduction::sum || given.kind == Reduction::mean;
  const abi::Instruction itself{abi::Operation::convert,
                                task.input().dtype(),
                                {{abi::Origin::input, 0, task.input().dtype()}}};
  KeptProgram program(
      given.program.instruction_count > 0 ? given.program : abi::Program{nullptr, &itself, 0, 1},
      followed, false, !is_linear);
  if (!program.is_followed()) return {};
  Shape shape;
  for (const NDArray* input : task.inputs)
    shape = broadcast_shapes(task.operation, shape, input->shape());
  if (element_count(shape) == 0) return {};
  const bool is_plain = given.program.instruction_count == 0;
  Rule rule{{}, program.inputs_read(), !is_linear};
  rule.pull = [reduce = abi::Reduce{given.kind, given.axes, given.ddof, {}},
               program = std::move(program), shape, is_plain, is_linear](const Step& step) {
    KeptProgram::Pass pass(program, step);
    const DType dtype = working_dtype(program.dtype());
    const auto in_precision = [&](const NDArray& x) {
      return as_dtype(x, is_complex(x.dtype()) ? dtype : real_dtype(dtype));
    };
    NDArray g = in_precision(step.gradient());
    if (reduce.kind == Reduction::mean) g = g / slice_length(shape, AxisSet(reduce.axes));
    if (is_linear) return pass.pull(broadcast_to(g, shape));
    const NDArray x = broadcast_to(widened(is_plain ? step.input() : pass.value()), shape);
    pass.pull(by_elements(reduce, x, in_precision(step.output()), g));
  };
  return rule;
}

Rule rule_for(const abi::Scan& scan, const Task&, Inputs) {
  const int axis = scan.axis;
  if (scan.kind == Reduction::sum)
    return {[axis](const Step& step) { step.add(0, sums_from_the_end(step.gradient(), axis)); }};
  const auto pull = [axis](const Step& step) {
    step.add(0, of_running_product(widened(step.input()), widened(step.output()),
                                   widened(step.gradient()), axis));
  };
  return {pull, every_input, true};
}

Rule rule_for(const abi::Softmax& softmax, const Task&, Inputs) {
  const auto pull = [softmax](const Step& step) {
    const NDArray y = widened(step.output()), g = widened(step.gradient());
    step.add(0, softmax.logarithmic ? g - exp(y) * sum(g, softmax.axis, keep)
                                    : y * (g - sum(g * y, softmax.axis, keep)));
  };
  return {pull, 0, true};
}

}  // namespace ndx::gradients
