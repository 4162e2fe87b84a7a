// Which backend is current, and the rest of ndx/backend.hpp.
#include "ndx/backend.hpp"

#include <atomic>
#include <utility>

#include "base/message.hpp"
#include "base/threads.hpp"
#include "runtime/discovery.hpp"
#include "runtime/names.hpp"
#include "runtime/registry.hpp"
#include "runtime/roles.hpp"
#include "runtime/specialists.hpp"

namespace ndx {
namespace {

using runtime::Router;

constinit thread_local const Router* scoped = nullptr;
/// From use_backend, or else from the settings once they have been followed.
constinit std::atomic<const Router*> chosen = nullptr;

const Router* current_if_loaded() {
  return scoped != nullptr ? scoped : chosen.load(std::memory_order_acquire);
}

const Router& choose_default() {
  const Router* router = &runtime::open_default_router();
  const Router* earlier = nullptr;  // a use_backend that came in between wins
  return chosen.compare_exchange_strong(earlier, router) ? *router : *earlier;
}

Backend open(std::string_view name, const char* operation) {
  return Backend(runtime::open_router({runtime::canonical_name(name), operation}));
}

}  // namespace

std::string Backend::name() const { return router_->driver.name(); }
std::string Backend::vendor() const { return router_->driver.describe().vendor; }
std::string Backend::version() const { return router_->driver.describe().version; }
std::string Backend::kernel() const { return router_->driver.describe().kernel; }
std::string Backend::library() const { return router_->driver.library(); }
int Backend::num_threads() const { return static_cast<int>(router_->driver.describe().threads); }

Backend backend() {
  const Router* router = current_if_loaded();
  return Backend(router != nullptr ? *router : choose_default());
}

Backend load_backend(std::string_view name) { return open(name, "load_backend"); }
void use_backend(std::string_view name) { use_backend(open(name, "use_backend")); }
void use_backend(Backend handle) { chosen.store(&handle.router(), std::memory_order_release); }

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const runtime::Manifest& manifest : runtime::discover(runtime::ModuleKind::backend)) {
    if (runtime::is_candidate(manifest)) names.push_back(manifest.name);
  }
  return names;
}

std::vector<std::string> device_names() {
  runtime::array_driver();  // which loads one that the settings name
  std::vector<std::string> names = {"cpu"};
  for (const runtime::Driver* device : runtime::loaded_devices()) names.push_back(device->name());
  return names;
}

BackendScope::BackendScope(std::string_view name) : BackendScope(open(name, "BackendScope")) {}
BackendScope::BackendScope(Backend handle) : outer_(std::exchange(scoped, &handle.router())) {}
BackendScope::~BackendScope() { scoped = outer_; }

void set_num_threads(int count) {
  if (count < 1 || count > runtime::most_threads) {
    fail<ValueError>("set_num_threads", "cannot use ", count, " threads; give a count from 1 to ",
                     runtime::most_threads);
  }
  runtime::apply_threads(count);
}

int num_threads() {
  runtime::settings();
  return thread_limit();
}

std::string_view version() { return NDX_VERSION; }

const runtime::Driver* runtime::array_driver() {
  if (is_any_loaded(Role::unsettled)) {
    const std::vector<Manifest> manifests = discover(ModuleKind::backend);
    const unsigned roles = default_roles(manifests);
    note_specialties(manifests);
    try {
      open_plugins();
      if (chosen.load() == nullptr && (roles & ~Role::routines) != 0) choose_default();
    } catch (const BackendError&) {
      // Arrays need no backend, unless they are to live on one. backend() reports the error.
      if ((roles & Role::device) != 0 && chosen.load() == nullptr) throw;
    }
    loaded_roles &= ~Role::unsettled;
  }
  const Router* router = current_if_loaded();
  return router != nullptr ? &router->driver : nullptr;
}

}  // namespace ndx
