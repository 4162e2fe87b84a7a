// A backend that passes every call on to the one in the option "wraps", but for the option "fault".
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <string>
#include <utility>

#include "tool/conformance/faulty/faults.hpp"

namespace ndx::test {
namespace {

constexpr int slot_count = abi::routine_count * abi::scalar_type_count;

struct Instance {
  const abi::Backend* inner = nullptr;
  void* inner_instance = nullptr;
  std::string fault_name;
  const Fault* fault = nullptr;
  abi::Factory factory{};
  abi::RoutineFunction correct[slot_count] = {};
};

Instance& self(void* instance) { return *static_cast<Instance*>(instance); }

int slot_of(abi::Routine routine, abi::ScalarType type) {
  return static_cast<int>(routine) * abi::scalar_type_count + static_cast<int>(type);
}

[[gnu::noinline]] abi::Status dispatch(int slot, Instance& it, const void* arguments,
                                       abi::Outcome* outcome) {
  Relay call{it.correct[slot], it.inner_instance, arguments, outcome};
  const Fault* fault = it.fault;
  const bool is_hit =
      fault != nullptr && (!fault->routine || slot == slot_of(*fault->routine, fault->type));
  is_hit ? fault->run(call) : call.forward();
  return call.status;
}

template <int... Slots>
constexpr auto make_thunks(std::integer_sequence<int, Slots...>) {
  return std::array<abi::RoutineFunction, slot_count>{
      [](void* instance, const void* arguments, abi::Outcome* outcome) {
        return dispatch(Slots, self(instance), arguments, outcome);
      }...};
}
constexpr auto thunks = make_thunks(std::make_integer_sequence<int, slot_count>{});

std::string option(const abi::Setup& setup, std::string_view key) {
  for (abi::Int i = 0; i < setup.option_count; ++i) {
    if (setup.options[i].key == key) return setup.options[i].value;
  }
  return {};
}

abi::Status create(const abi::Setup* setup, void** instance, abi::Outcome* outcome) {
  void* library = dlopen(option(*setup, "wraps").c_str(), RTLD_NOW);
  if (library == nullptr) return abi::Status::failed;
  auto* it = new Instance;
  *instance = it;
  it->inner = reinterpret_cast<const abi::Backend* (*)()>(dlsym(library, abi::backend_entry))();
  it->fault_name = option(*setup, "fault");
  it->fault = find_fault(it->fault_name);
  it->factory = make_factory(it->fault_name);
  if (it->fault_name == "crash_at_load") std::abort();
  const abi::Setup no_options{sizeof(abi::Setup), setup->name, nullptr, 0};
  return it->inner->create(&no_options, &it->inner_instance, outcome);
}

abi::RoutineFunction find_routine(void* instance, abi::Routine routine, abi::ScalarType type) {
  Instance& it = self(instance);
  if (it.fault_name == "no_lapack" && abi::info_of(routine).group == abi::Group::lapack)
    return nullptr;
  const int slot = slot_of(routine, type);
  it.correct[slot] = it.inner->find_routine(it.inner_instance, routine, type);
  return it.correct[slot] != nullptr ? thunks[slot] : nullptr;
}

const void* find_interface(void* instance, const char* name, std::uint32_t) {
  return name == std::string_view(abi::factory_interface) ? &self(instance).factory : nullptr;
}

void describe(void* instance, abi::Description* description) {
  const Instance& it = self(instance);
  it.inner->describe(it.inner_instance, description);
  if (it.fault_name == "small_sizes_only") description->largest_size = 60;
}

const abi::Backend entry{
    {sizeof entry, abi::major_version, abi::minor_version},
    create,
    find_routine,
    find_interface,
    describe,
    [](void*, abi::Routine, abi::ScalarType) -> const char* { return nullptr; },
    [](void* instance, abi::Int count) {
      self(instance).inner->set_threads(self(instance).inner_instance, count);
    }};

}  // namespace
}  // namespace ndx::test

extern "C" [[gnu::visibility("default")]] const ndx::abi::Backend* ndx_backend_entry() {
  return &ndx::test::entry;
}
