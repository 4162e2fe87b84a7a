// Times ndx::mpi against the same work by direct calls of MPI and ScaLAPACK, in turns, on the same
// BLAS. A direct call has its buffers ready, and copies only an input that it would overwrite. With
// the argument `memory`, it gives the largest rank's peak memory for one solve instead.
#include <mpi.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <ndx/mpi.hpp>
#include <ndx/ndx.hpp>

using namespace ndx;

extern "C" {
using In = const int*;
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void pdgemm_(const char*, const char*, In, In, In, const double*, double*, In, In, In, double*, In,
             In, In, const double*, double*, In, In, In);
void pdtran_(In, In, const double*, double*, In, In, In, const double*, double*, In, In, In);
void pdgesv_(In, In, double*, In, In, In, int*, double*, In, In, In, int*);
void pdpotrf_(const char*, In, double*, In, In, In, int*, std::size_t);
void pdgels_(const char*, In, In, In, double*, In, In, In, double*, In, In, In, double*, In, int*,
             std::size_t);
void pdsyevd_(const char*, const char*, In, double*, In, In, In, double*, double*, In, In, In,
              double*, In, int*, In, int*, std::size_t, std::size_t);
void pdgesvd_(const char*, const char*, In, In, double*, In, In, In, double*, double*, In, In, In,
              double*, In, In, In, double*, In, int*, std::size_t, std::size_t);
}

namespace {

using Step = std::function<void()>;

double seconds_of(const Step& step) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  step();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

void compare(const char* name, int turns, const Step& ours, const Step& direct) {
  double own = 1e9, theirs = 1e9;
  for (int turn = 0; turn < turns; ++turn)
    own = std::min(own, seconds_of(ours)), theirs = std::min(theirs, seconds_of(direct));
  if (mpi::world().rank() == 0)
    std::printf("%-36s%10.4g%12.4g%8.2f\n", name, own * 1e3, theirs * 1e3, own / theirs);
  std::fflush(stdout);
}

void time_collectives() {
  constexpr int count = 1 << 23, turns = 25;
  const int rank = mpi::world().rank(), ranks = mpi::world().size();
  const NDArray x = Random(rank).normal({count}), room = zeros({Index{count} * ranks}),
                one = scalar(1.0);
  double *own = x.data<double>(), *out = room.data<double>();
  MPI_Comm world = MPI_COMM_WORLD;
  compare(
      "all_sum, 64 MiB", turns, [&] { mpi::all_sum(x); },
      [&] { MPI_Allreduce(own, out, count, MPI_DOUBLE, MPI_SUM, world); });
  compare(
      "all_max", turns, [&] { mpi::all_max(x); },
      [&] { MPI_Allreduce(own, out, count, MPI_DOUBLE, MPI_MAX, world); });
  compare(
      "average_and_propagate", turns, [&] { mpi::average_and_propagate(x); },
      [&] {
        MPI_Allreduce(MPI_IN_PLACE, own, count, MPI_DOUBLE, MPI_SUM, world);
        for (int i = 0; i < count; ++i) own[i] *= 1.0 / ranks;
      });
  compare(
      "broadcast", turns, [&] { mpi::broadcast(x); },
      [&] { MPI_Bcast(rank == 0 ? own : out, count, MPI_DOUBLE, 0, world); });
  compare(
      "all_gather", turns, [&] { mpi::all_gather(x, 0); },
      [&] { MPI_Allgather(own, count, MPI_DOUBLE, out, count, MPI_DOUBLE, world); });
  compare(
      "gather", turns, [&] { mpi::gather(x, 0); },
      [&] { MPI_Gather(own, count, MPI_DOUBLE, out, count, MPI_DOUBLE, 0, world); });
  compare(
      "scatter", turns, [&] { mpi::scatter(room, 0); },
      [&] { MPI_Scatter(out, count, MPI_DOUBLE, own, count, MPI_DOUBLE, 0, world); });
  if (ranks > 1) {
    compare(
        "send and receive", turns,
        [&] {
          if (rank == 0) mpi::send(x, 1);
          if (rank == 1) mpi::receive(0);
        },
        [&] {
          if (rank == 0) MPI_Send(own, count, MPI_DOUBLE, 1, 0, world);
          if (rank == 1) MPI_Recv(out, count, MPI_DOUBLE, 0, 0, world, MPI_STATUS_IGNORE);
        });
  }
  constexpr int halo = count / 8;
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  compare(
      "exchange_halos, 8 MiB each", turns,
      [&] {
        mpi::exchange_halos(x, 0, mpi::world(), {halo, true});
      },
      [&] {
        MPI_Sendrecv(own + 6 * halo, halo, MPI_DOUBLE, next, 0, own, halo, MPI_DOUBLE, previous, 0,
                     world, MPI_STATUS_IGNORE);
        MPI_Sendrecv(own + halo, halo, MPI_DOUBLE, previous, 0, own + 7 * halo, halo, MPI_DOUBLE,
                     next, 0, world, MPI_STATUS_IGNORE);
      });
  compare(
      "all_sum of one number, 1000 times", turns,
      [&] {
        for (int k = 0; k < 1000; ++k) mpi::all_sum(one);
      },
      [&] {
        for (int k = 0; k < 1000; ++k) MPI_Allreduce(own, out, 1, MPI_DOUBLE, MPI_SUM, world);
      });
}

/// Random, and with `shift` on the diagonal.
mpi::Matrix random_matrix(Index m, Index n, double shift = 0) {
  mpi::Matrix a({m, n});
  Random(mpi::world().rank()).fill_normal(a.local());
  const ArrayList found = nonzero(isin(a.local_columns(), a.local_rows()));
  a.local()[{searchsorted(a.local_rows(), a.local_columns()[found[0]]), found[0]}] += shift;
  return a;
}

/// A matrix as ScaLAPACK takes it, with room for a copy.
struct Raw {
  Raw(const mpi::Matrix& matrix, int context)
      : part(matrix.local()),
        copy(zeros_like(part)),
        given(part.data<double>()),
        scratch(copy.data<double>()),
        m(static_cast<int>(matrix.shape()[0])),
        n(static_cast<int>(matrix.shape()[1])),
        descriptor{
            1, context, m, n, 64, 64, 0, 0, static_cast<int>(std::max<Index>(part.size(0), 1))} {}
  double* fresh() const {
    return static_cast<double*>(std::memcpy(scratch, given, part.size() * sizeof(double)));
  }

  NDArray part, copy;
  double *given, *scratch;
  int m, n;
  int descriptor[9];
};

void time_linalg() {
  constexpr int turns = 5, first = 1, length = 1 << 24;
  const In at = &first;
  const double one = 1, zero = 0;
  const mpi::Matrix a = random_matrix(3000, 3000, 200), b = random_matrix(3000, 64),
                    tall = random_matrix(3000, 1000), middle = random_matrix(1200, 1200),
                    small = random_matrix(600, 600);
  int context = 0, info = 0;
  Cblacs_get(0, 0, &context);
  Cblacs_gridinit(&context, "Row", a.tiling().grid_rows,
                  mpi::world().size() / a.tiling().grid_rows);
  const Raw A(a, context), B(b, context), T(tall, context), M(middle, context), Z(middle, context),
      S(small, context), U(small, context), V(small, context);
  std::vector<double> work(length), values(A.n);
  std::vector<int> integers(length);
  compare(
      "matmul, 3000", turns, [&] { mpi::matmul(a, a); },
      [&] {
        pdgemm_("N", "N", &A.n, &A.n, &A.n, &one, A.given, at, at, A.descriptor, A.given, at, at,
                A.descriptor, &zero, A.scratch, at, at, A.descriptor);
      });
  compare(
      "transpose, 3000", turns, [&] { a.transpose(); },
      [&] {
        pdtran_(&A.n, &A.n, &one, A.given, at, at, A.descriptor, &zero, A.scratch, at, at,
                A.descriptor);
      });
  compare(
      "solve, 3000", 3 * turns, [&] { mpi::solve(a, b); },
      [&] {
        pdgesv_(&A.n, &B.n, A.fresh(), at, at, A.descriptor, integers.data(), B.fresh(), at, at,
                B.descriptor, &info);
      });
  compare(
      "cholesky, 3000", 3 * turns, [&] { mpi::cholesky(a); },
      [&] { pdpotrf_("L", &A.n, A.fresh(), at, at, A.descriptor, &info, 1); });
  compare(
      "lstsq, 3000 x 1000", 3 * turns, [&] { mpi::lstsq(tall, b); },
      [&] {
        pdgels_("N", &T.m, &T.n, &B.n, T.fresh(), at, at, T.descriptor, B.fresh(), at, at,
                B.descriptor, work.data(), &length, &info, 1);
      });
  compare(
      "eigh, 1200", turns, [&] { mpi::eigh(middle); },
      [&] {
        pdsyevd_("V", "L", &M.n, M.fresh(), at, at, M.descriptor, values.data(), Z.scratch, at, at,
                 Z.descriptor, work.data(), &length, integers.data(), &length, &info, 1, 1);
      });
  compare(
      "svd, 600", turns, [&] { mpi::svd(small); },
      [&] {
        pdgesvd_("V", "V", &S.m, &S.n, S.fresh(), at, at, S.descriptor, values.data(), U.scratch,
                 at, at, U.descriptor, V.scratch, at, at, V.descriptor, work.data(), &length, &info,
                 1, 1);
      });
}

/// Of a solve from a file to a file, beyond what the process has after a tiny one.
void measure_memory() {
  const auto peak = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
  };
  const auto solve = [](Index n) {
    const std::filesystem::path path = std::filesystem::temp_directory_path() / "ndx-bench-mpi.npy";
    save_npy(path, random_matrix(n, n));
    save_npy(path, mpi::solve(mpi::load_npy(path, mpi::world()), random_matrix(n, 1)));
    if (mpi::world().rank() == 0) std::filesystem::remove(path);
  };
  solve(8);
  const double before = peak();
  solve(6000);
  const NDArray most = mpi::all_max(array({peak() - before, before}));
  if (mpi::world().rank() == 0)
    std::printf("%d ranks: %.0f MiB each for a solve of 6000, beyond %.0f MiB\n",
                mpi::world().size(), most(0).item<double>(), most(1).item<double>());
}

}  // namespace

int main(int argc, char**) {
  if (argc > 1) return measure_memory(), 0;
  if (mpi::world().rank() == 0) {
    std::printf("%d ranks of %d threads, on %s\n%-36s%10s%12s%8s\n", mpi::world().size(),
                num_threads(), backend().name().c_str(), "", "ndx, ms", "direct, ms", "ratio");
  }
  time_collectives();
  time_linalg();
}
