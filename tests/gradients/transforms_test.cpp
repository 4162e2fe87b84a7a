// The forms of the public functions, against derivatives worked out by hand.
#include <future>
#include <map>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

namespace ndx::test {
namespace {

using List = std::vector<NDArray>;
using Named = std::map<std::string, NDArray>;

TEST_CASE("a gradient has the form and the dtypes of its argument") {
  const NDArray x = array({1.0F, 2.0F}), y = array({{3.0}, {4.0}});
  const auto [value, by_list] = value_and_grad([](const List& p, double scale) {
    return sum(p[0] * p[1]) * scale;
  })(List{x, y, zeros({0}), ones({2})}, 2);
  CHECK(holds(value, {}, {42}));
  CHECK((holds(by_list[0], {2}, {14, 14}) && by_list[0].dtype() == DType::float32));
  CHECK(holds(by_list[1], {2, 1}, {6, 6}));
  CHECK((by_list[2].shape() == Shape{0} && holds(by_list[3], {2}, {0, 0})));
  const Named by_name =
      grad([](const Named& p) { return sum(p.at("a") + p.at("b")); })(Named{{"a", x}, {"b", x}});
  by_name.at("a")(0) = 5;
  CHECK((holds(by_name.at("a"), {2}, {5, 1}) && holds(by_name.at("b"), {2}, {1, 1})));
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    const NDArray g = grad([](const NDArray& v) { return sum(v * v + softmax(v) + cumprod(v)); })(
        x.astype(dtype));
    CHECK((g.dtype() == dtype && allclose(g, array({5, 5}), 0.01)));
  }
}

TEST_CASE("only the argument is followed, and the caller's stays as it was") {
  const NDArray w = array({1.0, 2.0});
  CHECK(holds(grad([&](const NDArray& v, const NDArray& same) { return sum(v * w * same); })(w, w),
              {2}, {1, 4}));
  CHECK(holds(grad([](NDArray& v) { return sum(v *= v); })(w), {2}, {2, 4}));
  CHECK(holds(w, {2}, {1, 2}));
  CHECK(holds(grad([](const NDArray& v) { return sum(v * stop_gradient(v)); })(w), {2}, {1, 2}));
  CHECK(holds(grad([](const NDArray& v) { return sum(v); })(broadcast_to(w, {2, 2})), {2, 2},
              {1, 1, 1, 1}));
  const auto branching = grad([](const NDArray& v) { return v.item<double>() > 0 ? v * v : -v; });
  CHECK((holds(branching(scalar(3.0)), {}, {6}) && holds(branching(scalar(-3.0)), {}, {-1})));
}

TEST_CASE("gradients nest, and do not confuse their arguments") {
  const auto fifth = [](const NDArray& x) { return power(x, 5); };
  CHECK(holds(grad(grad(grad(grad(fifth))))(scalar(2.0)), {}, {240}));
  const auto outer = [](const NDArray& x) {
    return x * grad([&](const NDArray& y) { return x + y; })(x) +
           grad([&](const NDArray& y) { return x * x * y; })(scalar(1.0));
  };
  CHECK(holds(grad(outer)(scalar(3.0)), {}, {7}));
}

TEST_CASE("jacobians and hessians have the result's axes first") {
  const NDArray x = array({1.0, 2.0, 3.0});
  const auto f = [](const NDArray& v) { return stack({v(0) * v(1), v(2) * v(2)}); };
  CHECK(holds(jacobian(f)(x), {2, 3}, {2, 1, 0, 0, 0, 6}));
  CHECK(holds(jacobian(jacobian(f))(x)(0), {3, 3}, {0, 1, 0, 1, 0, 0, 0, 0, 0}));
  CHECK(holds(hessian([](const NDArray& v) { return prod(v); })(array({0.0, 2.0, 3.0})), {3, 3},
              {0, 3, 2, 3, 0, 0, 2, 0, 0}));
  const auto blocks = hessian([](const Named& p) {
    return sum(p.at("a") * p.at("a") * p.at("b"));
  })(Named{{"a", x}, {"b", scalar(5.0)}});
  CHECK(holds(blocks.at("a").at("b"), {3}, {2, 4, 6}));
  CHECK(holds(diagonal(blocks.at("a").at("a")), {3}, {10, 10, 10}));
  CHECK(holds(blocks.at("b").at("b"), {}, {0}));
  CHECK(jacobian(f)(x.astype(DType::float32)).dtype() == DType::float32);
}

TEST_CASE("a pullback may be called again, elsewhere, and after any write") {
  const NDArray scale = array({2.0, 3.0});
  const auto both = vjp([&](const NDArray& v) { return List{exp(v), v * scale}; }, zeros({2}));
  both.first[0].assign(7);
  scale.at<double>(0) = 7;
  const List given{ones({2}), array({1.0, 10.0})};
  CHECK(holds(both.second(given), {2}, {3, 31}));
  CHECK(holds(std::async(std::launch::async, both.second, given).get(), {2}, {3, 31}));
  CHECK_ERROR(ValueError, both.second({ones({2})}), "1 gradients for 2");
  CHECK_ERROR(ShapeError, both.second({ones({2}), ones({3})}), "(3,)", "(2,)");
}

TEST_CASE("a determinant has its cofactors as its gradient where it is 0") {
  const auto by_det = grad([](const NDArray& a) { return linalg::det(a); });
  CHECK(allclose(by_det(array({{1.0, 2.0}, {2.0, 4.0}})), array({{4, -2}, {-2, 1}})));
  CHECK(allclose(by_det(array({{0.0, 0.0}, {3.0, 5.0}})), array({{5, -3}, {0, 0}})));
}

TEST_CASE("a function may be given a gradient of its own") {
  const auto clipped =
      custom_gradient([](const NDArray& a, const NDArray& b) { return a * b; },
                      [](const NDArray& g, const NDArray&, const NDArray& a, const NDArray& b) {
                        return List{clip(g * b, -1, 1), g * a};
                      });
  const auto loss = [&](const List& p) { return sum(clipped(p[0], p[1])); };
  const List found = grad(loss)(List{array({1.0, 2.0}), scalar(5.0)});
  CHECK((holds(found[0], {2}, {1, 1}) && holds(found[1], {}, {3})));
  CHECK(holds(clipped(scalar(2.0), scalar(4.0)), {}, {8}));

  const auto short_of_shape = custom_gradient([](const NDArray& a) { return sum(a); },
                                              [](auto g, auto, auto) { return g; });
  CHECK_ERROR(ShapeError, grad(short_of_shape)(ones({3})), "custom_gradient", "()", "(3,)");
  const auto capturing = [](const NDArray& x) {
    return custom_gradient([&](const NDArray& a) { return a * x; },
                           [](auto g, auto, auto) { return g; })(x);
  };
  CHECK_ERROR(ValueError, grad(capturing)(scalar(1.0)), "captured", "argument");
}

TEST_CASE("gradients and fuse work in either order") {
  Random random(1);
  const NDArray x = random.normal({300, 120}), w = random.normal({120});
  const auto f = [&](const NDArray& weights) {
    NDArray u = tanh(x * weights);
    for (int step = 0; step < 3; ++step)
      u(range(1, -1)) += 0.1 * u(range(2, none)) * u(range(0, -2));
    const NDArray odds = exp(u - max(u, 1, {.keepdims = true}));
    return sum(square(odds / sum(odds, 1, {.keepdims = true})));
  };
  const NDArray direction = random.normal({120});
  const auto slope = [&](const auto& function) {
    return (function(w + 1e-5 * direction) - function(w - 1e-5 * direction)) / 2e-5;
  };
  for (const NDArray& g : {grad(f)(w), grad(fuse(f))(w), fuse(grad(f))(w), fuse(grad(fuse(f)))(w)})
    CHECK(allclose(dot(g, direction), slope(f), 1e-6));
  const auto along = [&](const NDArray& v) { return dot(fuse(grad(f))(v), direction); };
  CHECK(allclose(dot(fuse(grad(along))(w), direction), slope(along), 1e-5));
}

TEST_CASE("threads take gradients at once, by the same arrays") {
  const NDArray w = arange(20'000.0), x = w + 1;
  const auto by_w = grad([&](const NDArray& v, int scale) { return sum(v * x * v) * scale; });
  std::vector<std::future<NDArray>> found;
  found.reserve(4);
  for (int k = 0; k < 4; ++k) found.push_back(std::async(std::launch::async, by_w, w, k));
  for (int k = 0; k < 4; ++k) CHECK(array_equal(found[k].get(), 2 * k * w * x));
}

}  // namespace
}  // namespace ndx::test
