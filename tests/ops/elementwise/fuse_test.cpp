#include <cstring>
#include <thread>

#include "base/elements.hpp"
#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/host_scope.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;

namespace {

const void* first_byte(const NDArray& array) {
  return visit_dtype(array.dtype(),
                     [&]<class T>(T) -> const void* { return array.data<const T>(); });
}

bool same_bits(const NDArray& a, const NDArray& b) {
  return a.shape() == b.shape() && a.dtype() == b.dtype() &&
         std::memcmp(first_byte(a.copy()), first_byte(b.copy()), a.size() * itemsize(a.dtype())) ==
             0;
}

/// The fused formula gives the bits of the eager one for every pair of dtypes, or the same refusal.
template <class Formula>
void check_every_dtype(const Formula& formula) {
  const auto fused = fuse(formula);
  int computed = 0;
  for (const DType left : test::every_dtype) {
    for (const DType right : test::every_dtype) {
      INFO(left, " with ", right);
      const NDArray a = testing::seeded_values({2, 600}, test::seed(), left);
      const NDArray b = testing::seeded_values({600}, test::seed() + 1, right);
      NDArray expected;
      try {
        expected = formula(a, b);
      } catch (const Error&) {
        CHECK_THROWS_AS(fused(a, b), Error);
        continue;
      }
      CHECK(same_bits(fused(a, b), expected));
      ++computed;
    }
  }
  CHECK(computed > 50);
}

}  // namespace

TEST_CASE("a fused formula equals eager evaluation bit for bit") {
  check_every_dtype([](auto a, auto b) { return a * b + exp(a); });
  check_every_dtype([](auto a, auto b) {
    const auto shared = a * 3 - b;
    return where(shared >= 1, shared * shared, tanh(shared) / 0.1) + a;
  });
  check_every_dtype([](auto a, auto b) { return (a > b) | ((a < 300) ^ (b != -1)); });
  check_every_dtype([](auto a, auto b) { return power(a, b) + power(b, 2) + clip(a, -5, 1000); });
  check_every_dtype([](auto a, auto b) { return round(a, 1) + round(b) + imag(a) * real(b); });
  check_every_dtype([](auto a, auto b) { return (a.astype(DType::int16) << 2) % abs(b); });
}

TEST_CASE("a fused formula takes numbers, constants, any layout and an output") {
  int traces = 0;
  const NDArray offset = array({1.0F, 2.0F});
  const auto f = fuse([&](const Traced& x, const Traced& scale) {
    ++traces;
    return x * (scale + 1) + offset;
  });
  const NDArray x = array({{1.0F, 2.0F}, {3.0F, 4.0F}});
  CHECK(holds(f(x, 1), {2, 2}, {3, 6, 7, 10}));
  CHECK(f(x, 0.5).dtype() == DType::float32);
  offset.assign(0);
  for (const auto& out : testing::layouts_of(x)) {
    f(out.array.transpose(), x(0), out.array);
    CHECK_MESSAGE(holds(out.array, {2, 2}, {2, 9, 4, 12}), out.recipe);
  }
  CHECK(traces == 1);
  CHECK(holds(fuse([](auto a, auto) { return a; })(x(0), x), {2}, {1, 2}));
  CHECK(holds(fuse([](auto a) { return sum(a * 2); })(4), {}, {8}));
}

TEST_CASE("a fused formula may end in a reduction") {
  for (const Shape& shape : {Shape{1100, 70}, Shape{5000, 3}, Shape{2, 9000}}) {
    const NDArray row = testing::seeded_values({shape[1]}, test::seed(), DType::int8);
    for (const auto& layout :
         testing::layouts_of(testing::seeded_values(shape, test::seed(), DType::int16))) {
      const NDArray& x = layout.array;
      for (const Axes& axes : {Axes(0), Axes(1), Axes(all)}) {
        INFO(layout.recipe, " over ", axes.listed());
        const auto check = [&](auto formula) {
          CHECK(same_bits(fuse(formula)(row, x), formula(row, x)));
        };
        check([&](auto a, auto b) { return sum(square(b - a) * 0.5, axes); });
        check([&](auto a, auto b) {
          return mean(a + b * std::complex(0.0, 1.0), axes, {.keepdims = true});
        });
        check([&](auto a, auto b) { return argmax(a * b, axes); });
        check([&](auto a, auto b) { return count_nonzero(a + b, axes); });
        const auto spread = [&](auto a, auto b) { return stddev(a - b, axes, {.ddof = 1}); };
        CHECK(allclose(fuse(spread)(row, x), spread(row, x), 1e-14, 0));
      }
    }
  }
}

TEST_CASE("a fused formula needs no memory but its result's") {
  const test::HostScope on_host;
  const NDArray a = ones({1000, 1000});
  const NDArray out = empty_like(a);
  const auto f = fuse([](auto x) { return sqrt(x * x + x * 3) - exp(x - 1); });
  const auto total = fuse([](auto x) { return sum(x * x + 1); });
  empty_cache();
  const auto before = memory_stats().held_bytes;
  f(a, out);
  CHECK(holds(total(out), {}, {2'000'000}));
  CHECK(memory_stats().held_bytes - before < 1'000'000);
}

TEST_CASE("threads may race to the first call") {
  const auto f = fuse([](auto x) { return x * 2; });
  NDArray results[4];
  std::vector<std::thread> threads;
  for (NDArray& result : results) threads.emplace_back([&] { result = f(arange(2)); });
  for (std::thread& thread : threads) thread.join();
  for (const NDArray& result : results) CHECK(holds(result, {2}, {0, 2}));
}

TEST_CASE("a fused formula that fails changes nothing") {
  const auto f = fuse([](auto a, auto b) { return power(a, b); });
  const NDArray out = ones({5000}, DType::int64);
  CHECK_ERROR(ValueError, f(out * 2, 4998 - arange(5000), out), "power -1");
  CHECK_ERROR(ShapeError, f(out, ones({2})), "fuse", "(5000,)", "(2,)");
  CHECK_ERROR(DTypeError, f(out, 0.5, out), "float64", "int64");
  CHECK(holds(sum(out), {}, {5000}));
  const auto deep = fuse([](Traced x) {
    for (int i = 0; i < 5000; ++i) x = x + 1;
    return x;
  });
  CHECK_ERROR(ValueError, deep(out), "more than 1000");
  const auto wide = fuse([](Traced x) {
    for (int i = 0; i < 20; ++i) x = x + ones({1});
    return x;
  });
  CHECK_ERROR(ValueError, wide(out), "more than 16");
}
