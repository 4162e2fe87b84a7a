#include "runtime/plugins.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <set>
#include <vector>

#include "runtime/discovery.hpp"
#include "runtime/library.hpp"
#include "runtime/roles.hpp"

namespace ndx::runtime {
namespace {

struct LoadedPlugin {
  abi::Plugin entry;  // with null for what an earlier ABI lacks
  void* instance;
};

struct Loaded {
  std::vector<LoadedPlugin> plugins;
  std::set<std::string> names;
  std::atomic<bool> is_complete = false;
};

Loaded& loaded() {
  static auto* const once = new Loaded;
  return *once;
}

void finish_plugins() {
  for (const LoadedPlugin& plugin : loaded().plugins) plugin.entry.finish(plugin.instance);
}

template <class Record>
void tell(void (*abi::Plugin::*hook)(void*, const Record*), const Record& record) {
  if (!loaded().is_complete.load(std::memory_order_acquire)) return;
  for (const LoadedPlugin& plugin : loaded().plugins) {
    if (plugin.entry.*hook != nullptr) (plugin.entry.*hook)(plugin.instance, &record);
  }
}

}  // namespace

bool load_plugins() {
  for (const PluginRequest& request : settings().plugins) {
    if (loaded().names.contains(request.name)) continue;
    Manifest manifest = find_manifest(ModuleKind::plugin, request);
    for (const auto& [key, value] : request.options) manifest.options[key] = value;
    const Module module = load_module(ModuleKind::plugin, manifest);
    LoadedPlugin plugin{{}, module.instance};
    const std::size_t size = static_cast<const abi::Header*>(module.entry)->size;
    std::memcpy(static_cast<void*>(&plugin.entry), module.entry,
                std::min(size, sizeof plugin.entry));
    loaded().plugins.push_back(plugin);
    loaded().names.insert(request.name);
    if (plugin.entry.on_primitive != nullptr || plugin.entry.on_fusion != nullptr)
      loaded_roles |= Role::watcher;
  }
  if (loaded().plugins.empty()) return false;
  loaded().is_complete = true;
  // Registered after the plugins' own static objects, so that it runs before they are destroyed.
  [[maybe_unused]] static const int registered = std::atexit(finish_plugins);
  return true;
}

void tell_plugins(const abi::CallRecord& record) { tell(&abi::Plugin::on_call, record); }
void tell_plugins(const abi::PrimitiveRecord& record) { tell(&abi::Plugin::on_primitive, record); }
void tell_plugins(const abi::TransferRecord& record) { tell(&abi::Plugin::on_transfer, record); }
void tell_plugins(const abi::FusionRecord& record) { tell(&abi::Plugin::on_fusion, record); }

}  // namespace ndx::runtime
