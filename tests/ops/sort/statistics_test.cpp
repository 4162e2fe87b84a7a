#include <algorithm>
#include <cmath>

#include "ops/expected.hpp"
#include "support/plain.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("medians and quantiles read every layout over every axis") {
  const auto check = [](const NDArray& a, Plain& p) {
    for (const int axis : {0, 1, 2}) {
      // Quarters of small integers are exact.
      const auto at = [&](double q, const Shape& i) {
        Values line = line_through(p, i, axis);
        std::ranges::sort(line);
        const double place = q * static_cast<double>(line.size() - 1);
        const auto below = static_cast<std::size_t>(place);
        return std::lerp(line[below], line[below + 1], place - std::floor(place));
      };
      Shape shape = p.shape;
      shape[axis] = 1;
      check_each(median(a, axis, {.keepdims = true}), shape, [&](Shape i) { return at(0.5, i); });
      check_each(nanquantile(a, {0.25, 0.75}, axis, {.keepdims = true})(1), shape,
                 [&](Shape i) { return at(0.75, i); });
    }
    check_each(median(a, {0, 2}), {4}, [&](Shape i) {
      Values plane;
      for (const Shape& j : ndindex({3, 5})) plane.push_back(p[{j[0], i[0], j[1]}]);
      std::ranges::sort(plane);
      return plane[7];
    });
  };
  for (const DType dtype : {DType::int8, DType::uint64}) for_inputs({3, 4, 5}, check, dtype);
}

TEST_CASE("medians and quantiles write to every layout, and may overlap their input") {
  const NDArray x = array<double>({{9, 1, 5}, {2, 8, 4}});
  const NDArray gaps = array<double>({{9, NAN, 5}, {2, 8, NAN}});
  check_out_form(x, array<double>({5, 4}),
                 [](const NDArray& a, const NDArray& out) { median(a, 1, out); });
  check_out_form(gaps, array<double>({5.5, 8, 5}),
                 [](const NDArray& a, const NDArray& out) { nanmedian(a, 0, out); });
  check_out_form(x, array<double>({{3, 3}, {9, 8}}), [](const NDArray& a, const NDArray& out) {
    quantile(a, {0.25, 1.0}, 1, out);
  });
  check_out_form(gaps, array<double>({6, 3.5}),
                 [](const NDArray& a, const NDArray& out) { nanquantile(a, 0.25, 1, out); });
}

TEST_CASE("long rows with NaN are selected from rather than sorted") {
  const NDArray values = Random(1).permutation(2002).astype(DType::float32);
  values[values >= 1001] = NAN;
  check_values(nanquantile(values, {0.0, 0.0625, 0.5, 1.0}), {4}, {0, 62.5, 500, 1000});
  CHECK(holds(median(values), {}, {NAN}));
  CHECK(holds(median(zeros({0, 2}), 0), {2}, {NAN, NAN}));
}

TEST_CASE("histograms and bin counts read every layout") {
  const auto check = [](const NDArray& a, Plain& p) {
    Values counts(101);
    Values quarters(4);
    Values weighted(4);
    for (const double value : p.values) {
      const auto quarter = std::min<std::size_t>(static_cast<std::size_t>(value / 25), 3);
      ++counts[static_cast<std::size_t>(value)];
      ++quarters[quarter];
      weighted[quarter] += value;
    }
    check_values(histogram(a, 4, {.range = std::pair(0.0, 100.0)}).counts, {4}, quarters);
    check_values(histogram(a, flip(arange(100, -1, -25)), {.weights = a}).counts, {4}, weighted);
    if (a.rank() == 1) check_values(bincount(a, {.minlength = 101}), {101}, counts);
  };
  for_inputs({5, 6}, check, DType::uint8);
  for_inputs({30}, check, DType::uint64);
}

TEST_CASE("covariances read every layout") {
  for_inputs({3, 8}, [](const NDArray& a, Plain& p) {
    const auto covariance = [&](Index j, Index k) {
      long double products = 0;
      long double sum_j = 0;
      long double sum_k = 0;
      for (Index i = 0; i < 8; ++i) {
        products += static_cast<long double>(p[{j, i}]) * p[{k, i}];
        sum_j += p[{j, i}];
        sum_k += p[{k, i}];
      }
      return static_cast<double>((products - sum_j * sum_k / 8) / 7);
    };
    Plain by_rows(cov(a));
    Plain by_columns(cov(a.transpose(), {.rowvar = false}));
    Plain correlations(corrcoef(a));
    for (const Shape& i : ndindex({3, 3})) {
      const double expected = covariance(i[0], i[1]);
      CHECK(std::abs(by_rows[i] - expected) < 1e-15);
      CHECK(std::abs(by_columns[i] - expected) < 1e-15);
      if (a.strides()[1] == 0) continue;  // a constant has no correlation
      const double scale = std::sqrt(covariance(i[0], i[0]) * covariance(i[1], i[1]));
      CHECK(std::abs(correlations[i] - expected / scale) < 1e-14);
    }
  });
}

TEST_CASE("deviations and correlations survive values whose squares overflow or vanish") {
  const NDArray scales = array({1e200, 1.0, 1e-200, 0.0});
  const NDArray x = scales(all, new_axis) * array({-1, 5});
  CHECK(allclose(stddev(x, 1), 3 * scales, 1e-15, 0));
  CHECK(allclose(stddev(x * std::complex(0.6, 0.8), 1), 3 * scales, 1e-15, 0));
  CHECK(allclose(nanstddev(pad(x, {{0, 0}, {0, 1}}, PadMode::constant, NAN), 1), 3 * scales, 1e-15,
                 0));
  CHECK(holds(stddev(array<double>({{1e308, 1e308}, {1, INFINITY}}), 1), {2}, {0, NAN}));
  CHECK(allclose(abs(scales * std::complex(3.0, 4.0)), 5 * scales, 1e-15, 0));
  CHECK(allclose(corrcoef(scales(range(0, 3), new_axis) * array({1, 2, 4})), 1, 1e-15, 0));
}

TEST_CASE("histograms and covariances take their options") {
  const NDArray x = array<double>({0, 1, 1, 4, 9, NAN});
  const std::pair limits(0.0, 4.0);
  check_values(histogram(x, 2, {.range = limits, .weights = arange(6)}).counts, {2}, {3, 3});
  check_values(histogram(x, 2, {.range = limits, .density = true}).counts, {2}, {0.375, 0.125});
  check_values(bincount(array({2, 0, 2}), {.weights = array({1, 2, 4})}), {3}, {2, 0, 5});
  check_values(bincount(arange(300000) % 3), {3}, {100000, 100000, 100000});
  check_values(cov(array({1, 3}), {.y = array({4, 0}), .ddof = 0}), {2, 2}, {1, -2, -2, 4});
  check_values(cov(array({1, 3})), {}, {2});
}

TEST_CASE("bad arguments of statistics are named, and change nothing") {
  const NDArray a = array({{3, 1}, {2, 0}});
  CHECK_ERROR(DTypeError, median(a, 0, a(0)), "median", "int32");
  CHECK_ERROR(DTypeError, median(a.astype(DType::complex64)), "complex64");
  CHECK_ERROR(ValueError, quantile(a, 1.5), "1.5");
  CHECK_ERROR(ValueError, histogram(a, array({0, 2, 1})), "1", "2");
  CHECK_ERROR(ValueError, histogram(array<double>({1, NAN})), "nan");
  CHECK_ERROR(ValueError, bincount(array({-4})), "-4");
  CHECK_ERROR(ShapeError, bincount(array({UINT64_MAX})), "bincount");
  CHECK_ERROR(ShapeError, cov(a, {.y = arange(3)}), "(2, 2)", "(3,)");
  check_values(a, {2, 2}, {3, 1, 2, 0});
}

TEST_CASE("bins of very unequal widths, some of them empty") {
  const NDArray edges = array({0, 1, 1, 2, 4, 8, 8, 16, 64, 256, 1000, 1000});
  CHECK(histogram(arange(-5, 1005), edges).counts.to_vector<Index>() ==
        std::vector<Index>{1, 0, 1, 2, 4, 0, 8, 48, 192, 744, 1});
}
