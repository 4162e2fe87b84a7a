// Finds backends and plugins by their manifests, without loading any.
#pragma once

#include <string>
#include <vector>

#include "ndx/abi/primitives.hpp"
#include "runtime/roles.hpp"
#include "runtime/settings.hpp"

namespace ndx::runtime {

/// A manifest is NAME.backend.json or NAME.plugin.json.
enum class ModuleKind { backend, plugin };

/// "backend" or "plugin".
const char* to_string(ModuleKind);

/// The tasks of one primitive whose first output has one dtype.
struct Specialty {
  abi::Primitive primitive;
  DType dtype;

  bool operator==(const Specialty&) const = default;
};

/// How to load one backend or plugin.
struct Manifest {
  std::string name;
  std::string place;  ///< the manifest file, or the entry of "backends" that defines it
  std::string library;
  Options options;
  int priority = 0;
  /// What it may offer. One that does not say may offer anything on the host.
  unsigned roles = Role::routines | Role::factory | Role::primitives;
  /// If there are any it is a specialist, which priority never makes the current backend.
  std::vector<Specialty> default_for;
  int mebibytes = 0;             ///< of address space, without which it cannot work
  int mebibytes_per_thread = 0;  ///< and this much more for each thread
  /// It needs options, so it is loaded only through an entry of "backends".
  bool is_abstract = false;
  /// Why it cannot be loaded, if its description shows that already. A broken manifest harms only
  /// those who ask for it.
  std::string problem;
};

/// Those in the search paths and the configuration as they are now, highest priority first. Of two
/// with one name, the earlier search path wins.
NDX_API std::vector<Manifest> discover(ModuleKind);

/// The one asked for. Throws a BackendError that lists the places searched.
NDX_API Manifest find_manifest(ModuleKind, const Request&);

/// The backend in a manifest or, if the path does not end in ".json", in a library. That may be
/// a plain BLAS, for the generic backend to load.
Manifest manifest_at(const std::string& path);

/// The search paths, for a message.
NDX_API std::string places_searched(ModuleKind);

}  // namespace ndx::runtime
