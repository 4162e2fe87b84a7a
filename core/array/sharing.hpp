// Arrays whose memory on a device is also another library's.
#pragma once

#include <memory>

#include "array/residence.hpp"

namespace ndx {

/// While it lasts, an array on a device that has an exchange stays there, for a borrower that works
/// on the stream. Any other array is left alone.
class Loan {
public:
  Loan(const NDArray&, void* stream);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// Null if nothing was lent.
  const runtime::Driver* device() const { return device_; }

private:
  NDArray array_;
  void* stream_;
  const runtime::Driver* device_ = nullptr;
};

/// The elements that `layout` has at its address, taken for one on the device. `owner` keeps them.
NDArray borrowed(const NDArray& layout, const runtime::Driver& device,
                 std::shared_ptr<const void> owner);

/// The device's address of element (0, 0, ...) if the array has ever been shared there, or null.
std::byte* shared_address(const NDArray&);

}  // namespace ndx
