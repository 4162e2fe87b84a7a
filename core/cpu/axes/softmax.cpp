// softmax and its relatives. Each subtracts the maximum first, so that no exponential overflows.
#include "cpu/kernels/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "cpu/axes/slices.hpp"
#include "cpu/elements/steps.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

/// The passes are made over one slab at a time, which stays in the second-level cache.
constexpr Index slab_bytes = Index{128} << 10;

/// The dtype in which exponentials are taken.
DType exponential_dtype(DType dtype) { return working_dtype(promote_types(dtype, DType::float16)); }

NDArray as_working_floats(const NDArray& x) {
  const DType dtype = exponential_dtype(x.dtype());
  return x.dtype() == dtype ? x : copy_like(x, dtype);
}

NDArray shifted_by(const NDArray& x, const NDArray& shift) {
  NDArray shifted = allocate_like("softmax", x.shape(), x.dtype(), x.strides());
  apply_kernel(Operation::subtract, {{x, x.dtype()}, {shift, x.dtype()}}, shifted);
  return shifted;
}

/// A kernel that keeps the terms below 1, and makes the others 0.
template <class T>
void drop_ones(const void* const* inputs, void* output, Index count) {
  const auto* terms = static_cast<const T*>(inputs[0]);
#pragma omp simd
  for (Index i = 0; i < count; ++i) static_cast<T*>(output)[i] = terms[i] < 1 ? terms[i] : 0;
}

/// log(sum(terms)) in `dtype`, where the greatest term of each sum is 1. If the others add up to
/// less, and the `shift` that is to be added is small, they are summed again without it so as to
/// keep their digits. Before that, `pass_through` is to put the terms through a kernel.
NDArray log_of_sum(const Slices& slices, DType dtype, const NDArray& shift,
                   FunctionRef<void(kernels::Kernel)> pass_through) {
  NDArray total = slices.accumulate(Accumulation::sum, dtype);
  const NDArray is_near_one = slices.results(DType::float64);
  transform<double>(
      is_near_one, [](double sum, double by) { return sum < 2 && std::abs(by) < 2 ? 1.0 : 0.0; },
      total, shift);
  apply_kernel(Operation::log, {{total, dtype}}, total);
  if (holds_throughout(is_near_one, [](double flag) { return flag == 0; })) return total;

  pass_through(slices.elements.dtype == DType::float32 ? drop_ones<float> : drop_ones<double>);
  const NDArray rest = slices.accumulate(Accumulation::sum, dtype);
  apply_kernel(Operation::log1p, {{rest, dtype}}, rest);
  transform<double>(
      total, [](double flag, double a, double b) { return flag != 0 ? a : b; }, is_near_one, rest,
      total);
  return total;
}

/// The same for terms that are stored, and may be overwritten.
NDArray log_of_sum(const NDArray& terms, const AxisSet& axes, DType dtype, const NDArray& shift) {
  return log_of_sum({terms, axes}, dtype, shift, [&](kernels::Kernel kernel) {
    const Input input(terms, terms.dtype());
    map_elements(kernel, {&input, 1}, terms.dtype(), terms);
  });
}

void normalise_slab(const NDArray& slab, int axis, bool logarithmic, const NDArray& out) {
  const NDArray x = as_working_floats(slab);
  const DType dtype = x.dtype();
  const AxisSet axes(std::uint64_t{1} << axis);
  const NDArray shifted = shifted_by(x, Slices{x, axes}.accumulate(Accumulation::max, dtype));
  const NDArray terms = logarithmic ? allocate_twin(shifted, dtype) : shifted;
  apply_kernel(Operation::exp, {{shifted, dtype}}, terms);
  const NDArray totals = logarithmic ? log_of_sum(terms, axes, dtype, host_scalar(0, dtype))
                                     : Slices{terms, axes}.accumulate(Accumulation::sum, dtype);
  apply_kernel(logarithmic ? Operation::subtract : Operation::divide,
               {{shifted, dtype}, {totals, dtype}}, out);
}

/// Returns whether the axis makes packed rows for which there is a kernel.
bool normalise_rows(const NDArray& x, int axis, bool logarithmic, const NDArray& out) {
  const Index length = x.shape()[axis];
  const Index row_bytes = length * itemsize(x.dtype());
  const auto kernel = kernels::softmax_kernel(x.dtype(), length, logarithmic);
  if (kernel == nullptr || x.strides()[axis] != 1 || !have_same_layout(x, out) || !is_dense(out) ||
      row_bytes > slab_bytes)
    return false;
  const Index rows = x.size() / length;
  parallel_for(rows, threads_for(8 * rows * row_bytes), [&](Index first, Index end) {
    kernel(bytes_of(x) + first * row_bytes, bytes_of(out) + first * row_bytes, end - first, length);
  });
  return true;
}

void normalise(const NDArray& x, int axis, bool logarithmic, const NDArray& out) {
  if (x.size() == 0 || normalise_rows(x, axis, logarithmic, out)) return;
  int outer = axis;
  for (int other = 0; other < x.rank(); ++other) {
    if (x.shape()[other] > 1 && std::abs(x.strides()[other]) > std::abs(x.strides()[outer]))
      outer = other;
  }
  if (outer == axis) return normalise_slab(x, axis, logarithmic, out);
  const Index length = x.shape()[outer];
  const Index bytes = x.size() * itemsize(out.dtype());
  const Index thickness = std::max<Index>(1, slab_bytes / (bytes / length));
  parallel_for(divide_up(length, thickness), threads_for(bytes), [&](Index first, Index end) {
    for (Index start = first * thickness; start < end * thickness; start += thickness) {
      const Index count = std::min(thickness, length - start);
      normalise_slab(narrow(x, outer, start, count), axis, logarithmic,
                     narrow(out, outer, start, count));
    }
  });
}

}  // namespace

void run(const abi::Softmax& softmax, const Task& task) {
  normalise(task.input(), softmax.axis, softmax.logarithmic, task.output());
}

void reduce_exponentials(const Slices& slices, const NDArray& out) {
  if (slices.count() == 0) return fill_elements(-infinity, out);
  constexpr DType wide = DType::float64;
  const NDArray x = slices.stored();
  const DType dtype = exponential_dtype(x.dtype());
  const NDArray greatest = slices.of(x).accumulate(Accumulation::max, dtype);
  const NDArray shift = slices.results(dtype);
  transform<double>(
      shift, [](double most) { return std::isfinite(most) ? most : 0; }, greatest);

  const KernelChoice& exp = choose_kernel(Operation::exp, dtype);
  kernels::Kernel last_step = nullptr;
  const auto exponentials = [&](const void* const* lines, void* output, Index count) {
    const void* operands[] = {lines[0], lines[1]};
    if (x.dtype() != dtype) {
      kernels::cast_kernel(x.dtype(), dtype)(operands, output, count);
      operands[0] = output;
    }
    choose_kernel(Operation::subtract, dtype).kernel(operands, output, count);
    operands[0] = output;
    exp.kernel(operands, output, count);
    if (last_step != nullptr) last_step(operands, output, count);
  };
  const LineFunction function = exponentials;
  const Input inputs[] = {{x, x.dtype()}, {shift, dtype}};
  const auto logarithms = [&] {
    // Short slices are mostly summed twice, which repays storing their terms.
    if (slices.count() >= 16 || repeats_elements(x)) {
      return log_of_sum(slices.of({function, inputs, x.shape(), dtype, exp.weight}), wide, greatest,
                        [&](kernels::Kernel kernel) { last_step = kernel; });
    }
    const NDArray terms = allocate_like("logsumexp", x.shape(), dtype, x.strides());
    map_elements(function, inputs, dtype, terms, exp.weight);
    return log_of_sum(terms, slices.axes, wide, greatest);
  };
  apply_kernel(Operation::add, {{logarithms(), wide}, {shift, wide}}, out);
}

}  // namespace ndx::cpu
