// Reductions that add up squares. They work in float64, and slices whose squares leave its range
// are scaled into it and done again.
#include <cmath>

#include "base/elements.hpp"
#include "base/squaring_scale.hpp"
#include "cpu/axes/slices.hpp"
#include "cpu/elements/steps.hpp"

namespace ndx::cpu {
namespace {

constexpr DType wide = DType::float64;

/// The variance, or the square of the deviation or the norm.
NDArray mean_square(const abi::Reduce& reduce, const Slices& slices) {
  if (is_complex(slices.elements.dtype) && reduce.kind == abi::Reduction::norm) {
    const NDArray parts = slices.accumulate(Accumulation::squares, DType::complex128);
    NDArray both = slices.results(wide);
    apply_kernel(Operation::add, {{complex_part(parts, 0), wide}, {complex_part(parts, 1), wide}},
                 both);
    return both;
  }
  if (is_complex(slices.elements.dtype)) {
    NDArray real = mean_square(reduce, slices.of(slices.elements.part(0)));
    const NDArray imaginary = mean_square(reduce, slices.of(slices.elements.part(1)));
    apply_kernel(Operation::add, {{real, wide}, {imaginary, wide}}, real);
    return real;
  }
  if (reduce.kind == abi::Reduction::norm) return slices.accumulate(Accumulation::squares, wide);
  const auto divisor = static_cast<double>(std::max<Index>(slices.count() - reduce.ddof, 0));
  return slices.accumulate(Accumulation::squared_deviation, wide, divisor);
}

/// The squaring_scale of the largest number in each slice of `x`.
NDArray scales_of(const Slices& slices, const NDArray& x) {
  const auto sizes = [&](const void* const* inputs, void* output, Index count) {
    const auto* parts = static_cast<const double*>(inputs[0]);
    const Index step = is_complex(x.dtype()) ? 2 : 1;
    for (Index i = 0; i < count; ++i, parts += step) {
      static_cast<double*>(output)[i] =
          std::fmax(std::fmax(std::abs(parts[0]), std::abs(parts[step - 1])), 0);
    }
  };
  const LineFunction function = sizes;
  const Input input(x, x.dtype());
  NDArray scales =
      slices.of({function, {&input, 1}, x.shape(), wide}).accumulate(Accumulation::max, wide);
  transform<double>(scales, squaring_scale, scales);
  return scales;
}

/// `squares` holds the first try. Returns whether it has written `out`.
bool reduce_scaled(const abi::Reduce& reduce, const Slices& slices, const NDArray& squares,
                   const NDArray& out) {
  const bool is_root = reduce.kind != abi::Reduction::variance;
  // The root of a square that has underflowed would be in range.
  const double least = is_root ? 0x1p-900 : 0;
  if (holds_throughout(squares, [=](double x) { return x >= least && x < infinity; })) return false;
  const NDArray x = slices.stored();
  const NDArray scales = scales_of(slices, x);
  if (holds_throughout(scales, [](double scale) { return scale == 1; })) return false;

  const auto multiply = [&](const void* const* lines, void* output, Index count) {
    const Index step = is_complex(x.dtype()) ? 2 : 1;
    for (Index part = 0; part < step; ++part) {
      const double* from = static_cast<const double*>(lines[0]) + part;
      double* to = static_cast<double*>(output) + part;
      for (Index i = 0; i < count; ++i)
        to[i * step] = from[i * step] * static_cast<const double*>(lines[1])[i];
    }
  };
  const LineFunction function = multiply;
  const Input inputs[] = {{x, x.dtype()}, {scales, wide}};
  const Elements scaled(function, inputs, x.shape(), x.dtype());
  const auto pick = [=](double first, double again, double scale) {
    if (is_root) return scale == 1 ? std::sqrt(first) : std::sqrt(again) / scale;
    return first < infinity ? first : again / scale / scale;
  };
  transform<double>(out, pick, squares, mean_square(reduce, slices.of(scaled)), scales);
  return true;
}

}  // namespace

void reduce_squares(const abi::Reduce& reduce, const Slices& slices, const NDArray& out) {
  const NDArray squares = mean_square(reduce, slices);
  if (real_dtype(slices.elements.dtype) == wide && slices.count() > 0 &&
      reduce_scaled(reduce, slices, squares, out)) {
    return;
  }
  if (reduce.kind == abi::Reduction::variance) return copy_elements(squares, out);
  apply_kernel(Operation::sqrt, {{squares, wide}}, out);
}

}  // namespace ndx::cpu
