// The `device` argument: the name that NDArray::device gives.
#pragma once

#include <optional>
#include <string>

#include "ndx/function_ref.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::python {

using Device = const std::optional<std::string>&;

/// The array itself if it is there or no device is given, and otherwise a copy there.
NDArray moved_to(Device, const NDArray&);
/// A new array, made on the device if one is given.
NDArray made_on(Device, detail::FunctionRef<NDArray()> make);

}  // namespace ndx::python
