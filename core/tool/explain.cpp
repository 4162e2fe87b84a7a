// ndx explain: who serves each routine, and why.
#include <algorithm>
#include <utility>

#include "base/message.hpp"
#include "runtime/call.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "tool/command.hpp"
#include "tool/output.hpp"
#include "tool/tune_file.hpp"

namespace ndx::cli {
namespace {

using Names = std::vector<std::string>;

/// Who serves the calls that no route in the configuration takes.
struct Service {
  std::string backend;  ///< empty if nobody serves it
  std::string file;
  std::string reason;

  bool operator==(const Service&) const = default;
};

std::vector<abi::RoutineInfo> routines_asked(const options::variables_map& given) {
  if (given.count("routine") == 0) return {std::begin(abi::routines), std::end(abi::routines)};
  const auto& typed = given["routine"].as<std::string>();
  const std::string name = runtime::canonical_name(typed);
  Names names;
  for (const abi::RoutineInfo& routine : abi::routines) {
    if (name == routine.name || name == runtime::front_end_name(routine.name)) return {routine};
    names.emplace_back(routine.name);
  }
  throw UsageError("there is no routine " + runtime::in_quotes(typed) +
                   runtime::suggestion(typed, names) + "; `ndx explain` lists them all");
}

Service find_service(Backend chosen, abi::Routine routine, abi::ScalarType type) {
  const runtime::Driver* server = runtime::serving_driver(chosen, routine, type);
  if (server == &chosen.router().driver) {
    return {server->name(), server->routine_file(routine, type), "the selected backend offers it"};
  }
  Names lacking = {chosen.name()};
  for (const runtime::Driver* driver : runtime::fallback_drivers(chosen.router().driver)) {
    if (driver == server) break;
    if (driver->name() != chosen.name()) lacking.push_back(driver->name());
  }
  const std::string why = "not offered by " + runtime::joined(lacking, " or ");
  if (server == nullptr) return {"", "", why + R"(; add a backend to "fallback")"};
  return {server->name(), server->routine_file(routine, type), "fallback: " + why};
}

/// The routines that take one route. A name is followed by its types, unless it has them all.
struct Group {
  Service route;
  Names routines;
};

void add_to_groups(const abi::RoutineInfo& routine,
                   const std::vector<std::pair<Service, std::string>>& routes_by_type,
                   std::vector<Group>& groups) {
  for (const auto& entry : routes_by_type) {
    const auto has_route = [&](const Group& group) { return group.route == entry.first; };
    if (std::none_of(groups.begin(), groups.end(), has_route)) groups.push_back({entry.first, {}});
  }
  for (Group& group : groups) {
    Names types;
    for (const auto& [route, type] : routes_by_type) {
      if (route == group.route) types.push_back(type);
    }
    if (types.empty()) continue;
    const bool has_all = types.size() == routes_by_type.size();
    group.routines.push_back(routine.name +
                             (has_all ? "" : '(' + runtime::joined(types, ",") + ')'));
  }
}

void print_group(const Group& group) {
  const Service& route = group.route;
  std::cout << '\n'
            << (route.backend.empty() ? "nobody" : route.backend) << " (" << route.reason << ")\n";
  if (!route.file.empty()) std::cout << "  from " << route.file << '\n';
  std::string line = " ";
  for (const std::string& name : group.routines) {
    if (line.size() + name.size() >= 100) std::cout << std::exchange(line, " ") << '\n';
    line += ' ' + name;
  }
  std::cout << line << '\n';
}

/// Empty if it is followed.
std::string why_ignored(const runtime::Route& route, Backend chosen,
                        const std::string& selected_by) {
  if (chosen.router().routes == nullptr) return "a backend is named by " + selected_by;
  if (route.threads && route.threads != num_threads()) {
    return text("it is for a thread count of ", *route.threads, ", not ", num_threads());
  }
  const runtime::Driver& driver = load_backend(route.backend).router().driver;
  for (int index = 0; index < abi::scalar_type_count; ++index) {
    const auto type = static_cast<abi::ScalarType>(index);
    if (route.type.value_or(type) == type && driver.offers(route.routine, type)) return "";
  }
  return "not offered by " + route.backend;
}

/// The routes in the configuration for those routines, as JSON and as lines of text.
struct ConfiguredRoutes {
  ConfiguredRoutes(const std::vector<abi::RoutineInfo>& routines, Backend chosen,
                   const std::string& selected_by) {
    for (const runtime::Route& route : runtime::settings().routes) {
      const auto is_its = [&](const abi::RoutineInfo& each) { return each.id == route.routine; };
      if (std::none_of(routines.begin(), routines.end(), is_its)) continue;
      const std::string ignored = why_ignored(route, chosen, selected_by);
      Json entry = tuning::route_to_json(route);
      entry["place"] = route.place;
      entry["ignored"] = ignored.empty() ? Json() : Json(ignored);
      entries.push_back(entry);
      lines += text("  ", abi::name_of(route.routine),
                    route.type ? text('(', abi::name_of(*route.type), ')') : "", ", ",
                    tuning::sizes_text(route), ": ", route.backend,
                    ignored.empty() ? "" : " (ignored: " + ignored + ')', '\n');
    }
  }

  Json entries = Json::array();
  std::string lines;
};

void declare_explain(options::options_description& description,
                     options::positional_options_description& positions) {
  description.add_options()  //
      ("backend", options::value<std::string>()->value_name("NAME"),
       "explain this backend, not the selected one")  //
      ("routine", options::value<std::string>()->value_name("ROUTINE"),
       "explain this routine only, such as gemm");
  positions.add("routine", 1);
}

int run_explain(const options::variables_map& given, bool json) {
  const std::vector<abi::RoutineInfo> routines = routines_asked(given);
  const bool is_named = given.count("backend") != 0;
  const Backend chosen = is_named ? load_backend(given["backend"].as<std::string>()) : backend();
  const std::string selected_by = is_named ? "--backend" : runtime::selected_by();
  Names fallback;
  for (const runtime::Driver* driver : runtime::fallback_drivers(chosen.router().driver)) {
    fallback.push_back(driver->name());
  }

  Json routes = Json::array();
  std::vector<Group> groups;
  for (const abi::RoutineInfo& routine : routines) {
    std::vector<std::pair<Service, std::string>> routes_by_type;
    for (int index = 0; index < abi::scalar_type_count; ++index) {
      const auto type = static_cast<abi::ScalarType>(index);
      if (!routine.takes(type)) continue;
      const Service route = find_service(chosen, routine.id, type);
      const bool is_served = !route.backend.empty();
      routes.push_back({{"routine", routine.name},
                        {"dtype", abi::name_of(type)},
                        {"backend", is_served ? Json(route.backend) : Json()},
                        {"file", is_served ? Json(route.file) : Json()},
                        {"reason", route.reason}});
      routes_by_type.emplace_back(route, abi::name_of(type));
    }
    add_to_groups(routine, routes_by_type, groups);
  }

  const ConfiguredRoutes configured(routines, chosen, selected_by);
  if (json) {
    print({{"selected", chosen.name()},
           {"selected_by", selected_by},
           {"fallback", fallback},
           {"configured_routes", configured.entries},
           {"routes", routes}});
  } else {
    std::cout << "Selected: " << chosen.name() << ", by " << selected_by
              << "\nFallback: " << (fallback.empty() ? "none" : runtime::joined(fallback)) << '\n';
    if (!configured.lines.empty()) {
      std::cout << "\nRoutes, of which the first that matches takes a call:\n" << configured.lines;
    }
    for (const Group& group : groups) print_group(group);
  }
  return exit_success;
}

}  // namespace

const Command explain_command{"explain", "[ROUTINE]",
                              "Show which backend and file serve each routine, and why",
                              declare_explain, run_explain};

}  // namespace ndx::cli
