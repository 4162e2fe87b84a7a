#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "mpi/helpers.hpp"
#include "support/files.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

const Shape shapes[] = {{13, 7}, {5, 70}, {1, 1}, {0, 3}, {11}};

/// Rank 0's, for as long as any rank uses it.
class SharedFolder {
public:
  SharedFolder() {
    const std::string own = folder_.path();
    const auto letters =
        mpi::broadcast(array(std::vector<char>(own.begin(), own.end()))).to_vector<char>();
    path = std::string(letters.begin(), letters.end());
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder() { mpi::world().barrier(); }

  std::filesystem::path path;

private:
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("blocks are dealt as ScaLAPACK deals them") {
  const mpi::Matrix a = spread(arange(35).reshape({5, 7}), {2, 1});
  std::vector<Index> columns;
  for (Index j = 0; j < 7; ++j) {
    if (j / 2 % ranks() == own_rank()) columns.push_back(j);
  }
  check_same(a.local_columns(), array(columns));
  check_same(a.local(), 7 * arange(5)(all, new_axis) + array(columns));
  CHECK(spread(eye(2)).tiling().grid_rows == (ranks() == 4 ? 2 : ranks()));
}

TEST_CASE("a matrix of any dtype is spread, transposed and gathered") {
  for_tilings([](mpi::Tiling tiling) {
    for_dtypes([&](DType dtype) {
      const NDArray whole = values(shapes[(static_cast<int>(dtype) + tiling.block) % 5], 1, dtype);
      const mpi::Matrix a =
          mpi::scatter(is_last() ? whole : NDArray(), mpi::world(), tiling, ranks() - 1);
      check_same(a.gather(), whole);
      check_same(a.transpose().gather(), whole.transpose());
      const NDArray at_root = a.gather(ranks() / 2);
      CHECK((own_rank() == ranks() / 2 ? array_equal(at_root, whole) : at_root.size() == 0));
    });
  });
}

TEST_CASE("element-wise work is on the local parts") {
  for_tilings([](mpi::Tiling tiling) {
    const NDArray i = arange(9)(all, new_axis), j = arange(7), whole = 1 / (i + 2 * j + 1);
    const auto hilbert = [](const NDArray& row, const NDArray& column) {
      return 1 / (row + 2 * column + 1);
    };
    const mpi::Matrix a = mpi::from_function({9, 7}, hilbert, mpi::world(), tiling);
    const mpi::Matrix rows = mpi::from_function(
        {9, 7}, [](const NDArray& row, const NDArray&) { return row; }, mpi::world(), tiling);
    check_same((-(2 - a) * rows / 4 + a).gather(), -(2 - whole) * i / 4 + whole);
    check_same(
        mpi::map([](const NDArray& x, const NDArray& y) { return x * 9 > y; }, a, rows).gather(),
        whole * 9 > i);
    const mpi::Matrix same = mpi::map([](const NDArray&x) { return x; }, a), copy = a.copy();
    a.local() *= 2;
    check_same(a.gather(), 2 * whole);
    check_same(same.gather(), whole);
    check_same(copy.astype(DType::float16).gather(), whole.astype(DType::float16));
    check_same(mpi::Matrix({3, 5}, DType::int8, mpi::world(), tiling).gather(),
               zeros({3, 5}, DType::int8));
  });
}

TEST_CASE("sums and norms are those of one process") {
  for_tilings([](mpi::Tiling tiling) {
    for (const Shape& shape : shapes) {
      const NDArray bytes = values(shape, 2, DType::int8),
                    floats = values(shape, 2, DType::complex64);
      const mpi::Matrix a = spread(bytes, tiling), b = spread(floats, tiling);
      for (const Axes& axes : {Axes(all), Axes(0), Axes(-1)}) {
        check_same(sum(a, axes), sum(bytes, axes));
        check_near(sum(b, axes), sum(floats, axes), 2);
      }
      check_near(norm(b), linalg::norm(floats), 4);
      if (bytes.size() == 0) continue;
      check_same(stack({min(a), max(a)}), stack({min(bytes), max(bytes)}));
      for (const double order : {1.0, -1.0, 2.0, -2.0, infinity, -infinity}) {
        check_near(norm(a, order), linalg::norm(bytes, order), 32);
        check_near(norm(b, order), linalg::norm(floats, order), 32);
      }
      for (const double order : {0.0, 0.5, 3.0}) {
        if (shape.size() == 1) check_near(norm(b, order), linalg::norm(floats, order), 32);
      }
      if (shape.size() == 2) check_near(norm(a, "nuc"), linalg::norm(bytes, "nuc"), 32);
    }
    check_near(norm(spread(full({8, 8}, 1e300), tiling)), scalar(8e300), 4);
    CHECK_ERROR(ValueError, norm(spread(eye(2), tiling), 3), "norm");
    CHECK_ERROR(ValueError, max(spread(zeros({0, 2}), tiling)), "empty");
  });
}

TEST_CASE("files are those of one process") {
  const SharedFolder folder;
  const auto theirs = folder.path / "theirs.npy", ours = folder.path / "ours.npy";
  for_tilings([&](mpi::Tiling tiling) {
    for (const Shape& shape : shapes) {
      for (const Order order : {Order::c, Order::f}) {
        const NDArray whole =
            values(shape, 3, order == Order::c ? DType::int16 : DType::complex128);
        if (own_rank() == 0) save_npy(theirs, whole.copy(order));
        mpi::world().barrier();
        const mpi::Matrix a = mpi::load_npy(theirs, mpi::world(), tiling);
        check_same(a.gather(), whole);
        save_npy(ours, a);
        const std::vector<std::byte> wanted = to_npy(whole);
        CHECK(read_file(ours) ==
              std::string(reinterpret_cast<const char*>(wanted.data()), wanted.size()));
      }
    }
  });
  const NDArray long_lines = values({70, 20'000}, 4);
  save_npy(ours, spread(long_lines));
  check_same(mpi::load_npy(ours, mpi::world(), {.grid_rows = 1}).gather(), long_lines);
  CHECK_ERROR(IoError, mpi::load_npy(is_last() ? folder.path / "none.npy" : ours, mpi::world()),
              "none.npy");
}

TEST_CASE("a save that fails on one rank leaves the old file, and no other") {
  const SharedFolder folder;
  const auto path = folder.path / "a.npy";
  save_npy(path, spread(eye(3)));
  const mpi::Matrix large = spread(ones({300, 300}));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{is_last() ? 1000 : limit.rlim_cur, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    save_npy(path, large);
  } catch (const IoError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  CHECK(message.find("nothing was changed") != std::string::npos);
  check_same(load_npy(path), eye(3));
  CHECK(std::ranges::distance(std::filesystem::directory_iterator(folder.path),
                              std::filesystem::directory_iterator()) == 1);
  CHECK_ERROR(IoError, save_npy(folder.path / "none" / "a.npy", large), "none");
  CHECK_ERROR(IoError, save_npy("/dev/null", large), "device");
  CHECK_ERROR(DTypeError, save_npy(path, large.astype(DType::bfloat16)), "bfloat16");
}
