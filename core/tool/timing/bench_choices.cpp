#include "tool/timing/bench_choices.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/message.hpp"
#include "runtime/call.hpp"
#include "runtime/discovery.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "runtime/roles.hpp"
#include "tool/probe.hpp"

namespace ndx::cli::tuning {
namespace {

using Items = std::vector<std::string>;

constexpr Index largest_typed_size = 1'000'000'000;

bool holds(const Items& items, const std::string& item) {
  return std::count(items.begin(), items.end(), item) != 0;
}

/// Those that the option names, or all if it is absent.
Items chosen_among(const options::variables_map& given, const char* option, const Items& known) {
  const Items items = items_of(given, option);
  for (const std::string& item : items) {
    if (holds(known, item)) continue;
    throw UsageError(text("cannot time the ", option, ' ', runtime::in_quotes(item),
                          runtime::suggestion(item, known),
                          "; use one of: ", runtime::joined(known)));
  }
  return items.empty() ? known : items;
}

/// Empty if it can be timed. A device is never a candidate, as it works only where it is named.
std::string why_unusable(const std::string& name) {
  const runtime::Manifest manifest =
      runtime::find_manifest(runtime::ModuleKind::backend, {name, "--backend"});
  if ((manifest.roles & runtime::Role::device) == 0) {
    const Json entry = probe(manifest);
    if (!entry["available"]) return "cannot load: " + entry["error"].get<std::string>();
    if (!entry["device"]) return "";
  }
  return "is a device, and only routines on the host are timed";
}

}  // namespace

void declare_choices(options::options_description& description,
                     options::positional_options_description& positions, const char* dtypes) {
  Items routines;
  for (const abi::Routine routine : timed_routines) routines.emplace_back(abi::name_of(routine));
  description.add_options()  //
      ("routine", options::value<Items>()->value_name("LIST"),
       ("only these of " + runtime::joined(routines)).c_str())  //
      ("dtype", options::value<Items>()->value_name("LIST")->default_value({dtypes}, dtypes),
       "of float32, float64, complex64, complex128")  //
      ("backend", options::value<Items>()->value_name("LIST"),
       "only these (default: all that load)");
  positions.add("routine", -1);
}

Items items_of(const options::variables_map& given, const char* option) {
  Items items;
  if (given.count(option) == 0) return items;
  for (const std::string& value : given[option].as<Items>()) {
    std::istringstream stream(value + ',');
    for (std::string item; std::getline(stream, item, ',');) {
      items.push_back(runtime::canonical_name(item));
    }
  }
  return items;
}

Index parse_size(const char* option, const std::string& typed) {
  Index size = 0;
  const char* end = typed.data() + typed.size();
  if (std::from_chars(typed.data(), end, size).ptr != end || size < 1 ||
      size > largest_typed_size) {
    throw UsageError(text("--", option, " has ", runtime::in_quotes(typed),
                          "; give a whole number from 1 to ", largest_typed_size));
  }
  return size;
}

std::vector<Subject> chosen_subjects(const options::variables_map& given) {
  Items routines, dtypes;
  for (const abi::Routine routine : timed_routines) routines.emplace_back(abi::name_of(routine));
  for (int i = 0; i < abi::scalar_type_count; ++i) {
    dtypes.emplace_back(abi::name_of(static_cast<abi::ScalarType>(i)));
  }
  routines = chosen_among(given, "routine", routines);
  dtypes = chosen_among(given, "dtype", dtypes);
  std::vector<Subject> subjects;
  for (const abi::Routine routine : timed_routines) {
    for (int i = 0; i < abi::scalar_type_count; ++i) {
      const auto type = static_cast<abi::ScalarType>(i);
      if (holds(routines, abi::name_of(routine)) && holds(dtypes, abi::name_of(type)) &&
          abi::info_of(routine).takes(type)) {
        subjects.push_back({routine, type});
      }
    }
  }
  if (subjects.empty()) {
    throw UsageError(text(runtime::joined(routines), " does not exist in ", runtime::joined(dtypes),
                          "; give another --dtype"));
  }
  return subjects;
}

std::vector<Backend> chosen_backends(const options::variables_map& given, bool puts_default_first,
                                     Notes& notes) {
  Items installed = backend_names();
  for (const runtime::Manifest& manifest : runtime::discover(runtime::ModuleKind::backend)) {
    if (given.count("backend") != 0 && (manifest.roles & runtime::Role::device) != 0)
      installed.push_back(manifest.name);
  }
  const Items wanted = chosen_among(given, "backend", installed);
  Items usable;
  for (const std::string& name : installed) {
    if (!holds(wanted, name) && !(puts_default_first && usable.empty())) continue;
    const std::string problem = why_unusable(name);
    if (problem.empty()) {
      usable.push_back(name);
    } else if (given.count("backend") != 0 && holds(wanted, name)) {
      fail<BackendError>("--backend", name, ' ', problem);
    } else {
      notes.push_back(text(name, " is left out, as it ", problem));
    }
  }
  if (usable.empty()) fail<BackendError>("backend", "none can load; `ndx backends` shows why");
  std::vector<Backend> backends;
  for (const std::string& name : usable) backends.push_back(load_backend(name));
  return backends;
}

bool can_run(Backend backend, Subject subject, const CallSizes& sizes) {
  const runtime::Driver& driver = backend.router().driver;
  return driver.offers(subject.routine, subject.type) &&
         *std::max_element(sizes.begin(), sizes.end()) <= driver.largest_size();
}

bool is_served(Backend backend, Subject subject, const CallSizes& sizes) {
  return runtime::serving_driver(backend, subject.routine, subject.type) != nullptr &&
         *std::max_element(sizes.begin(), sizes.end()) <=
             runtime::largest_size(backend, subject.routine, subject.dtype());
}

}  // namespace ndx::cli::tuning
