// The default rank of lstsq, gelsd, pinv and matrix_rank. A cut-off on a matrix's own singular
// values takes a short column for noise, and must grow with the rows to clear the vendor's errors.
// So it gives only a first verdict. Where that is in doubt, the matrix is looked at again in double
// precision, with its columns scaled to one length and with a cut-off that does not grow.
#pragma once

#include <optional>

#include "ndx/creation.hpp"
#include "ops/linalg/call.hpp"

namespace ndx::dense {

/// The cut-off of the first verdict, relative to the largest singular value. `given` is the dtype
/// that the elements were rounded to, which may be narrower than the matrix's.
double first_rtol(const Matrix& a, DType given);

/// For each size, the power of two at or below it, as float64; 1 for 0 and NaN.
NDArray binary_units(const NDArray& sizes);

/// The conjugate transpose of each matrix; a view if they are real.
NDArray adjoint(const NDArray&);

/// The pseudo-inverse in factors. It may overflow where its product with B does not.
struct ScaledInverse {
  NDArray whole() const;
  NDArray times(const NDArray& b) const;

  Index rank;
  NDArray left, right;
  /// Columns that divide the rows of the solution, and those of B.
  NDArray solution_units = scalar(1.0), given_units = scalar(1.0);
};

class RankReview {
public:
  /// `a` is finite and `s` holds its singular values. Of a Hermitian matrix only the lower triangle
  /// is read, and the eigenvalues will do.
  RankReview(const Request&, const Matrix& a, const Matrix& s, DType given,
             bool is_hermitian = false);

  Index rank() const;
  /// Nothing if what follows from the first verdict stands.
  std::optional<ScaledInverse> inverse() const;

private:
  /// The whole matrix in double precision.
  NDArray widened() const;
  bool is_full() const { return first_rank_ == std::min(a_.rows, a_.columns); }

  Request request_;
  Matrix a_;
  bool is_hermitian_;
  double rtol_;  // of the second look
  Index first_rank_ = 0;
  double largest_ = 0;
  double least_kept_;
  double largest_dropped_ = 0;
};

}  // namespace ndx::dense
