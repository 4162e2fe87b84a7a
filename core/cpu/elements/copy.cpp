#include "array/residence.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cpu {

void run(const abi::CopyElements& copy, const Task& task) {
  const NDArray& out = task.output();
  const DType dtype = out.dtype();
  // A backend's factory may have its own ways for the memory that it gave.
  const abi::Factory* factory = factory_of(out);
  if (factory != nullptr && (out.size() == 0 || !is_dense(out))) factory = nullptr;
  if (copy.value != nullptr) {
    const Input value(*copy.value, dtype, dtype);
    if (factory == nullptr || factory->fill == nullptr) return copy_input(value, out);
    return factory->fill(factory->context, bytes_of(out), out.size(), value.constant,
                         itemsize(dtype));
  }
  const NDArray& source = task.input();
  if (factory == nullptr || factory->copy == nullptr || source.dtype() != dtype ||
      !have_same_layout(source, out) || is_in_place(source, out)) {
    return copy_elements(source, out);
  }
  factory->copy(factory->context, bytes_of(out), bytes_of(source), out.size() * itemsize(dtype));
}

}  // namespace ndx::cpu
