// Routes: calls that go to another backend by their routine, dtype and sizes. docs/tuning.md gives
// the format.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/threads.hpp"
#include "ndx/abi/routines.hpp"
#include "ndx/export.hpp"

namespace ndx::runtime {

class Driver;
class Json;

/// The m, n and k in a routine's arguments; 0 for those that it does not have.
using CallSizes = std::array<abi::Int, 3>;
inline constexpr std::array<const char*, 3> size_names = {"m", "n", "k"};

/// Whether the routine has size_names[which].
NDX_API bool has_size(abi::Routine, std::size_t which);

struct SizeRange {
  abi::Int min = 0;
  abi::Int max = INT64_MAX;

  bool holds(abi::Int size) const { return size >= min && size <= max; }
  bool operator==(const SizeRange&) const = default;
};
using SizeRanges = std::array<SizeRange, 3>;

/// An entry of "routes".
struct Route {
  abi::Routine routine;
  std::optional<abi::ScalarType> type;
  std::optional<int> threads;  ///< it holds only while ndx is limited to this many
  SizeRanges sizes;
  std::string backend;
  std::string place;
};

Route read_route(const Json&);

/// The routes of one process, with their backends loaded.
class RouteTable {
public:
  /// Adds the route behind the others, for the types in which the driver offers its routine.
  void add(const Route&, const Driver&);

  /// The driver of the first route that matches a call, or null. It is inline and reads the sizes
  /// in place, as the quickest calls take a few tens of nanoseconds.
  const Driver* find(abi::Routine routine, abi::ScalarType type, const void* arguments) const {
    const List& list = lists_[static_cast<int>(routine)][static_cast<int>(type)];
    if (list.entries.empty()) return nullptr;
    const auto size = [&](std::size_t which) -> abi::Int {
      if (list.offsets[which] < 0) return 0;
      return *reinterpret_cast<const abi::Int*>(static_cast<const char*>(arguments) +
                                                list.offsets[which]);
    };
    const abi::Int m = size(0), n = size(1), k = size(2);
    if (std::max({m, n, k}) < list.least_long_side) return nullptr;
    for (const Entry& entry : list.entries) {
      if (entry.sizes[0].holds(m) && entry.sizes[1].holds(n) && entry.sizes[2].holds(k) &&
          (entry.threads == 0 || entry.threads == thread_limit())) {
        return entry.driver;
      }
    }
    return nullptr;
  }
  /// What every driver takes to which a route may lead.
  abi::Int largest_size(abi::Routine routine, abi::ScalarType type) const {
    return lists_[static_cast<int>(routine)][static_cast<int>(type)].largest_size;
  }

private:
  struct Entry {
    SizeRanges sizes;
    int threads;  ///< 0 for any
    const Driver* driver;
  };
  struct List {
    std::vector<Entry> entries;
    std::array<int, 3> offsets;  ///< of the sizes in the arguments; -1 for one that is not there
    abi::Int least_long_side = INT64_MAX;  ///< a call whose sizes are all below it matches none
    abi::Int largest_size = INT64_MAX;
  };

  List lists_[abi::routine_count][abi::scalar_type_count];
};

}  // namespace ndx::runtime
