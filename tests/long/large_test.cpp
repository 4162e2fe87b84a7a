// Arrays of more than 2^31 elements. It needs 14 GB of memory and 3 GB of disk.
#include <doctest/doctest.h>

#include <ndx/ndx.hpp>

#include "support/files.hpp"

namespace ndx::test {
namespace {

constexpr Index rows = 46'400;
constexpr Index count = rows * rows;
constexpr Index far = count - 5;
static_assert(far > Index{1} << 31);

TEST_CASE("large: element-wise functions, reductions, indexing and files") {
  const NDArray a = ones({count}, DType::uint8);
  a(far) = 9;
  const NDArray square = a.reshape({rows, rows});
  CHECK(sum(a).item<Index>() == count + 8);
  CHECK(argmax(a).item<Index>() == far);
  CHECK(sum(square, 0)(-5).item<Index>() == rows + 8);
  CHECK(argmax(square, 1)(-1).item<Index>() == rows - 5);
  CHECK(flatnonzero(a > 1).item<Index>() == far);
  CHECK(take(a, array({far})).item<int>() == 9);
  CHECK(argmax(flip(a) + 1).item<Index>() == 4);
  CHECK(square.transpose().copy()(-5, -1).item<int>() == 9);
  CHECK(fuse([](auto x) { return sum(x * 2.0); })(a).item<Index>() == 2 * (count + 8));
  CHECK(concat({a, a(range(-5, none))})(count).item<int>() == 9);

  const TemporaryFolder folder;
  save_npy(folder.path() / "a.npy", square);
  CHECK(argmax(load_npy(folder.path() / "a.npy")).item<Index>() == far);
  CHECK(map_npy(folder.path() / "a.npy")(-1, -5).item<int>() == 9);
}

TEST_CASE("large: vectors and matrices beyond a 32-bit BLAS") {
  const NDArray x = zeros({count}, DType::float32);
  x(3) = 3;
  x(far) = 4;
  for (const std::string& name : backend_names()) {
    INFO(name);
    const BackendScope scope(name);
    CHECK(dot(x, x).item<double>() == 25);
    CHECK(backend().blas().iamax(x) == far);
    const NDArray sums = matmul(x.reshape({rows, rows}), ones({rows}, DType::float32));
    CHECK(sums(-1).item<double>() == 4);
    CHECK(sum(sums).item<double>() == 7);
  }
}

}  // namespace
}  // namespace ndx::test
