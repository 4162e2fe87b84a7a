#include "spy.hpp"

#include <atomic>

namespace {
std::atomic<ndx::test::Watcher> current_watcher{nullptr};
}

void ndx::test::watch_calls(Watcher watcher) { current_watcher = watcher; }

extern "C" NDX_API const ndx::abi::Plugin* ndx_plugin_entry() {
  using namespace ndx::abi;
  static constexpr Plugin plugin{{sizeof(Plugin), major_version, minor_version},
                                 [](const Setup*, void**, Outcome*) { return Status::done; },
                                 [](void*, const CallRecord* call) {
                                   if (const auto watcher = current_watcher.load()) watcher(*call);
                                 },
                                 [](void*) {}};
  return &plugin;
}
