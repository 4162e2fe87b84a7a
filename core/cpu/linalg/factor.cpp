#include "cpu/linalg/factor.hpp"

#include <limits>
#include <numeric>

#include "ndx/sdk/pivots.hpp"

namespace ndx::dense {
namespace {

/// The height, once the backend is known to take both sizes.
Index fitting_height(const Call& call, Index height, Index width) {
  call.require_fit({nullptr, call.dtype, height, width, 1, 1});
  return height;
}

abi::SvdJob job_for(Index vectors, Index k) {
  return vectors == 0 ? abi::SvdJob::none : vectors == k ? abi::SvdJob::thin : abi::SvdJob::full;
}

Index vectors_of(abi::SvdJob job, Index k, Index order) {
  return job == abi::SvdJob::none ? 0 : job == abi::SvdJob::thin ? k : order;
}

}  // namespace

Workpiece::Workpiece(const Call& call, Index height, Index width)
    : OwnedMatrix(call.operation, call.dtype, fitting_height(call, height, width), width) {}

void Workpiece::load(const Context& context, std::string_view name, const Matrix& source, Part part,
                     Position position) const {
  copy_requiring_finite(context, name, source, block(0, 0, source.rows, source.columns), part,
                        position);
}

LuFactors::LuFactors(const Context& context, Index m, Index n)
    : getrf(context, Routine::getrf), lu(getrf, m, n), pivots(std::min(m, n)) {}

bool LuFactors::factor(const Matrix& a, Position position) {
  if (a.empty()) return true;
  lu.load(getrf, "a", a, Part::whole, position);
  getrf(abi::Getrf<>{lu.rows, lu.columns, lu.data, lu.column_stride, pivots.data()});
  if (find_extreme_on_diagonal(lu) >= 0) {
    // A backend cannot foresee every such pivot, and by then has overwritten the matrix.
    lu.load(getrf, "a", a, Part::whole, position);
    visit_blas_type(lu.dtype, [&]<class T>(T) {
      sdk::factor_by_division(
          abi::Getrf<T>{lu.rows, lu.columns, &lu.at<T>(0), lu.column_stride, pivots.data()});
    });
  }
  if (find_non_finite_on_diagonal(lu) >= 0) fail_overflow(getrf, position);
  return find_zero_on_diagonal(lu) < 0;
}

void unpack_lu(const Matrix& lu, const Index* pivots, const Matrix& p, const Matrix& l,
               const Matrix& u) {
  const Index k = u.rows;
  copy_triangle(lu.column_range(0, k), l, Uplo::lower);
  set_unit_diagonal(l);
  copy_triangle(lu.row_range(0, k), u, Uplo::upper);
  std::vector<Index> source(lu.rows);
  std::iota(source.begin(), source.end(), 0);
  for (Index i = 0; i < k; ++i) std::swap(source[i], source[pivots[i]]);
  set_zero(p);
  for (Index i = 0; i < lu.rows; ++i) set_unit_diagonal(p.block(source[i], i, 1, 1));
}

void expand_reflectors(const Call& call, const Matrix& a, Index k, const Matrix& tau) {
  if (k == 0) return set_identity(a);
  const Staged sa(call, a, Form::columns);
  const Staged st(call, tau, Form::columns);
  call(abi::Orgqr<>{a.rows, a.columns, k, sa.data(), sa.step(), st.data()});
  sa.commit();
}

QrFactors::QrFactors(const Context& context, Index m, Index n, Index q_columns, bool pivoted)
    : permutation(pivoted ? n : 0),
      call_(context, pivoted ? Routine::geqp3 : Routine::geqrf),
      work_(call_, m, std::max(n, q_columns)),
      tau_(context.operation, context.dtype, std::min(m, n)),
      q_columns_(q_columns) {}

Matrix QrFactors::factor(const Matrix& a, const Matrix& r, Position position) {
  work_.load(call_, "a", a, Part::whole, position);
  set_zero(work_.column_range(a.columns, work_.columns - a.columns));
  if (a.empty()) {
    std::iota(permutation.begin(), permutation.end(), 0);
  } else if (permutation.empty()) {
    call_(abi::Geqrf<>{a.rows, a.columns, work_.data, work_.column_stride, tau_.data});
  } else {
    call_(abi::Geqp3<>{a.rows, a.columns, work_.data, work_.column_stride, permutation.data(),
                       tau_.data});
  }
  copy_triangle(work_.block(0, 0, r.rows, r.columns), r, Uplo::upper);
  const Matrix q = work_.column_range(0, q_columns_);
  if (!q.empty()) {
    expand_reflectors(Call(call_, Routine::orgqr, Routine::ungqr), q, tau_.rows, tau_);
  }
  return q;
}

// gesdd has one job for both sides, so it may compute more than was asked for.
SvdFactors::SvdFactors(const Context& context, Routine routine, Index m, Index n, Index u_columns,
                       Index vt_rows)
    : call_(context, routine),
      is_gesdd_(routine == Routine::gesdd),
      u_columns_(u_columns),
      vt_rows_(vt_rows),
      job_u_(job_for(is_gesdd_ ? std::max(u_columns, vt_rows) : u_columns, std::min(m, n))),
      job_vt_(is_gesdd_ ? job_u_ : job_for(vt_rows, std::min(m, n))),
      work_(call_, m, n),
      s_(context.operation, real_dtype(context.dtype), std::min(m, n)),
      u_(context.operation, context.dtype, m, vectors_of(job_u_, s_.rows, m)),
      vt_(context.operation, context.dtype, vectors_of(job_vt_, s_.rows, n), n) {}

void SvdFactors::factor(const Matrix& a, Position position) const {
  if (a.empty()) {
    set_identity(u_);
    return set_identity(vt_);
  }
  work_.load(call_, "a", a, Part::whole, position);
  const abi::Int info =
      is_gesdd_
          ? call_(abi::Gesdd<>{job_u_, a.rows, a.columns, work_.data, work_.column_stride, s_.data,
                               u_.data, u_.column_stride, vt_.data, vt_.column_stride})
          : call_(abi::Gesvd<>{job_u_, job_vt_, a.rows, a.columns, work_.data, work_.column_stride,
                               s_.data, u_.data, u_.column_stride, vt_.data, vt_.column_stride});
  require_converged(call_, info, position);
}

// gelsd needs at least one right-hand side.
LeastSquares::LeastSquares(const Context& context, Routine routine, Index m, Index n, Index columns)
    : call_(context, routine),
      by_svd_(routine == Routine::gelsd),
      columns_(columns),
      a_(call_, m, n),
      b_(call_, std::max(m, n), std::max<Index>(columns, 1)),
      s_(context.operation, real_dtype(context.dtype), std::min(m, n)) {}

Index LeastSquares::solve(const Matrix& a, const Matrix& b, double rcond, Position position) const {
  set_zero(b_);
  if (a.empty()) return 0;
  a_.load(call_, "a", a, Part::whole, position);
  b_.load(call_, "b", b, Part::whole, position);
  Index rank = s_.rows;
  if (!by_svd_) {
    // gels answers a matrix of zeros with zeros, and no complaint; its diagonal shows that too.
    call_(abi::Gels<>{abi::Transpose::none, a.rows, a.columns, b_.columns, a_.data,
                      a_.column_stride, b_.data, b_.column_stride});
    require_regular(call_, "a", a_, position);
    return rank;
  }
  // LAPACK takes an rcond of 0, or of 1 and more, for epsilon.
  const double legal = rcond == 0 ? std::numeric_limits<float>::min() : rcond;
  require_converged(call_,
                    call_(abi::Gelsd<>{a.rows, a.columns, b_.columns, a_.data, a_.column_stride,
                                       b_.data, b_.column_stride, s_.data, legal, &rank}),
                    position);
  if (rcond < 1) return rank;
  set_zero(b_);
  return 0;
}

}  // namespace ndx::dense
