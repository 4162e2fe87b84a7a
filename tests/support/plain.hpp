// Reads arrays with nothing but their pointer and strides, so that expected values do not pass
// through the planner or the kernels.
#pragma once

#include <complex>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx::test {

/// Wide enough to hold any element exactly.
using Exact = std::complex<long double>;

inline constexpr DType every_dtype[] = {
    DType::boolean,  DType::int8,    DType::int16,   DType::int32,     DType::int64,
    DType::uint8,    DType::uint16,  DType::uint32,  DType::uint64,    DType::float16,
    DType::bfloat16, DType::float32, DType::float64, DType::complex64, DType::complex128};

/// The elements in C order, after broadcasting to `shape`.
std::vector<Exact> plain_values(const NDArray&, const Shape& shape);
std::vector<Exact> plain_values(const NDArray&);

/// Whether the array has this shape and exactly these real values in C order; NaN matches NaN.
bool holds(const NDArray&, const Shape& shape, const std::vector<long double>& values);

}  // namespace ndx::test
