// Routes: calls that go to another backend by their routine, dtype and sizes. docs/tuning.md gives
// the format.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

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

  /// The driver of the first route that matches a call, or null.
  const Driver* find(abi::Routine, abi::ScalarType, const void* arguments) const;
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
    abi::Int largest_size = INT64_MAX;
  };

  List lists_[abi::routine_count][abi::scalar_type_count];
};

}  // namespace ndx::runtime
