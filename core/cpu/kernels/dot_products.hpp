// Many dot products, each too short to repay a call of the backend.
#pragma once

#include "cpu/kernels/products.hpp"

namespace ndx::kernels {

/// For products whose m and n are 1, with these operands; it needs no room. Null unless the dtype
/// is float32 or float64, k is moderate, and either the terms or the products lie side by side.
ProductKernel dot_kernel(DType, Index k, const MatrixRun& a, const MatrixRun& b);

}  // namespace ndx::kernels
