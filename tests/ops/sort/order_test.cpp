// Small cases of every kind are compared with NumPy in tests/differential. These add long rows,
// threads, bfloat16, every layout and the errors.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "ops/expected.hpp"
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

TEST_CASE("sorts read every layout along every axis") {
  for (const DType dtype : {DType::int8, DType::bfloat16, DType::float64}) {
    test::for_inputs(
        {3, 4, 5},
        [](const NDArray& a, test::Plain& p) {
          for (const int axis : {0, 1, 2}) {
            const auto order = [&](const Shape& i, auto before) {
              const test::Values line = test::line_through(p, i, axis);
              std::vector<Index> indices(line.size());
              std::iota(indices.begin(), indices.end(), 0);
              std::stable_sort(indices.begin(), indices.end(),
                               [&](Index j, Index k) { return before(line[j], line[k]); });
              return std::pair(static_cast<double>(indices[i[axis]]), line[indices[i[axis]]]);
            };
            const auto up = [&](const Shape& i) { return order(i, std::less()); };
            const auto down = [&](const Shape& i) { return order(i, std::greater()); };
            test::check_each(sort(a, axis), p.shape, [&](Shape i) { return up(i).second; });
            test::check_each(argsort(a, axis), p.shape, [&](Shape i) { return up(i).first; });
            Shape two = p.shape;
            two[axis] = 2;
            const TopK best = top_k(a, 2, axis);
            test::check_each(best.values, two, [&](Shape i) { return down(i).second; });
            test::check_each(best.indices, two, [&](Shape i) { return down(i).first; });
          }
        },
        dtype);
  }
}

TEST_CASE("searches and distinct values read every layout") {
  const auto check = [](const NDArray& a, test::Plain& p) {
    std::map<double, double> counts;
    for (const double value : p.values) ++counts[value];
    test::Values distinct;
    for (const auto& entry : counts) distinct.push_back(entry.first);
    const Shape size{std::ssize(distinct)};
    const auto place = [&](const Shape& i) {
      return static_cast<double>(std::ranges::find(distinct, p[i]) - distinct.begin());
    };
    test::check_values(unique(a), size, distinct);
    test::check_each(unique_counts(a).counts, size,
                     [&](Shape i) { return counts[distinct[i[0]]]; });
    const UniqueAll found = unique_all(a);
    test::check_each(found.inverse_indices, p.shape, place);
    test::check_each(found.indices, size, [&](Shape i) {
      return static_cast<double>(std::ranges::find(p.values, distinct[i[0]]) - p.values.begin());
    });
    test::check_each(isin(a, a(0)), p.shape, [&](Shape i) {
      return static_cast<double>(std::count(p.values.begin(), p.values.begin() + 7, p[i]) > 0);
    });
    const NDArray backwards = flip(array(test::Values(distinct.rbegin(), distinct.rend())));
    test::check_each(searchsorted(backwards, a), p.shape, place);
    test::check_each(searchsorted(backwards, a, SearchSide::right), p.shape,
                     [&](Shape i) { return place(i) + 1; });
  };
  for (const DType dtype : {DType::uint8, DType::bfloat16, DType::float64}) {
    test::for_inputs({6, 7}, check, dtype);
  }
}

TEST_CASE("integers of any two types are searched exactly") {
  constexpr Index large = Index{1} << 60;
  const NDArray sorted = array<std::uint64_t>({0, large, large + 1, UINT64_MAX});
  const NDArray values = array<Index>({-1, large + 1, large + 2});
  CHECK(holds(searchsorted(sorted, large + 1), {}, {2}));
  CHECK(holds(searchsorted(sorted, values, SearchSide::right), {3}, {0, 3, 3}));
  CHECK(holds(searchsorted(values, sorted), {4}, {1, 1, 1, 3}));
  CHECK(holds(searchsorted(array<std::int8_t>({-128, 127}), 300), {}, {2}));
  CHECK(holds(isin(values, sorted), {3}, {0, 1, 0}));
  CHECK(holds(isin(sorted, values), {4}, {0, 0, 1, 0}));
}

TEST_CASE("bad arguments of sorts are named, and change nothing") {
  const NDArray a = array({{3, 1}, {2, 0}});
  CHECK_ERROR(IndexError, sort(a, 2), "sort", "2");
  CHECK_ERROR(ValueError, sort_in_place(a, {0, 0}), "sort_in_place");
  CHECK_ERROR(ValueError, sort_in_place(a.read_only()), "sort_in_place");
  CHECK_ERROR(ValueError, top_k(a, 3), "k is 3", "(2, 2)");
  CHECK_ERROR(ShapeError, searchsorted(a, 1), "(2, 2)");
  CHECK(holds(a, {2, 2}, {3, 1, 2, 0}));
}

TEST_CASE("many integers are looked up exactly, up to the ends of their dtypes") {
  const auto check = []<class T, class U>(const std::vector<T>& values,
                                          const std::vector<U>& candidates) {
    std::vector<int> expected;
    for (const T value : values) {
      const auto is_it = [&](U candidate) { return std::cmp_equal(value, candidate); };
      expected.push_back(std::ranges::any_of(candidates, is_it) ? 1 : 0);
    }
    const NDArray rows = broadcast_to(array(values), {30'000, std::ssize(values)});
    const NDArray found = isin(rows, array(candidates));
    CHECK(found.dtype() == DType::boolean);
    CHECK(all_of(found == array(expected)));
  };
  const std::vector<std::int64_t> wide{INT64_MIN, INT64_MIN + 1, -3, -1, 0, 2, 255, INT64_MAX};
  check(wide, std::vector<std::int64_t>{2, -3, 2});
  check(wide, std::vector<std::int64_t>{INT64_MAX - 1, INT64_MAX});
  check(wide, std::vector<std::int64_t>{INT64_MIN, INT64_MIN + 2});
  check(wide, std::vector<std::int64_t>{INT64_MIN, INT64_MAX});
  check(wide, std::vector<std::uint64_t>{UINT64_MAX});
  check(wide, std::vector<std::uint8_t>{255, 0});
  check(std::vector<std::int8_t>{-128, -1, 127}, std::vector<std::uint8_t>{255, 127});
  check(std::vector<std::uint64_t>{0, 1, UINT64_MAX}, std::vector<std::uint64_t>{UINT64_MAX});
}
