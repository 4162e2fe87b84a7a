#include "runtime/routes.hpp"

#include <climits>
#include <cstddef>

#include "base/message.hpp"
#include "runtime/driver.hpp"
#include "runtime/json.hpp"
#include "runtime/names.hpp"
#include "runtime/settings.hpp"

namespace ndx::runtime {
namespace {

template <class Arguments>
constexpr std::array<int, 3> size_offsets_in() {
  std::array<int, 3> offsets = {-1, -1, -1};
  if constexpr (requires(Arguments p) { p.m; }) offsets[0] = offsetof(Arguments, m);
  if constexpr (requires(Arguments p) { p.n; }) offsets[1] = offsetof(Arguments, n);
  if constexpr (requires(Arguments p) { p.k; }) offsets[2] = offsetof(Arguments, k);
  return offsets;
}

constexpr std::array<int, 3> size_offsets[] = {
#define NDX_X(id, name, Struct, ...) size_offsets_in<abi::Struct<>>(),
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
  if (const auto min = value.find("min")) range.min = min->integer(0, INT_MAX);
  if (const auto max = value.find("max")) range.max = max->integer(0, INT_MAX);
  if (range.min > range.max) {
    value.refuse(text("no size is from ", range.min, " to ", range.max, "; exchange the two"));
  }
  return range;
}

}  // namespace

bool has_size(abi::Routine routine, std::size_t which) {
  return size_offsets[static_cast<int>(routine)][which] >= 0;
}

Route read_route(const Json& value) {
  value.allow_keys({"routine", "dtype", "threads", "m", "n", "k", "backend"});
  Route route{read_routine(value.at("routine")),
              {},
              {},
              {},
              canonical_name(value.at("backend").string()),
              value.place()};
  if (const auto dtype = value.find("dtype")) route.type = read_scalar_type(*dtype, route.routine);
  if (const auto threads = value.find("threads")) route.threads = threads->integer(1, most_threads);
  for (std::size_t i = 0; i < size_names.size(); ++i) {
    const auto range = value.find(size_names[i]);
    if (!range) continue;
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
    list.offsets = size_offsets[static_cast<int>(route.routine)];
    list.least_long_side =
        std::min(list.least_long_side,
                 std::max({route.sizes[0].min, route.sizes[1].min, route.sizes[2].min}));
    list.largest_size = std::min(list.largest_size, driver.largest_size());
  }
}

}  // namespace ndx::runtime
