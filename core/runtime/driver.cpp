#include "runtime/driver.hpp"

#include <set>

#include "base/message.hpp"
#include "runtime/discovery.hpp"
#include "runtime/fork_gate.hpp"
#include "runtime/library.hpp"

namespace ndx::runtime {
namespace {

/// Its size in ABI 1.0.
constexpr std::size_t least_factory_size = sizeof(std::uint64_t) + 5 * sizeof(void*);

}  // namespace

Driver::Driver(const Manifest& manifest) : name_(manifest.name), library_(manifest.library) {
  const Module module = load_module(ModuleKind::backend, manifest);
  entry_ = static_cast<const abi::Backend*>(module.entry);
  instance_ = module.instance;
  largest_size_ = describe().largest_size;
  factory_ = static_cast<const abi::Factory*>(
      entry_->find_interface(instance_, abi::factory_interface, abi::factory_version));
  const bool factory_is_whole = factory_ == nullptr || (factory_->size >= least_factory_size &&
                                                        factory_->allocate && factory_->release);
  if (largest_size_ < 1 || !factory_is_whole) {
    fail<BackendError>(
        library_,
        factory_is_whole ? "its largest size is below 1" : "its factory lacks allocate or release",
        "; report this to the backend's author");
  }
  for (const abi::RoutineInfo& routine : abi::routines) {
    for (int index = 0; index < abi::scalar_type_count; ++index) {
      const auto type = static_cast<abi::ScalarType>(index);
      if (!routine.takes(type)) continue;
      functions_[static_cast<int>(routine.id)][index] =
          entry_->find_routine(instance_, routine.id, type);
    }
  }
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
