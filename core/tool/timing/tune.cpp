// ndx tune: races the backends on each class of shape, and stores the clear wins as routes.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <limits>
#include <numeric>

#include "base/message.hpp"
#include "runtime/settings.hpp"
#include "tool/route_text.hpp"
#include "tool/table.hpp"
#include "tool/timing/bench_choices.hpp"
#include "tool/timing/tune_file.hpp"
#include "tool/timing/tune_search.hpp"

namespace ndx::cli::tuning {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Tunes one routine in one type. The first backend is the one to beat.
class Tuner {
public:
  Tuner(Subject subject, const std::vector<Backend>& backends, Notes& notes)
      : subject_(subject), backends_(backends), notes_(notes), out_from_(backends.size()) {}

  /// Races every class of shape up to that size.
  void explore(Index largest_probe) {
    for (const ShapeClass& shapes : shape_classes(subject_.routine)) {
      if (*std::max_element(shapes.probe.begin(), shapes.probe.end()) > largest_probe) continue;
      std::vector<std::size_t> challengers(backends_.size() - 1);
      std::iota(challengers.begin(), challengers.end(), 1);
      if (const auto win = find_winner(shapes.probe, challengers)) wins_.emplace_back(shapes, *win);
    }
  }

  /// The wins that are repeated now. Another program that takes a core for a while can make a
  /// threaded backend lose every round of a race, so let some time pass after explore().
  std::vector<TunedRoute> confirm() {
    std::vector<TunedRoute> routes;
    for (const auto& [shapes, first] : wins_) {
      const std::optional<Win> second = find_winner(shapes.probe, {first.contender});
      if (!second) continue;
      const std::string name = backends_[first.contender].name();
      const double speedup = std::min(first.speedup, second->speedup);
      routes.push_back({{subject_.routine, subject_.type, num_threads(), shapes.ranges, name, ""},
                        speedup,
                        speedup});
    }
    std::erase_if(routes, [&](const TunedRoute& tuned) {
      return std::count(faulty_.begin(), faulty_.end(), tuned.route.backend) != 0;
    });
    merge_routes(routes);
    return routes;
  }

private:
  std::optional<Win> find_winner(const CallSizes& sizes, std::vector<std::size_t> challengers) {
    std::erase_if(challengers, [&](std::size_t i) {
      return !can_run(backends_[i], subject_, sizes) || is_out(i, sizes);
    });
    if (challengers.empty() || !is_served(backends_[0], subject_, sizes)) return std::nullopt;

    const Workload work(subject_, sizes);
    std::vector<Index> calls(backends_.size());
    std::vector<double> best(backends_.size(), never);
    const std::optional<Win> win = race(challengers, [&](std::size_t i) {
      // A timing this long has little noise.
      if (best[i] < never && best[i] > std::max(1.5 * best[0], 0.01)) return never;
      try {
        const double seconds = is_out(i, sizes) ? never : work.seconds(backends_[i], calls[i]);
        best[i] = std::min(best[i], seconds);
        return seconds;
      } catch (const BackendError& error) {
        if (i == 0) throw;
        disqualify(i, error.what());
        return never;
      }
    });
    // Overheads cannot explain such a loss, so larger shapes would only take long to confirm it.
    for (const std::size_t i : challengers) {
      if (best[i] > std::max(3 * best[0], 1e-3)) out_from_[i].push_back(sizes);
    }
    if (!win || work.agree(backends_[0], backends_[win->contender])) return win;
    disqualify(win->contender, text("its result differs from that of ", backends_[0].name(),
                                    "; check both with `ndx conform`"));
    return find_winner(sizes, challengers);
  }

  bool is_out(std::size_t i, const CallSizes& sizes) const {
    return std::any_of(out_from_[i].begin(), out_from_[i].end(), [&](const CallSizes& from) {
      return std::equal(from.begin(), from.end(), sizes.begin(), std::less_equal());
    });
  }

  void disqualify(std::size_t i, const std::string& reason) {
    out_from_[i].emplace_back();
    faulty_.push_back(backends_[i].name());
    notes_.push_back(text(faulty_.back(), " gets no route for ", subject_.name(), ": ", reason));
  }

  Subject subject_;
  const std::vector<Backend>& backends_;
  Notes& notes_;
  /// For each backend, the sizes from which on it is not timed.
  std::vector<std::vector<CallSizes>> out_from_;
  std::vector<std::string> faulty_;
  std::vector<std::pair<ShapeClass, Win>> wins_;
};

void print_tuned(Subject subject, const std::vector<TunedRoute>& routes) {
  std::cout << subject.name() << (routes.empty() ? ": no clear win\n" : "\n");
  Table table({Table::Column{41}}, 2);
  for (const TunedRoute& tuned : routes) {
    std::string speedup = with_decimals(tuned.least_speedup, 2);
    if (tuned.greatest_speedup > tuned.least_speedup + 0.01)
      speedup += " to " + with_decimals(tuned.greatest_speedup, 2);
    table.add(
        {sizes_text(tuned.route), text(tuned.route.backend, ", ", speedup, " times as fast")});
  }
  table.print(std::cout);
}

/// Where the routes go.
struct Target {
  std::string configuration;  ///< the file by which a program comes to follow them
  std::string file;           ///< the one beside it that is tune's own, or else the same

  /// What people have set in the configuration file.
  runtime::Settings settings() const {
    if (file == configuration || !std::filesystem::exists(configuration)) return {};
    return runtime::settings_in(configuration);
  }
};

Target chosen_target(const options::variables_map& given) {
  if (given.count("output") == 0) {
    const std::string own = runtime::own_settings_file();
    if (own.empty()) throw UsageError("HOME is not set; name a file with --output");
    return {own, runtime::tuned_file_of(own)};
  }
  const auto& typed = given["output"].as<std::string>();
  if (typed.empty()) throw UsageError("--output is empty; give the path of a file");
  const std::string named = std::filesystem::absolute(typed);
  return {named, is_replaceable(named) ? named : runtime::tuned_file_of(named)};
}

/// Tune leaves them alone, so whoever wants them gone must know where they are.
void note_other_routes(const Routes& routes, const char* effect, Notes& notes) {
  if (routes.empty()) return;
  notes.push_back(text(routes.size(), routes.size() == 1 ? " route " : " routes ", effect,
                       ", from ", routes.front().place, " on; remove any that is out of date"));
}

/// Says what would keep a program from following the tuned routes.
void note_obstacles(const Target& target, Notes& notes) {
  const runtime::Settings& settings = runtime::settings();
  const runtime::Settings own_settings = target.settings();
  if (const auto named = settings.backend ? settings.backend : own_settings.backend) {
    notes.push_back(
        text("Routes are not followed while a backend is named, as it is by ", named->source));
  }
  note_other_routes(own_settings.routes, "will be tried before the tuned ones", notes);
  const auto is_it = [&](const std::string& other) {
    std::error_code absent;
    return std::filesystem::equivalent(target.configuration, other, absent) ||
           std::filesystem::equivalent(target.file, runtime::tuned_file_of(other), absent);
  };
  if (!is_it(runtime::own_settings_file()) && std::ranges::none_of(settings.files, is_it)) {
    notes.push_back(text("To follow these routes, set NDX_CONFIG=", target.configuration));
  }
}

/// The parts of the old routes that this run did not time.
Routes untimed_routes(const Routes& old, const std::vector<Subject>& subjects,
                      FunctionRef<bool(const std::string&)> was_left_out, Index largest_probe) {
  Routes kept;
  for (const runtime::Route& route : old) {
    const auto is_subject = [&](Subject subject) {
      return route.routine == subject.routine && route.type == subject.type;
    };
    const bool was_timed = route.threads == num_threads() && !was_left_out(route.backend) &&
                           std::ranges::any_of(subjects, is_subject);
    const Routes parts =
        was_timed ? untimed_parts(route, largest_probe).value_or(Routes{route}) : Routes{route};
    kept.insert(kept.end(), parts.begin(), parts.end());
  }
  return kept;
}

int run_clear(const options::variables_map& given, bool json) {
  for (const char* option : {"routine", "dtype", "backend", "max-size", "dry-run"}) {
    if (given.count(option) == 0 || given[option].defaulted()) continue;
    throw UsageError(text("--clear removes every route; leave out --", option));
  }
  const Target target = chosen_target(given);
  const Routes others = target.settings().routes;
  clear_routes(target.file);
  if (target.file == target.configuration) clear_routes(runtime::tuned_file_of(target.file));
  Notes notes;
  note_other_routes(others, "will stay, as tune changes only its own file", notes);
  if (json) {
    print({{"file", target.file}, {"routes", Json::array()}, {"notes", notes}});
  } else {
    std::cout << target.file << " has no routes now\n";
    for (const std::string& note : notes) std::cout << note << '\n';
  }
  return exit_success;
}

void declare_tune(options::options_description& description,
                  options::positional_options_description& positions) {
  declare_choices(description, positions, "float32,float64");
  description.add_options()  //
      ("max-size", options::value<std::string>()->value_name("N"),
       "time nothing larger, for a shorter run")  //
      ("output", options::value<std::string>()->value_name("FILE"),
       "a new file for the routes, or the configuration to keep them beside (default: "
       "NDX_CONFIG's, or else the user's)")              //
      ("dry-run", "show the routes, and write nothing")  //
      ("clear", "remove every route that tune has stored, and time nothing");
}

int run_tune(const options::variables_map& given, bool json) {
  if (given.count("clear") != 0) return run_clear(given, json);
  const std::vector<Subject> subjects = chosen_subjects(given);
  const Index largest_probe = given.count("max-size") != 0
                                  ? parse_size("max-size", given["max-size"].as<std::string>())
                                  : INT64_MAX;
  const bool writes = given.count("dry-run") == 0;
  const Target target = writes ? chosen_target(given) : Target();
  const std::string& file = target.file;
  if (writes) {
    target.settings();  // refuses early
    check_revisable(file);
  }
  Notes notes;
  const std::vector<Backend> backends = chosen_backends(given, true, notes);
  const BackendScope memory(backends.front());
  if (backends.size() == 1) notes.emplace_back("There is no other backend to time");
  if (!json)
    std::cout << "Timing against " << backends[0].name() << ", threads: " << num_threads() << ' ';
  std::vector<Tuner> tuners;
  for (const Subject subject : subjects) {
    if (!json) std::cout << '.' << std::flush;
    tuners.emplace_back(subject, backends, notes).explore(largest_probe);
  }
  if (!json) std::cout << "\n\n";

  Routes routes;
  Json found = Json::array();
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const std::vector<TunedRoute> tuned = tuners[i].confirm();
    if (!json) print_tuned(subjects[i], tuned);
    for (const TunedRoute& each : tuned) {
      found.push_back(route_to_json(routes.emplace_back(each.route)));
      found.back()["speedup"] = {{"min", each.least_speedup}, {"max", each.greatest_speedup}};
    }
  }
  if (writes) {
    // Without --backend, one that was not timed is gone or cannot load.
    const auto was_left_out = [&](const std::string& name) {
      return given.count("backend") != 0 && std::ranges::count(backends, name, &Backend::name) == 0;
    };
    revise_routes(file, [&](const Routes& old) {
      Routes all = untimed_routes(old, subjects, was_left_out, largest_probe);
      all.insert(all.end(), routes.begin(), routes.end());
      return all;
    });
    note_obstacles(target, notes);
  }

  if (json) {
    print({{"against", backends[0].name()},
           {"threads", num_threads()},
           {"file", writes ? Json(file) : Json()},
           {"routes", found},
           {"notes", notes}});
    return exit_success;
  }
  std::cout << "\nRoutes: " << routes.size() << (writes ? ", written to " + file : ", not written")
            << '\n';
  for (const std::string& note : notes) std::cout << note << '\n';
  return exit_success;
}

}  // namespace
}  // namespace ndx::cli::tuning

const ndx::cli::Command ndx::cli::tune_command{
    "tune", "[ROUTINE...]", "Time the backends, and route each kind of call to the fastest",
    tuning::declare_tune, tuning::run_tune};
