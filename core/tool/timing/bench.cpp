// ndx bench: the backends side by side, on shapes of every kind.
#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

#include "base/message.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "tool/output.hpp"
#include "tool/table.hpp"
#include "tool/timing/bench_choices.hpp"

namespace ndx::cli::tuning {
namespace {

constexpr int least_bench_rounds = 15;
constexpr double seconds_per_shape = 0.3;

/// None is among those that `ndx tune` times, so they test its routes too.
std::vector<CallSizes> mixed_shapes(abi::Routine routine) {
  using enum abi::Routine;
  switch (routine) {
    case dot:
    case axpy: return {{0, 100}, {0, 100'000}};
    case gemv: return {{30, 30}, {5000, 16}, {1500, 1500}};
    case gemm:
      return {{4, 4, 4},          {16, 16, 16},    {64, 64, 64},    {256, 256, 256},
              {1024, 1024, 1024}, {8, 2048, 2048}, {2048, 8, 2048}, {2048, 2048, 8},
              {100, 37, 500},     {700, 50, 50}};
    case syrk: return {{0, 50, 400}, {0, 600, 600}};
    case trsm: return {{100, 10}, {600, 600}};
    case getrf: return {{16, 16}, {100, 100}, {600, 600}};
    case potrf: return {{0, 16}, {0, 100}, {0, 600}};
    case geqrf: return {{16, 16}, {2000, 50}, {400, 400}};
    case gesdd: return {{50, 50}, {250, 250}};
    default: return {{0, 50}, {0, 250}};
  }
}

std::vector<CallSizes> chosen_shapes(const options::variables_map& given, abi::Routine routine) {
  const std::vector<std::string> typed = items_of(given, "sizes");
  if (typed.empty()) return mixed_shapes(routine);
  CallSizes sizes{};
  std::vector<std::string> names;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!runtime::has_size(routine, i)) continue;
    sizes[i] = parse_size("sizes", typed[std::min(names.size(), typed.size() - 1)]);
    names.emplace_back(runtime::size_names[i]);
  }
  if (typed.size() != 1 && typed.size() != names.size()) {
    throw UsageError(text("--sizes has ", typed.size(), " numbers, and ", abi::name_of(routine),
                          " takes ", runtime::joined(names, ","), "; give those, or one for all"));
  }
  return {sizes};
}

/// The seconds of a call in each round.
using Rounds = std::vector<double>;

Json best_of(const Rounds& rounds) {
  return rounds.empty() ? Json() : Json(*std::min_element(rounds.begin(), rounds.end()));
}

/// The median over the rounds, which a machine whose speed drifts disturbs less than a ratio of
/// best times.
Json typical_ratio(Rounds ratios, const Rounds& against) {
  ratios.resize(std::min(ratios.size(), against.size()));
  if (ratios.empty()) return {};
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] /= against[i];
  std::sort(ratios.begin(), ratios.end());
  return ratios[ratios.size() / 2];
}

/// The backends that are there take turns.
std::vector<Rounds> time_in_turns(const Workload& work,
                                  const std::vector<std::optional<Backend>>& backends) {
  std::vector<Rounds> times(backends.size());
  std::vector<Index> calls(backends.size());
  std::vector<double> best(backends.size(), 1e9);
  std::vector<std::size_t> order(backends.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand shuffler;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run has the same turns
  double fastest = 1e9, spent = 0;
  for (int round = 0; round < least_bench_rounds || spent < seconds_per_shape; ++round) {
    // A call is slowed by what the one before it left in the cache, so the order varies.
    std::shuffle(order.begin(), order.end(), shuffler);
    for (const std::size_t i : order) {
      // More timings of one that is far behind would only make the others wait.
      if (!backends[i] || (round > 0 && best[i] > std::max(4 * fastest, 0.01))) continue;
      const double seconds = times[i].emplace_back(work.seconds(*backends[i], calls[i]));
      best[i] = std::min(best[i], seconds);
      fastest = std::min(fastest, seconds);
      if (round > 0) spent += seconds * static_cast<double>(calls[i]);
    }
  }
  return times;
}

Json compare_backends(Subject subject, const CallSizes& sizes, const std::vector<Backend>& backends,
                      std::optional<Backend> routed) {
  Json result = {{"routine", abi::name_of(subject.routine)}, {"dtype", abi::name_of(subject.type)}};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (runtime::has_size(subject.routine, i)) result["sizes"][runtime::size_names[i]] = sizes[i];
  }
  std::vector<std::optional<Backend>> runners(backends.size());
  for (std::size_t i = 0; i < backends.size(); ++i) {
    if (can_run(backends[i], subject, sizes)) runners[i] = backends[i];
  }
  const auto is_there = [](const std::optional<Backend>& runner) { return runner.has_value(); };
  std::vector<Rounds> times(backends.size() + 1);
  if (std::any_of(runners.begin(), runners.end(), is_there)) {
    runners.push_back(routed && is_served(*routed, subject, sizes) ? routed : std::nullopt);
    times = time_in_turns(Workload(subject, sizes), runners);
  }
  Json best, routed_ratio;
  for (std::size_t i = 0; i < backends.size(); ++i) {
    const Json seconds = result["seconds"][backends[i].name()] = best_of(times[i]);
    if (seconds.is_null()) continue;
    if (best.is_null() || seconds < result["seconds"][best.get<std::string>()])
      best = backends[i].name();
    const Json ratio = typical_ratio(times.back(), times[i]);
    if (routed_ratio.is_null() || ratio > routed_ratio) routed_ratio = ratio;
  }
  result["best"] = best;
  result["routed_seconds"] = best_of(times.back());
  result["routed_ratio"] = routed_ratio;
  return result;
}

std::string duration_text(const Json& seconds) {
  if (seconds.is_null()) return "-";
  const char* units[] = {"s", "ms", "us", "ns"};
  double value = seconds;
  int unit = 0;
  for (; value < 1 && unit < 3; ++unit) value *= 1000;
  return text(with_decimals(value, value < 10 ? 2 : value < 100 ? 1 : 0), ' ', units[unit]);
}

std::vector<std::string> comparison_row(Subject subject, const Json& result) {
  std::string label = subject.name();
  for (const auto& size : result["sizes"].items())
    label += ' ' + size.key() + '=' + size.value().dump();
  std::vector<std::string> cells = {label};
  for (const auto& time : result["seconds"].items()) {
    cells.push_back((result["best"] == time.key() ? "* " : "") + duration_text(time.value()));
  }
  if (const Json& routed = result["routed_seconds"]; !routed.is_null()) {
    cells.push_back(duration_text(routed));
    cells.push_back(with_decimals(result["routed_ratio"], 2) + " x best");
  }
  return cells;
}

void declare_bench(options::options_description& description,
                   options::positional_options_description& positions) {
  declare_choices(description, positions, "float64");
  description.add_options()  //
      ("sizes", options::value<std::vector<std::string>>()->value_name("LIST"),
       "one shape in place of the mixed set: m,n,k as far as the routine has them, or one for all");
}

int run_bench(const options::variables_map& given, bool json) {
  const std::vector<Subject> subjects = chosen_subjects(given);
  for (const Subject subject : subjects) chosen_shapes(given, subject.routine);  // refuses early
  Notes notes;
  const std::vector<Backend> backends = chosen_backends(given, false, notes);
  std::optional<Backend> routed;
  if (runtime::follows_routes()) routed = backend();
  const BackendScope memory(backends.front());

  std::vector<std::string> names;
  names.reserve(backends.size());
  for (const Backend each : backends) names.push_back(each.name());
  Json report = {{"threads", num_threads()}, {"backends", names}, {"notes", notes}};
  if (routed) names.emplace_back("routed");
  names.insert(names.begin(), text("Best time of a call, threads: ", num_threads()));
  std::vector<Table::Column> columns(names.size(), {11, Table::Align::right});
  columns.front() = {36};
  Table table(columns);
  if (!json) {
    for (const std::string& note : notes) std::cout << note << '\n';
    table.add(names);
    table.print(std::cout);
  }
  for (const Subject subject : subjects) {
    for (const CallSizes& sizes : chosen_shapes(given, subject.routine)) {
      report["results"].push_back(compare_backends(subject, sizes, backends, routed));
      if (json) continue;
      table.add(comparison_row(subject, report["results"].back()));
      table.print(std::cout);
    }
  }
  if (json) print(report);
  return exit_success;
}

}  // namespace
}  // namespace ndx::cli::tuning

const ndx::cli::Command ndx::cli::bench_command{"bench", "[ROUTINE...]",
                                                "Compare the speed of the backends on this machine",
                                                tuning::declare_bench, tuning::run_bench};
