// The factorisations behind both Lapack and linalg. The classes hold the scratch memory for one
// size, so that a batch reuses it. They read their input, of any layout, before they write
// anything.
#pragma once

#include <vector>

#include "ndx/linalg.hpp"
#include "ops/linalg/batch.hpp"
#include "ops/linalg/checks.hpp"
#include "ops/linalg/multiply.hpp"

namespace ndx::dense {

/// The dtype in which linalg works on `dtype`.
constexpr DType factor_dtype(DType dtype) {
  return is_inexact(dtype) ? working_dtype(dtype) : DType::float64;
}
constexpr DType complex_dtype(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? DType::complex64 : DType::complex128;
}

/// The matrices that a function of linalg was given, in the dtype in which it works.
class Problem : public Request {
public:
  enum class Kind { any, square };

  /// `other` is the dtype of a second argument, if there is one.
  Problem(std::string_view name, const NDArray& matrices, Kind, std::optional<DType> other = {});

  /// A result with the batch's axes and then these.
  NDArray result(const Shape& core, DType type) const {
    has_output_ = has_output_ || std::find(core.begin(), core.end(), 0) == core.end();
    return allocate(operation, joined(batch, core), type);
  }
  NDArray result(const Shape& core) const { return result(core, dtype); }
  Stack stack(const NDArray& array, int core_rank = 2) const { return {array, batch, core_rank}; }
  /// Once the results exist. With nothing to read or write it visits nothing, however long the
  /// batch is.
  void for_each_range(FunctionRef<void(Index, Index)> body) const {
    if (k == 0 && !has_output_) return;
    dense::for_each_range(backend, batch, m, n, std::max(m, n), body);
  }
  /// Whether a backend's long sums in single precision have drifted, which shows in `factors`,
  /// whose norm over the last `core_rank` axes should be that of the matrix.
  bool has_drifted(const NDArray& factors, int core_rank) const;
  /// The same problem in double precision.
  Problem widened() const { return {operation, a, Kind::any, DType::float64}; }
  Position position(Index i) const { return {&batch, i}; }

  NDArray a;
  Shape batch;
  Index m = 0, n = 0;
  Index k = 0;  ///< min(m, n)

private:
  mutable bool has_output_ = false;
};

/// A copy that a routine may destroy.
class Workpiece : public OwnedMatrix {
public:
  /// Refuses sizes that are too large for `call`.
  Workpiece(const Call& call, Index height, Index width);
  /// Copies the part, and refuses values in it that are not finite.
  void load(const Request&, std::string_view name, const Matrix& source, Part = Part::whole,
            Position = {}) const;
};

class LuFactors {
public:
  LuFactors(const Request&, Index m, Index n);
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
  QrFactors(const Request&, Index m, Index n, Index q_columns, bool pivoted = false);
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
  SvdFactors(const Request&, Routine routine, Index m, Index n, Index u_columns, Index vt_rows);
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
/// linalg::svd, under the problem's name. With SvdJob::none, U and VT have no elements.
linalg::Svd svd(const Problem&, abi::SvdJob);
/// linalg::eigh likewise.
linalg::Eigh eigh(const Problem&, Uplo, abi::EigenJob);

class LeastSquares {
public:
  /// `routine` is gels or gelsd. `given` is the dtype that the matrices came in, if it is narrower.
  LeastSquares(const Request&, Routine routine, Index m, Index n, Index columns,
               std::optional<DType> given = {});
  /// Returns the rank, and leaves the results in x() and, for gelsd, s().
  Index solve(const Matrix& a, const Matrix& b, std::optional<double> rcond, Position = {}) const;

  Matrix x() const { return b_.block(0, 0, a_.columns, columns_); }
  const Matrix& s() const { return s_; }

private:
  Call call_;
  bool by_svd_;
  DType given_;
  Index columns_;
  Workpiece a_, b_;
  OwnedMatrix s_;
};

/// What becomes of a singular matrix.
enum class Singular { refuse, give_nan };
/// linalg::inv, under the problem's name.
NDArray inverse(const Problem&, Singular);

}  // namespace ndx::dense
