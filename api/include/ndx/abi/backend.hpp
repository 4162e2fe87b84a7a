/// \file
/// What a backend exports: `extern "C" const ndx::abi::Backend* ndx_backend_entry()`.
/// Its library is never unloaded and its instances are never destroyed.
#pragma once

#include "ndx/abi/device.hpp"
#include "ndx/abi/factory.hpp"
#include "ndx/abi/host.hpp"
#include "ndx/abi/primitives.hpp"
#include "ndx/abi/routines.hpp"

namespace ndx::abi {

/// The symbol that the core looks up.
inline constexpr char backend_entry[] = "ndx_backend_entry";

/// The core fills it with these defaults, and the backend overwrites what it knows. The strings
/// are UTF-8 and last as long as the instance.
struct Description {
  std::uint64_t size = sizeof(Description);  ///< of the core's struct, in bytes
  const char* vendor = "";                   ///< whose routines it runs, such as "OpenBLAS"
  const char* version = "";                  ///< the vendor's
  const char* kernel = "";                   ///< the CPU kernels in use, such as "Haswell"
  /// The largest size, increment or leading dimension that it takes. It never changes.
  Int largest_size = INT64_MAX;
  Int threads = 1;  ///< that a large call would use now; 0 if unknown
  /// Since 1.1: the kernels that suit the processor, if those in use are weaker.
  const char* better_kernel = "";
};

/// No member is null.
struct Backend {
  Header header;  ///< the ABI that it was built against
  /// Makes an instance. One library may be asked for several, with different options.
  Status (*create)(const Setup* setup, void** instance, Outcome* outcome);
  /// The routine, or null if it is not offered or the id is unknown. Asked once for each instance.
  RoutineFunction (*find_routine)(void* instance, Routine routine, ScalarType type);
  /// A Factory, Primitives, Device or Exchange; null if that name and version are not offered.
  const void* (*find_interface)(void* instance, const char* name, std::uint32_t version);
  /// Overwrites what it knows of the description.
  void (*describe)(void* instance, Description* description);
  /// The file whose code serves the routine, or null for the backend's own library.
  const char* (*routine_file)(void* instance, Routine routine, ScalarType type);
  /// The most threads that a later call may use, whichever thread makes it. Called after create
  /// and on each change, perhaps while routines run, but never twice at once.
  void (*set_threads)(void* instance, Int count);
};

}  // namespace ndx::abi
