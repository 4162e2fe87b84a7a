// A backend that lets ndx run every primitive, but for the option "fault". It is a device if the
// fault's name starts with "device".
#include "ndx/abi/backend.hpp"

#include <string>

#include "tool/conformance/faulty_primitives/faults.hpp"

namespace ndx::test {
namespace {

struct Instance {
  std::string fault_name;
  const PrimitiveFault* fault = nullptr;
  abi::Primitives primitives{};
  abi::Device device{};
};

Instance& self(void* instance) { return *static_cast<Instance*>(instance); }

abi::Status run_task(void* context, const abi::Task* task, abi::Outcome* outcome) {
  const Instance& it = self(context);
  if (it.fault_name == "does_nothing") return abi::Status::done;
  if (it.fault_name == "declines_all") return abi::Status::declined;
  Passage passage{*task,
                  {task->inputs, task->inputs + task->input_count},
                  {task->outputs, task->outputs + task->output_count},
                  outcome};
  if (it.fault != nullptr && it.fault->primitive == task->primitive) {
    it.fault->run(passage);
  } else {
    passage.forward();
  }
  const bool hides = it.fault_name == "takes_bad_values" && passage.status == abi::Status::declined;
  return hides ? abi::Status::done : passage.status;
}

abi::PrimitiveFunction find_primitive(void* context, abi::Primitive primitive) {
  const bool lacks = self(context).fault_name == "only_sort" && primitive != abi::Primitive::sort;
  return lacks ? nullptr : run_task;
}

abi::Status create(const abi::Setup* setup, void** instance, abi::Outcome*) {
  auto* it = new Instance;
  *instance = it;
  for (Int i = 0; i < setup->option_count; ++i) {
    if (setup->options[i].key == std::string_view("fault"))
      it->fault_name = setup->options[i].value;
  }
  it->fault = find_primitive_fault(it->fault_name);
  it->primitives = {sizeof(abi::Primitives), it, find_primitive};
  it->device = make_device(it->fault_name);
  return abi::Status::done;
}

const void* find_interface(void* instance, const char* name, std::uint32_t) {
  const Instance& it = self(instance);
  if (name == std::string_view(abi::primitives_interface)) return &it.primitives;
  const bool is_device = it.fault_name.starts_with("device");
  return is_device && name == std::string_view(abi::device_interface) ? &it.device : nullptr;
}

const abi::Backend entry{
    {sizeof entry, abi::major_version, abi::minor_version},
    create,
    [](void*, abi::Routine, abi::ScalarType) -> abi::RoutineFunction { return nullptr; },
    find_interface,
    [](void*, abi::Description*) {},
    [](void*, abi::Routine, abi::ScalarType) -> const char* { return nullptr; },
    [](void*, Int) {}};

}  // namespace

Int size_of(const abi::Array& array) {
  Int size = 1;
  for (int axis = 0; axis < array.rank; ++axis) size *= array.shape[axis];
  return size;
}

char* address_of(const abi::Array& array, Int i) {
  Int offset = 0;
  for (int axis = array.rank; axis-- > 0; i /= array.shape[axis]) {
    offset += i % array.shape[axis] * array.strides[axis];
  }
  return static_cast<char*>(array.data) + offset * itemsize(array.dtype);
}

bool Passage::forward() {
  abi::Task changed = task;
  changed.inputs = inputs.data();
  changed.outputs = outputs.data();
  status = task.run_on_host(&changed, outcome);
  return status == abi::Status::done;
}

}  // namespace ndx::test

extern "C" [[gnu::visibility("default")]] const ndx::abi::Backend* ndx_backend_entry() {
  return &ndx::test::entry;
}
