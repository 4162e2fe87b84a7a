// Opens the shared library of a backend or plugin. Nothing is ever unloaded.
#pragma once

#include <string>

#include "ndx/abi/types.hpp"
#include "ndx/export.hpp"

namespace ndx::runtime {

enum class ModuleKind;
struct Manifest;

/// The folder ndx/ beside libndx.
NDX_API const std::string& installed_folder();

/// The path, starting at the current directory if it is relative.
std::string absolute_path(const std::string&);

/// Whether the file is a library that loads, is no backend, and leads to a ddot.
bool is_plain_blas(const std::string& path);

struct Module {
  const void* entry;  ///< an abi::Backend or abi::Plugin of a compatible version
  void* instance;
};

/// Loads the library, checks its ABI version and creates an instance with the manifest's options.
/// Throws a BackendError that names the manifest, the library, the fault and the remedy.
Module load_module(ModuleKind, const Manifest&);

/// Why a call did not succeed, as text that is safe to show.
std::string reason(abi::Status, const abi::Outcome&);

}  // namespace ndx::runtime
