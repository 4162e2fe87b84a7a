// What the loaded backends and plugins ask of arrays. Mostly nothing, which takes one load to
// learn.
#pragma once

#include <atomic>

namespace ndx::runtime {

class Driver;

/// What a backend may offer, and what a plugin may watch, as bits.
enum Role : unsigned {
  routines = 1,
  factory = 2,
  primitives = 4,
  device = 8,
  watcher = 16,    ///< of primitives or of fused work
  unsettled = 32,  ///< the settings have not been followed yet, so any of these may come
};

/// The roles of everything that is loaded. But for `unsettled`, a bit never goes.
inline constinit std::atomic<unsigned> loaded_roles = Role::unsettled;

inline bool is_any_loaded(unsigned roles) {
  return (loaded_roles.load(std::memory_order_acquire) & roles) != 0;
}

/// The current backend, as far as arrays need one: null if it is known to offer only routines, or
/// if none can load. The first call follows the settings. Throws BackendError if they are
/// malformed, or name a device that cannot load.
const Driver* array_driver();

}  // namespace ndx::runtime
