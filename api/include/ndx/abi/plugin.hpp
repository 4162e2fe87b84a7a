/// \file
/// What a plugin exports: `extern "C" const ndx::abi::Plugin* ndx_plugin_entry()`.
/// A plugin watches routines, primitives, transfers and fused work. It is never unloaded.
#pragma once

#include "ndx/abi/primitives.hpp"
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

/// One task that has returned, or on a device has been started. Since 1.2. The record, `task` and
/// `operation` last only while the plugin is told of it.
struct PrimitiveRecord {
  std::uint64_t size;          ///< of this struct, in bytes
  const Task* task;            ///< whose elements the plugin must not touch
  const char* primitive_name;  ///< such as "reduce"
  const char* operation;       ///< the public function that it is part of, such as "mean"
  const char* backend_name;    ///< of the backend that was called; "core" for ndx's own
  double seconds;              ///< that the call took, by the wall clock
  Status status;               ///< what the backend answered
};

/// One copy between the host and a device. Since 1.2. The names last for ever.
struct TransferRecord {
  std::uint64_t size;        ///< of this struct, in bytes
  const char* backend_name;  ///< of the device
  /// "copy" if that was asked for, "operand" for a host array in a device's task, "round trip" for
  /// a task that the device did not take, or "pointer" for a buffer that moves to the host for
  /// good.
  const char* cause;
  bool is_upload;  ///< whether it went to the device
  Int bytes;       ///< that were copied
  double seconds;  ///< that the call took, by the wall clock
};

/// Operations that `fuse` deferred, and that have now run together. Since 1.2. The record and its
/// texts last only while the plugin is told of it.
struct FusionRecord {
  std::uint64_t size;  ///< of this struct, in bytes
  /// The public functions, with spaces between those of one loop. " | " parts loops that took turns
  /// on each band of rows; no PrimitiveRecord tells of those.
  const char* operations;
  /// The public function that needed a value, or "the end", "the limit" or "another thread".
  const char* cause;
  double seconds;  ///< that they took, by the wall clock
};

/// No member of 1.0 is null.
struct Plugin {
  Header header;  ///< the ABI that it was built against
  /// Makes the instance that the other functions are given.
  Status (*create)(const Setup* setup, void** instance, Outcome* outcome);
  /// Called on the thread that made the call, so from many at once.
  void (*on_call)(void* instance, const CallRecord* call);
  /// Called when the process exits normally. Static destructors may still make calls after it.
  void (*finish)(void* instance);
  /// Since 1.2, and called as on_call is. Each may be null, and then costs nothing.
  /// \{
  void (*on_primitive)(void* instance, const PrimitiveRecord* primitive) = nullptr;
  void (*on_transfer)(void* instance, const TransferRecord* transfer) = nullptr;
  void (*on_fusion)(void* instance, const FusionRecord* fusion) = nullptr;
  /// \}
};

}  // namespace ndx::abi
