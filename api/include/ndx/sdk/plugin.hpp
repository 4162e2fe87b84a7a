/// \file
/// Turns a C++ class into a plugin, which watches routines, primitives, transfers and fused work.
///
/// It needs at least one of the `on_` members, which are called from many threads at once.
/// What is not watched costs nothing extra.
///
///     struct MyPlugin {
///       explicit MyPlugin(ndx::sdk::Options&);  // optional
///       void on_call(const ndx::abi::CallRecord&);
///       void on_primitive(const ndx::abi::PrimitiveRecord&);
///       void on_transfer(const ndx::abi::TransferRecord&);
///       void on_fusion(const ndx::abi::FusionRecord&);
///       void finish();  // optional: at exit
///     };
///     NDX_EXPORT_PLUGIN(MyPlugin)
///
/// An exception from the constructor is an error for the user. One from the other members is
/// dropped: a watcher must not change the outcome of what it watches.
#pragma once

#include <cstring>

#include "ndx/abi/plugin.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::sdk {

/// The arguments of a call whose routine takes the struct `Arguments`, such as abi::Gemm<>.
template <class Arguments>
Arguments arguments_of(const abi::CallRecord& call) {
  Arguments arguments;
  std::memcpy(&arguments, call.arguments, sizeof arguments);
  return arguments;
}

namespace detail {

template <class Plugin>
struct PluginInstance {
  Plugin module;
};

template <class Plugin>
concept WatchesCalls = requires(Plugin& plugin, const abi::CallRecord& record) {
  plugin.on_call(record);
};
template <class Plugin>
concept WatchesPrimitives = requires(Plugin& plugin, const abi::PrimitiveRecord& record) {
  plugin.on_primitive(record);
};
template <class Plugin>
concept WatchesTransfers = requires(Plugin& plugin, const abi::TransferRecord& record) {
  plugin.on_transfer(record);
};
template <class Plugin>
concept WatchesFusion = requires(Plugin& plugin, const abi::FusionRecord& record) {
  plugin.on_fusion(record);
};

template <class Plugin, class Work>
void tell(void* instance, Work work) noexcept {
  try {
    work(static_cast<PluginInstance<Plugin>*>(instance)->module);
  } catch (...) {
  }
}

/// What the entry point returns.
template <class Plugin>
constexpr abi::Plugin plugin_entry() {
  static_assert(WatchesCalls<Plugin> || WatchesPrimitives<Plugin> || WatchesTransfers<Plugin> ||
                    WatchesFusion<Plugin>,
                "a plugin needs on_call, on_primitive, on_transfer or on_fusion");
  abi::Plugin entry{{sizeof(abi::Plugin), abi::major_version, abi::minor_version},
                    create<PluginInstance<Plugin>>,
                    [](void*, const abi::CallRecord*) {},
                    [](void*) {}};
  if constexpr (WatchesCalls<Plugin>) {
    entry.on_call = [](void* instance, const abi::CallRecord* record) {
      tell<Plugin>(instance, [&](Plugin& plugin) { plugin.on_call(*record); });
    };
  }
  if constexpr (WatchesPrimitives<Plugin>) {
    entry.on_primitive = [](void* instance, const abi::PrimitiveRecord* record) {
      tell<Plugin>(instance, [&](Plugin& plugin) { plugin.on_primitive(*record); });
    };
  }
  if constexpr (WatchesTransfers<Plugin>) {
    entry.on_transfer = [](void* instance, const abi::TransferRecord* record) {
      tell<Plugin>(instance, [&](Plugin& plugin) { plugin.on_transfer(*record); });
    };
  }
  if constexpr (WatchesFusion<Plugin>) {
    entry.on_fusion = [](void* instance, const abi::FusionRecord* record) {
      tell<Plugin>(instance, [&](Plugin& plugin) { plugin.on_fusion(*record); });
    };
  }
  if constexpr (requires { &Plugin::finish; }) {
    entry.finish = [](void* instance) {
      tell<Plugin>(instance, [](Plugin& plugin) { plugin.finish(); });
    };
  }
  return entry;
}

}  // namespace detail
}  // namespace ndx::sdk

/// Defines the library's entry point. Use it once, outside any namespace.
#define NDX_EXPORT_PLUGIN(Class)                                                                 \
  extern "C" __attribute__((visibility("default"))) const ndx::abi::Plugin* ndx_plugin_entry() { \
    static constexpr ndx::abi::Plugin entry = ndx::sdk::detail::plugin_entry<Class>();           \
    return &entry;                                                                               \
  }
