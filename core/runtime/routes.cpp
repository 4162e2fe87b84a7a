#include "runtime/routes.hpp"

#include <algorithm>
#include <climits>

#include "base/message.hpp"
#include "base/threads.hpp"
#include "runtime/driver.hpp"
#include "runtime/json.hpp"
#include "runtime/names.hpp"
#include "runtime/settings.hpp"

namespace ndx::runtime {
namespace {

struct SizeReader {
  std::array<bool, 3> has;
  CallSizes (*read)(const void* arguments);
};

template <class Arguments>
constexpr SizeReader size_reader() {
  constexpr bool has_m = requires(Arguments p) { p.m; };
  constexpr bool has_n = requires(Arguments p) { p.n; };
  constexpr bool has_k = requires(Arguments p) { p.k; };
  return {{has_m, has_n, has_k}, [](const void* arguments) {
            [[maybe_unused]] const auto& p = *static_cast<const Arguments*>(arguments);
            CallSizes sizes{};
            if constexpr (has_m) sizes[0] = p.m;
            if constexpr (has_n) sizes[1] = p.n;
            if constexpr (has_k) sizes[2] = p.k;
            return sizes;
          }};
}

constexpr SizeReader size_readers[] = {
#define NDX_X(id, name, Struct, ...) size_reader<abi::Struct<>>(),
    NDX_ROUTINES(NDX_X)
#undef NDX_X
};

abi::Routine read_routine(const Json& value) {
  std::vector<std::string> names;
  for (const abi::RoutineInfo& routine : abi::routines) {
    if (names.emplace_back(routine.name) == canonical_name(value.string())) return routine.id;
  }
  value.refuse(text("there is no routine ", in_quotes(value.string()),
                    suggestion(value.string(), names), "; `ndx explain` lists them all"));
}

abi::ScalarType read_scalar_type(const Json& value, abi::Routine routine) {
  std::vector<std::string> names;
  for (int index = 0; index < abi::scalar_type_count; ++index) {
    const auto type = static_cast<abi::ScalarType>(index);
    if (!abi::info_of(routine).takes(type)) continue;
    if (names.emplace_back(abi::name_of(type)) == canonical_name(value.string())) return type;
  }
  value.refuse(text(abi::name_of(routine), " has no dtype ", in_quotes(value.string()),
                    "; use one of: ", joined(names)));
}

SizeRange read_size_range(const Json& value) {
  if (!value.is_object()) value.refuse(R"(a size takes a range; write {"min": 1, "max": 64})");
  value.allow_keys({"min", "max"});
  SizeRange range;
  if (const Json* min = value.find("min")) range.min = min->integer(0, INT_MAX);
  if (const Json* max = value.find("max")) range.max = max->integer(0, INT_MAX);
  if (range.min > range.max) {
    value.refuse(text("no size is from ", range.min, " to ", range.max, "; exchange the two"));
  }
  return range;
}

}  // namespace

bool has_size(abi::Routine routine, std::size_t which) {
  return size_readers[static_cast<int>(routine)].has[which];
}

Route read_route(const Json& value) {
  value.allow_keys({"routine", "dtype", "threads", "m", "n", "k", "backend"});
  Route route{read_routine(value.at("routine")),
              {},
              {},
              {},
              canonical_name(value.at("backend").string()),
              value.place()};
  if (const Json* dtype = value.find("dtype")) route.type = read_scalar_type(*dtype, route.routine);
  if (const Json* threads = value.find("threads"))
    route.threads = threads->integer(1, most_threads);
  for (std::size_t i = 0; i < size_names.size(); ++i) {
    const Json* range = value.find(size_names[i]);
    if (range == nullptr) continue;
    if (!has_size(route.routine, i)) {
      range->refuse(text(abi::name_of(route.routine), " has no size ", size_names[i],
                         "; remove it, or use the names that BLAS and LAPACK give to its sizes"));
    }
    route.sizes[i] = read_size_range(*range);
  }
  return route;
}

void RouteTable::add(const Route& route, const Driver& driver) {
  for (int index = 0; index < abi::scalar_type_count; ++index) {
    const auto type = static_cast<abi::ScalarType>(index);
    if (route.type.value_or(type) != type || !driver.offers(route.routine, type)) continue;
    List& list = lists_[static_cast<int>(route.routine)][index];
    list.entries.push_back({route.sizes, route.threads.value_or(0), &driver});
    list.largest_size = std::min(list.largest_size, driver.largest_size());
  }
}

const Driver* RouteTable::find(abi::Routine routine, abi::ScalarType type,
                               const void* arguments) const {
  const std::vector<Entry>& candidates =
      lists_[static_cast<int>(routine)][static_cast<int>(type)].entries;
  if (candidates.empty()) return nullptr;
  const CallSizes sizes = size_readers[static_cast<int>(routine)].read(arguments);
  for (const Entry& entry : candidates) {
    const auto holds = [&](std::size_t i) {
      return sizes[i] >= entry.sizes[i].min && sizes[i] <= entry.sizes[i].max;
    };
    if (holds(0) && holds(1) && holds(2) &&
        (entry.threads == 0 || entry.threads == thread_limit())) {
      return entry.driver;
    }
  }
  return nullptr;
}

}  // namespace ndx::runtime
