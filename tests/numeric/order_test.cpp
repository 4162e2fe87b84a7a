// Small cases of every kind are compared with NumPy in tests/differential. These add long rows,
// threads, bfloat16, every layout and the errors.
#include <algorithm>
#include <cmath>
#include <ndx/ndx.hpp>
#include <ndx/testing.hpp>
#include <numeric>

#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;

namespace {

/// Checks each row of a matrix without NaN against the standard library's stable sort.
template <class T>
void check_rows(const NDArray& a, bool descending) {
  INFO(a.dtype(), a.shape(), descending);
  const std::vector<T> values = a.to_vector<T>();
  const Index length = a.size(1);
  std::vector<Index> order(values.size());
  std::vector<T> sorted(values.size());
  for (Index start = 0; start < a.size(); start += length) {
    const T* row = values.data() + start;
    Index* first = order.data() + start;
    std::iota(first, first + length, 0);
    std::stable_sort(first, first + length, [=](Index i, Index j) {
      return descending ? row[j] < row[i] : row[i] < row[j];
    });
    for (Index i = 0; i < length; ++i) sorted[start + i] = row[first[i]];
  }
  CHECK(sort(a, 1, {descending}).to_vector<T>() == sorted);
  CHECK(argsort(a, 1, {descending}).to_vector<Index>() == order);
  const Range best = range(0, length / 3);
  CHECK(array_equal(top_k(a, length / 3, 1, {descending}).indices,
                    array(order, a.shape())(all, best)));
  const NDArray middle = quantile(a, 0.5, 1, {.method = QuantileMethod::lower});
  CHECK(array_equal(middle,
                    array(sorted, a.shape())(all, descending ? length / 2 : (length - 1) / 2)));
}

}  // namespace

TEST_CASE("rows of every length and pattern sort as the standard library's do") {
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (Index length = 1; length < 700; length += length < 70 ? 1 : 13) {
    const Shape shape{length < 30 ? 150 : 2, length};
    check_rows<float>(random.normal(shape, 0, 1, DType::float32), length % 2 == 0);
    check_rows<double>(random.normal(shape), length % 3 == 0);
    check_rows<Index>(random.bits(shape, DType::int64) >> random.integers(shape, 0, 64), false);
  }
  for (const int threads : {3, 2}) {
    set_num_threads(threads);
    const Shape shape{1, 40001};
    const NDArray ramp = arange(40001).reshape(shape);
    check_rows<float>(random.normal(shape, 0, 1, DType::bfloat16), true);
    check_rows<std::uint32_t>(random.bits(shape), threads == 2);
    check_rows<std::uint64_t>(random.bits(shape, DType::uint64), threads == 3);
    for (const NDArray& pattern : {ramp, abs(ramp - 20000), ramp % 3, ramp * 0 + INT64_MAX}) {
      check_rows<Index>(pattern, threads == 2);
    }
  }
}

TEST_CASE("NaN of either sign sorts last, and infinities survive") {
  const NDArray a = array<double>({2, -NAN, 7, NAN, -INFINITY, INFINITY});
  CHECK(holds(sort(a), {6}, {-INFINITY, 2, 7, INFINITY, NAN, NAN}));
  CHECK(holds(argsort(a, 0, {.descending = true}), {6}, {1, 3, 5, 2, 0, 4}));
  CHECK(holds(median(a), {}, {NAN}));
  CHECK(holds(nanquantile(a, {0.0, 0.1, 0.5, 1.0}), {4}, {-INFINITY, -INFINITY, 4.5, INFINITY}));
}

TEST_CASE("sorting in place takes the whole array or each tensor") {
  for (const auto& layout : testing::layouts_of(array({{5, 1, 4}, {0, 3, 2}}))) {
    INFO(layout.recipe);
    sort_in_place(layout.array, 0);
    CHECK(holds(layout.array, {2, 3}, {0, 1, 2, 5, 3, 4}));
    sort_in_place(layout.array, 1, {.descending = true});
    CHECK(holds(layout.array, {2, 3}, {2, 1, 0, 5, 4, 3}));
    sort_in_place(layout.array);
    CHECK(holds(layout.array, {2, 3}, {0, 1, 2, 3, 4, 5}));
  }
}

TEST_CASE("no result depends on the layout of input or output") {
  using Function = NDArray (*)(const NDArray&, int);
  const Function functions[] = {
      [](const NDArray& a, int axis) { return sort(a, axis); },
      [](const NDArray& a, int axis) { return argsort(a, axis); },
      [](const NDArray& a, int axis) { return top_k(a, 2, axis).values; },
      [](const NDArray& a, int axis) { return cumsum(a, axis); },
      [](const NDArray& a, int axis) { return cumprod(a, axis); },
      [](const NDArray& a, int axis) { return diff(a, 2, axis); },
      [](const NDArray& a, int axis) {
        return quantile(a, {0.1, 0.6}, {axis, (axis + 1) % 3});
      },
      [](const NDArray& a, int) { return unique_all(a).inverse_indices; },
      [](const NDArray& a, int) { return searchsorted(arange(-9, 9), a); },
      [](const NDArray& a, int) { return histogram(a, 4, {.weights = a}).counts; }};
  for (const DType dtype : {DType::int8, DType::bfloat16, DType::float64}) {
    for (const auto& layout : testing::layouts({3, 4, 5}, 1, dtype)) {
      INFO(layout.recipe);
      const NDArray plain = layout.array.copy();
      for (int axis = 0; axis < 3; ++axis) {
        for (const Function f : functions)
          CHECK(array_equal(f(layout.array, axis), f(plain, axis)));
      }
      if (!layout.array.is_writable()) continue;
      const NDArray flipped = flip(layout.array);
      cumsum(layout.array, 1, flipped);
      CHECK(array_equal(flipped, cumsum(plain, 1).astype(dtype)));
    }
  }
}

TEST_CASE("running sums do not stall, on any axis") {
  CHECK(cumsum(ones({20000000}, DType::float32))(-1).item<double>() == 20000000);
  CHECK(holds(cumsum(ones({4096, 2}, DType::bfloat16), 0)(-1), {2}, {4096, 4096}));
  const NDArray columns = arange(5000.0);
  CHECK(array_equal(cumsum(broadcast_to(columns, {3, 9, 5000}), 1),
                    broadcast_to(arange(1, 10)(all, new_axis) * columns, {3, 9, 5000})));
}

TEST_CASE("histograms and covariances take their options") {
  const NDArray x = array<double>({0, 1, 1, 4, 9, NAN});
  const std::pair limits(0.0, 4.0);
  CHECK(holds(histogram(x, 2, {.range = limits, .weights = arange(6)}).counts, {2}, {3, 3}));
  CHECK(holds(histogram(x, 2, {.range = limits, .density = true}).counts, {2}, {0.375, 0.125}));
  CHECK(holds(bincount(array({2, 0, 2}), {.weights = array({1, 2, 4})}), {3}, {2, 0, 5}));
  CHECK(holds(bincount(arange(300000) % 3), {3}, {100000, 100000, 100000}));
  CHECK(holds(cov(array({1, 3}), {.y = array({4, 0}), .ddof = 0}), {2, 2}, {1, -2, -2, 4}));
  CHECK(holds(cov(array({1, 3})), {}, {2}));
  CHECK(holds(median(zeros({0, 2}), 0), {2}, {NAN, NAN}));
}

TEST_CASE("bad arguments are named, and change nothing") {
  const NDArray a = array({{3, 1}, {2, 0}});
  CHECK_ERROR(IndexError, sort(a, 2), "sort", "2");
  CHECK_ERROR(ValueError, sort_in_place(a, {0, 0}), "sort_in_place");
  CHECK_ERROR(ValueError, sort_in_place(a.read_only()), "sort_in_place");
  CHECK_ERROR(ValueError, top_k(a, 3), "k is 3", "(2, 2)");
  CHECK_ERROR(ShapeError, searchsorted(a, 1), "(2, 2)");
  CHECK_ERROR(ShapeError, cumsum(arange(3), 0, a), "cumsum", "(3,)", "(2, 2)");
  CHECK_ERROR(DTypeError, median(a, 0, a(0)), "median", "int32");
  CHECK_ERROR(DTypeError, median(a.astype(DType::complex64)), "complex64");
  CHECK_ERROR(ValueError, diff(a, -1), "n is -1");
  CHECK_ERROR(ValueError, quantile(a, 1.5), "1.5");
  CHECK_ERROR(ValueError, histogram(a, array({0, 2, 1})), "1", "2");
  CHECK_ERROR(ValueError, histogram(array<double>({1, NAN})), "nan");
  CHECK_ERROR(ValueError, bincount(array({-4})), "-4");
  CHECK_ERROR(ShapeError, bincount(array({UINT64_MAX})), "bincount");
  CHECK_ERROR(ShapeError, cov(a, {.y = arange(3)}), "(2, 2)", "(3,)");
  CHECK(holds(a, {2, 2}, {3, 1, 2, 0}));
}
