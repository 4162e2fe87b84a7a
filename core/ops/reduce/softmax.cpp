// softmax and its relatives. Each subtracts the maximum first, so that no exponential overflows.
#include <algorithm>
#include <cstdlib>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/softmax.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/reductions.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduction.hpp"

namespace ndx {
namespace {

using kernels::Reduction;

/// The passes are made over one slab at a time, which stays in the second-level cache.
constexpr Index slab_bytes = Index{128} << 10;

DType result_dtype(std::string_view operation, const NDArray& x) {
  if (is_complex(x.dtype())) {
    fail<DTypeError>(operation, "not defined for ", x.dtype(), "; take real() or abs() first");
  }
  return inexact_dtype(x.dtype());
}

template <class T>
void keep_below_one(const void* const* inputs, void* output, Index count) {
  const T* from = static_cast<const T*>(inputs[0]);
  T* to = static_cast<T*>(output);
#pragma omp simd
  for (Index i = 0; i < count; ++i) to[i] = from[i] < 1 ? from[i] : 0;
}

/// log(sum(terms)) in `dtype`, where the greatest term of each sum is 1. If the others add up to
/// less, and `is_wanted` holds there, they are summed again without it so as to keep their digits.
/// The terms are overwritten.
NDArray log_of_sum(const ReductionCall& call, const NDArray& terms, DType dtype,
                   const Operand& is_wanted) {
  const NDArray total = call.reduce(Reduction::sum, terms, dtype);
  const NDArray is_near_one = logical_and(total < 2, is_wanted);
  if (!any_of(is_near_one)) return log(total);
  const Input input(terms, terms.dtype());
  const kernels::Kernel drop_ones =
      terms.dtype() == DType::float32 ? &keep_below_one<float> : &keep_below_one<double>;
  map_elements(drop_ones, {&input, 1}, terms.dtype(), terms);
  return where(is_near_one, log1p(call.reduce(Reduction::sum, terms, dtype)), log(total));
}

void normalise_slab(const NDArray& slab, int axis, bool logarithmic, const NDArray& out) {
  const NDArray x = as_dtype(slab, working_dtype(inexact_dtype(slab.dtype())));
  const NDArray shifted = x - max(x, axis, {.keepdims = true});
  if (logarithmic) {
    const ReductionCall call("log_softmax", x.shape(), axis);
    return subtract(shifted, log_of_sum(call, exp(shifted), x.dtype(), true), out);
  }
  exp(shifted, shifted);
  divide(shifted, sum(shifted, axis, {.keepdims = true}), out);
}

/// Returns whether the axis makes packed rows for which there is a kernel.
bool normalise_rows(const NDArray& x, int axis, bool logarithmic, const NDArray& out) {
  const Index length = x.shape()[axis];
  const Index row_bytes = length * itemsize(x.dtype());
  const auto kernel = kernels::softmax_kernel(x.dtype(), length, logarithmic);
  if (kernel == nullptr || x.strides()[axis] != 1 || x.strides() != out.strides() ||
      row_bytes > slab_bytes)
    return false;
  const Index rows = x.size() / length;
  parallel_for(rows, threads_for(8 * rows * row_bytes), [&](Index first, Index end) {
    kernel(bytes_of(x) + first * row_bytes, bytes_of(out) + first * row_bytes, end - first, length);
  });
  return true;
}

/// `out` is dense, and apart from `x`.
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

NDArray normalised(std::string_view operation, const NDArray& x, int axis, bool logarithmic) {
  axis = resolve_axis(operation, axis, x.rank());
  NDArray result = allocate_like(operation, x.shape(), result_dtype(operation, x), x.strides());
  normalise(x, axis, logarithmic, result);
  return result;
}

NDArray compute_logsumexp(const ReductionCall& call, const NDArray& input, ReduceOptions) {
  const DType dtype = result_dtype(call.name(), input);
  const NDArray x = as_dtype(input, working_dtype(dtype));
  const NDArray greatest = call.reduce(Reduction::max, x, x.dtype());
  const NDArray shift = where(isfinite(greatest), greatest, 0);
  const NDArray terms = x - shift;
  exp(terms, terms);
  // Beside a larger shift those digits would be lost again.
  return as_dtype(log_of_sum(call, terms, DType::float64, abs(greatest) < 2) + shift, dtype);
}

}  // namespace

NDArray softmax(const NDArray& x, int axis) { return normalised("softmax", x, axis, false); }

NDArray log_softmax(const NDArray& x, int axis) { return normalised("log_softmax", x, axis, true); }

void softmax(const NDArray& x, int axis, Destination out) {
  deliver_exactly("softmax", softmax(x, axis), out);
}

void log_softmax(const NDArray& x, int axis, Destination out) {
  deliver_exactly("log_softmax", log_softmax(x, axis), out);
}

NDX_DEFINE_REDUCTION(logsumexp, ReduceOptions)

}  // namespace ndx
