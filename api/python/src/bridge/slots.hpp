// The parts of the array's type that other files than array.cpp hold.
#pragma once

#include <vector>

#include "bridge/errors.hpp"

namespace ndx::python {

using Slots = std::vector<PyType_Slot>;

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

Slots operator_slots();
Slots subscript_slots();
Slots buffer_slots();

}  // namespace ndx::python
