#include "runtime/driver.hpp"

#include <optional>
#include <set>

#include "base/message.hpp"
#include "ndx/sdk/module.hpp"
#include "runtime/discovery.hpp"
#include "runtime/fork_gate.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {
namespace {

/// Their sizes in the ABI that first had them.
constexpr std::size_t least_factory_size = sizeof(std::uint64_t) + 5 * sizeof(void*);
constexpr std::size_t least_device_size = sizeof(std::uint64_t) + 6 * sizeof(void*);
constexpr std::size_t least_exchange_size = 2 * sizeof(std::uint64_t) + 4 * sizeof(void*);
constexpr std::size_t least_primitives_size = sizeof(std::uint64_t) + 2 * sizeof(void*);

[[noreturn]] void refuse_backend(const std::string& library, const char* fault) {
  fail<BackendError>(library, fault, "; report this to the backend's author");
}

}  // namespace

Driver::Driver(const Manifest& manifest)
    : name_(manifest.name), library_(manifest.library), generation_(fork_generation()) {
  const Module module = load_module(ModuleKind::backend, manifest);
  entry_ = static_cast<const abi::Backend*>(module.entry);
  instance_ = module.instance;
  largest_size_ = describe().largest_size;
  if (largest_size_ < 1) refuse_backend(library_, "its largest size is below 1");
  find_interfaces();
  for (const abi::RoutineInfo& routine : abi::routines) {
    for (int index = 0; index < abi::scalar_type_count; ++index) {
      const auto type = static_cast<abi::ScalarType>(index);
      if (!routine.takes(type)) continue;
      functions_[static_cast<int>(routine.id)][index] =
          entry_->find_routine(instance_, routine.id, type);
      if (offers(routine.id, type)) roles_ |= Role::routines;
    }
  }
}

void Driver::find_interfaces() {
  const auto find = [&](const char* name, std::uint32_t version, Role role) {
    const void* found = entry_->find_interface(instance_, name, version);
    if (found != nullptr) roles_ |= role;
    return found;
  };
  factory_ = static_cast<const abi::Factory*>(
      find(abi::factory_interface, abi::factory_version, Role::factory));
  if (factory_ != nullptr &&
      !(factory_->size >= least_factory_size && factory_->allocate && factory_->release)) {
    refuse_backend(library_, "its factory lacks allocate or release");
  }
  device_ = static_cast<const abi::Device*>(
      find(abi::device_interface, abi::device_version, Role::device));
  if (device_ != nullptr &&
      !(device_->size >= least_device_size && device_->allocate && device_->release &&
        device_->upload && device_->download && device_->synchronize)) {
    refuse_backend(library_, "its device leaves a function null");
  }
  if (device_ != nullptr) {
    exchange_ = static_cast<const abi::Exchange*>(
        find(abi::exchange_interface, abi::exchange_version, Role::device));
  }
  if (exchange_ != nullptr && !(exchange_->size >= least_exchange_size && exchange_->hand_over &&
                                exchange_->take_over && exchange_->drain)) {
    refuse_backend(library_, "its exchange leaves a function null");
  }
  const auto* offered = static_cast<const abi::Primitives*>(
      find(abi::primitives_interface, abi::primitives_version, Role::primitives));
  if (offered == nullptr) return;
  if (offered->size < least_primitives_size || offered->find == nullptr)
    refuse_backend(library_, "its primitives lack find");
  primitives_context_ = offered->context;
  for (int id = 0; id < primitive_ids; ++id)
    primitives_[id] = offered->find(offered->context, static_cast<abi::Primitive>(id));
}

bool Driver::is_left_behind() const {
  return device_ != nullptr && generation_ != fork_generation();
}

void Driver::require_own_process() const {
  if (!is_left_behind()) return;
  fail<BackendError>(
      "fork", "device ", in_quotes(name_), " cannot be used in a forked child",
      "; call to_host() before the fork, and in the child use a backend that is no device");
}

void Driver::report_lack_of_memory(std::string_view operation, const abi::Outcome& outcome) const {
  if (outcome.message[0] == '\0') throw std::bad_alloc();
  throw sdk::OutOfMemory(text(operation, ": backend ", in_quotes(name_),
                              " is out of memory: ", reason(abi::Status::out_of_memory, outcome)));
}

abi::Status Driver::run(const abi::Task& task, abi::Outcome& outcome) const {
  require_own_process();
  std::optional<RunningCall> running;
  if (device_ == nullptr) running.emplace();
  return primitives_[static_cast<int>(task.primitive)](primitives_context_, &task, &outcome);
}

abi::Description Driver::describe() const {
  abi::Description description;
  entry_->describe(instance_, &description);
  for (const char** field : {&description.vendor, &description.version, &description.kernel,
                             &description.better_kernel}) {
    if (*field == nullptr) *field = "";
  }
  return description;
}

abi::Status Driver::run(abi::Routine routine, abi::ScalarType type, const void* arguments,
                        abi::Outcome& outcome) const {
  if (device_ != nullptr) require_own_process();
  const RunningCall running;
  return function(routine, type)(instance_, arguments, &outcome);
}

std::string Driver::routine_file(abi::Routine routine, abi::ScalarType type) const {
  const char* file = entry_->routine_file(instance_, routine, type);
  return file != nullptr ? file : library_;
}

std::vector<std::string> Driver::vendor_files() const {
  std::set<std::string> files;
  for (const abi::RoutineInfo& routine : abi::routines) {
    for (int index = 0; index < abi::scalar_type_count; ++index) {
      const auto type = static_cast<abi::ScalarType>(index);
      if (offers(routine.id, type)) files.insert(routine_file(routine.id, type));
    }
  }
  files.erase(library_);
  return {files.begin(), files.end()};
}

}  // namespace ndx::runtime
