// The primitives that solve systems of equations.
#include <limits>

#include "cpu/linalg/batch.hpp"
#include "cpu/linalg/factor.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/linalg/small_batch.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {

using namespace dense;

namespace {

/// Without right sides all that is left is to check each matrix of A, and the batch of B may be far
/// longer. Returns whether that was so.
bool checks_alone(const Task& task) {
  const NDArray& a = task.input();
  const NDArray& x = task.output();
  if (x.size(-1) > 0 || element_count(batch_of(x)) == 0 || batch_of(x) == batch_of(a)) return false;
  const NDArray nothing = allocate(task.operation, joined(batch_of(a, 1), {0}), a.dtype());
  run(task.on({&a, &nothing}, {&nothing}));
  return true;
}

}  // namespace

void run(const abi::Solve& solve, const Task& task) {
  if (checks_alone(task)) return;
  const Batch batch(task, 2);
  const Stack a = batch.input();
  const std::optional<Stack> b =
      task.inputs.size() > 1 ? std::optional(batch.input(1)) : std::nullopt;
  const Stack x = batch.output(0);
  const auto job = b ? kernels::SystemJob::solve : kernels::SystemJob::invert;
  run_systems(batch, job, a, b ? &*b : nullptr, x, [&](Index begin, Index end) {
    LuFactors factors(batch, batch.n, batch.n);
    const Call getrs(batch, Routine::getrs);
    const Workpiece work(getrs, batch.n, x.first.columns);
    bool is_regular = true;
    for (Index i = begin; i < end; ++i) {
      b ? work.load(batch, "b", (*b)[i]) : set_identity(work);
      if (i == begin || a[i].data != a[i - 1].data)
        is_regular = factors.factor(a[i], batch.position(i));
      if (!is_regular) {
        if (!solve.singular_gives_nan) require_regular(batch, "a", factors.lu, batch.position(i));
        scale(work, std::numeric_limits<double>::quiet_NaN());
      } else if (!work.empty()) {
        getrs(abi::Getrs<>{abi::Transpose::none, work.rows, work.columns, factors.lu.data,
                           factors.lu.column_stride, factors.pivots.data(), work.data,
                           work.column_stride});
      }
      copy(work, x[i]);
    }
  });
}

void run(const abi::TriangularSolve& solve, const Task& task) {
  if (checks_alone(task)) return;
  const Uplo uplo = from_abi(solve.uplo);
  const Transpose op = from_abi(solve.transpose);
  const Diagonal diagonal = from_abi(solve.diagonal);
  const Batch batch(task, 2);
  const Stack a = batch.input(0), b = batch.input(1), x = batch.output(0);
  const Call trsm(batch, Routine::trsm);
  batch.for_each_range([&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      require_finite(batch, "a", a[i], part_of(uplo, diagonal), batch.position(i));
      if (diagonal == Diagonal::non_unit) require_regular(batch, "a", a[i], batch.position(i));
      copy_requiring_finite(batch, "b", b[i], x[i]);
      apply_triangle(trsm, 1, a[i].applying(op), x[i], flipped(uplo, op != Transpose::none),
                     Side::left, diagonal);
    }
  });
}

void run(const abi::Lstsq& lstsq, const Task& task) {
  const Batch batch(task, 2);
  const Stack a = batch.input(0), b = batch.input(1);
  const Stack x = batch.output(0), s = batch.output(1, 1), ranks = batch.output(2, 0);
  batch.for_each_range([&](Index begin, Index end) {
    const LeastSquares solver(batch, Routine::gelsd, batch.m, batch.n, x.first.columns);
    for (Index i = begin; i < end; ++i) {
      ranks[i].at<Index>(0) = solver.solve(a[i], b[i], lstsq.rcond, batch.position(i));
      copy(solver.x(), x[i]);
      copy(solver.s(), s[i]);
    }
  });
}

}  // namespace ndx::cpu
