#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("a scan that leaves the range is right in an output of another layout") {
  const NDArray out = zeros({3, 2}).transpose();
  cumprod(array({{1e-200, 2., 3.}, {1e-200, 5., 6.}}), 0, out);
  CHECK(out.to_vector<double>() == std::vector<double>{1e-200, 2, 3, 0, 10, 18});
}

TEST_CASE("scans and differences read every layout along every axis") {
  const auto check = [](const NDArray& a, Plain& p) {
    for (const int axis : {0, 1, 2}) {
      const auto total = [&](double start, auto combine) {
        return [&, start, combine](const Shape& i) {
          const Values line = line_through(p, i, axis);
          return std::accumulate(line.begin(), line.begin() + i[axis] + 1, start, combine);
        };
      };
      check_each(cumsum(a, axis), p.shape, total(0, std::plus()));
      check_each(cumprod(a, axis), p.shape, total(1, std::multiplies()));
      Shape shorter = p.shape;
      shorter[axis] -= 2;
      check_each(diff(a, 2, axis), shorter, [&](Shape i) {
        const Values line = line_through(p, i, axis);
        const double* x = &line[i[axis]];
        return (x[2] - x[1]) - (x[1] - x[0]);
      });
    }
    Values sums(p.values.size());
    std::partial_sum(p.values.begin(), p.values.end(), sums.begin());
    check_values(cumsum(a), {a.size()}, sums);
  };
  for (const DType dtype : {DType::int16, DType::float64}) for_inputs({3, 4, 5}, check, dtype);
}

TEST_CASE("scans and differences write to every layout, and may overlap their input") {
  const NDArray x = array<double>({{1, 2, 3}, {4, 6, 9}});
  const NDArray gaps = array<double>({{NAN, 2, 3}, {4, NAN, 9}});
  check_out_form(x, array<double>({{1, 3, 6}, {4, 10, 19}}),
                 [](const NDArray& a, const NDArray& out) { cumsum(a, 1, out); });
  check_out_form(x, array<double>({{1, 2, 3}, {4, 12, 27}}),
                 [](const NDArray& a, const NDArray& out) { cumprod(a, 0, out); });
  check_out_form(gaps, array<double>({{0, 2, 5}, {4, 4, 13}}),
                 [](const NDArray& a, const NDArray& out) { nancumsum(a, -1, out); });
  check_out_form(gaps, array<double>({{1, 2, 3}, {4, 2, 27}}),
                 [](const NDArray& a, const NDArray& out) { nancumprod(a, 0, out); });
  check_out_form(x, array<double>({{1, 1}, {2, 3}}),
                 [](const NDArray& a, const NDArray& out) { diff(a, 1, 1, out); });
}

TEST_CASE("running sums do not stall, on any axis") {
  CHECK(cumsum(ones({20000000}, DType::float32))(-1).item<double>() == 20000000);
  check_values(cumsum(ones({4096, 2}, DType::bfloat16), 0)(-1), {2}, {4096, 4096});
  const NDArray columns = arange(5000.0);
  CHECK(array_equal(cumsum(broadcast_to(columns, {3, 9, 5000}), 1),
                    broadcast_to(arange(1, 10)(all, new_axis) * columns, {3, 9, 5000})));
}

TEST_CASE("bad arguments of scans are named, and change nothing") {
  const NDArray a = array({{3, 1}, {2, 0}});
  CHECK_ERROR(IndexError, cumprod(a, -3), "cumprod", "-3");
  CHECK_ERROR(ShapeError, cumsum(arange(3), 0, a), "cumsum", "(3,)", "(2, 2)");
  CHECK_ERROR(DTypeError, cumsum(ones({2, 2}), 0, a), "cumsum", "float64", "int32");
  CHECK_ERROR(ValueError, diff(a, -1), "n is -1");
  check_values(a, {2, 2}, {3, 1, 2, 0});
}
