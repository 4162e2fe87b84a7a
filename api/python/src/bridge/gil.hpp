// When and how a call lets other Python threads run.
#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "array/residence.hpp"
#include "bridge/errors.hpp"

namespace ndx::python {

/// A rough count of the steps of a call: the product of the sizes of its arguments.
class Work {
public:
  /// Below this, giving up the GIL and winning it back would cost more than the call.
  static constexpr Index long_count = 4096;

  void multiply(Index factor) {
    count_ = std::min(count_ * std::clamp<Index>(factor, 1, long_count), long_count);
  }
  /// An array that fuse has yet to compute, or that is on a device, may be long in coming.
  void multiply(const NDArray& array) { multiply(is_on_host(array) ? array.size() : long_count); }
  /// For the operands of an element-wise call, of which those of one size count once.
  void broadcast(const NDArray& array) {
    if (array.size() != std::exchange(last_size_, array.size()) || !is_on_host(array))
      multiply(array);
  }
  bool is_long() const { return count_ >= long_count; }

private:
  Index count_ = 1;
  Index last_size_ = -1;
};

inline bool is_long(const NDArray& array) {
  return array.size() >= Work::long_count || !is_on_host(array);
}

/// Runs something that waits for the GIL. Before 3.14, an interpreter that is ending unwinds a
/// daemon thread there, which C++ frames do not survive. So the thread sleeps instead, as it does
/// from 3.14.
template <class Body>
auto outlasting_exit(Body body) {
  try {
    return body();
  } catch (__cxxabiv1::__forced_unwind&) {
    for (;;) pause();
  }
}

/// While it lasts this thread is without the GIL, if it was asked to be.
class Unlocked {
public:
  [[nodiscard]] explicit Unlocked(bool is_wanted = true)
      : state_(is_wanted ? PyEval_SaveThread() : nullptr) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (state_ != nullptr) outlasting_exit([&] { PyEval_RestoreThread(state_); });
  }

private:
  PyThreadState* state_;
};

/// While it lasts this thread has the GIL, whether or not it had it before.
class Locked {
public:
  [[nodiscard]] Locked() : state_(outlasting_exit(PyGILState_Ensure)) {}
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

private:
  PyGILState_STATE state_;
};

template <class Body>
auto unlocked_if(bool is_wanted, Body body) {
  const Unlocked unlocked(is_wanted);
  return body();
}

/// Calls a program's own function.
inline nb::object call_back(nb::handle function, const nb::tuple& arguments) {
  return checked(
      outlasting_exit([&] { return PyObject_Call(function.ptr(), arguments.ptr(), nullptr); }));
}

}  // namespace ndx::python
