// What goes wrong on one rank throws on all, and the group goes on working.
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "mpi/helpers.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a bad argument on one rank throws on all") {
  const NDArray x = zeros({4});
  CHECK_ERROR(AxisError, mpi::all_gather(x, is_last() ? 1 : 0), "all_gather", "axis 1");
  CHECK_ERROR(ValueError, mpi::broadcast(x, mpi::world(), is_last() ? 9 : 0), "root is 9");
  CHECK_ERROR(ValueError, mpi::exchange_halos(is_last() ? x.read_only() : x, 0), "read-only");
  CHECK_ERROR(ShapeError, mpi::exchange_halos(x, 0, mpi::world(), {.width = 3}), "width 3");
  CHECK_ERROR(ShapeError,
              mpi::scatter(x, 0, mpi::world(), {.sizes = std::vector<Index>(ranks(), 5)}),
              "axis of 4");
  CHECK_ERROR(ValueError, mpi::world().split(is_last() ? -1 : 0), "colour");
  CHECK_ERROR(ValueError, mpi::send(x, ranks()), "receiver");
  CHECK_ERROR(ShapeError, spread(zeros({2, 2, 2})), "(2, 2, 2)");
  CHECK_ERROR(ValueError, spread(x, {.block = 0}), "block");
  CHECK_ERROR(ValueError, spread(x, {.grid_rows = 5}), "5 rows");
  CHECK_ERROR(ShapeError, spread(x) + spread(zeros({5})), "(4,)", "(5,)");
  CHECK_ERROR(ValueError, spread(x) * spread(x, {.block = 2}), "tiling");
  CHECK_ERROR(ValueError, spread(x) - mpi::scatter(x, mpi::world().split(0)), "groups");
  CHECK_ERROR(ShapeError, mpi::map([](const NDArray& part) { return sum(part); }, spread(x)),
              "element by element");
  CHECK_THROWS_AS(mpi::all_sum(broadcast_to(scalar(1.0), {is_last() ? Index{1} << 55 : 1})),
                  std::bad_alloc);
  const auto followed = grad([](const NDArray& y) { return sum(mpi::all_sum(y)); });
  CHECK_ERROR(ValueError, followed(x), "gradient");
  CHECK(mpi::all_sum(scalar(1)).item<int>() == ranks());
}

TEST_CASE("a program's own exception reaches the other ranks") {
  const auto make = [](const NDArray& i, const NDArray&) {
    return is_last() ? throw std::domain_error("no data") : i;
  };
  if (is_last()) {
    CHECK_THROWS_AS(mpi::from_function({3, 3}, make), std::domain_error);
  } else {
    CHECK_ERROR(Error, mpi::from_function({3, 3}, make), "no data (on rank");
  }
}

TEST_CASE("ranks that disagree all hear of it") {
  if (ranks() == 1) return;
  const NDArray x = zeros({4});
  CHECK_ERROR(ShapeError, mpi::all_sum(zeros({is_last() ? 5 : 4})), "rank 0 has shape (4,)",
              "(5,)");
  CHECK_ERROR(DTypeError, mpi::all_max(is_last() ? x.astype(DType::int8) : x), "float64", "int8");
  CHECK_ERROR(ValueError, is_last() ? mpi::all_min(x) : mpi::broadcast(x), "broadcast", "all_min");
  CHECK_ERROR(ValueError, mpi::gather(x, 0, mpi::world(), is_last() ? 1 : 0), "root 0", "root 1");
  CHECK_ERROR(ShapeError, mpi::all_gather(zeros({own_rank(), is_last() ? 2 : 3}), 0), "(any, 3)",
              "(any, 2)");
  CHECK_ERROR(ShapeError, mpi::Matrix({2, is_last() ? 2 : 3}), "(2, 3)", "(2, 2)");
  const mpi::Matrix small = spread(eye(2)), large = spread(eye(3));
  CHECK_ERROR(ShapeError, mpi::cholesky(is_last() ? small : large), "(3, 3)", "(2, 2)");
  const BackendScope scope(is_last() ? "blis" : "reference");
  CHECK_ERROR(ValueError, mpi::solve(small, small), "blis", "reference");
}

TEST_CASE("a receive that nothing can end throws") {
  // A circle, which for one rank is itself. Whoever is told goes on to the barrier, which tells the
  // rest.
  CHECK_ERROR(ValueError, mpi::receive((own_rank() + 1) % ranks()), "waits for tag 0");
  mpi::world().barrier();
  if (own_rank() == 1) mpi::send(scalar(1), 0, mpi::world(), 5);
  if (own_rank() == 0 && ranks() > 1) {
    CHECK_ERROR(ValueError, mpi::receive(1), "collective call");
    CHECK(mpi::receive(1, mpi::world(), 5).item<int>() == 1);
  }
  mpi::world().barrier();
}

TEST_CASE("a receive throws even if its source stalls in the vote before") {
  if (ranks() != 2) return;
  const auto old = std::signal(SIGALRM, [](int) { usleep(150'000); });
  for (int round = 0; round < 12; ++round) {
    mpi::world().barrier();
    if (is_last()) ualarm(2000, 0);
    if (!is_last()) usleep(8000);
    mpi::world().barrier();
    if (!is_last()) CHECK_ERROR(ValueError, mpi::receive(1), "collective call");
    mpi::world().barrier();
  }
  usleep(10'000);
  std::signal(SIGALRM, old);
}

TEST_CASE("a slow sender is waited for, also down a chain") {
  if (is_last()) std::this_thread::sleep_for(std::chrono::milliseconds(450));
  const NDArray token = is_last() ? scalar(0) : mpi::receive(own_rank() + 1) + 1;
  if (own_rank() > 0) mpi::send(token, own_rank() - 1);
  CHECK(mpi::all_max(token).item<int>() == ranks() - 1);
}

TEST_CASE("a rank that drops a group leaves nobody waiting") {
  std::optional<mpi::Group> group = mpi::world().split(0);
  if (is_last()) group.reset();
  if (group && own_rank() == 0)
    CHECK_ERROR(ValueError, mpi::receive(ranks() - 1, *group), "has ended");
  for (int turn = 0; group && turn < 2; ++turn)
    CHECK_ERROR(ValueError, group->barrier(), "has ended or dropped");
  CHECK(mpi::all_sum(scalar(1)).item<int>() == ranks());
}

TEST_CASE("singular, indefinite and non-finite matrices throw on all") {
  for_tilings([](mpi::Tiling tiling) {
    const NDArray a = eye(11);
    const mpi::Matrix b = spread(ones({11}), tiling);
    a(9, 9) = 0;
    CHECK_ERROR(LinAlgError, mpi::solve(spread(a, tiling), b), "singular");
    CHECK_ERROR(LinAlgError, mpi::solve(spread(zeros({1, 1}), tiling), spread(ones({1}), tiling)),
                "singular");
    CHECK_ERROR(LinAlgError, mpi::cholesky(spread(a, tiling)), "order 10");
    a(9, 9) = 1, a(10, 4) = NAN;
    const mpi::Matrix bad = spread(a, tiling);
    CHECK_ERROR(LinAlgError, mpi::solve(bad, b), "NaN");
    CHECK_ERROR(LinAlgError, mpi::lstsq(bad, b), "NaN");
    CHECK_ERROR(LinAlgError, mpi::svd(bad), "NaN");
    CHECK_ERROR(LinAlgError, mpi::eigh(bad), "NaN");
    check_same(mpi::cholesky(bad, Uplo::upper).gather(), eye(11));
    CHECK_ERROR(LinAlgError,
                mpi::solve(spread(array({{1e308, 1e308}, {-1e308, 1e308}}), tiling),
                           spread(ones({2}), tiling)),
                "overflow");
    CHECK_ERROR(ShapeError, mpi::solve(bad, spread(ones({3}), tiling)), "(11, 11)", "(3,)");
    CHECK_ERROR(ShapeError, mpi::matmul(bad, spread(ones({3, 3}), tiling)), "(3, 3)");
    CHECK_ERROR(ShapeError, mpi::eigh(b), "square");
    CHECK_ERROR(DTypeError, mpi::matmul(spread(eye(2, DType::int8)), spread(eye(2, DType::int8))),
                "int8");
  });
}
