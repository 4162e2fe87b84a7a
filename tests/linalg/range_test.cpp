// Finite matrices at the top of their dtype's range.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a norm that overflows is an error, and not a rank or an inverse of 0") {
  // Both singular values are sqrt(2) times the scale.
  const NDArray reflection = array({{1.0, 1.0}, {1.0, -1.0}});
  on_every_backend([&] {
    for (const NDArray& a : {reflection * 1.5e308, (reflection * 3e38).astype(DType::float32)}) {
      CHECK_ERROR(LinAlgError, linalg::matrix_rank(a), "matrix_rank", "scale the matrix down");
      CHECK_ERROR(LinAlgError, linalg::matrix_rank(a, {.hermitian = true}), "too large");
      CHECK_ERROR(LinAlgError, linalg::pinv(a), "pinv", "too large");
      CHECK_ERROR(LinAlgError, linalg::cond(a), "cond", "too large");
      CHECK(linalg::matrix_rank(a / 2).item<Index>() == 2);
    }
  });
}
