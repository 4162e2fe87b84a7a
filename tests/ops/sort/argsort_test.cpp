// The methods of argsort and top_k, against the standard library's stable sort.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ndx/ndx.hpp"
#include "support/seed.hpp"

using namespace ndx;

namespace {

void check_orders(const NDArray& row) {
  const auto values = row.to_vector<double>();
  for (const bool descending : {false, true}) {
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index i, Index j) {
      const double a = values[descending ? j : i];
      const double b = values[descending ? i : j];
      return a < b || (std::isnan(b) && !std::isnan(a));
    });
    CHECK(argsort(row, 0, {.descending = descending}).to_vector<Index>() == order);
    for (const Index k : {1, 3, 30, 70}) {
      const NDArray twice = top_k(stack({row, row}), k, 1, {.largest = descending}).indices;
      CHECK(twice(1).to_vector<Index>() == std::vector(order.begin(), order.begin() + k));
    }
  }
}

}  // namespace

TEST_CASE("orders are stable in rows that are narrow, sorted, constant or full of NaN") {
  SEEDED_GENERATOR(generator);
  Random random(generator());
  for (const Index length : {100, 1024, 5001}) {
    for (const DType dtype : {DType::int8, DType::uint8, DType::int32, DType::uint32, DType::int64,
                              DType::float32, DType::float64}) {
      for (const Index reach : {1, 5, 120, 100'000}) {
        INFO(length, " of ", dtype, " up to ", reach);
        const NDArray row = random.integers({length}, -reach + 1, reach).astype(dtype);
        check_orders(row);
        check_orders(sort(row));
        row(-1) = 127;
        check_orders(row);
        for (const double share : {0.01, 0.995}) {
          if (is_integer(dtype)) continue;
          row[random.uniform({length}) < 0.1] = -0.0;
          row[random.uniform({length}) < share] = NAN;
          check_orders(row);
        }
      }
    }
  }
}
