// ndx explain: who serves each routine and each primitive, and why.
#include <algorithm>
#include <utility>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "device/serve.hpp"
#include "primitives/table.hpp"
#include "runtime/call.hpp"
#include "runtime/discovery.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "runtime/specialists.hpp"
#include "tool/command.hpp"
#include "tool/output.hpp"
#include "tool/route_text.hpp"

namespace ndx::cli {
namespace {

using Names = std::vector<std::string>;

/// Who serves a primitive, or the calls of a routine that no route in the configuration takes.
struct Service {
  std::string backend;  ///< empty if no backend serves it
  std::string file;
  std::string reason;

  bool operator==(const Service&) const = default;
};

/// One name may be both a routine's and a primitive's.
struct Question {
  std::vector<abi::RoutineInfo> routines;
  std::vector<PrimitiveRow> primitives;
};

Question question_asked(const options::variables_map& given) {
  const bool asks_all = given.count("routine") == 0;
  const std::string typed = asks_all ? "" : given["routine"].as<std::string>();
  const std::string name = runtime::canonical_name(typed);
  Question question;
  Names names;
  for (const abi::RoutineInfo& routine : abi::routines) {
    names.emplace_back(routine.name);
    if (asks_all || name == routine.name || name == runtime::front_end_name(routine.name))
      question.routines.push_back(routine);
  }
  for (const PrimitiveRow& primitive : primitive_table) {
    names.emplace_back(primitive.name);
    if (asks_all || name == primitive.name) question.primitives.push_back(primitive);
  }
  if (!question.routines.empty() || !question.primitives.empty()) return question;
  throw UsageError("there is no routine or primitive " + runtime::in_quotes(typed) +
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

bool makes_round_trip(const runtime::Driver& chosen, abi::Primitive primitive) {
  return chosen.device() != nullptr && !chosen.offers(primitive);
}

/// It follows device::serve.
Service find_service(const runtime::Driver& chosen, abi::Primitive primitive) {
  if (chosen.offers(primitive)) {
    return {chosen.name(), chosen.library(),
            text("the selected ", chosen.device() != nullptr ? "device" : "backend", " offers it")};
  }
  const char* trip = makes_round_trip(chosen, primitive) ? "round trip to the host; " : "";
  Names lacking = {chosen.name()};
  const auto why = [&] { return "not offered by " + runtime::joined(lacking, " or "); };
  for (const runtime::Driver* driver : device::host_servers(chosen)) {
    if (driver->offers(primitive))
      return {driver->name(), driver->library(), text(trip, "fallback: ", why())};
    if (driver != &chosen) lacking.push_back(driver->name());
  }
  return {"", "", trip + why()};
}

/// Names, gathered by who serves them.
class Listing {
public:
  /// `otherwise` stands where no backend serves.
  explicit Listing(const char* otherwise) : otherwise_(otherwise) {}

  void add(const Service& service, const std::string& name) {
    auto group = std::ranges::find(groups_, service, &Group::service);
    if (group == groups_.end()) group = groups_.insert(group, {service, {}});
    group->names.push_back(name);
  }

  void print() const {
    for (const auto& [service, names] : groups_) {
      std::cout << '\n'
                << (service.backend.empty() ? otherwise_ : service.backend) << " ("
                << service.reason << ")\n";
      if (!service.file.empty()) std::cout << "  from " << service.file << '\n';
      std::string line = " ";
      for (const std::string& name : names) {
        if (line.size() + name.size() >= 100) std::cout << std::exchange(line, " ") << '\n';
        line += ' ' + name;
      }
      std::cout << line << '\n';
    }
  }

private:
  struct Group {
    Service service;
    Names names;
  };

  const char* otherwise_;
  std::vector<Group> groups_;
};

void add_service(const Service& service, Json entry, Json& entries) {
  const bool is_served = !service.backend.empty();
  entry["backend"] = is_served ? Json(service.backend) : Json();
  entry["file"] = is_served ? Json(service.file) : Json();
  entry["reason"] = service.reason;
  entries.push_back(entry);
}

/// In the listing, a routine is followed by its types, unless one service has them all.
Json explain_routines(const Question& question, Backend chosen, Listing& listing) {
  Json entries = Json::array();
  for (const abi::RoutineInfo& routine : question.routines) {
    std::vector<std::pair<Service, Names>> types_by_service;
    for (int index = 0; index < abi::scalar_type_count; ++index) {
      const auto type = static_cast<abi::ScalarType>(index);
      if (!routine.takes(type)) continue;
      const Service service = find_service(chosen, routine.id, type);
      add_service(service, {{"routine", routine.name}, {"dtype", abi::name_of(type)}}, entries);
      auto same = std::ranges::find(types_by_service, service, &std::pair<Service, Names>::first);
      if (same == types_by_service.end()) same = types_by_service.insert(same, {service, {}});
      same->second.emplace_back(abi::name_of(type));
    }
    for (const auto& [service, types] : types_by_service) {
      listing.add(service, types_by_service.size() == 1
                               ? routine.name
                               : text(routine.name, '(', runtime::joined(types, ","), ')'));
    }
  }
  return entries;
}

/// Who is asked before the core, by dtype.
Json explain_specialists(abi::Primitive primitive, Listing& listing) {
  Json names = Json::object();
  for (int id = 0; id < dtype_count; ++id) {
    const auto dtype = static_cast<DType>(id);
    if (!runtime::may_have_specialist(primitive, dtype)) continue;
    const runtime::Driver* driver = runtime::specialist_for(primitive, dtype);
    if (driver == nullptr) continue;
    names[text(dtype)] = driver->name();
    listing.add({driver->name(), driver->library(), "the default fallback, where it is faster"},
                text(row_of(primitive).name, '(', dtype, ')'));
  }
  return names;
}

Json explain_primitives(const Question& question, const runtime::Driver& chosen, Listing& listing) {
  Json entries = Json::array();
  runtime::note_specialties(runtime::discover(runtime::ModuleKind::backend));
  for (const PrimitiveRow& primitive : question.primitives) {
    const Service service = find_service(chosen, primitive.id);
    add_service(
        service,
        {{"primitive", primitive.name}, {"round_trip", makes_round_trip(chosen, primitive.id)}},
        entries);
    listing.add(service, primitive.name);
    if (!service.backend.empty()) continue;
    const Json specialists = explain_specialists(primitive.id, listing);
    if (!specialists.empty()) entries.back()["specialists"] = specialists;
  }
  return entries;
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
      Json entry = route_to_json(route);
      entry["place"] = route.place;
      entry["ignored"] = ignored.empty() ? Json() : Json(ignored);
      entries.push_back(entry);
      lines +=
          text("  ", abi::name_of(route.routine),
               route.type ? text('(', abi::name_of(*route.type), ')') : "", ", ", sizes_text(route),
               ": ", route.backend, ignored.empty() ? "" : " (ignored: " + ignored + ')', '\n');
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
      ("routine", options::value<std::string>()->value_name("NAME"),
       "explain this routine or primitive only, such as gemm or sort");
  positions.add("routine", 1);
}

int run_explain(const options::variables_map& given, bool json) {
  const Question question = question_asked(given);
  const bool is_named = given.count("backend") != 0;
  const Backend chosen = is_named ? load_backend(given["backend"].as<std::string>()) : backend();
  const std::string selected_by = is_named ? "--backend" : runtime::selected_by();
  Names fallback;
  for (const runtime::Driver* driver : runtime::fallback_drivers(chosen.router().driver)) {
    fallback.push_back(driver->name());
  }

  Listing routine_listing("nobody"), primitive_listing("the core");
  const Json routines = explain_routines(question, chosen, routine_listing);
  const Json primitives = explain_primitives(question, chosen.router().driver, primitive_listing);
  const ConfiguredRoutes configured(question.routines, chosen, selected_by);
  if (json) {
    print({{"selected", chosen.name()},
           {"selected_by", selected_by},
           {"fallback", fallback},
           {"configured_routes", configured.entries},
           {"routes", routines},
           {"primitives", primitives}});
  } else {
    std::cout << "Selected: " << chosen.name() << ", by " << selected_by
              << "\nFallback: " << (fallback.empty() ? "none" : runtime::joined(fallback)) << '\n';
    if (!configured.lines.empty()) {
      std::cout << "\nRoutes, of which the first that matches takes a call:\n" << configured.lines;
    }
    const bool has_both = !routines.empty() && !primitives.empty();
    if (has_both) std::cout << "\nRoutines:\n";
    routine_listing.print();
    if (has_both) std::cout << "\nPrimitives:\n";
    primitive_listing.print();
  }
  return exit_success;
}

}  // namespace

const Command explain_command{"explain", "[ROUTINE | PRIMITIVE]",
                              "Show who serves each routine and primitive, and why",
                              declare_explain, run_explain};

}  // namespace ndx::cli
