// The deliberate faults that backend.cpp lays over a correct backend.
#pragma once

#include <optional>
#include <string_view>

#include "ndx/abi/backend.hpp"

namespace ndx::test {

/// A call on its way to the correct backend.
struct Relay {
  abi::RoutineFunction correct;
  void* instance;
  const void* arguments;
  abi::Outcome* outcome;
  abi::Status status = abi::Status::done;

  /// A copy of the arguments.
  template <class Arguments>
  Arguments get() const {
    return *static_cast<const Arguments*>(arguments);
  }
  void forward() { status = correct(instance, arguments, outcome); }
  template <class Arguments>
  void forward(const Arguments& changed) {
    status = correct(instance, &changed, outcome);
  }
};

struct Fault {
  std::string_view name;
  std::optional<abi::Routine> routine;  ///< without one, every routine in every type
  abi::ScalarType type;
  void (*run)(Relay&);
};

/// Null if no routine has a fault of that name.
const Fault* find_fault(std::string_view name);

/// A factory role that is correct unless the name is that of one of its faults.
abi::Factory make_factory(std::string_view fault);

}  // namespace ndx::test
