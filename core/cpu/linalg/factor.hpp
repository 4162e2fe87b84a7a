// The factorisations behind both Lapack and linalg. The classes hold the scratch memory for one
// size, so that a batch reuses it. They read their input, of any layout, before they write
// anything.
#pragma once

#include <vector>

#include "cpu/linalg/checks.hpp"

namespace ndx::dense {

/// A copy that a routine may destroy.
class Workpiece : public OwnedMatrix {
public:
  /// Refuses sizes that are too large for `call`.
  Workpiece(const Call& call, Index height, Index width);
  /// Copies the part, and refuses values in it that are not finite.
  void load(const Context&, std::string_view name, const Matrix& source, Part = Part::whole,
            Position = {}) const;
};

class LuFactors {
public:
  LuFactors(const Context&, Index m, Index n);
  /// Returns whether A is regular.
  bool factor(const Matrix& a, Position);

  const Call getrf;
  const Workpiece lu;
  std::vector<Index> pivots;
};
/// Writes P, L and U.
void unpack_lu(const Matrix& lu, const Index* pivots, const Matrix& p, const Matrix& l,
               const Matrix& u);

/// Replaces the first `k` reflectors in `a` by the same columns of Q; `call` is orgqr or ungqr.
void expand_reflectors(const Call& call, const Matrix& a, Index k, const Matrix& tau);

class QrFactors {
public:
  /// Q will have `q_columns`. With `pivoted` it runs geqp3.
  QrFactors(const Context&, Index m, Index n, Index q_columns, bool pivoted = false);
  /// `r` has min(m, n) rows or more. Returns Q, which lasts until the next call.
  Matrix factor(const Matrix& a, const Matrix& r, Position = {});

  std::vector<Index> permutation;

private:
  Call call_;
  Workpiece work_;
  OwnedMatrix tau_;
  Index q_columns_;
};

class SvdFactors {
public:
  /// U will have `u_columns` and VT `vt_rows`, either of which may be 0. `routine` is gesdd or
  /// gesvd.
  SvdFactors(const Context&, Routine routine, Index m, Index n, Index u_columns, Index vt_rows);
  /// Leaves the results in s(), u() and vt().
  void factor(const Matrix& a, Position = {}) const;

  const Matrix& s() const { return s_; }
  Matrix u() const { return u_.column_range(0, u_columns_); }
  Matrix vt() const { return vt_.row_range(0, vt_rows_); }

private:
  Call call_;
  bool is_gesdd_;
  Index u_columns_, vt_rows_;
  abi::SvdJob job_u_, job_vt_;
  Workpiece work_;
  OwnedMatrix s_, u_, vt_;
};

class LeastSquares {
public:
  /// `routine` is gels or gelsd.
  LeastSquares(const Context&, Routine routine, Index m, Index n, Index columns);
  /// Returns the rank, and leaves the results in x() and, for gelsd, s(). Only gelsd uses `rcond`,
  /// which is as in abi::Lstsq.
  Index solve(const Matrix& a, const Matrix& b, double rcond, Position = {}) const;

  Matrix x() const { return b_.block(0, 0, a_.columns, columns_); }
  const Matrix& s() const { return s_; }

private:
  Call call_;
  bool by_svd_;
  Index columns_;
  Workpiece a_, b_;
  OwnedMatrix s_;
};

}  // namespace ndx::dense
