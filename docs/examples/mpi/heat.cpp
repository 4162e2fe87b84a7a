// Heat spreads from one edge of a plate, whose rows the ranks share. Any number of them give the
// same bits. usage: mpirun example_heat RESULT.npy
#include <cstdio>
#include <ndx/mpi.hpp>
#include <ndx/ndx.hpp>

using namespace ndx;

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: mpirun example_heat RESULT.npy\n", stderr), 2;
  const mpi::Group world = mpi::world();
  const NDArray cold = world.rank() == 0 ? zeros({301, 200}) : NDArray();

  // A border all round. Between ranks it is a halo, and at the plate's edges it stays as it is.
  const NDArray plate = pad(mpi::scatter(cold, 0, world), 1);
  plate(all, 0) = 100;
  const Range inner = range(1, -1), before = range(none, -2), after = range(2, none);
  const auto relax = fuse([&] {
    plate(inner, inner) =
        (plate(before, inner) + plate(after, inner) + plate(inner, before) + plate(inner, after)) /
        4;
  });
  for (int step = 0; step < 500; ++step) {
    mpi::exchange_halos(plate, 0, world);
    relax();
  }
  const NDArray whole = mpi::gather(plate(inner, inner), 0, world);

  if (world.rank() != 0) return 0;
  std::printf("mean temperature %.6f\n", mean(whole).item<double>());
  save_npy(argv[1], whole);
}
