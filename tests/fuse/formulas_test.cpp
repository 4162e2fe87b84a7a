// Formulas and their out forms.
#include "fuse/bits.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/host_scope.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;
using test::same_bits;

namespace {

/// The fused formula gives the bits of the eager one for every pair of dtypes, or the same refusal.
template <class Formula>
void check_every_dtype(const Formula& formula) {
  const auto fused = fuse(formula);
  int computed = 0;
  for (const DType left : test::every_dtype) {
    for (const DType right : test::every_dtype) {
      INFO(left, " with ", right);
      const NDArray a = testing::seeded_values({2, 4200}, test::seed(), left);
      const NDArray b = testing::seeded_values({4200}, test::seed() + 1, right);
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
  const NDArray offset = array({1.0F, 2.0F});
  const auto f =
      fuse([&](const NDArray& x, const auto& scale) { return x * (scale + 1) + offset; });
  const NDArray x = array({{1.0F, 2.0F}, {3.0F, 4.0F}});
  CHECK(holds(f(x, 1), {2, 2}, {3, 6, 7, 10}));
  CHECK(f(x, 0.5).dtype() == DType::float32);
  offset.assign(0);
  for (const auto& out : testing::layouts_of(x)) {
    f(out.array.transpose(), x(0), out.array);
    CHECK_MESSAGE(holds(out.array, {2, 2}, {2, 9, 4, 12}), out.recipe);
  }
  CHECK(holds(fuse([](auto a, auto) { return a; })(x(0), x), {2}, {1, 2}));
  CHECK(fuse([](auto a) { return a * 2; })(4) == 8);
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

TEST_CASE("a fused formula that fails changes nothing") {
  const auto f = fuse([](auto a, auto b) { return power(a, b); });
  const NDArray out = ones({test::many}, DType::int64);
  CHECK_ERROR(ValueError, f(out * 2, test::many - 2 - arange(test::many), out), "power -1");
  CHECK_ERROR(ShapeError, f(out, ones({2})), "power", "(20000,)", "(2,)");
  CHECK_ERROR(DTypeError, f(out, 0.5, out), "float64", "int64");
  CHECK(holds(sum(out), {}, {test::many}));
}

TEST_CASE("a formula may be of any length, and read any number of arrays") {
  const NDArray start = arange(test::many);
  const auto deep = fuse([](NDArray x) {
    for (int i = 0; i < 1500; ++i) x = x + 1;
    return x;
  });
  CHECK(array_equal(deep(start), start + 1500));
  const NDArray rows = arange(40).reshape({40, 1}) * start;
  const auto wide = fuse([&](NDArray x) {
    for (Index i = 0; i < 40; ++i) x = x + rows(i);
    return x;
  });
  CHECK(array_equal(wide(start), start * 781));
}

TEST_CASE("squares stay in range inside fuse") {
  const NDArray x = Random(1).normal({100, 200});
  const auto f = [](const NDArray& v) {
    return stack({stddev(v * 1e200), linalg::norm(v * 1e-200)});
  };
  CHECK(allclose(fuse(f)(x), stack({stddev(x) * 1e200, linalg::norm(x) * 1e-200}), 1e-13, 0));
}
