#include "tool/timing/tune_search.hpp"

#include <algorithm>

namespace ndx::cli::tuning {
namespace {

/// Of two equal backends, one is ahead in 9 rounds of 11 about once in 30 races.
constexpr int race_rounds = 11;
constexpr int most_losses = 2;
constexpr double least_clear_speedup = 1.03;

/// Sizes up to `max`, from the step before.
struct SizeStep {
  abi::Int max, probe;
};

/// As fine and as large as a short run can afford.
std::vector<SizeStep> size_steps(abi::Routine routine) {
  const abi::Group group = abi::info_of(routine).group;
  if (group == abi::Group::level1) {
    return {{64, 24}, {1024, 300}, {16'384, 5000}, {262'144, 70'000}, {INT64_MAX, 1'000'000}};
  }
  const bool is_lapack = group == abi::Group::lapack;
  if (routine == abi::Routine::gemm)
    return {{8, 6}, {32, 20}, {128, 72}, {512, 280}, {INT64_MAX, 1000}};
  if (is_lapack && runtime::has_size(routine, 0))
    return {{8, 6}, {16, 12}, {32, 23}, {64, 45}, {128, 90}, {512, 280}, {INT64_MAX, 640}};
  const abi::Int last = group == abi::Group::level2 ? 2000 : is_lapack ? 640 : 720;
  return {{8, 6},    {16, 12},   {32, 23},   {64, 45},
          {128, 90}, {256, 180}, {512, 360}, {INT64_MAX, last}};
}

/// Extends `first` over `second`, if that follows it along one size and is alike in the others.
bool absorb(TunedRoute& first, const TunedRoute& second, std::size_t axis) {
  runtime::SizeRanges moved = second.route.sizes;
  moved[axis] = first.route.sizes[axis];
  if (first.route.backend != second.route.backend || moved != first.route.sizes ||
      moved[axis].max != second.route.sizes[axis].min - 1) {
    return false;
  }
  first.route.sizes[axis].max = second.route.sizes[axis].max;
  first.least_speedup = std::min(first.least_speedup, second.least_speedup);
  first.greatest_speedup = std::max(first.greatest_speedup, second.greatest_speedup);
  return true;
}

}  // namespace

std::vector<ShapeClass> shape_classes(abi::Routine routine) {
  std::vector<ShapeClass> classes(1);
  for (std::size_t axis = 0; axis < runtime::size_names.size(); ++axis) {
    if (!runtime::has_size(routine, axis)) continue;
    std::vector<ShapeClass> finer;
    for (ShapeClass each : classes) {
      for (const SizeStep step : size_steps(routine)) {
        each.ranges[axis] = {each.probe[axis] == 0 ? 0 : each.ranges[axis].max + 1, step.max};
        each.probe[axis] = step.probe;
        finer.push_back(each);
      }
    }
    classes = finer;
  }
  return classes;
}

std::optional<std::vector<runtime::Route>> untimed_parts(runtime::Route route,
                                                         abi::Int largest_probe) {
  abi::Int timed = -1;
  for (const SizeStep step : size_steps(route.routine)) {
    if (step.probe <= largest_probe) timed = step.max;
  }
  std::vector<runtime::Route> parts;
  for (std::size_t axis = 0; axis < route.sizes.size(); ++axis) {
    runtime::SizeRange& range = route.sizes[axis];
    if (!runtime::has_size(route.routine, axis)) continue;
    if (range.min > std::min(timed, largest_probe)) return std::nullopt;
    if (range.max <= timed) continue;
    parts.emplace_back(route).sizes[axis].min = timed + 1;
    range.max = timed;
  }
  return parts;
}

std::optional<Win> race(const std::vector<std::size_t>& challengers,
                        FunctionRef<double(std::size_t)> seconds) {
  struct Runner {
    std::size_t contender;
    std::vector<double> speedups;
    int losses;
  };
  std::vector<Runner> runners(challengers.size());
  for (std::size_t i = 0; i < runners.size(); ++i) runners[i].contender = challengers[i];
  for (int round = 0; round < race_rounds && !runners.empty(); ++round) {
    // Whoever goes first may be favoured, so that alternates.
    double incumbent = round % 2 == 0 ? seconds(0) : 0;
    for (Runner& runner : runners) runner.speedups.push_back(1 / seconds(runner.contender));
    if (round % 2 != 0) incumbent = seconds(0);
    for (Runner& runner : runners) {
      runner.losses += (runner.speedups.back() *= incumbent) <= 1 ? 1 : 0;
    }
    std::erase_if(runners, [](const Runner& runner) { return runner.losses > most_losses; });
  }
  std::optional<Win> best;
  for (Runner& runner : runners) {
    std::sort(runner.speedups.begin(), runner.speedups.end());
    const double median = runner.speedups[race_rounds / 2];
    if (median >= (best ? best->speedup : least_clear_speedup))
      best = Win{runner.contender, median};
  }
  return best;
}

void merge_routes(std::vector<TunedRoute>& routes) {
  for (std::size_t axis = runtime::size_names.size(); axis-- > 0;) {
    std::vector<TunedRoute> merged;
    for (const TunedRoute& next : routes) {
      const auto absorbs = [&](TunedRoute& earlier) { return absorb(earlier, next, axis); };
      if (std::none_of(merged.begin(), merged.end(), absorbs)) merged.push_back(next);
    }
    routes = merged;
  }
}

}  // namespace ndx::cli::tuning
