// The deliberate faults that backend.cpp lays over ndx's own primitives.
#pragma once

#include <complex>
#include <string_view>
#include <vector>

#include "ndx/abi/device.hpp"
#include "ndx/abi/primitives.hpp"

namespace ndx::test {

using abi::Int;

Int size_of(const abi::Array&);
/// Of element i in C order.
char* address_of(const abi::Array&, Int i);
template <class T>
T& element_of(const abi::Array& array, Int i) {
  return *reinterpret_cast<T*>(address_of(array, i));
}

/// A task on its way to ndx. A fault may change its arrays first.
struct Passage {
  template <class Attributes>
  Attributes get() const {
    return *static_cast<const Attributes*>(task.attributes);
  }
  /// Returns whether the task was done.
  bool forward();
  template <class Attributes>
  bool forward(const Attributes& changed) {
    task.attributes = &changed;
    return forward();
  }

  abi::Task task;
  std::vector<abi::Array> inputs;
  std::vector<abi::Array> outputs;
  abi::Outcome* outcome;
  abi::Status status = abi::Status::done;
};

struct PrimitiveFault {
  std::string_view name;
  abi::Primitive primitive;
  void (*run)(Passage&);
};

/// Null if no primitive has a fault of that name.
const PrimitiveFault* find_primitive_fault(std::string_view name);

/// A device on the host's memory, which is correct unless the name is that of one of its faults.
abi::Device make_device(std::string_view fault);

}  // namespace ndx::test
