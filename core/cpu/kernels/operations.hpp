// The kernels of element-wise operations. A row of ndx/abi/operations.hpp has a struct of its name
// in the kernel file of its group.
#pragma once

#include "ndx/shape.hpp"
#include "primitives/operations.hpp"

namespace ndx::kernels {

/// Computes `count` contiguous results from as many contiguous elements of each input. The output
/// is either apart from an input or the very same elements.
using Kernel = void (*)(const void* const* inputs, void* output, Index count);

/// The kernel that reads `dtype`, or null. `where` reads its choices so, and `convert` has none.
Kernel find_kernel(Operation, DType dtype);

/// The comparison of two different dtypes among int64, uint64 and float64.
Kernel mixed_comparison_kernel(Operation, DType a, DType b);

/// Converts as base/elements.hpp says; between equal dtypes it copies.
Kernel cast_kernel(DType from, DType to);

/// Whether `count` elements of float32 or float64, `stride` elements apart, are all finite.
using FiniteCheck = bool (*)(const void* data, Index count, Index stride);
FiniteCheck finite_check(DType);

/// The parts of find_kernel, one for each group of operations; null for another group's.
Kernel arithmetic_kernel(Operation, DType);
Kernel order_kernel(Operation, DType);
Kernel logic_kernel(Operation, DType);
Kernel math_kernel(Operation, DType);

}  // namespace ndx::kernels
