// The default rank of lstsq, gelsd, pinv and matrix_rank. A cut-off on a matrix's own singular
// values takes a short column for noise, and must grow with the rows to clear the vendor's errors.
// So it gives only a first verdict. Where that is in doubt, the matrix is looked at again in double
// precision, with its columns scaled to one length and with a cut-off that does not grow.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ndx/creation.hpp"

namespace ndx::dense {

/// The cut-off of the first verdict, relative to the largest singular value. `given` is the dtype
/// that the elements were rounded to, which may be narrower than the matrix's.
double first_rtol(const NDArray& a, DType given);
/// The caller's own cut-off, which must not be NaN, or else that one.
double first_rcond(std::string_view operation, std::optional<double> rcond, const NDArray& a,
                   DType given);

/// For each size, the power of two at or below it, as float64; 1 for 0 and NaN.
NDArray binary_units(const NDArray& sizes);

/// The pseudo-inverse in factors. It may overflow where its product with B does not.
struct ScaledInverse {
  NDArray whole() const;
  NDArray times(const NDArray& b) const;

  Index rank;
  NDArray left, right;
  /// Columns that divide the rows of the solution, and those of B.
  NDArray solution_units = scalar(1.0), given_units = scalar(1.0);
};

/// A batch of whole matrices in double precision, with the lengths of their columns, and of their
/// rows unless they are tall.
struct MeasuredBatch {
  NDArray a;
  std::vector<double> columns, rows;
};

/// It reads the singular values of a batch back, and the lengths of its lines once a matrix is in
/// doubt. Most doubts end there; only the others cost work for each matrix.
class RankReview {
public:
  /// The matrices of `a` are finite and not empty, and `s` holds their singular values. Of
  /// Hermitian ones only the lower triangle is read, and the eigenvalues will do.
  RankReview(const NDArray& a, const NDArray& s, DType given, bool is_hermitian = false);

  /// Of the matrix at `index`, counted in C order.
  Index rank(Index index);
  /// Nothing if what follows from the first verdict stands.
  std::optional<ScaledInverse> inverse(Index index);

private:
  struct Verdict;

  Verdict first_verdict(Index index) const;
  const MeasuredBatch& measured();

  NDArray a_;
  bool is_hermitian_;
  Index k_;
  std::vector<double> values_;
  double first_rtol_, second_rtol_;
  std::optional<MeasuredBatch> measured_;
};

}  // namespace ndx::dense
