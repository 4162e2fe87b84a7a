// The primitives that take a matrix apart.
#include <cmath>
#include <vector>

#include "cpu/iterate/map.hpp"
#include "cpu/linalg/batch.hpp"
#include "cpu/linalg/eigen.hpp"
#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/small_batch.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/axes.hpp"

namespace ndx::cpu {

using namespace dense;

namespace {

/// Runs the task again on new outputs in C order, in double precision if `widens`, and copies them
/// to its own.
void run_on_copies(const Task& task, bool widens) {
  const auto dtype_for = [&](const NDArray& array) {
    return widens ? promote_types(array.dtype(), DType::float64) : array.dtype();
  };
  const NDArray a = widens ? copy_like(task.input(), dtype_for(task.input())) : task.input();
  std::vector<NDArray> results;
  for (const NDArray* output : task.outputs)
    results.push_back(allocate(task.operation, output->shape(), dtype_for(*output)));
  run(task.on({&a}, pointers_to(results)));
  for (std::size_t k = 0; k < results.size(); ++k) copy_elements(results[k], task.output(k));
}

/// The norms over the axes after the batch's, in C order.
NDArray norms_within(const Batch& batch, const NDArray& array) {
  const int core_rank = array.rank() - rank_of(batch.shape);
  const std::uint64_t axes = ((std::uint64_t{1} << core_rank) - 1) << rank_of(batch.shape);
  NDArray norms =
      allocate(batch.operation, joined(batch.shape, filled_shape(core_rank, 1)), DType::float32);
  run({batch.operation, abi::Reduce{abi::Reduction::norm, axes, 0, {}}, {&array}, {&norms}});
  return norms;
}

/// A backend's long sums in single precision may drift. That shows in the first output, whose norm
/// should be the matrix's, and the task is then done again in double precision.
void mend_drift(const Batch& batch, const Task& task) {
  if (!is_long_sum(batch.dtype, std::max(batch.m, batch.n)) || task.input().size() == 0) return;
  const NDArray given = norms_within(batch, task.input());
  const NDArray kept = norms_within(batch, task.output());
  for (Index i = 0; i < given.size(); ++i) {
    const double wanted = elements_of<float>(given)[i];
    const double found = elements_of<float>(kept)[i];
    const bool is_close = std::isfinite(wanted) && std::abs(found - wanted) <= 2e-5 * wanted;
    if (found != wanted && !is_close) return run_on_copies(task, true);
  }
}

void store_signed_pivots(const LuFactors& factors, const Matrix& out) {
  visit_blas_type(out.dtype, [&]<class T>(T) {
    for (Index j = 0; j < out.rows; ++j) {
      const T pivot = factors.lu.at<T>(j, j);
      out.at<T>(j) = factors.pivots[j] == j ? pivot : -pivot;
    }
  });
}

void write_pivots(const Batch& batch) {
  const Stack a = batch.input(), pivots = batch.output(0, 1);
  run_systems(batch, kernels::SystemJob::pivots, a, nullptr, pivots, [&](Index begin, Index end) {
    LuFactors factors(batch, batch.m, batch.n);
    for (Index i = begin; i < end; ++i) {
      const bool is_regular = factors.factor(a[i], batch.position(i));
      is_regular ? store_signed_pivots(factors, pivots[i]) : set_zero(pivots[i]);
    }
  });
}

}  // namespace

void run(const abi::Lu& lu, const Task& task) {
  if (lu.job == abi::LuJob::pivots) return write_pivots(Batch(task, 1));
  const Batch batch(task, 2);
  const Stack a = batch.input(), p = batch.output(0), l = batch.output(1), u = batch.output(2);
  batch.for_each_range([&](Index begin, Index end) {
    LuFactors factors(batch, batch.m, batch.n);
    for (Index i = begin; i < end; ++i) {
      factors.factor(a[i], batch.position(i));
      unpack_lu(factors.lu, factors.pivots.data(), p[i], l[i], u[i]);
    }
  });
}

void run(const abi::Cholesky& cholesky, const Task& task) {
  const Batch batch(task, 2);
  const Index n = batch.n;
  const Call potrf(batch, Routine::potrf);
  const Stack a = batch.input(), output = batch.output(0);
  potrf.require_fit(a.first);
  if (task.output().size() == 0) return;
  if (n > 1 && (output.first.row_stride != n || output.first.column_stride != 1))
    return run_on_copies(task, false);
  // LAPACK sees a result in C order as its transpose, which is the conjugate and has the transposed
  // factor. But OpenBLAS takes a quarter longer on a large upper triangle, which repays turning it.
  const Uplo uplo = from_abi(cholesky.uplo);
  const bool turns = uplo == Uplo::lower && n > 64;
  const abi::Uplo half = to_abi(flipped(uplo, !turns));
  Stack from = a, to = output;
  if (uplo == Uplo::upper) {
    from.first = from.first.transposed();
    to.first = to.first.transposed();
  }
  run_systems(batch, kernels::SystemJob::cholesky, from, nullptr, to, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Matrix factor = turns ? output[i].transposed() : output[i];
      copy_requiring_finite(batch, "a", a[i], factor, part_of(uplo), batch.position(i),
                            turns ? Rest::undefined : Rest::zero);
      require_definite(batch, potrf(abi::Potrf<>{half, n, factor.data, n}), factor,
                       batch.position(i));
      if (turns) move_lower_to_upper(factor);
    }
  });
}

void run(const abi::Qr& qr, const Task& task) {
  const Batch batch(task, 2);
  const bool has_q = qr.job != abi::QrJob::r_only;
  const Stack a = batch.input(), r = batch.output(0), q = has_q ? batch.output(1) : r;
  batch.for_each_range([&](Index begin, Index end) {
    QrFactors factors(batch, batch.m, batch.n, has_q ? q.first.columns : 0);
    for (Index i = begin; i < end; ++i) {
      const Matrix basis = factors.factor(a[i], r[i], batch.position(i));
      if (has_q) copy(basis, q[i]);
    }
  });
  mend_drift(batch, task);
}

void run(const abi::Svd& svd, const Task& task) {
  const Batch batch(task, 1);
  const bool has_vectors = svd.job != abi::SvdJob::none;
  const Stack a = batch.input(), s = batch.output(0, 1);
  const Stack u = has_vectors ? batch.output(1) : s, vt = has_vectors ? batch.output(2) : s;
  batch.for_each_range([&](Index begin, Index end) {
    const SvdFactors factors(batch, Routine::gesdd, batch.m, batch.n,
                             has_vectors ? u.first.columns : 0, has_vectors ? vt.first.rows : 0);
    for (Index i = begin; i < end; ++i) {
      factors.factor(a[i], batch.position(i));
      copy(factors.s(), s[i]);
      if (!has_vectors) continue;
      copy(factors.u(), u[i]);
      copy(factors.vt(), vt[i]);
    }
  });
  mend_drift(batch, task);
}

void run(const abi::Eigh& eigh, const Task& task) {
  const Batch batch(task, 1);
  const bool has_vectors = eigh.job == abi::EigenJob::vectors;
  const Stack a = batch.input(), w = batch.output(0, 1), v = has_vectors ? batch.output(1) : w;
  batch.for_each_range([&](Index begin, Index end) {
    const HermitianSolver solver(Call(batch, Routine::syevd, Routine::heevd), batch.n,
                                 from_abi(eigh.uplo), eigh.job);
    for (Index i = begin; i < end; ++i) {
      solver.solve(a[i], batch.position(i));
      copy(solver.values(), w[i]);
      if (has_vectors) copy(solver.vectors(), v[i]);
    }
  });
}

void run(const abi::Eig& eig, const Task& task) {
  const Batch batch(task, 1);
  const bool has_vectors = eig.job == abi::EigenJob::vectors;
  const Stack a = batch.input(), w = batch.output(0, 1), v = has_vectors ? batch.output(1) : w;
  batch.for_each_range([&](Index begin, Index end) {
    const GeneralSolver solver(batch, batch.n, false, has_vectors);
    for (Index i = begin; i < end; ++i) {
      solver.solve(a[i], batch.position(i));
      copy(solver.values, w[i]);
      if (has_vectors) copy(solver.right, v[i]);
    }
  });
}

}  // namespace ndx::cpu
