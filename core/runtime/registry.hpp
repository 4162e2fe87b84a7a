// The backends that this process has loaded. Loading takes one lock; using them takes none.
#pragma once

#include <vector>

#include "runtime/driver.hpp"
#include "runtime/settings.hpp"

namespace ndx::runtime {

/// What a Backend handle points to: where its calls go. Immutable, and never destroyed.
class Router {
public:
  const Driver& driver;
  bool is_watched;                     ///< whether there are plugins
  const RouteTable* routes = nullptr;  ///< null if there are none, and for a backend that was named
};

/// Whether the backend may be used without being named.
bool is_candidate(const Manifest&);

/// The backend asked for, with the plugins and the configured fallbacks loaded too.
const Router& open_router(const Request&);

/// The backend that the settings name or else the first, by priority, that loads and is no
/// device, with the routes.
const Router& open_default_router();

/// The roles that the default backend and the configured fallbacks may turn out to have, as far as
/// their manifests tell. It loads nothing.
unsigned default_roles(const std::vector<Manifest>&);

/// Loads a backend without adding to `loaded_roles`, so that it slows no call but its own.
const Driver& open_specialist(const Manifest&);

/// Loads the plugins alone.
void open_plugins();

/// Who is asked, in order, for a routine that a backend lacks or declines: those in "fallback", or
/// without that key the reference backend, if it loads. Before that one, a backend that offers
/// primitives or is a device has the best that offers routines.
NDX_API const std::vector<const Driver*>& fallback_drivers(const Driver&);

/// Every one that has been loaded.
std::vector<const Driver*> loaded_devices();

/// Sets the threads of ndx's kernels and of every backend, loaded now or later.
void apply_threads(int count);
/// The same for one of several processes on a machine, unless the user has chosen a number. They
/// share a container's quota too.
NDX_API void share_threads(int count, int processes);

}  // namespace ndx::runtime
