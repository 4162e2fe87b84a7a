// What people write with ND4J, each against a plain loop or a known value.
#include <cmath>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("weights are initialised in views of one flat parameter vector") {
  constexpr Index in = 200;
  constexpr Index out = 100;
  const NDArray parameters = zeros({3 * in * out + out}, DType::float32);
  const std::vector<NDArray> parts = split(parameters, {in * out, 2 * in * out, 3 * in * out});
  Random random(7);
  random.fill_normal(parts[0].reshape({in, out}, Order::f), 0, std::sqrt(2.0 / (in + out)));
  random.fill_normal(parts[1].reshape({in, out}, Order::f), 0, std::sqrt(2.0 / in));
  random.fill_truncated_normal(parts[2].reshape({in, out}, Order::f), 0, 0.5);

  // Xavier, ReLU, and a normal cut at two deviations, whose variance is 0.7737 of the uncut one.
  const double variances[] = {2.0 / 300, 2.0 / 200, 0.25 * 0.7737};
  const Values flat = values_of(parameters);
  for (Index part = 0; part < 3; ++part) {
    double squares = 0;
    for (Index i = 0; i < in * out; ++i) squares += std::pow(flat[part * in * out + i], 2);
    // The estimate's standard error is 1%.
    CHECK(std::abs(squares / (in * out) / variances[part] - 1) < 0.04);
  }
  CHECK(max(abs(parts[2])).item<double>() <= 1);
  CHECK(Values(flat.end() - out, flat.end()) == Values(out, 0));
}

TEST_CASE("time series move between 3-D and 2-D, and are masked over axes (0, 2)") {
  const NDArray mask = array({{1, 1, 1, 0}, {1, 0, 0, 0}});
  Plain m(mask);
  for_inputs({2, 3, 4}, [&](const NDArray& series, Plain& p) {  // example, feature, time
    const NDArray rows = series.permute({0, 2, 1}).reshape({8, 3}, Order::f);
    check_each(rows, {8, 3}, [&](Shape i) { return p[{i[0] % 2, i[1], i[0] / 2}]; });
    const NDArray back = rows.reshape({2, 4, 3}, Order::f).permute({0, 2, 1});
    check_each(back * align(mask, back, {0, 2}), {2, 3, 4}, [&](Shape i) {
      return p[i] * m[{i[0], i[2]}];
    });
  });
}

TEST_CASE("an embedding's gradient gathers over repeated words") {
  const NDArray gradient = zeros({4, 2});
  scatter_update(ScatterOp::add, gradient, array({3, 1, 3, 3}), counting({4, 2}), 1);
  check_values(gradient, {4, 2}, {0, 0, 3, 4, 0, 0, 13, 16});
}

TEST_CASE("a detector's head is activated in place, in slices of a 5-D view") {
  const NDArray output = testing::seeded_values({2, 2 * 8, 3, 3}, 1);
  const NDArray boxes = output.reshape({2, 2, 8, 3, 3});  // x, y, w, h, confidence, three classes
  Plain before(boxes);
  const std::vector<NDArray> parts = split(boxes, {2, 4, 5}, 2);
  sigmoid(parts[0], parts[0]);
  exp(parts[1], parts[1]);
  sigmoid(parts[2], parts[2]);
  softmax(parts[3], 2, parts[3]);

  const Values after = values_of(output);
  std::size_t position = 0;
  for (const Shape& i : ndindex(boxes.shape())) {
    const auto e = [&](Index k) { return std::exp(before[{i[0], i[1], k, i[3], i[4]}]); };
    const double divisor = i[2] >= 5                ? e(5) + e(6) + e(7)
                           : i[2] == 2 || i[2] == 3 ? 1
                                                    : 1 + e(i[2]);
    CHECK(std::abs(after[position++] - e(i[2]) / divisor) < 1e-14);
  }
}

TEST_CASE("images are scaled to a range and back") {
  const NDArray pixels = arange(256, DType::uint8).reshape({1, 4, 8, 8});
  const NDArray scaled = pixels.astype(DType::float32) / 255 * 2 - 1;
  const Values values = values_of(scaled);
  for (int level = 0; level < 256; ++level)
    CHECK(std::abs(values[level] - (level / 127.5 - 1)) < 2e-7);
  CHECK(array_equal(convert_data_ex(round((scaled + 1) / 2 * 255), DType::uint8), pixels));
}

TEST_CASE("the nearest words are found by cosine") {
  // Words at known angles from the first, with lengths that must not matter.
  const NDArray angles = array({0.0, 2.0, -0.3, 1.1, 0.2, -3.0});
  const NDArray words = column_stack({cos(angles), sin(angles)}) * counting({6, 1});
  const NDArray unit = words / linalg::vector_norm(words, 1)(all, new_axis);
  const NDArray cosines = matmul(unit, unit(0));
  check_values(argsort(-cosines)(range(1, 4)), {3}, {4, 2, 3});
  CHECK(std::abs(cosines.at<double>(3) - std::cos(1.1)) < 1e-15);
}
