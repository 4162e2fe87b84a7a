// Where the steps of an operation have no derivative, although the operation may.
#include <doctest/doctest.h>

#include "ndx/ndx.hpp"
#include "support/plain.hpp"

namespace ndx::test {
namespace {

#define OF(...) ([&](const NDArray& x) { return __VA_ARGS__; })

TEST_CASE("norms and deviations have a gradient at 0") {
  for (const double order : {3.0, 1.5, 0.5, -1.0})
    CHECK(holds(grad(OF(linalg::vector_norm(x, 0, order)))(zeros({3})), {3}, {0, 0, 0}));
  // The norm is (1 + 2)^2.
  CHECK(allclose(grad(OF(linalg::vector_norm(x, 0, 0.5)))(array({0.0, -1.0, 4.0})),
                 array({0.0, -3.0, 1.5})));
  CHECK(holds(grad(OF(nanstddev(x)))(ones({3})), {3}, {0, 0, 0}));
  CHECK(allclose(hessian(OF(nanvar(x)))(ones({2})), eye(2) - 0.5));
}

TEST_CASE("one bound of clip leaves the gradient to the value, as two do") {
  const NDArray start = array({1.0, 2.0, 3.0});
  CHECK(holds(grad(OF(sum(clip(x, 2, none))))(start), {3}, {0, 1, 1}));
  CHECK(holds(grad(OF(sum(clip(x, none, 2))))(start), {3}, {1, 1, 0}));
}

TEST_CASE("a running product may vanish and come back") {
  const NDArray factors = where(arange(400) < 200, 0.5, 2).astype(DType::float32);
  // Each is the sum of the products from there on, over the factor.
  CHECK(allclose(grad(OF(sum(cumprod(x))))(factors)(range(0, 3)), array({6.0, 5.0, 4.5})));
}

TEST_CASE("vectors of equal values have no finite gradient, unless they are not used") {
  const auto rebuilt = [](const NDArray& x) {
    const auto [values, vectors] = linalg::eigh(x);
    return matmul(vectors * values, vectors.transpose())(1, 0);
  };
  const auto polar = [](const NDArray& x) {
    const auto [u, s, vt] = linalg::svd(x);
    return sum(matmul(u, vt) * array({{1.0, 2.0}, {3.0, 4.0}}));
  };
  CHECK_FALSE(all_of(isfinite(grad(rebuilt)(eye(2)))));
  CHECK_FALSE(all_of(isfinite(grad(polar)(eye(2)))));
  // To the first order, the last vector leans by x(2, 0) / (3 - 1).
  const auto lean = [](const NDArray& x) {
    const NDArray last = linalg::eigh(x).vectors(all, -1);
    return last(0) * last(2);
  };
  CHECK(allclose(grad(lean)(diag(array({1.0, 1.0, 3.0}))), eye(3, 3, -2) / 2));
}

#undef OF

}  // namespace
}  // namespace ndx::test
