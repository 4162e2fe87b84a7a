// A view that repeats its elements is never copied whole for the sake of a small result.
#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "ndx/ndx.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;

namespace {

/// The most memory that the work holds at once.
std::int64_t peak_bytes_of(const std::function<void()>& work) {
  empty_cache();
  // This is never touched, and brings what is held up to the peak so far. One block would be
  // rounded up, and so raise the peak at every call.
  std::vector<NDArray> ballast;
  const auto gap = [] { return memory_stats().peak_held_bytes - memory_stats().held_bytes; };
  while (gap() > 256 << 10) ballast.push_back(empty({gap() / 2}, DType::uint8));
  const std::int64_t before = memory_stats().held_bytes;
  work();
  return memory_stats().peak_held_bytes - before;
}

}  // namespace

TEST_CASE("reductions, orders and products do not expand a broadcast or windows") {
  const test::ScopedThreads two(2);
  static constexpr Index side = 2500;
  const NDArray values = (arange(2 * side - 1) * 37 % 1000).astype(DType::float64);
  values(side / 2) = std::nan("");
  const NDArray wide = values * 1e200;
  const auto repeated = [](const NDArray& x, bool slides) -> NDArray {
    if (slides) return sliding_window_view(x, {side});
    return broadcast_to(x(range(0, side)), {side, side});
  };
  using Use = NDArray (*)(const NDArray&);
#define USE(expression)                                                 \
  {                                                                     \
#expression, [](const NDArray& x) -> NDArray { return expression; } \
  }
  const std::pair<std::string, Use> uses[] = {
      USE(sum(x, 1)),
      USE(prod(x, 1)),
      USE(stddev(x, 1)),
      USE(logsumexp(x, 1)),
      USE(count_nonzero(x, 0)),
      USE(nansum(x, 1)),
      USE(nanprod(x, 1)),
      USE(nanmean(x, 0)),
      USE(nanstddev(x, 1)),
      USE(nanmax(x, 1)),
      USE(nanargmin(x, 1)),
      USE(linalg::vector_norm(x, 1, 1)),
      USE(linalg::vector_norm(x, 1, 2)),
      USE(linalg::vector_norm(x, 1, 3)),
      USE(nanmedian(x, 1)),
      USE(nanquantile(x, array({0.1, 0.9}), 0)),
      USE(top_k(x, 3).indices),
      USE(nanmedian(x)),
      USE(median(x)),
      USE(nanquantile(x, array({0.0, 0.1234567, 1.0}))),
      USE(nanquantile(x, array({0.3, 0.75}), all, {.method = QuantileMethod::nearest})),
      USE(nanquantile(x, array({0.3, 0.75}), all, {.method = QuantileMethod::higher})),
      USE(unique(x)),
      USE(unique_counts(x).counts),
      USE(unique_counts(x).values),
      USE(isin(arange(990, 1010), x)),
      USE(array({array_equal(x, x), array_equal(x, x, true), allclose(x, 1),
                 allclose(x, x, 0, 0, true)})),
      USE(matmul(x, ones({side}))),
      USE(vecdot(x, x)),
      USE(vdot(x, x)),
      USE(tensordot(x, x, 2)),
      USE(einsum("ij,ij->j", x, x)),
      USE(trace(x)),
      USE(vdot(x, x.transpose()(new_axis))),
      USE(einsum("ij,ij,ij->j", x, x, x)),
      USE(einsum("ij,ij,ij->i", x, x, x)),
      USE(matmul(sparse::Csr(eye(2, side)), x)),
      USE(nanmedian(broadcast_to(x, {2, side, side}), {1, 2})),
      USE(take(x, array({5, 50'000}))),
      USE(histogram(x, array({0, 500, 1000})).counts),
      USE(histogram(x, array({0, 500, 1000}), {.weights = x}).counts),
  };
#undef USE
  const NDArray views[] = {repeated(values, true), repeated(values, false), repeated(wide, true)};
  for (const NDArray& view : views) {
    const NDArray expanded = view.copy();
    for (const auto& use : uses) {
      INFO(use.first, " with strides ", view.strides());
      std::optional<NDArray> result;
      // Even a mask would take a byte for each element.
      CHECK(peak_bytes_of([&] { result = use.second(view); }) < view.size() / 2);
      const NDArray found = result.value_or(view);
      const NDArray expected = use.second(expanded);
      CHECK(all_of(isclose(found, expected, 1e-12, 0) | (isnan(found) & isnan(expected))));
    }
  }
  const NDArray windows = repeated(values, true);
  // A backend is given packed blocks, whose size is fixed. A copy would take 8 or 16 bytes each.
  CHECK(peak_bytes_of([&] { matmul(ones({3, side}), windows); }) < 2 * windows.size());
  CHECK(peak_bytes_of([&] {
          matmul(windows, ones({side, 40}, DType::complex128));
        }) < 4 * windows.size());
  const NDArray series = (arange(200'000) * 37 % 1009).astype(DType::float64);
  const NDArray lags = sliding_window_view(series, {40}).transpose();
  const NDArray marks =
      sliding_window_view((arange(400'000) % 90'000 == 0)(range(0, none, 2)), {40});
  const NDArray same = broadcast_to(series(7), {8'000'000});
  const std::pair<const NDArray*, Use> others[] = {
      {&lags, [](const NDArray& x) { return cov(x); }},
      {&lags, [](const NDArray& x) { return corrcoef(x, {.y = x(range(0, 2))}); }},
      {&marks, [](const NDArray& x) { return matmul(x.transpose(), x); }},
      {&marks, [](const NDArray& x) { return argwhere(x); }},
      {&same, [](const NDArray& x) { return top_k(x, 3).indices; }}};
  for (const auto& use : others) {
    const NDArray& view = *use.first;
    NDArray result;
    CHECK(peak_bytes_of([&] { result = use.second(view); }) < view.size() / 2);
    CHECK(allclose(result, use.second(view.copy()), 1e-10, 1e-12));
  }
  CHECK(peak_bytes_of([&] { windows.copy(); }) >= 8 * windows.size());
  CHECK(peak_bytes_of([&] { sort(windows); }) < 9 * windows.size());
  CHECK(array_equal(sort(windows)(all, range(0, -1)), sort(windows.copy())(all, range(0, -1))));
}
