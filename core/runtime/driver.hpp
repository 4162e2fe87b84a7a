// One instance of one backend's library, bare: no fallback, no plugins and no checks.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "ndx/abi/backend.hpp"
#include "ndx/export.hpp"

namespace ndx::runtime {

struct Manifest;

/// One more than the highest.
#define NDX_X(id, ...) (id) + 1,
inline constexpr int primitive_ids = std::max({NDX_PRIMITIVES(NDX_X)});
#undef NDX_X

/// Immutable, and never destroyed.
class NDX_API Driver {
public:
  /// Loads the library and creates the instance. Throws BackendError.
  explicit Driver(const Manifest&);

  const std::string& name() const { return name_; }
  const std::string& library() const { return library_; }
  abi::Description describe() const;
  abi::Int largest_size() const { return largest_size_; }
  /// Null if it does not offer the role.
  /// \{
  const abi::Factory* factory() const { return factory_; }
  const abi::Device* device() const { return device_; }
  const abi::Exchange* exchange() const { return exchange_; }
  /// \}
  /// Whether it is a device that a parent process loaded. Nothing is asked of such a one.
  bool is_left_behind() const;
  /// The BackendError for that.
  void require_own_process() const;
  /// The std::bad_alloc for a call that ended so, with the backend's message if it gave one.
  [[noreturn]] void report_lack_of_memory(std::string_view operation, const abi::Outcome&) const;
  /// What it offers, as bits of Role.
  unsigned roles() const { return roles_; }

  bool offers(abi::Primitive primitive) const {
    return primitives_[static_cast<int>(primitive)] != nullptr;
  }
  /// Runs a primitive that it offers.
  abi::Status run(const abi::Task&, abi::Outcome&) const;

  bool offers(abi::Routine routine, abi::ScalarType type) const {
    return function(routine, type) != nullptr;
  }
  /// Runs a routine that it offers.
  abi::Status run(abi::Routine routine, abi::ScalarType type, const void* arguments,
                  abi::Outcome& outcome) const;
  /// The file whose code serves a routine that it offers.
  std::string routine_file(abi::Routine, abi::ScalarType) const;
  /// The files other than its own library that serve any.
  std::vector<std::string> vendor_files() const;

  /// For the registry alone; everyone else calls set_num_threads.
  void set_threads(int count) const { entry_->set_threads(instance_, count); }

private:
  void find_interfaces();
  abi::RoutineFunction function(abi::Routine routine, abi::ScalarType type) const {
    return functions_[static_cast<int>(routine)][static_cast<int>(type)];
  }

  std::string name_;
  std::string library_;
  const abi::Backend* entry_;
  void* instance_ = nullptr;
  const abi::Factory* factory_ = nullptr;
  const abi::Device* device_ = nullptr;
  const abi::Exchange* exchange_ = nullptr;
  void* primitives_context_ = nullptr;
  std::array<abi::PrimitiveFunction, primitive_ids> primitives_{};
  unsigned roles_ = 0;
  int generation_;
  abi::Int largest_size_ = 0;
  abi::RoutineFunction functions_[abi::routine_count][abi::scalar_type_count] = {};
};

/// The backend of that name or, if the text holds a '/' or ends in ".so" or ".json", the one in
/// that library or manifest. It loads nothing else, and follows set_num_threads. Throws
/// BackendError.
///
/// To stay clean, a parent process keeps to backend_names(), settings() and set_num_threads(),
/// which load nothing, and makes no NDArray, which may load the current backend.
NDX_API const Driver& open_driver(std::string_view name_or_path);

}  // namespace ndx::runtime
