/// \file
/// Turns a C++ class into a plugin, which watches the calls that ndx makes to backends.
///
///     struct MyPlugin {
///       explicit MyPlugin(ndx::sdk::Options&);      // optional
///       void on_call(const ndx::abi::CallRecord&);  // from many threads at once
///       void finish();                              // optional: at exit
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
void on_call(void* instance, const abi::CallRecord* call) noexcept {
  try {
    static_cast<PluginInstance<Plugin>*>(instance)->module.on_call(*call);
  } catch (...) {
  }
}

template <class Plugin>
void finish([[maybe_unused]] void* instance) noexcept {
  if constexpr (requires { &Plugin::finish; }) {
    try {
      static_cast<PluginInstance<Plugin>*>(instance)->module.finish();
    } catch (...) {
    }
  }
}

/// What the entry point returns.
template <class Plugin>
constexpr abi::Plugin plugin_entry() {
  return {{sizeof(abi::Plugin), abi::major_version, abi::minor_version},
          create<PluginInstance<Plugin>>,
          on_call<Plugin>,
          finish<Plugin>,
          nullptr,
          nullptr};
}

}  // namespace detail
}  // namespace ndx::sdk

/// Defines the library's entry point. Use it once, outside any namespace.
#define NDX_EXPORT_PLUGIN(Class)                                                                 \
  extern "C" __attribute__((visibility("default"))) const ndx::abi::Plugin* ndx_plugin_entry() { \
    static constexpr ndx::abi::Plugin entry = ndx::sdk::detail::plugin_entry<Class>();           \
    return &entry;                                                                               \
  }
