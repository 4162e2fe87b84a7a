// Which cases there are, and their names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndx/abi/routines.hpp"
#include "primitives/table.hpp"
#include "runtime/roles.hpp"

namespace ndx::conformance {

class Case;

/// How one routine is tested in every type, or one primitive in one dtype.
struct Plan {
  void (*run)(Case&);
  /// The combinations of the options that it takes from Case::choose.
  int variants;
  /// Large sizes lie just below it; 0 if the routine has no sizes. Above 1000, it is a vector's.
  int large_size;
  int large_cases;
  int concurrent_cases = 1;
  int fork_cases = 0;
  /// The cases of those two kinds, for the routines that have them.
  void (*run_subnormal)(Case&) = nullptr;
  void (*run_long)(Case&) = nullptr;
};

/// One routine or primitive in one dtype, or the memory of a factory or a device.
struct Suite {
  runtime::Role role;
  Plan plan;
  const abi::RoutineInfo* routine = nullptr;
  abi::ScalarType type = abi::ScalarType::float64;  ///< for a primitive, the nearest to its dtype
  const PrimitiveRow* primitive = nullptr;
  DType primitive_dtype = DType::float64;

  /// Such as "gemm", "sort" or "factory".
  std::string_view subject() const;
  /// "level1", "level2", "level3", "lapack", "factory", "device" or "primitives".
  std::string_view group() const;
  /// Such as "float32"; empty for memory.
  std::string_view dtype() const;
  /// Such as "gemm/float32", "factory" or "primitive/sort/int8".
  std::string name() const;
  bool is_offered(const runtime::Driver&) const;
};

/// Every routine of the ABI in each of its types, the factory, the device, and every primitive.
const std::vector<Suite>& all_suites();

/// The sizes of a case, and how it is called.
enum class Kind { empty, small, medium, large, huge, concurrent, subnormal, fork, very_long };
inline constexpr const char* kind_names[] = {"empty",      "small",     "medium", "large", "huge",
                                             "concurrent", "subnormal", "fork",   "long"};

/// With a seed, this fixes everything about a case, whichever others run.
struct CaseId {
  const Suite* suite;
  Kind kind;
  int number;
  /// If not, a backend that lacks the whole role is not even asked.
  bool is_required = true;

  bool concerns(unsigned roles) const { return is_required || (roles & suite->role) != 0; }
  /// Such as "gemm/float32/large/2".
  std::string name() const;
};

/// Which cases to run. An empty list allows everything, but the first two count as one list.
struct Filter {
  std::vector<std::string> routines;  ///< names, groups, "blas", or patterns with * and ?
  std::vector<std::string> primitives;
  std::vector<std::string> dtypes;
  std::vector<std::string> kinds;
  bool thorough = false;
  bool with_long = false;  ///< they also run if they are named among the kinds, or if thorough
};

/// In the order in which they run. Throws ValueError for a word that matches nothing.
std::vector<CaseId> select_cases(const Filter&);
/// The case of that name. Throws ValueError.
CaseId parse_case(std::string_view name);

}  // namespace ndx::conformance
