// DLPack's capsules, in both directions.
#pragma once

#include "bridge/array.hpp"

namespace ndx::python {

/// A capsule of DLPack 1.0, or of the kind before it.
nb::object export_dlpack(const NDArray&, void* stream, bool is_versioned, bool is_copy);

/// A view of an object that has `__dlpack__`. With `to_host`, the object is asked to copy itself
/// there if it is elsewhere. A capsule older than 1.0 cannot say whether it may be written, so it
/// may not.
NDArray import_dlpack(nb::handle, bool to_host = false);

}  // namespace ndx::python
