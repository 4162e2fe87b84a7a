// A gradient is never silently zero or stale, and costs no more than its function's writes.
#include <random>
#include <thread>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/host_scope.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

namespace ndx::test {
namespace {

#define CHECK_REFUSED(use, ...)                                                               \
  CHECK_ERROR(ValueError, grad([&](const NDArray& x) { return (void)(use), sum(x); })(start), \
              __VA_ARGS__)

TEST_CASE("what a gradient cannot follow is refused, with the remedy") {
  const NDArray start = array({{2.0, 1.0}, {1.0, 3.0}});
  std::vector<double> memory(4);
  CHECK_REFUSED(x.data<double>(), "data", "stop_gradient", "custom_gradient");
  CHECK_REFUSED((x * 2).at<const double>(0, 0), "at", "stop_gradient");
  CHECK_REFUSED(TypedView<const double>(x), "stop_gradient");
  CHECK_REFUSED(vectorize([](double v) { return v; })(x), "vectorize", "custom_gradient");
  CHECK_REFUSED(vectorize([](double v) { return v; })(start, x), "vectorize");
  CHECK_REFUSED(backend().blas().nrm2(x(0)), "nrm2", "stop_gradient");
  CHECK_REFUSED(backend().blas().axpy(1, start(0), x(0)), "axpy");
  CHECK_REFUSED(backend().lapack().getrf(x), "getrf");
  CHECK_REFUSED(to_dlpack(x), "to_dlpack");
  CHECK_REFUSED(sparse::Csr(x).to_dense(), "sparse", "stop_gradient");
  CHECK_REFUSED(wrap(memory.data(), {2, 2}).assign(x), "address", "copy()");
  CHECK_REFUSED(histogram(x, 3), "histogram", "range");
  CHECK_REFUSED(quantile(start, x(0) / 4), "quantile", "q");
  CHECK(memory == std::vector<double>(4));

  const auto through_numbers = [](const NDArray& x) { return sum(array(x.to_vector<double>())); };
  CHECK_ERROR(ValueError, grad(through_numbers)(start), "to_vector", "stop_gradient");
  CHECK_ERROR(ValueError,
              grad([](const NDArray& x) { return scalar(sum(x).item<double>()); })(start), "item");
  CHECK_ERROR(ShapeError, grad([](const NDArray& x) { return x; })(start), "(2, 2)", "jacobian");
  CHECK_ERROR(DTypeError, grad([](const NDArray& x) { return sum(x > 0); })(start), "int64");
  CHECK_ERROR(DTypeError, grad([](const NDArray& x) { return sum(x); })(arange(3)), "int64",
              "astype");
  CHECK_ERROR(DTypeError,
              grad([](const NDArray& x) { return sum(x) * std::complex(0.0, 1.0); })(start),
              "real()");
  const auto whole_basis = [](const NDArray& x) {
    return sum(linalg::qr(x(all, range(0, 1)), linalg::QrMode::complete).q);
  };
  CHECK_ERROR(ValueError, grad(whole_basis)(start), "basis", "QrMode::reduced");

  // Printing and saving only read, and an error that is caught leaves no trace.
  const auto talkative = [](const NDArray& x) {
    CHECK_THROWS(x(0) += take(x, array({9, 9})));
    return sum(x) * !to_string(x).empty() * !to_npy(x.transpose()).empty();
  };
  CHECK(holds(grad(talkative)(start), {2, 2}, {1, 1, 1, 1}));
}

TEST_CASE("numbers and addresses cannot carry values past a gradient unseen") {
  const NDArray start = array({1.0, 2.0});
  const auto put_back = [](const NDArray& x) {
    NDArray y = x.copy();
    for (Index i = 0; i < 2; ++i) y(i) = 3 * x(i).item<double>();
    return sum(y);
  };
  CHECK_ERROR(ValueError, grad(put_back)(start), "item");
  const auto by_last = [](const std::vector<NDArray>& p) { return p[0] * p[64].item<double>(); };
  CHECK_ERROR(ValueError, grad(by_last)(std::vector(65, scalar(1.0))), "item");

  const NDArray read = zeros({2}), written = zeros({2});
  read.data<const double>();
  written.at<double>(0);
  CHECK_REFUSED(read.assign(x), "address", "copy()");
  CHECK_REFUSED(written.assign(x), "address", "copy()");

  // A branch on a number is no fault in any order, and nor are ndx's own.
  const auto huber = [](const NDArray& x) { return x.item<double>() < 1 ? x * x : 2 * x - 1; };
  CHECK(holds(hessian(huber)(scalar(3.0)), {}, {0}));
  const auto blend = [&](const NDArray& x) { return sum(average({x, start})); };
  CHECK(holds(hessian(blend)(start), {2, 2}, {0, 0, 0, 0}));

  const auto writer = custom_gradient([](const NDArray& x) { return (x(0) = 0), x * 1; },
                                      [](const NDArray& g, auto&&...) { return g; });
  CHECK_ERROR(ValueError, writer(start), "read-only");
  CHECK_REFUSED(writer(x), "read-only");
}

TEST_CASE("a constant whose address the program has is copied once for each view") {
  const HostScope on_host;
  const NDArray w = eye(300);
  w.at<double>(0, 0) = 1;
  std::int64_t held = 0;
  const auto f = [&](NDArray y) {
    for (int step = 0; step < 20; ++step) y = matmul(w.transpose(), matmul(w, y));
    held = memory_stats().held_bytes;
    return sum(y);
  };
  empty_cache();
  const std::int64_t before = memory_stats().held_bytes;
  CHECK(array_equal(grad(f)(ones({300})), ones({300})));
  CHECK(held - before < 6 * (8 * w.size()));
}

TEST_CASE("picks from a view that repeats its elements do not expand it") {
  const auto f = [](const NDArray& x) {
    const NDArray huge = broadcast_to(x, {Index{1} << 40, 2});
    const NDArray windows = sliding_window_view(concat({x, x}), {2});
    return sum(huge[array({5, 9, 5})]) + 10 * sum(windows[array({1, 2})]);
  };
  CHECK(holds(grad(f)(ones({2})), {2}, {23, 23}));
}

TEST_CASE("another thread cannot take part unseen") {
  const NDArray start = ones({2}), constant = ones({2});
  const auto elsewhere = [](const NDArray& x) {
    std::thread([&] { CHECK_ERROR(ValueError, x * 2, "another thread", "stop_gradient"); }).join();
    return sum(x);
  };
  const NDArray value = value_and_grad(elsewhere)(start).first;
  std::thread([&] { CHECK(holds(value * 2, {}, {4})); }).join();
  const auto overwritten = [&](const NDArray& x) {
    NDArray result = sum(x * constant);
    std::thread([&] { constant.assign(5); }).join();
    return result;
  };
  CHECK_ERROR(ValueError, grad(overwritten)(start), "multiply", "another thread", "copy()");
}

TEST_CASE("a constant counts as it was when it was used, however it is written later") {
  const HostScope on_host;
  const Blas blas = backend().blas();
  std::vector<double> memory(100);
  for (const bool is_wrapped : {false, true}) {
    for (int way = 0; way < 6; ++way) {
      INFO(way, is_wrapped);
      const NDArray c = is_wrapped ? wrap(memory.data(), {100}) : empty({100});
      c.assign(1);
      double* kept = way == 5 ? c.data<double>() : nullptr;
      const auto f = [&](const NDArray& x) {
        NDArray total = sum(x * c) + sum(x * c);
        if (way == 0) c(7) = 3;
        if (way == 1) c[array({7, 7})] = 3;
        if (way == 2) c.at<double>(7) = 3;
        if (way == 3) blas.scal(3, c(range(7, 8)));
        if (way == 4) c.assign(where(arange(100) == 7, 3, c));
        if (way == 5) kept[7] = 3;
        return total + sum(x * c) * 10;
      };
      CHECK(array_equal(grad(f)(zeros({100})), where(arange(100) == 7, 32, 12)));
    }
  }
}

TEST_CASE("random writes to overlapping parts have the gradients of their differences") {
  SEEDED_GENERATOR(generator);
  for (int round = 0; round < 25; ++round) {
    INFO("round ", round);
    const std::uint64_t seed = generator();
    const auto f = [seed](const NDArray& x) {
      std::mt19937_64 choices(seed);
      const NDArray arrays[] = {x.copy(), ones({40}), x * x};
      for (int step = 0; step < 30; ++step) {
        const auto length = static_cast<Index>(choices() % 9 == 0 ? 40 : 1 + choices() % 4);
        const auto part = [&] {
          const auto first = static_cast<Index>(choices() % (41 - length));
          return arrays[choices() % 3](range(first, first + length));
        };
        NDArray target = part();
        const NDArray source = part();
        switch (choices() % 5) {
          case 0: target *= cos(source); break;
          case 1: tanh(source, target); break;
          case 2: target /= 1 + square(source); break;
          case 3: arrays[choices() % 3][arange(length) % 3 * 5] = sin(source); break;
          default: target += sum(sin(arrays[1] * arrays[2])) / 40;
        }
      }
      return sum(sin(arrays[0] + 2 * arrays[1] - arrays[2]));
    };
    Random random(seed);
    const NDArray x = random.normal({40}), v = random.normal({40});
    const auto along = [&](const NDArray& at) { return dot(grad(f)(at), v); };
    CHECK(allclose(along(x), (f(x + 1e-6 * v) - f(x - 1e-6 * v)) / 2e-6, 1e-6, 1e-6));
    CHECK(allclose(dot(grad(along)(x), v), (along(x + 1e-6 * v) - along(x - 1e-6 * v)) / 2e-6, 1e-6,
                   1e-5));
    CHECK(allclose(jacobian([&](const NDArray& at) {
                     return stack({f(at), -f(at)});
                   })(x)(1),
                   -grad(f)(x)));
  }
}

TEST_CASE("writing rows in a loop does not copy the array each time") {
  const HostScope on_host;
  constexpr Index rows = 600, columns = 500;
  for (const int way : {0, 1, 2}) {
    INFO(way);
    std::int64_t held = 0;
    const auto f = [&](const NDArray& rate) {
      const NDArray u = ones({rows, columns});
      for (Index i = 1; i < rows; ++i) {
        if (way == 0) u(i) = u(i - 1) * rate;
        if (way == 1) u[array({i})] = u[array({i - 1})] * rate;
        // This needs every element as it was at each step.
        if (way == 2) u(i) = matmul(eye(1, rows, i - 1)(0) * rate, u);
      }
      held = memory_stats().held_bytes;
      return u(-1, 0);
    };
    empty_cache();
    const std::int64_t before = memory_stats().held_bytes;
    CHECK(holds(grad(f)(scalar(1.0)), {}, {rows - 1}));
    CHECK(held - before < 8 * (8 * rows * columns));
  }
}

TEST_CASE("a tape of a million steps needs no deep stack" *
          doctest::skip(std::getenv("NDX_TEST_DEVICE") != nullptr)) {
  const auto f = [](const NDArray& x) {
    NDArray total = x * x;
    for (int step = 1; step < 1'000'000; ++step) total = step % 8 == 0 ? total * x : total + x;
    return total;
  };
  // At x = 1 each sum adds 1 to the value and to the slope, and each product adds the value to the
  // slope.
  double value = 1, slope = 2;
  for (int step = 1; step < 1'000'000; ++step) {
    slope += step % 8 == 0 ? value : 1;
    value += step % 8 == 0 ? 0 : 1;
  }
  CHECK(grad(f)(scalar(1.0)).item<double>() == slope);
}

}  // namespace
}  // namespace ndx::test
