#include "runtime/registry.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/message.hpp"
#include "base/threads.hpp"
#include "runtime/cpu_quota.hpp"
#include "runtime/discovery.hpp"
#include "runtime/fork_gate.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"
#include "runtime/plugins.hpp"
#include "runtime/roles.hpp"

namespace ndx::runtime {
namespace {

using Drivers = std::vector<const Driver*>;

/// Never destroyed, so that static destructors can use ndx.
struct Registry {
  std::mutex mutex;
  std::map<std::string, Driver> drivers;  ///< by name, or by absolute path
  std::map<const Driver*, Router> routers;
  RouteTable routes;
  std::optional<Router> routed;
  std::atomic<const Drivers*> fallbacks = nullptr;
  std::atomic<const Drivers*> fallbacks_after_best = nullptr;
};

Registry& registry() {
  static Registry* const once = [] {
    auto* created = new Registry;
    // A child must not inherit a lock that some other thread holds.
    const auto unlock = [] { registry().mutex.unlock(); };
    pthread_atfork([] { registry().mutex.lock(); }, unlock, unlock);
    return created;
  }();
  return *once;
}

/// A fork that has begun would not run handlers that are registered at the first use.
[[gnu::constructor]] void create_registry_early() { registry(); }

// The functions in this namespace from here on need the lock.

const Driver& load_quietly(const std::string& key, const Manifest& manifest) {
  const auto [entry, is_new] = registry().drivers.try_emplace(key, manifest);
  if (is_new) {
    entry->second.set_threads(thread_limit());
    put_fork_gate_first();
  }
  return entry->second;
}

const Driver& announced(const Driver& driver) {
  loaded_roles |= driver.roles();
  return driver;
}

const Driver& load_driver(const std::string& key, const Manifest& manifest) {
  return announced(load_quietly(key, manifest));
}

const Driver& named_driver(const Request& request) {
  const auto loaded = registry().drivers.find(request.name);
  if (loaded != registry().drivers.end()) return announced(loaded->second);
  const Manifest manifest = find_manifest(ModuleKind::backend, request);
  try {
    return load_driver(manifest.name, manifest);
  } catch (const BackendError& error) {
    fail<BackendError>(request.source, error.what());
  }
}

void load_fallbacks() {
  if (registry().fallbacks.load() != nullptr) return;
  Drivers drivers;
  if (settings().fallback) {
    for (const Request& request : *settings().fallback) {
      const Driver* driver = &named_driver(request);
      if (std::count(drivers.begin(), drivers.end(), driver) == 0) drivers.push_back(driver);
    }
  } else {
    try {
      drivers.push_back(&named_driver({"reference", "fallback"}));
    } catch (const BackendError&) {
      // Nobody asked for it. A call that nobody serves gets an error of its own.
    }
  }
  registry().fallbacks.store(new Drivers(std::move(drivers)));
}

const Router& router_of(const Driver& driver) {
  // The default fallback waits until a call needs it, but a named one must fail now if at all.
  if (settings().fallback) load_fallbacks();
  return registry().routers.try_emplace(&driver, Router{driver, load_plugins()}).first->second;
}

/// The first, by priority, that is no device and has these roles.
const Driver& best_driver(unsigned roles = 0) {
  std::string failures;
  for (const Manifest& manifest : discover(ModuleKind::backend)) {
    if (!is_candidate(manifest)) continue;
    try {
      const Driver& driver = load_driver(manifest.name, manifest);
      if (driver.device() == nullptr && (driver.roles() & roles) == roles) return driver;
    } catch (const BackendError& error) {
      // The user has configured this one, and would not notice that another took its place.
      if (settings().definitions.contains(manifest.name)) throw;
      failures += text("\n  ", error.what());
    }
  }
  fail<BackendError>("backend", "no backend ", failures.empty() ? "is installed" : "can load",
                     "; install one, or add its folder to NDX_BACKEND_PATH. ",
                     places_searched(ModuleKind::backend), failures);
}

void load_fallbacks_after_best() {
  if (registry().fallbacks_after_best.load() != nullptr) return;
  load_fallbacks();
  Drivers drivers = *registry().fallbacks.load();
  try {
    const Driver* best = &best_driver(Role::routines);
    std::erase(drivers, best);
    drivers.insert(drivers.begin(), best);
  } catch (const BackendError&) {
    // As for the reference backend.
  }
  registry().fallbacks_after_best.store(new Drivers(std::move(drivers)));
}

RouteTable load_routes() {
  RouteTable table;
  for (const Route& route : settings().routes) {
    try {
      table.add(route, named_driver({route.backend, route.place}));
    } catch (const BackendError& error) {
      throw BackendError(text(error.what(),
                              "\nIf the route is out of date, remove it; `ndx tune --clear` "
                              "removes those that it stored"));
    }
  }
  return table;
}

}  // namespace

bool is_candidate(const Manifest& manifest) {
  return !manifest.is_abstract && manifest.default_for.empty() &&
         (manifest.roles & Role::device) == 0 &&
         (manifest.roles & (Role::routines | Role::factory)) != 0;
}

const Driver& open_driver(std::string_view name_or_path) {
  settings();
  const std::scoped_lock lock(registry().mutex);
  const std::string typed(name_or_path);
  if (typed.find('/') == std::string::npos && !typed.ends_with(".so") &&
      !typed.ends_with(".json")) {
    const std::string name = canonical_name(typed);
    return load_driver(name, find_manifest(ModuleKind::backend, {name, "backend"}));
  }
  return load_driver(absolute_path(typed), manifest_at(typed));
}

const Driver& open_specialist(const Manifest& manifest) {
  const std::scoped_lock lock(registry().mutex);
  return load_quietly(manifest.name, manifest);
}

unsigned default_roles(const std::vector<Manifest>& manifests) {
  const Settings& chosen = settings();
  unsigned roles = 0;
  for (const Manifest& manifest : manifests) {
    const auto is_named = [&](const Request& request) { return request.name == manifest.name; };
    if (chosen.backend ? is_named(*chosen.backend) : is_candidate(manifest))
      roles |= manifest.roles;
    if (chosen.fallback && std::ranges::any_of(*chosen.fallback, is_named))
      roles |= manifest.roles & Role::primitives;
  }
  return roles;
}

void open_plugins() {
  settings();
  const std::scoped_lock lock(registry().mutex);
  load_plugins();
}

const Router& open_router(const Request& request) {
  settings();
  const std::scoped_lock lock(registry().mutex);
  return router_of(named_driver(request));
}

const Router& open_default_router() {
  if (settings().backend) return open_router(*settings().backend);
  const std::scoped_lock lock(registry().mutex);
  if (registry().routed) return *registry().routed;
  const Router& plain = router_of(best_driver());
  if (!follows_routes()) return plain;
  registry().routes = load_routes();
  return registry().routed.emplace(Router{plain.driver, plain.is_watched, &registry().routes});
}

const Drivers& fallback_drivers(const Driver& own) {
  const bool wants_best =
      (own.roles() & (Role::primitives | Role::device)) != 0 && !settings().fallback;
  const auto& drivers = wants_best ? registry().fallbacks_after_best : registry().fallbacks;
  if (drivers.load() == nullptr) {
    const std::scoped_lock lock(registry().mutex);
    wants_best ? load_fallbacks_after_best() : load_fallbacks();
  }
  return *drivers.load();
}

Drivers loaded_devices() {
  Drivers devices;
  const std::scoped_lock lock(registry().mutex);
  for (const auto& entry : registry().drivers) {
    if (entry.second.device() != nullptr) devices.push_back(&entry.second);
  }
  return devices;
}

void apply_threads(int count) {
  settings();  // first, or it would later undo this
  const std::scoped_lock lock(registry().mutex);
  set_thread_limit(count);
  for (const auto& entry : registry().drivers) entry.second.set_threads(count);
}

void share_threads(int count, int processes) {
  settings();
  if (is_thread_limit_chosen()) return;
  if (const auto quota = cpu_quota()) count = std::min(count, *quota / processes);
  apply_threads(std::clamp(count, 1, most_threads));
}

}  // namespace ndx::runtime
