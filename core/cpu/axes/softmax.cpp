// softmax and its relatives. Each subtracts the maximum first, so that no exponential overflows.
#include "cpu/kernels/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/elements.hpp"
#include "base/threads.hpp"
#include "cpu/axes/slices.hpp"
#include "cpu/elements/steps.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

/// The passes are made over one slab at a time, which stays in the second-level cache.
constexpr Index slab_bytes = Index{128} << 10;

/// The elements in the dtype in which their exponentials are taken.
NDArray as_working_floats(const NDArray& x) {
  const DType dtype = working_dtype(promote_types(x.dtype(), DType::float16));
  return x.dtype() == dtype ? x : copy_like(x, dtype);
}

NDArray shifted_by(const NDArray& x, const NDArray& shift) {
  NDArray shifted = allocate_like("softmax", x.shape(), x.dtype(), x.strides());
  apply_kernel(Operation::subtract, {{x, x.dtype()}, {shift, x.dtype()}}, shifted);
  return shifted;
}

/// log(sum(terms)) in `dtype`, where the greatest term of each sum is 1. If the others add up to
/// less, and the `shift` that is to be added is small, they are summed again without it so as to
/// keep their digits. The terms are overwritten.
NDArray log_of_sum(const NDArray& terms, const AxisSet& axes, DType dtype, const NDArray& shift) {
  const Slices slices{terms, axes};
  NDArray total = slices.accumulate(Accumulation::sum, dtype);
  const NDArray is_near_one = slices.results(DType::float64);
  transform<double>(
      is_near_one, [](double sum, double by) { return sum < 2 && std::abs(by) < 2 ? 1.0 : 0.0; },
      total, shift);
  apply_kernel(Operation::log, {{total, dtype}}, total);
  if (holds_throughout(is_near_one, [](double flag) { return flag == 0; })) return total;

  const auto below_one = [](auto x) { return x < 1 ? x : 0; };
  terms.dtype() == DType::float32 ? transform<float>(terms, below_one, terms)
                                  : transform<double>(terms, below_one, terms);
  const NDArray rest = slices.accumulate(Accumulation::sum, dtype);
  apply_kernel(Operation::log1p, {{rest, dtype}}, rest);
  transform<double>(
      total, [](double flag, double a, double b) { return flag != 0 ? a : b; }, is_near_one, rest,
      total);
  return total;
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
  constexpr DType wide = DType::float64;
  const NDArray x = as_working_floats(slices.stored());
  const NDArray greatest = slices.of(x).accumulate(Accumulation::max, x.dtype());
  const NDArray shift = slices.results(x.dtype());
  transform<double>(
      shift, [](double most) { return std::isfinite(most) ? most : 0; }, greatest);
  const NDArray terms = shifted_by(x, shift);
  apply_kernel(Operation::exp, {{terms, x.dtype()}}, terms);
  apply_kernel(Operation::add,
               {{log_of_sum(terms, slices.axes, wide, greatest), wide}, {shift, wide}}, out);
}

}  // namespace ndx::cpu
