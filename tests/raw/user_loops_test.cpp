#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

float halve(float x) noexcept { return x / 2; }

}  // namespace

TEST_CASE("a typed view reads and writes every layout") {
  for_inputs({2, 3, 4}, [](const NDArray& a, Plain& p) {
    const TypedView<const double, 3> view(a);
    CHECK(Shape{view.size(0), view.size(1), view.size(2), view.size()} == Shape{2, 3, 4, 24});
    for (const Shape& i : ndindex(a.shape())) {
      CHECK(view(i[0], i[1], i[2]) == p[i]);
      CHECK(view[i] == p[i]);
    }
  });
  for_targets(zeros({2, 2}, DType::uint8), [](const NDArray& a) {
    TypedView<std::uint8_t, 2>{a}(1, 0) = 7;
    check_values(a, {2, 2}, {0, 0, 7, 0});
  });
  CHECK(TypedView<double, 0>(scalar(2.5))() == 2.5);
}

TEST_CASE("a typed view and its copies keep the array alive") {
  TypedView<double, 1> view(counting({3}) * 2);
  const TypedView<double, 1> copy = view;
  view = TypedView<double, 1>(flip(counting({5})));
  CHECK(Values(copy.begin(), copy.end()) == Values{2, 4, 6});
  CHECK(Values{view(0), view(4), static_cast<double>(view.size(0))} == Values{5, 1, 5});
}

TEST_CASE("the standard algorithms work on every layout") {
  static_assert(std::random_access_iterator<TypedView<float>::iterator>);
  static_assert(std::random_access_iterator<TypedView<const float, 1>::iterator>);
  for (const Shape& shape : {Shape{}, Shape{40}, Shape{3, 5, 4}, Shape{6, 1}, Shape{2, 0}}) {
    for_inputs(shape, [](const NDArray& a, Plain& p) {
      const TypedView<const double> reading(a);
      CHECK(Values(reading.begin(), reading.end()) == p.values);
      CHECK(std::equal(p.values.rbegin(), p.values.rend(), std::reverse_iterator(reading.end())));
      if (!a.is_writable()) return;
      const TypedView<double> view(a);
      std::sort(view.begin(), view.end());
      std::sort(p.values.begin(), p.values.end());
      CHECK(values_of(a) == p.values);
    });
  }
  const NDArray a = counting({3, 2});
  const TypedView<double, 1> column(a(all, 1));
  std::stable_sort(column.begin(), column.end(), std::greater());
  check_values(a, {3, 2}, {1, 6, 3, 4, 5, 2});
  CHECK(std::accumulate(column.begin(), column.end(), 0.0) == 12);
  CHECK(column.begin()[2] == 2);
}

TEST_CASE("a typed view checks dtype, rank and writability") {
  const NDArray a = zeros({2, 3});
  CHECK_ERROR(DTypeError, TypedView<float>(a), "float32", "float64");
  CHECK_ERROR(ShapeError, (TypedView<double, 1>(a)), "rank 1", "(2, 3)");
  CHECK_ERROR(ValueError, TypedView<double>(a.read_only()), "read-only");
}

TEST_CASE("vectorize broadcasts and converts, from and into every layout") {
  const double offset = 10;
  const auto f = vectorize([offset](double x, const int& n) { return x * n + offset; });
  const NDArray row = counting({4}, DType::int8);
  for_inputs(
      {3, 4},
      [&](const NDArray& a, Plain& p) {
        const auto expected = [&](Shape i) { return p[i] * static_cast<double>(i[1] + 1) + 10; };
        check_each(f(a, row), {3, 4}, expected);
        for_targets(zeros({3, 4}), [&](const NDArray& out) {
          f(a, row, out);
          check_each(out, {3, 4}, expected);
        });
      },
      DType::float32);
  for_targets(counting({2, 2}), [&](const NDArray& a) {
    f(a.transpose(), 2, a);
    check_values(a, {2, 2}, {12, 16, 14, 18});
  });
}

TEST_CASE("vectorize takes its dtypes from the function") {
  const NDArray a = counting({3});
  CHECK(vectorize(halve)(a).dtype() == DType::float32);
  check_values(vectorize(halve)(3), {}, {1.5});
  const NDArray flags = vectorize<double, double>([](auto x, auto y) { return x > y; })(a, 1);
  CHECK(flags.dtype() == DType::boolean);
  check_values(flags, {3}, {0, 1, 1});

  const auto next = vectorize([](std::uint8_t n) { return n + 1; });
  check_values(next(255), {}, {256});
  CHECK_ERROR(ValueError, next(256), "256", "uint8");
  CHECK_ERROR(DTypeError, next(a), "vectorize", "float64", "uint8");
  CHECK_ERROR(DTypeError, vectorize(halve)(a, zeros({3}, DType::int8)), "float32", "int8");
  CHECK_ERROR(ShapeError, vectorize(halve)(a, zeros({2})), "(3,)", "(2,)");
}

TEST_CASE("vectorize calls the function once for each result, and passes on what it throws") {
  const NDArray a = arange(300'000);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<Index> calls = 0;
  const auto is_on_caller = [&](Index) {
    ++calls;
    return std::this_thread::get_id() == caller;
  };
  CHECK(all_of(vectorize(is_on_caller, {.parallel = false})(a)).item<bool>());
  vectorize(is_on_caller)(a);
  CHECK(calls == 600'000);
  const auto picky = vectorize([](Index i) { return i < 299'999 ? i : throw ValueError("last"); });
  CHECK_ERROR(ValueError, picky(a), "last");
}
