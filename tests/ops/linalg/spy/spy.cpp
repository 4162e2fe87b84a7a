#include "spy.hpp"

#include <atomic>

namespace {
std::atomic<ndx::test::Watcher> current_watcher{nullptr};
std::atomic<long> primitive_counts[64];
}  // namespace

void ndx::test::watch_calls(Watcher watcher) { current_watcher = watcher; }

long ndx::test::primitives_run(abi::Primitive primitive) {
  return primitive_counts[static_cast<int>(primitive)];
}

extern "C" NDX_API const ndx::abi::Plugin* ndx_plugin_entry() {
  using namespace ndx::abi;
  static constexpr Plugin plugin{{sizeof(Plugin), major_version, minor_version},
                                 [](const Setup*, void**, Outcome*) { return Status::done; },
                                 [](void*, const CallRecord* call) {
                                   if (const auto watcher = current_watcher.load()) watcher(*call);
                                 },
                                 [](void*) {},
                                 [](void*, const PrimitiveRecord* record) {
                                   if (record->status == Status::done)
                                     ++primitive_counts[static_cast<int>(record->task->primitive)];
                                 }};
  return &plugin;
}
