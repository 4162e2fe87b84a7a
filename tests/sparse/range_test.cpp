// Sums that are long or overflow on the way, and products too large to hold.
#include <dlfcn.h>

#include <cmath>
#include <new>

#include "samples.hpp"

using namespace ndx;

TEST_CASE("long sparse products in single precision keep four digits") {
  constexpr Index n = 200'000;
  const auto is_right = [](const NDArray& found) { return allclose(found, 0.1 * n, 5e-5, 0); };
  for (const DType dtype : {DType::float32, DType::complex64}) {
    const NDArray tenths = full({3, n}, 0.1, dtype);
    const NDArray tall = ones({n, 2}, dtype);
    const sparse::Csr left(tenths);
    const sparse::Csr right(tall);
    CHECK(is_right(matmul(left, tall)));
    CHECK(is_right(matmul(left, tall(all, 0))));
    CHECK(is_right(matmul(tenths, right)));
    CHECK(is_right(matmul(tenths(0), right)));
    CHECK(is_right(matmul(left, right).to_dense()));
    CHECK(matmul(left, right).dtype() == dtype);
    CHECK(matmul(tenths, right).dtype() == dtype);
  }
}

TEST_CASE("sparse sums do not overflow on the way") {
  const sparse::Coo a(array({{1e308, 1.0, 1e308}, {1e308, 2.0, 1e308}, {-1e308, 0.0, 0.0}}));
  CHECK(test::holds(sum(a, 0), {3}, {1e308, 3, HUGE_VAL}));
}

// AddressSanitizer ends the program instead of refusing an allocation.
TEST_CASE("a sparse product that no memory holds is refused at once" *
          doctest::skip(dlsym(RTLD_DEFAULT, "__asan_init") != nullptr)) {
  constexpr Index n = 4'000'000;
  const sparse::Csr column(ones({n, 1}));
  const sparse::Csr row(ones({1, n}));
  CHECK_THROWS_AS(matmul(column, row), std::bad_alloc);
}
