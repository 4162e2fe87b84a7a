// How `ndx tune` judges timings, on made-up ones.
#include "tool/timing/tune_search.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/seed.hpp"

namespace ndx::cli::tuning {
namespace {

/// The winner, or 0. Each contender's times repeat when they run out.
std::size_t winner_of(const std::vector<std::vector<double>>& times) {
  std::vector<std::size_t> challengers, turns(times.size());
  for (std::size_t i = 1; i < times.size(); ++i) challengers.push_back(i);
  const auto win =
      race(challengers, [&](std::size_t i) { return times[i][turns[i]++ % times[i].size()]; });
  return win ? win->contender : 0;
}

bool covers(const runtime::SizeRanges& ranges, const runtime::CallSizes& sizes) {
  return ranges[0].holds(sizes[0]) && ranges[1].holds(sizes[1]) && ranges[2].holds(sizes[2]);
}

TEST_CASE("only a win that is clear of the noise counts") {
  CHECK(winner_of({{1}, {0.9}}) == 1);
  CHECK(winner_of({{1}, {1}}) == 0);
  CHECK(winner_of({{1}, {0.98}}) == 0);
  CHECK(winner_of({{1}, {0.9}, {0.5}, {0.7}, {2}}) == 2);
  // Two interruptions in 11 rounds are forgiven, and three are not.
  CHECK(winner_of({{1}, {0.9, 0.9, 0.9, 0.9, 50}}) == 1);
  CHECK(winner_of({{1}, {0.5, 0.5, 1.1}}) == 0);
  // Neither one lucky timing nor one bad one of the incumbent wins.
  CHECK(winner_of({{1}, {0.1, 0.99, 0.99, 0.99}}) == 0);
  CHECK(winner_of({{50, 1, 1, 1}, {0.99}}) == 0);
  // A machine that changes speed slows both.
  CHECK(winner_of({{1, 2, 3}, {0.9, 1.8, 2.7}}) == 1);
}

TEST_CASE("a race that is lost ends early") {
  int timings = 0;
  CHECK_FALSE(race({1}, [&](std::size_t i) { return ++timings, 1.0 + static_cast<double>(i); }));
  CHECK(timings == 6);
}

TEST_CASE("each shape is in one class, and merging routes changes none's backend") {
  SEEDED_GENERATOR(generator);
  const std::vector<ShapeClass> classes = shape_classes(abi::Routine::gemm);
  const auto route_for = [](const ShapeClass& shapes, const char* backend) {
    return TunedRoute{{abi::Routine::gemm, {}, {}, shapes.ranges, backend, ""}, 2, 2};
  };
  std::vector<TunedRoute> scattered, uniform;
  for (const ShapeClass& shapes : classes) {
    CHECK(covers(shapes.ranges, shapes.probe));
    uniform.push_back(route_for(shapes, "a"));
    if (generator() % 4 != 0)
      scattered.push_back(route_for(shapes, generator() % 3 == 0 ? "a" : "b"));
  }
  merge_routes(uniform);
  REQUIRE(uniform.size() == 1);
  CHECK(uniform[0].route.sizes == runtime::SizeRanges{});

  std::vector<TunedRoute> merged = scattered;
  merge_routes(merged);
  CHECK(merged.size() < scattered.size());
  const abi::Int edges[] = {0, 8, 9, 32, 33, 128, 129, 512, 513, INT64_MAX};
  for (int i = 0; i < 1000; ++i) {
    const runtime::CallSizes sizes{edges[i % 10], edges[i / 10 % 10], edges[i / 100]};
    const auto backends_in = [&](const std::vector<TunedRoute>& routes) {
      std::string names;
      for (const TunedRoute& each : routes)
        names += covers(each.route.sizes, sizes) ? each.route.backend : "";
      return names;
    };
    CHECK(backends_in(merged) == backends_in(scattered));
    CHECK(std::count_if(classes.begin(), classes.end(), [&](const ShapeClass& shapes) {
            return covers(shapes.ranges, sizes);
          }) == 1);
  }
}

}  // namespace
}  // namespace ndx::cli::tuning
