// Copies of arrays between the host and one device. A device moves ranges of bytes, so a copy keeps
// its array's strides unless it pays to close the gaps first.
#pragma once

#include <vector>

#include "primitives/task.hpp"
#include "runtime/device.hpp"

namespace ndx::device {

/// The arrays on the device must be held.
struct Link {
  /// A copy on the other side.
  /// \{
  NDX_API NDArray fetch(const NDArray& there) const;
  NDX_API NDArray send(const NDArray& here) const;
  /// \}
  /// Copies of those arrays that are on the device, and the others themselves. Views that lie among
  /// each other cross once.
  std::vector<NDArray> fetch_all(Arrays) const;
  /// Writes an array on one side to one of the same shape and dtype on the other.
  /// \{
  void fetch_into(const NDArray& there, const NDArray& here) const;
  void send_into(const NDArray& here, const NDArray& there) const;
  /// \}

  const runtime::Driver& driver;
  runtime::Cause cause;
};

/// A new dense array with the shape and dtype of the model, and its order of axes, on that device
/// or the host.
NDArray blank_like(const NDArray& model, const runtime::Driver*);

}  // namespace ndx::device
