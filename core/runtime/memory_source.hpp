// Whose memory a new array uses. Null means the core's own allocator.
#pragma once

#include "ndx/abi/factory.hpp"
#include "ndx/backend.hpp"

namespace ndx::runtime {

/// The backend's factory role, or null if it offers none.
const abi::Factory* factory_role(const Backend&);

/// The current backend's factory role. Also null if no backend is installed or the chosen one
/// cannot load, so that arrays work without one. The first call applies the settings, and throws
/// BackendError if they are malformed; later ones cost a thread-local and an atomic load.
const abi::Factory* current_factory_role();

}  // namespace ndx::runtime
