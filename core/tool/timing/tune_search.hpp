// How timings become routes. Nothing here reads a clock.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "runtime/routes.hpp"

namespace ndx::cli::tuning {

/// Shapes that share a route, and the one that is timed for them all.
struct ShapeClass {
  runtime::SizeRanges ranges;
  runtime::CallSizes probe;
};

/// Classes that together hold each shape of the routine once. None comes before a smaller one.
std::vector<ShapeClass> shape_classes(abi::Routine);

/// What is left of a route once the classes whose probes have no size past `largest_probe` are
/// timed: its parts beyond them. Nothing is returned for a route that holds no shape that small.
std::optional<std::vector<runtime::Route>> untimed_parts(runtime::Route, abi::Int largest_probe);

struct Win {
  std::size_t contender;
  double speedup;  ///< the median of the rounds
};

/// Races the challengers against contender 0, in rounds that each call `seconds(contender)` once.
/// Returns the fastest of those whose win is clear of the noise: ahead in at least 9 rounds of 11,
/// and by at least 3% in the median.
std::optional<Win> race(const std::vector<std::size_t>& challengers,
                        FunctionRef<double(std::size_t)> seconds);

/// A route, and the least and greatest speedup among the classes that it covers.
struct TunedRoute {
  runtime::Route route;
  double least_speedup, greatest_speedup;
};

/// Joins neighbouring routes to one backend. They must be of one routine, dtype and thread count.
void merge_routes(std::vector<TunedRoute>&);

}  // namespace ndx::cli::tuning
