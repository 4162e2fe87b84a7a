// Sums over axes, and diagonals.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/shapes.hpp"
#include "cpu/iterate/range_watch.hpp"
#include "cpu/kernels/scaled_sum.hpp"
#include "ndx/creation.hpp"
#include "ops/devices.hpp"
#include "ops/operands.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

/// Calls `visit(entry, place)` for each entry, whose place is its coordinates times the strides.
template <class Visit>
void for_places(const Coo& array, const Shape& strides, Visit visit) {
  const Index* index = elements(array.indices());
  const Index* steps = strides.begin();
  const int rank = array.rank();
  for (Index entry = 0, count = array.nnz(); entry < count; ++entry) {
    Index place = 0;
    for (int axis = 0; axis < rank; ++axis) place += steps[axis] * *index++;
    visit(entry, place);
  }
}

/// Adds the entries onto zeros of float64 or complex128, keeping what each addition rounds away.
void add_compensated(const Coo& array, const NDArray& terms, const Shape& strides,
                     const NDArray& result) {
  const NDArray lost = zeros_like(result);
  const Index parts = is_complex(result.dtype()) ? 2 : 1;
  for (Index part = 0; part < parts && array.nnz() > 0; ++part) {
    const double* values = elements<double>(terms) + part;
    double* sums = elements<double>(result) + part;
    double* errors = elements<double>(lost) + part;
    for_places(array, strides, [=](Index entry, Index place) {
      const double before = sums[place * parts];
      const double value = values[entry * parts];
      const double after = before + value;
      errors[place * parts] += kernels::rounding_error(before, value, after);
      sums[place * parts] = after;
    });
  }
  for (Index i = 0; i < result.size() * parts; ++i) {
    const double error = elements<double>(lost)[i];
    if (std::isfinite(error)) elements<double>(result)[i] += error;
  }
}

/// Works out again the sums of add_compensated that are not finite.
void add_scaled(const Coo& array, const NDArray& terms, const Shape& strides,
                const NDArray& result) {
  const Index parts = is_complex(result.dtype()) ? 2 : 1;
  std::vector<kernels::ScaledSum> sums(result.size() * parts);
  for_places(array, strides, [&](Index entry, Index place) {
    for (Index part = 0; part < parts; ++part)
      sums[place * parts + part].add(elements<double>(terms)[entry * parts + part]);
  });
  for (Index i = 0; i < std::ssize(sums); ++i) {
    double& sum = elements<double>(result)[i];
    if (!std::isfinite(sum)) sum = sums[i].value();
  }
}

}  // namespace

NDArray sum(const Coo& array, const Axes& axes, ReduceOptions options) {
  const AxisSet summed("sum", axes, array.rank());
  Shape shape;
  Shape kept_shape = array.shape();
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (summed.contains(axis)) kept_shape[axis] = 1;
    if (options.keepdims || !summed.contains(axis)) shape.push_back(kept_shape[axis]);
  }
  const DType dtype = ndx::sum(zeros({0}, array.dtype())).dtype();
  const DType wide = is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype;
  if (checked_count("sum", shape, wide) == 1) {
    return with_layout(ndx::sum(array.values()), shape, shape);
  }

  const NDArray sums = zeros_on_host("sum", shape, wide);
  Shape strides = dense_strides(kept_shape, Order::c);
  for (int axis = 0; axis < array.rank(); ++axis) strides[axis] *= summed.contains(axis) ? 0 : 1;
  const NDArray terms = packed(array.values(), wide);
  if (is_inexact(wide)) {
    cpu::RangeWatch watch(kernels::Hazard::overflow);
    watch.run([&] { add_compensated(array, terms, strides, sums); });
    if (watch.has_left_range()) add_scaled(array, terms, strides, sums);
  } else {
    for_places(array, strides, [&](Index entry, Index place) {
      elements<std::uint64_t>(sums)[place] += elements<std::uint64_t>(terms)[entry];
    });
  }
  return sent_home(as_dtype(sums, dtype));
}

NDArray diagonal(const Coo& matrix, Index offset) {
  require_matrix("diagonal", matrix.shape());
  const Index rows = matrix.shape()[0];
  const Index columns = matrix.shape()[1];
  const Index length =
      offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset);
  NDArray result = zeros_on_host("diagonal", {std::max<Index>(length, 0)}, matrix.dtype());
  const Index bytes = itemsize(matrix.dtype());
  const Index* index = elements(matrix.indices());
  for (Index entry = 0; entry < matrix.nnz(); ++entry, index += 2) {
    if (index[1] - index[0] != offset) continue;
    std::memcpy(bytes_of(result) + std::min(index[0], index[1]) * bytes,
                bytes_of(matrix.values()) + entry * bytes, bytes);
  }
  return stand_in(sent_home(std::move(result)));
}

}  // namespace ndx::sparse
