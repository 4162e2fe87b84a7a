#include "cpu/axes/slices.hpp"

#include <cmath>

#include "cpu/elements/steps.hpp"

namespace ndx::cpu {

Index Slices::count() const {
  Index count = 1;
  for (int axis = 0; axis < rank_of(elements.shape); ++axis) {
    if (axes.contains(axis)) count *= elements.shape[axis];
  }
  return count;
}

NDArray Slices::results(DType dtype) const {
  const NDArray& leader = *elements.leader;
  return allocate_like("reduce", with_ones(elements.shape, axes), dtype,
                       broadcast_strides(leader.shape(), leader.strides(), elements.shape));
}

NDArray Slices::stored() const {
  if (elements.function == nullptr) return *elements.leader;
  NDArray whole = allocate("reduce", elements.shape, elements.dtype);
  map_elements(*elements.function, elements.inputs, elements.dtype, whole);
  return whole;
}

void Slices::accumulate(Accumulation kind, const NDArray& out, double divisor) const {
  const bool is_sum = kind == Accumulation::sum;
  if (is_sum && is_complex(elements.dtype)) {
    if (reduce_elements(kernels::find_reducer(kind, elements.dtype), elements, axes, out, divisor))
      return;
    // Only real sums have a second try.
    for (const int part : {0, 1})
      of(elements.part(part)).accumulate(kind, complex_part(out, part), divisor);
    return;
  }
  const bool adds_floats = kind == Accumulation::squares ||
                           kind == Accumulation::squared_deviation ||
                           (is_sum && is_inexact(out.dtype()));
  const DType read = out.dtype() == DType::boolean                ? DType::boolean
                     : adds_floats && !is_inexact(elements.dtype) ? DType::float64
                                                                  : elements.dtype;
  if (reduce_elements(kernels::find_reducer(kind, read), elements, axes, out, divisor)) return;

  // Sums that stayed in range keep their bits.
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (is_sum && holds_throughout(copy_like(out, DType::float64), is_finite)) return;
  const NDArray again = is_sum ? results(out.dtype()) : out;
  reduce_elements(kernels::scaled_reducer(kind), elements, axes, again, divisor);
  if (is_sum)
    transform<double>(
        out, [&](double x, double y) { return is_finite(x) ? x : y; }, out, again);
}

NDArray Slices::accumulate(Accumulation kind, DType result, double divisor) const {
  NDArray out = results(result);
  accumulate(kind, out, divisor);
  return out;
}

}  // namespace ndx::cpu
