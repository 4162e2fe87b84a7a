/// \file
/// What a plugin exports: `extern "C" const ndx::abi::Plugin* ndx_plugin_entry()`.
/// A plugin watches the calls that the core makes to backends. It is never unloaded.
#pragma once

#include "ndx/abi/routines.hpp"

namespace ndx::abi {

/// The symbol that the core looks up.
inline constexpr char plugin_entry[] = "ndx_plugin_entry";

/// One call that has returned. The record and `arguments` last only while the plugin is told of
/// it; the names last for ever.
struct CallRecord {
  std::uint64_t size;        ///< of this struct, in bytes
  Routine routine;           ///< may be newer than the plugin's own list
  ScalarType type;           ///< the T of `arguments`
  const char* routine_name;  ///< without a type letter, such as "gemm"
  const char* backend_name;  ///< of the backend that was called, which may be a fallback
  const void* arguments;     ///< the routine's struct
  double seconds;            ///< that the call took, by the wall clock
  Status status;             ///< what the backend answered
};

/// No member is null.
struct Plugin {
  Header header;  ///< the ABI that it was built against
  /// Makes the instance that the other functions are given.
  Status (*create)(const Setup* setup, void** instance, Outcome* outcome);
  /// Called on the thread that made the call, so from many at once.
  void (*on_call)(void* instance, const CallRecord* call);
  /// Called when the process exits normally. Static destructors may still make calls after it.
  void (*finish)(void* instance);
};

}  // namespace ndx::abi
