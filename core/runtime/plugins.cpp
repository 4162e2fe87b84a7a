#include "runtime/plugins.hpp"

#include <cstdlib>
#include <set>

#include "runtime/discovery.hpp"
#include "runtime/library.hpp"

namespace ndx::runtime {
namespace {

struct Loaded {
  Plugins plugins;
  std::set<std::string> names;
};

Loaded& loaded() {
  static auto* const once = new Loaded;
  return *once;
}

void finish_plugins() {
  for (const LoadedPlugin& plugin : loaded().plugins) plugin.entry->finish(plugin.instance);
}

}  // namespace

const Plugins* load_plugins() {
  for (const PluginRequest& request : settings().plugins) {
    if (loaded().names.contains(request.name)) continue;
    Manifest manifest = find_manifest(ModuleKind::plugin, request);
    for (const auto& [key, value] : request.options) manifest.options[key] = value;
    const Module module = load_module(ModuleKind::plugin, manifest);
    loaded().plugins.push_back({static_cast<const abi::Plugin*>(module.entry), module.instance});
    loaded().names.insert(request.name);
  }
  if (loaded().plugins.empty()) return nullptr;
  // Registered after the plugins' own static objects, so that it runs before they are destroyed.
  [[maybe_unused]] static const int registered = std::atexit(finish_plugins);
  return &loaded().plugins;
}

}  // namespace ndx::runtime
