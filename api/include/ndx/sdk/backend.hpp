/// \file
/// Turns a C++ class into a backend. docs/writing-a-backend.md is the guide.
///
/// Every member of the class is optional:
///
///     struct MyBackend {
///       explicit MyBackend(ndx::sdk::Options&);
///       MyBlas blas;        // template <class T> void gemm(const ndx::abi::Gemm<T>&), ...
///       MyLapack lapack;    // template <class T> Int getrf(const ndx::abi::Getrf<T>&): the info
///       MyFactory factory;  // allocate, release, and perhaps fill and copy, as in abi::Factory
///       MyPrimitives primitives;  // see primitives.hpp
///       MyDevice device;          // see device.hpp
///       void describe(ndx::abi::Description&);
///       void set_threads(ndx::abi::Int);
///       bool offers(ndx::abi::Routine, ndx::abi::ScalarType);  // withholds routines at run time
///       const char* routine_file(ndx::abi::Routine, ndx::abi::ScalarType);
///     };
///     NDX_EXPORT_BACKEND(MyBackend)
///
/// A routine is offered in each scalar type for which the call compiles. The constructor, routines,
/// primitives, allocate and a device's functions but for release may throw; the others must not.
#pragma once

#include <algorithm>
#include <cstring>

#include "ndx/abi/backend.hpp"
#include "ndx/sdk/device.hpp"
#include "ndx/sdk/module.hpp"
#include "ndx/sdk/primitives.hpp"

namespace ndx::sdk::detail {

template <class Backend>
struct BackendInstance {
  Backend module;
  abi::Factory factory = {};
  abi::Primitives primitives = {};
  abi::Device device = {};
  abi::Exchange exchange = {};
};

template <class Backend>
Backend& backend_of(void* instance) {
  return static_cast<BackendInstance<Backend>*>(instance)->module;
}

/// Calls the member of the routine's name, where there is one.
template <abi::Routine>
struct Member;
#define NDX_ROLE_level1 blas
#define NDX_ROLE_level2 blas
#define NDX_ROLE_level3 blas
#define NDX_ROLE_lapack lapack
#define NDX_X(id, name, Struct, group, types)                      \
  template <>                                                      \
  struct Member<abi::Routine::name> {                              \
    template <class Backend, class Arguments>                      \
    static auto call(Backend& backend, const Arguments& arguments) \
        -> decltype(backend.NDX_ROLE_##group.name(arguments)) {    \
      return backend.NDX_ROLE_##group.name(arguments);             \
    }                                                              \
  };
NDX_ROUTINES(NDX_X)
#undef NDX_X
#undef NDX_ROLE_level1
#undef NDX_ROLE_level2
#undef NDX_ROLE_level3
#undef NDX_ROLE_lapack

template <class Backend, abi::Routine Id, class T>
abi::Status thunk(void* instance, const void* erased, abi::Outcome* outcome) noexcept {
  abi::Arguments<Id, T> arguments;
  std::memcpy(&arguments, erased, sizeof arguments);
  Backend& backend = backend_of<Backend>(instance);
  return status_of(outcome, [&] {
    if constexpr (std::is_void_v<decltype(Member<Id>::call(backend, arguments))>) {
      Member<Id>::call(backend, arguments);
    } else {
      outcome->info = Member<Id>::call(backend, arguments);
    }
  });
}

template <class Backend, abi::Routine Id, class T>
constexpr abi::RoutineFunction thunk_if_written() {
  if constexpr (abi::info_of(Id).takes(abi::scalar_type_of<T>)) {
    if constexpr (requires(Backend & b, abi::Arguments<Id, T> a) { Member<Id>::call(b, a); }) {
      return thunk<Backend, Id, T>;
    }
  }
  return nullptr;
}

template <class Backend>
abi::RoutineFunction find_routine([[maybe_unused]] void* instance, abi::Routine routine,
                                  abi::ScalarType type) noexcept {
  static constexpr abi::RoutineFunction table[][abi::scalar_type_count] = {
#define NDX_X(id, name, ...)                                             \
  {thunk_if_written<Backend, abi::Routine::name, float>(),               \
   thunk_if_written<Backend, abi::Routine::name, double>(),              \
   thunk_if_written<Backend, abi::Routine::name, std::complex<float>>(), \
   thunk_if_written<Backend, abi::Routine::name, std::complex<double>>()},
      NDX_ROUTINES(NDX_X)
#undef NDX_X
  };
  // A later core asks for routines and types that these headers have never heard of.
  const auto row = static_cast<int>(routine);
  const auto column = static_cast<int>(type);
  if (row < 0 || row >= abi::routine_count || column < 0 || column >= abi::scalar_type_count) {
    return nullptr;
  }
  if constexpr (requires { &Backend::offers; }) {
    if (!backend_of<Backend>(instance).offers(routine, type)) return nullptr;
  }
  return table[row][column];
}

template <class Factory>
abi::Factory erase_factory(Factory& factory) {
  using std::int64_t;
  abi::Factory erased{sizeof erased, &factory, nullptr, nullptr, nullptr, nullptr};
  erased.allocate = [](void* self, int64_t bytes) noexcept -> void* {
    try {
      return static_cast<Factory*>(self)->allocate(bytes);
    } catch (...) {
      return nullptr;
    }
  };
  erased.release = [](void* self, void* memory, int64_t bytes) noexcept {
    static_cast<Factory*>(self)->release(memory, bytes);
  };
  if constexpr (requires { &Factory::fill; }) {
    erased.fill = [](void* self, void* to, int64_t count, const void* item, int64_t size) noexcept {
      static_cast<Factory*>(self)->fill(to, count, item, size);
    };
  }
  if constexpr (requires { &Factory::copy; }) {
    erased.copy = [](void* self, void* to, const void* from, int64_t bytes) noexcept {
      static_cast<Factory*>(self)->copy(to, from, bytes);
    };
  }
  return erased;
}

template <class Backend>
const void* find_interface([[maybe_unused]] void* instance, [[maybe_unused]] const char* name,
                           [[maybe_unused]] std::uint32_t version) noexcept {
  [[maybe_unused]] auto& self = *static_cast<BackendInstance<Backend>*>(instance);
  if constexpr (requires { &Backend::factory; }) {
    if (std::strcmp(name, abi::factory_interface) == 0 && version == abi::factory_version) {
      if (self.factory.size == 0) self.factory = erase_factory(self.module.factory);
      return &self.factory;
    }
  }
  if constexpr (HasPrimitives<Backend>) {
    if (std::strcmp(name, abi::primitives_interface) == 0 && version == abi::primitives_version) {
      if (self.primitives.size == 0) self.primitives = erase_primitives(self.module.primitives);
      return offers_any(self.primitives) ? &self.primitives : nullptr;
    }
  }
  if constexpr (HasDevice<Backend>) {
    if (std::strcmp(name, abi::device_interface) == 0 && version == abi::device_version) {
      if (self.device.size == 0) self.device = erase_device(self.module.device);
      return &self.device;
    }
  }
  if constexpr (HasExchange<Backend>) {
    if (std::strcmp(name, abi::exchange_interface) == 0 && version == abi::exchange_version) {
      if (self.exchange.size == 0) self.exchange = erase_exchange(self.module.device);
      return &self.exchange;
    }
  }
  return nullptr;
}

template <class Backend>
void describe([[maybe_unused]] void* instance,
              [[maybe_unused]] abi::Description* description) noexcept {
  if constexpr (requires { &Backend::describe; }) {
    // An earlier core's struct is shorter.
    abi::Description whole;
    backend_of<Backend>(instance).describe(whole);
    whole.size = std::min(whole.size, description->size);
    std::memcpy(static_cast<void*>(description), &whole, whole.size);
  }
}

template <class Backend>
const char* routine_file([[maybe_unused]] void* instance, [[maybe_unused]] abi::Routine routine,
                         [[maybe_unused]] abi::ScalarType type) noexcept {
  if constexpr (requires { &Backend::routine_file; }) {
    return backend_of<Backend>(instance).routine_file(routine, type);
  }
  return nullptr;
}

template <class Backend>
void set_threads([[maybe_unused]] void* instance, [[maybe_unused]] abi::Int count) noexcept {
  if constexpr (requires { &Backend::set_threads; }) {
    backend_of<Backend>(instance).set_threads(count);
  }
}

/// What the entry point returns.
template <class Backend>
constexpr abi::Backend backend_entry() {
  return {{sizeof(abi::Backend), abi::major_version, abi::minor_version},
          create<BackendInstance<Backend>>,
          find_routine<Backend>,
          find_interface<Backend>,
          describe<Backend>,
          routine_file<Backend>,
          set_threads<Backend>};
}

}  // namespace ndx::sdk::detail

/// Defines the library's entry point. Use it once, outside any namespace.
#define NDX_EXPORT_BACKEND(Class)                                                                  \
  extern "C" __attribute__((visibility("default"))) const ndx::abi::Backend* ndx_backend_entry() { \
    static constexpr ndx::abi::Backend entry = ndx::sdk::detail::backend_entry<Class>();           \
    return &entry;                                                                                 \
  }
