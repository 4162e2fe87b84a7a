// The eigenvalue solvers behind both Lapack and linalg, which work as those of factor.hpp do.
#pragma once

#include "cpu/linalg/factor.hpp"

namespace ndx::dense {

/// The symmetric and the generalised symmetric problem.
class HermitianSolver {
public:
  HermitianSolver(const Call& call, Index n, Uplo uplo, abi::EigenJob job)
      : call_(call),
        uplo_(uplo),
        job_(job),
        work_(call, n, n),
        values_(call.operation, real_dtype(call.dtype), n) {}

  void solve(const Matrix& a, Position position = {}) const {
    if (a.empty()) return;
    work_.load(call_, "a", a, part_of(uplo_), position);
    const abi::Int info = call_(
        abi::Syevd<>{job_, to_abi(uplo_), a.rows, work_.data, work_.column_stride, values_.data});
    require_converged(call_, info, position);
  }

  /// `type` is LAPACK's itype.
  void solve(const Matrix& a, const Matrix& b, Index type) const {
    if (a.empty()) return;
    const Workpiece metric(call_, b.rows, b.rows);
    work_.load(call_, "a", a, part_of(uplo_));
    metric.load(call_, "b", b, part_of(uplo_));
    const abi::Int info =
        call_(abi::Sygvd<>{type, job_, to_abi(uplo_), a.rows, work_.data, work_.column_stride,
                           metric.data, metric.column_stride, values_.data});
    if (info > a.rows) fail_indefinite(call_, "b", info - a.rows);
    require_converged(call_, info);
    if (!all_finite(values_)) fail_overflow(call_);
  }

  const Matrix& values() const { return values_; }
  /// Only for EigenJob::vectors.
  const Matrix& vectors() const { return work_; }

private:
  Call call_;
  Uplo uplo_;
  abi::EigenJob job_;
  Workpiece work_;
  OwnedMatrix values_;
};

/// The values and the vectors are complex.
class GeneralSolver {
public:
  GeneralSolver(const Context& context, Index n, bool with_left, bool with_right)
      : call_(context, Routine::geev),
        work_(call_, n, n),
        values(context.operation, complex_dtype(context.dtype), n),
        left(context.operation, values.dtype, n, with_left ? n : 0),
        right(context.operation, values.dtype, n, with_right ? n : 0) {}

  void solve(const Matrix& a, Position position = {}) const {
    if (a.empty()) return;
    work_.load(call_, "a", a, Part::whole, position);
    const abi::Int info = call_(abi::Geev<>{
        a.rows, work_.data, work_.column_stride, values.data, left.empty() ? nullptr : left.data,
        left.column_stride, right.empty() ? nullptr : right.data, right.column_stride});
    require_converged(call_, info, position);
  }

private:
  Call call_;
  Workpiece work_;

public:
  OwnedMatrix values, left, right;
};

}  // namespace ndx::dense
