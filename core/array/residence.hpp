// Where an array's elements are: on the host or on a device. Once a device is loaded, a new array
// has no memory until it is placed, so that the task which first writes it can put it beside its
// operands. A device is named by its driver, and the host by null.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "array/access.hpp"
#include "ndx/abi/factory.hpp"

namespace ndx {

namespace runtime {
class Driver;
}

/// Whether the host can address the elements just as they are. That never ends.
inline bool is_on_host(const NDArray& array) {
  const detail::Buffer* buffer = detail::Access::buffer(array);
  return buffer == nullptr || buffer->backing == nullptr ||
         buffer->start.load(std::memory_order_acquire) != nullptr;
}

struct Residence {
  const runtime::Driver* device;  // where it is or, if it is not placed, where it was meant to go
  bool is_placed;                 // or bound
};
NDX_API Residence residence_of(const NDArray&);

/// Whether it is placed, and not just bound.
bool has_memory(const NDArray&);

/// Gives a new array its memory there. One that is placed already stays where it is.
NDX_API void place(const NDArray&, const runtime::Driver* device);
/// Decides where a new array will be, and leaves giving it memory to place().
void bind(const NDArray&, const runtime::Driver* device);
/// Places it where it was meant to go, for an array that no task is about to write.
NDArray placed(NDArray);

/// The role that gave the array its memory on the host, or null.
const abi::Factory* factory_of(const NDArray&);

/// While it lasts, the arrays that this thread makes are meant to go where the model is, if that is
/// a device. An operation needs one only for arrays that it makes from nothing, as by zeros().
class Beside {
public:
  [[nodiscard]] explicit Beside(const NDArray& model);
  Beside(const Beside&) = delete;
  Beside& operator=(const Beside&) = delete;
  ~Beside();

  /// That of the innermost one, or null.
  static const runtime::Driver* device();

private:
  const runtime::Driver* outer_;
};

/// Keeps placed arrays from moving to the host, and other threads from holding them. Meanwhile this
/// thread must use nothing above on those that are on a device.
class Hold {
public:
  explicit Hold(std::span<const NDArray* const>);

  /// The address on its device of element (0, 0, ...) of a held array that is not on the host.
  static std::byte* address(const NDArray&);

private:
  std::vector<std::unique_lock<std::mutex>> locks_;
};

}  // namespace ndx
