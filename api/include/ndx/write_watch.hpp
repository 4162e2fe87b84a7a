/// \file
/// How a lost write is noticed where a function hands out a reference to elements, and so cannot
/// tell a write from a read.
#pragma once

#include <cstddef>

#include "ndx/subscript.hpp"

namespace ndx {

class NDArray;

namespace detail {

/// An argument that lasts to the end of the caller's statement. It then throws a ValueError if the
/// elements that it was given to watch have changed.
class NDX_API WriteWatch {
public:
  WriteWatch() = default;
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;
  ~WriteWatch() noexcept(false) {
    if (state_ != nullptr) finish();
  }

  /// Watches the element of an unnamed copy at this address, or else all of them. Call it once.
  void start(const char* operation, const NDArray& copy, void* element = nullptr);

private:
  struct State;
  void finish();

  State* state_ = nullptr;
};

/// The first index of NDArray::at, if there is one. It brings the watch, since no parameter can
/// follow the other indices.
struct FirstIndex : WriteWatch {
  FirstIndex() = default;
  template <Integer T>
  FirstIndex(T index) : value(to_index(index)), count(1) {}

  Index value = 0;
  std::size_t count = 0;
};

}  // namespace detail
}  // namespace ndx
