// For those who make an array with host loops of their own: sparse arrays and file readers.
#pragma once

#include <string_view>

#include "ndx/ndarray.hpp"

namespace ndx {

/// Zeros in C order on the host, whichever backend is current.
NDArray zeros_on_host(std::string_view operation, const Shape&, DType);

/// A finished result, where a new array belongs: itself, unless that is on a device.
NDX_API NDArray sent_home(NDArray);

}  // namespace ndx
