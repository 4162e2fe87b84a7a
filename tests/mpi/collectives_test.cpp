#include <mpi.h>

#include <cmath>

#include "mpi/helpers.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// The same values, in a layout that differs from rank to rank.
NDArray in_some_layout(const NDArray& array, int turn = 0) {
  const std::vector<testing::Layout> layouts = testing::layouts_of(array);
  return layouts[(3 * own_rank() + turn) % layouts.size()].array;
}

/// Uneven, and 0 for rank 1.
Index length_of(int rank) { return rank == 1 ? 0 : 2 + rank; }

}  // namespace

TEST_CASE("sums, minima and maxima take every dtype and layout") {
  for_dtypes([](DType dtype) {
    for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{5, 3}}) {
      const auto part = [&](int rank) { return values(shape, rank, dtype); };
      NDArray total = part(0).astype(working_dtype(dtype)), least = part(0), most = part(0);
      for (int rank = 1; rank < ranks(); ++rank)
        total = total + part(rank), least = minimum(least, part(rank)),
        most = maximum(most, part(rank));
      const NDArray own = in_some_layout(part(own_rank()), static_cast<int>(dtype));
      const NDArray found = mpi::all_sum(own);
      is_inexact(dtype) ? check_near(found, total.astype(dtype), 4) : check_same(found, total);
      CHECK(found.device() == own.device());
      check_same(mpi::all_min(own), least);
      check_same(mpi::all_max(own), most);
      check_same(own, part(own_rank()));
    }
  });
}

TEST_CASE("long sums wrap, and a NaN on one rank wins") {
  check_same(mpi::all_sum(full({3'000'001}, 100, DType::int8)),
             full({3'000'001}, 100 * ranks()).astype(DType::int64).astype(DType::int8));
  const NDArray own = array({is_last() ? NAN : 1.0, own_rank() == 0 ? NAN : 1.0});
  CHECK(all_of(isnan(mpi::all_min(own)) & isnan(mpi::all_max(own))));
}

TEST_CASE("every rank's array becomes the mean") {
  for (const DType dtype : {DType::float16, DType::float32, DType::complex128}) {
    std::vector<NDArray> parts;
    parts.reserve(ranks());
    for (int rank = 0; rank < ranks(); ++rank) parts.push_back(values({4, 3}, rank, dtype));
    const NDArray own = in_some_layout(parts[own_rank()], 1);
    mpi::average_and_propagate(own, mpi::world());
    check_near(own, average(parts), 4);
    check_same(own, mpi::broadcast(own));
  }
  const NDArray large = array({3e38F, 1.0F, INFINITY});
  mpi::average_and_propagate(large);
  check_near(large(range(0, 2)), array({3e38F, 1.0F}), 2);
  CHECK(std::isinf(large(2).item<float>()));

  std::map<std::string, NDArray> named{{"a", full({2}, own_rank())}, {"b", scalar(2.0)}};
  mpi::average_and_propagate(named);
  check_same(named["a"], full({2}, (ranks() - 1) / 2.0));
  named = {{"a", full({2}, own_rank())},
           {"b", scalar(2, is_last() ? DType::int8 : DType::float64)}};
  CHECK_ERROR(DTypeError, mpi::average_and_propagate(named), "int8");
  check_same(named["a"], full({2}, own_rank()));
}

TEST_CASE("arrays are broadcast, gathered and scattered in uneven parts") {
  const int root = ranks() - 1;
  for_dtypes([&](DType dtype) {
    const int axis = static_cast<int>(dtype) % 3 - 1;
    std::vector<NDArray> parts;
    std::vector<Index> sizes;
    for (int rank = 0; rank < ranks(); ++rank) {
      Shape shape{2, 3, 2};
      shape[axis] = sizes.emplace_back(length_of(rank));
      parts.push_back(values(shape, rank, dtype));
    }
    const NDArray own = in_some_layout(parts[own_rank()]), whole = concat(parts, axis);
    const NDArray given = is_last() ? in_some_layout(whole) : NDArray();
    check_same(mpi::broadcast(given, mpi::world(), root), whole);
    check_same(mpi::all_gather(own, axis), whole);
    const NDArray gathered = mpi::gather(own, axis, mpi::world(), root);
    CHECK((is_last() ? array_equal(gathered, whole) : gathered.size() == 0));
    check_same(mpi::scatter(given, axis, mpi::world(), {root, sizes}), own);
    const NDArray even = mpi::scatter(given, axis, mpi::world(), {.root = root});
    check_same(even, array_split(whole, ranks(), axis)[own_rank()]);
    CHECK(even.device() == own.device());
  });
}

TEST_CASE("halos hold what lies beside each part, however thin the parts are") {
  Index start = 0, length = 0;
  for (int rank = 0; rank < ranks(); ++rank)
    start += rank < own_rank() ? length_of(rank) : 0, length += length_of(rank);
  const NDArray whole = values({3, length}, 1, DType::int16);
  for (const Index width : {0, 1, 3, 13}) {
    for (const bool periodic : {false, true}) {
      const Range with_halos = range(start, start + length_of(own_rank()) + 2 * width);
      const NDArray wanted =
          pad(whole, {{0, 0}, {width, width}}, periodic ? PadMode::wrap : PadMode::constant, 111)(
              all, with_halos);
      const NDArray own =
          in_some_layout(pad(whole(all, range(start, start + length_of(own_rank()))),
                             {{0, 0}, {width, width}}, PadMode::constant, 111));
      mpi::exchange_halos(own, -1, mpi::world(), {width, periodic});
      check_same(own, wanted);
    }
  }
}

TEST_CASE("all ranks may send before any receives, and tags keep their order") {
  const int next = (own_rank() + 1) % ranks(), previous = (own_rank() + ranks() - 1) % ranks();
  mpi::send(values({700, 300}, own_rank()).transpose(), next, mpi::world(), 7);
  for_dtypes([&](DType dtype) {
    mpi::send(values({2, 0}, 0, dtype), next), mpi::send(values({}, own_rank(), dtype), next);
  });
  mpi::world().barrier();
  for_dtypes([&](DType dtype) {
    check_same(mpi::receive(previous), values({2, 0}, 0, dtype));
    check_same(mpi::receive(previous), values({}, previous, dtype));
  });
  check_same(mpi::receive(previous, mpi::world(), 7), values({700, 300}, previous).transpose());
}

TEST_CASE("groups come from splits and from the program's communicators") {
  const mpi::Group half = mpi::world().split(own_rank() % 2, -own_rank());
  const NDArray members = flip(arange(own_rank() % 2, ranks(), 2));
  check_same(mpi::all_gather(array({Index{own_rank()}}), 0, half), members);
  CHECK(members(half.rank()).item<int>() == own_rank());
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() / 2, 0, &own);
  const mpi::Group pair(own);
  MPI_Comm_free(&own);
  CHECK(mpi::all_max(scalar(own_rank()), pair).item<int>() ==
        std::min(own_rank() | 1, ranks() - 1));
  CHECK_ERROR(ValueError, mpi::Group(MPI_COMM_NULL), "null");
  for (int turn = 0; turn < 200; ++turn) {
    const mpi::Group brief = mpi::world().split(0);
    mpi::send(scalar(turn), 0, brief);  // which is never received
    CHECK(mpi::all_sum(scalar(1), brief).item<int>() == ranks());
  }
}

TEST_CASE("collectives inside fuse see pending values") {
  const auto step = fuse([](const NDArray& x) { return mpi::all_sum(x * 2 + 1) + 1; });
  check_same(step(ones({50'000})), full({50'000}, 3 * ranks() + 1));
}

TEST_CASE("arrays past 2^31 elements pass" * doctest::skip()) {
  constexpr Index count = (Index{1} << 31) + 5;
  set_cache_limit(0);
  NDArray own = full({count}, 1, DType::int8);
  own(range(-3, none)) = own_rank() + 2;
  const auto check = [&](const NDArray& got, Index size, int most, int last) {
    CHECK(got.size() == size);
    CHECK(count_nonzero(got(range(0, count - 3)) != most).item<Index>() == 0);
    CHECK(got(-1).item<int>() == last);
  };
  check(mpi::all_sum(own), count, 2, 5);
  check(mpi::broadcast(own, mpi::world(), 1), count, 1, 3);
  own_rank() == 0 ? mpi::send(own, 1) : check(mpi::receive(0), count, 1, 2);
  const NDArray gathered = mpi::gather(own_rank() == 0 ? own(range(0, 1)) : own, 0);
  own = NDArray();
  const NDArray part = mpi::scatter(gathered, 0, mpi::world(), {.sizes = {1, count}});
  own_rank() == 0 ? check(gathered, count + 1, 1, 3) : check(part, count, 1, 3);
}
