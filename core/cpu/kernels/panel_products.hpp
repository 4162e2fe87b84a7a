// Matrix products that ndx makes from packed panels: those of integers, which no backend has, and
// those of a few long rows with themselves, which backends neither halve nor share among threads.
#pragma once

#include "cpu/kernels/products.hpp"

namespace ndx::kernels {

/// The working memory that either kernel needs at most.
inline constexpr Index panel_room = Index{288} << 10;

/// Adds A B to C, for one product in any layouts. Null for other dtypes than the integers, and
/// where plain loops are faster.
ProductKernel integer_panel_kernel(DType, Index m, Index n, Index k);

inline constexpr Index most_gram_rows = 128;

/// Adds the lower triangle of A A^T, for an A of n x k, to that of `totals`, which is n x n in C
/// order. The other triangle is undefined. Each element is summed alike in every layout.
using GramKernel = void (*)(const MatrixRun& a, Index n, Index k, double* totals, void* room);

/// Null if the dtype is not float32 or float64, or if a backend would be faster.
GramKernel gram_kernel(DType, Index n, Index k);

}  // namespace ndx::kernels
