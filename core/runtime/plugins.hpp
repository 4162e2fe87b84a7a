// The plugins that the settings switch on.
#pragma once

#include <vector>

#include "ndx/abi/plugin.hpp"

namespace ndx::runtime {

struct LoadedPlugin {
  const abi::Plugin* entry;
  void* instance;
};
using Plugins = std::vector<LoadedPlugin>;

/// Loads them on the first call that succeeds, and has them finish at exit. Null if there are none.
/// Call it with the registry's lock held. Throws BackendError.
const Plugins* load_plugins();

}  // namespace ndx::runtime
