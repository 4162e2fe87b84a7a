// ndx tune: races the backends on each class of shape, and stores the clear wins as routes.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <limits>
#include <numeric>

#include "base/message.hpp"
#include "runtime/settings.hpp"
#include "tool/bench_choices.hpp"
#include "tool/tune_file.hpp"
#include "tool/tune_search.hpp"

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
  for (const TunedRoute& tuned : routes) {
    std::cout << "  " << std::left << std::setw(42) << sizes_text(tuned.route) << ' '
              << tuned.route.backend << ", " << std::fixed << std::setprecision(2)
              << tuned.least_speedup;
    if (tuned.greatest_speedup > tuned.least_speedup + 0.01)
      std::cout << " to " << tuned.greatest_speedup;
    std::cout << " times as fast\n";
  }
  std::cout.flush();
}

std::string file_to_write(const options::variables_map& given) {
  if (given.count("output") == 0) {
    std::string own = runtime::own_settings_file();
    if (own.empty()) throw UsageError("HOME is not set; name a file with --output");
    return own;
  }
  const auto& typed = given["output"].as<std::string>();
  if (typed.empty()) throw UsageError("--output is empty; give the path of a file");
  return std::filesystem::absolute(typed);
}

/// Says what would keep a program from following routes in the file.
void note_obstacles(const std::string& file, Notes& notes) {
  const runtime::Settings& settings = runtime::settings();
  auto named = settings.backend;
  if (!named) named = runtime::settings_in(file).backend;
  if (named) {
    notes.push_back(
        text("Routes are not followed while a backend is named, as it is by ", named->source));
  }
  const std::string own = runtime::own_settings_file();
  const auto is_file = [&](const std::string& other) {
    std::error_code absent;
    return std::filesystem::equivalent(file, other, absent);
  };
  if (!is_file(own) && std::none_of(settings.files.begin(), settings.files.end(), is_file)) {
    notes.push_back(text("To follow these routes, set NDX_CONFIG=", file));
  }
}

int clear_routes(const options::variables_map& given, bool json) {
  for (const char* option : {"routine", "dtype", "backend", "max-size", "dry-run"}) {
    if (given.count(option) == 0 || given[option].defaulted()) continue;
    throw UsageError(text("--clear removes every route; leave out --", option));
  }
  const std::string file = file_to_write(given);
  if (std::filesystem::exists(file))
    write_routes(file, [](const runtime::Route&) { return Replacement(std::in_place); }, {});
  if (json) {
    print({{"file", file}, {"routes", Json::array()}});
  } else {
    std::cout << file << " has no routes now\n";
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
       "the configuration file to change (default: NDX_CONFIG's, or else the user's)")  //
      ("dry-run", "show the routes, and write nothing")                                 //
      ("clear", "remove every route from the file, and time nothing");
}

int run_tune(const options::variables_map& given, bool json) {
  if (given.count("clear") != 0) return clear_routes(given, json);
  const std::vector<Subject> subjects = chosen_subjects(given);
  const Index largest_probe = given.count("max-size") != 0
                                  ? parse_size("max-size", given["max-size"].as<std::string>())
                                  : INT64_MAX;
  const bool writes = given.count("dry-run") == 0;
  const std::string file = writes ? file_to_write(given) : "";
  if (writes) check_editable(file);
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

  std::vector<runtime::Route> routes;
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
    const auto replacement_of = [&](const runtime::Route& old) -> Replacement {
      const auto is_subject = [&](Subject subject) {
        return old.routine == subject.routine && old.type == subject.type;
      };
      const auto is_its_backend = [&](Backend backend) { return backend.name() == old.backend; };
      // Without --backend, one that was not timed is gone or cannot load.
      const bool was_left_out = given.count("backend") != 0 &&
                                std::none_of(backends.begin(), backends.end(), is_its_backend);
      if (old.threads != num_threads() || was_left_out ||
          std::none_of(subjects.begin(), subjects.end(), is_subject)) {
        return std::nullopt;
      }
      return untimed_parts(old, largest_probe);
    };
    write_routes(file, replacement_of, routes);
    note_obstacles(file, notes);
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
