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
#include "ops/reduce/reduced_axes.hpp"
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

template <class Visit>
void for_places(const Csr& matrix, const Shape& strides, Visit visit) {
  const Index* pointers = elements(matrix.pointers());
  const Index* columns = elements(matrix.columns());
  const Index down = strides[0];
  const Index across = strides[1];
  if (down == 0) {
    for (Index entry = 0, count = matrix.nnz(); entry < count; ++entry)
      visit(entry, columns[entry] * across);
    return;
  }
  for (Index row = 0, rows = matrix.shape()[0]; row < rows; ++row) {
    for (Index entry = pointers[row], end = pointers[row + 1]; entry < end; ++entry)
      visit(entry, row * down + columns[entry] * across);
  }
}

/// Adds the entries onto zeros of float64 or complex128, keeping what each addition rounds away.
template <Index parts, class Sparse>
void add_compensated(const Sparse& array, const NDArray& terms, const Shape& strides,
                     const NDArray& result) {
  const NDArray lost = zeros_on_host("sum", result.shape(), result.dtype());
  const double* values = elements<double>(terms);
  double* sums = elements<double>(result);
  double* errors = elements<double>(lost);
  for_places(array, strides, [=](Index entry, Index place) {
    for (Index part = 0; part < parts; ++part) {
      const double before = sums[place * parts + part];
      const double value = values[entry * parts + part];
      const double after = before + value;
      errors[place * parts + part] += kernels::rounding_error(before, value, after);
      sums[place * parts + part] = after;
    }
  });
  for (Index i = 0, count = result.size() * parts; i < count; ++i)
    sums[i] += std::isfinite(errors[i]) ? errors[i] : 0;
}

/// Works out again the sums of add_compensated that are not finite.
template <class Sparse>
void add_scaled(const Sparse& array, const NDArray& terms, const Shape& strides,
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

template <class Sparse>
NDArray sum_entries(const Sparse& array, const Axes& axes, ReduceOptions options) {
  const int rank = rank_of(array.shape());
  const AxisSet summed("sum", axes, rank);
  Shape shape;
  Shape kept_shape = array.shape();
  for (int axis = 0; axis < rank; ++axis) {
    if (summed.contains(axis)) kept_shape[axis] = 1;
    if (options.keepdims || !summed.contains(axis)) shape.push_back(kept_shape[axis]);
  }
  const DType dtype = sum_dtype(array.dtype());
  const DType wide = is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype;
  if (checked_count("sum", shape, wide) == 1) {
    return with_layout(ndx::sum(array.values()), shape, shape);
  }

  const NDArray sums = zeros_on_host("sum", shape, wide);
  Shape strides = dense_strides(kept_shape, Order::c);
  for (int axis = 0; axis < rank; ++axis) strides[axis] *= summed.contains(axis) ? 0 : 1;
  const NDArray terms = packed(array.values(), wide);
  if (is_inexact(wide)) {
    const auto add = is_complex(wide) ? add_compensated<2, Sparse> : add_compensated<1, Sparse>;
    cpu::RangeWatch watch(kernels::Hazard::overflow);
    watch.run([&] { add(array, terms, strides, sums); });
    if (watch.has_left_range()) add_scaled(array, terms, strides, sums);
  } else {
    auto* totals = elements<std::uint64_t>(sums);
    const auto* values = elements<std::uint64_t>(terms);
    for_places(array, strides, [=](Index entry, Index place) { totals[place] += values[entry]; });
  }
  return sent_home(as_dtype(sums, dtype));
}

}  // namespace

NDArray sum(const Coo& array, const Axes& axes, ReduceOptions options) {
  return sum_entries(array, axes, options);
}

NDArray sum(const Csr& matrix, const Axes& axes, ReduceOptions options) {
  return sum_entries(matrix, axes, options);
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
