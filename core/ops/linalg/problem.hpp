// The arguments of a function of linalg, and the primitives that several of those share.
#pragma once

#include <optional>
#include <string_view>

#include "array/access.hpp"
#include "base/message.hpp"
#include "ndx/linalg.hpp"
#include "ops/copying.hpp"
#include "primitives/matrices.hpp"

namespace ndx::dense {

/// The dtype in which linalg works on `dtype`.
constexpr DType factor_dtype(DType dtype) {
  return is_inexact(dtype) ? working_dtype(dtype) : DType::float64;
}

/// The matrices that a function of linalg was given, in the dtype in which it works.
struct Problem {
  enum class Kind { any, square };

  /// `other` is the dtype of a second argument, if there is one.
  Problem(std::string_view name, const NDArray& matrices, Kind, std::optional<DType> other = {});

  /// A result with the batch's axes and then these.
  NDArray result(const Shape& core, DType type) const {
    return allocate(operation, joined(batch, core), type);
  }
  NDArray result(const Shape& core) const { return result(core, dtype); }

  std::string_view operation;
  DType dtype;
  NDArray a;
  Shape batch;
  Index m = 0, n = 0;
  Index k = 0;  ///< min(m, n)
};

/// A view of the matrix at `index`, counted in C order through a batch to which the array's own
/// broadcasts.
NDArray matrix_in(const NDArray&, const Shape& batch, Index index);

/// The conjugate transpose of each matrix; a view if they are real.
NDArray adjoint(const NDArray&);

/// Functions of linalg, under the problem's name.
/// \{
NDArray singular_values(const Problem&);
linalg::Svd svd(const Problem&, linalg::SvdOptions = {});
NDArray hermitian_eigenvalues(const Problem&, Uplo);
linalg::Eigh eigh(const Problem&, Uplo);
NDArray inverse(const Problem&, abi::Solve = {});
/// \}

}  // namespace ndx::dense
