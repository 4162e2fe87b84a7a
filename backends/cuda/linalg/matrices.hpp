// Batches of matrices as NVIDIA's libraries want them. A batch is packed if its matrices are
// column-major and follow each other in C order.
#pragma once

#include "launch/expression.hpp"
#include "runtime/library.hpp"

namespace ndx::cuda {

/// That may be added one after another in single precision.
inline constexpr Int most_single_terms = 8192;

/// The dtype in which to make orthogonal factors, whose sums run along a side.
DType factoring_dtype(const Tensor& matrices);

/// The shape without its last two axes, and with `more` in their place.
Sizes batch_shape(const Tensor& matrices, std::initializer_list<Int> more = {});
Int batch_size(const Tensor& matrices);

/// Where item i of a batch starts, whose items have that many axes.
Address item(const Tensor& batch, Int i, int item_rank = 2);
/// On the GPU, those of all packed matrices, once they are broadcast to the shape of a batch.
Tensor item_addresses(Gpu& gpu, const Tensor& matrices, const Sizes& batch);

/// A new packed batch.
/// \{
Tensor new_matrices(Gpu& gpu, DType dtype, Sizes shape);
Tensor packed(Gpu& gpu, const Tensor& matrices);
/// \}

/// The elements of one triangle and zeros, with these on the diagonal.
enum class OnDiagonal { elements, ones, real_parts };
Expression triangle(Gpu& gpu, const Tensor& matrices, abi::Uplo uplo,
                    OnDiagonal diagonal = OnDiagonal::elements);
/// Ones where the column is the row's entry of `columns`, which is (..., rows).
Expression permutation(Gpu& gpu, const Tensor& columns, Int width);

/// These wait for the GPU, and decline. The CPU then reports a bad value, or takes the care with
/// extreme ones that NVIDIA's libraries do not promise.
/// \{
/// Each matrix is finite, and so scaled that its squares stay in range.
void require_ordinary(Gpu& gpu, const Tensor& matrices);
void require_finite(Gpu& gpu, const Tensor& array);
/// Each element of the diagonals has a reciprocal in range.
void require_ordinary_pivots(Gpu& gpu, const Tensor& matrices);
/// Each is 0, as LAPACK's INFO is after success.
void require_success(Gpu& gpu, const Tensor& infos);
/// \}

/// Declines empty matrices, and many small ones if each needs calls of its own.
void require_worthwhile(const Tensor& matrices, bool has_batched_routine);

}  // namespace ndx::cuda
