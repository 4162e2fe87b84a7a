// How a test watches and disturbs the test device. Each instance is controlled apart.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "ndx/abi/primitives.hpp"

namespace ndx::test_device {

/// The first seven change as calls are made, however late their work is done.
struct Counts {
  abi::Int live_allocations = 0;
  abi::Int live_bytes = 0;
  abi::Int allocations = 0;  // this and the next three count calls that did not fail at once
  abi::Int uploads = 0;
  abi::Int downloads = 0;
  abi::Int primitives = 0;
  abi::Int declined = 0;    // tasks, which `primitives` leaves out
  abi::Int unfinished = 0;  // uploads, downloads, releases and tasks that the worker has yet to end
  abi::Int waiting = 0;     // threads that are waiting for it
};

enum class Service : std::int32_t {
  allocation,
  upload,
  download,
  primitive,
  /// The task writes nothing, and the next call that waits reports the failure: a download, a
  /// synchronize, or a task that cannot be left for later, which may be this one.
  late_primitive
};

/// What an ordered failure says.
inline constexpr char ordered_failure[] = "the test ordered this failure";

// `name` is that of a loaded instance.
#pragma GCC visibility push(default)
extern "C" {
void ndx_test_device_count(const char* name, Counts* counts);
void ndx_test_device_fail(const char* name, Service call, abi::Int nth, abi::Status status);
void ndx_test_device_decline(const char* name, std::uint64_t primitives);
void ndx_test_device_pause(const char* name, bool is_paused);
}
#pragma GCC visibility pop

/// Those functions, for one instance. When it ends, the device works normally again.
class Controls {
public:
  /// Takes an ndx::Backend.
  template <class Backend>
  explicit Controls(const Backend& backend)
      : name_(backend.name()), library_(dlopen(backend.library().c_str(), RTLD_NOW | RTLD_NOLOAD)) {
    if (library_ == nullptr || dlsym(library_, "ndx_test_device_count") == nullptr)
      throw std::invalid_argument(name_ + " is not a test device");
  }
  Controls(const Controls&) = delete;
  Controls& operator=(const Controls&) = delete;
  ~Controls() { reset(); }

#define NDX_CONTROL(function, ...) \
  reinterpret_cast<decltype(&function)>(dlsym(library_, #function))(name_.c_str(), __VA_ARGS__)

  Counts counts() const {
    Counts counts;
    NDX_CONTROL(ndx_test_device_count, &counts);
    return counts;
  }

  /// Makes the nth such call from now fail, once, as `failed` or `out_of_memory`. The next call is
  /// the first; 0 withdraws the order.
  void fail(Service call, abi::Int nth = 1, abi::Status status = abi::Status::failed) const {
    NDX_CONTROL(ndx_test_device_fail, call, nth, status);
  }

  /// From now on it declines these primitives, and no others.
  /// \{
  void decline(std::initializer_list<abi::Primitive> primitives) const {
    std::uint64_t bits = 0;
    for (const abi::Primitive primitive : primitives)
      bits |= std::uint64_t{1} << static_cast<int>(primitive);
    NDX_CONTROL(ndx_test_device_decline, bits);
  }
  void decline_all() const { NDX_CONTROL(ndx_test_device_decline, ~std::uint64_t{0}); }
  /// \}

  /// The worker starts nothing more, so a call that waits lasts until another thread resumes it.
  void pause() const { NDX_CONTROL(ndx_test_device_pause, true); }
  void resume() const { NDX_CONTROL(ndx_test_device_pause, false); }

#undef NDX_CONTROL

  /// Withdraws every order, and resumes.
  void reset() const {
    for (int call = 0; call <= static_cast<int>(Service::late_primitive); ++call)
      fail(static_cast<Service>(call), 0);
    decline({});
    resume();
  }

private:
  std::string name_;
  void* library_;
};

}  // namespace ndx::test_device
