// A plugin of ABI 1.0, built without today's headers. It must load in every 1.x. Never edit this.
#include <cstdio>
#include <cstdlib>

#include "abi_1_0.hpp"

namespace abi_1_0 {
namespace {

// clang-format off
struct CallRecord { std::uint64_t size; Routine routine; ScalarType type; const char* routine_name;
    const char* backend_name; const void* arguments; double seconds; Status status; };
struct Plugin { Header header; Status (*create)(const Setup* setup, void** instance, Outcome*
    outcome); void (*on_call)(void* instance, const CallRecord* call); void (*finish)(void*
    instance); };
// clang-format on

/// A core that reads past the entry's size finds functions there which end the process.
struct Guarded {
  Plugin entry;
  void (*beyond[4])();
};

constexpr Guarded guarded = {
    {{sizeof(Plugin), 1, 0},
     [](const Setup*, void** instance, Outcome*) {
       *instance = nullptr;
       return Status::done;
     },
     [](void*, const CallRecord* call) { std::fprintf(stderr, "saw %s\n", call->routine_name); },
     [](void*) { std::fputs("finished\n", stderr); }},
    {std::abort, std::abort, std::abort, std::abort}};

}  // namespace
}  // namespace abi_1_0

extern "C" __attribute__((visibility("default"))) const abi_1_0::Plugin* ndx_plugin_entry() {
  return &abi_1_0::guarded.entry;
}
