#include "runtime/library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <filesystem>

#include "base/message.hpp"
#include "base/reclaim.hpp"
#include "base/threads.hpp"
#include "ndx/abi/backend.hpp"
#include "ndx/abi/plugin.hpp"
#include "ndx/sdk/elf.hpp"
#include "runtime/discovery.hpp"
#include "runtime/host.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {
namespace {

namespace fs = std::filesystem;

// The sizes in ABI 1.0, which are the least that a library may return.
constexpr std::size_t least_backend_size = sizeof(abi::Header) + 6 * sizeof(void*);
constexpr std::size_t least_plugin_size = sizeof(abi::Header) + 3 * sizeof(void*);

/// The loader may know libndx by a relative path, which the program could invalidate with chdir.
[[gnu::constructor]] void locate_early() { installed_folder(); }

boost::dll::shared_library open_library(const std::string& path, int lifetime = RTLD_NODELETE) {
  std::error_code error;
  if (fs::file_size(path, error) == static_cast<std::uintmax_t>(-1)) {
    fail<BackendError>(path, error.message(), "; install the library, or correct its path");
  }
  if (sdk::is_truncated_library(path))
    fail<BackendError>(path, "the file is truncated; install it again");
  try {
    // With lazy binding, a missing function would end the process when it is first called.
    const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | lifetime);
    return boost::dll::shared_library(path, mode);
  } catch (const std::system_error& refusal) {
    // Only the loader's own words, inside what(), name a missing dependency.
    std::string_view words = refusal.what();
    constexpr std::string_view opening = "(dlerror: ";
    if (const std::size_t start = words.find(opening); start != std::string_view::npos) {
      words = words.substr(0, words.rfind(')')).substr(start + opening.size());
    }
    fail<BackendError>(path, "the loader refuses it (", words,
                       "); install what it needs, or rebuild it for this machine");
  }
}

const abi::Header& read_entry(ModuleKind kind, const std::string& path) {
  const bool is_backend = kind == ModuleKind::backend;
  const char* symbol = is_backend ? abi::backend_entry : abi::plugin_entry;
  const boost::dll::shared_library library = open_library(path);
  if (!library.has(symbol)) {
    fail<BackendError>(path, "it is not an ndx ", to_string(kind), ", as it does not export ",
                       symbol, "; correct the path",
                       is_backend ? R"(, or load a plain BLAS with "use": "generic")" : "");
  }
  // Of any version, an entry begins with its header.
  const auto* header = static_cast<const abi::Header*>(
      is_backend ? static_cast<const void*>(library.get<const abi::Backend*()>(symbol)())
                 : library.get<const abi::Plugin*()>(symbol)());
  if (header != nullptr && header->major != abi::major_version) {
    fail<BackendError>(path, "it was built for ABI version ", header->major, '.', header->minor,
                       ", and this ndx has ABI version ", abi::major_version, '.',
                       abi::minor_version, "; ",
                       header->major > abi::major_version ? "upgrade ndx, or " : "",
                       "rebuild it with this ndx's SDK");
  }
  if (header == nullptr || header->size < (is_backend ? least_backend_size : least_plugin_size)) {
    fail<BackendError>(path, symbol, " returns too little to be an ndx ", to_string(kind),
                       "; rebuild it with this ndx's SDK");
  }
  return *header;
}

template <class Entry>
void* create_instance(const Entry& entry, const Manifest& manifest) {
  std::vector<abi::Option> options;
  for (const auto& [key, value] : manifest.options) {
    options.push_back({key.c_str(), value.text.c_str(), value.folder.c_str()});
  }
  const abi::Setup setup{sizeof(abi::Setup), manifest.name.c_str(), options.data(),
                         static_cast<abi::Int>(options.size()), &host};
  void* instance = nullptr;
  abi::Outcome outcome;
  const abi::Status status = entry.create(&setup, &instance, &outcome);
  if (status != abi::Status::done) fail<BackendError>(manifest.library, reason(status, outcome));
  return instance;
}

template <class... Functions>
void require_functions(const std::string& path, Functions... functions) {
  if (((functions == nullptr) || ...)) {
    fail<BackendError>(path, "its entry point leaves a function null; rebuild it with ndx's SDK");
  }
}

bool has_address_space(std::size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

/// A library that cannot work in what is left makes way for one that can.
void require_address_space(const Manifest& manifest) {
  const int threads = std::max(default_threads(), thread_limit());
  const std::size_t mebibytes =
      manifest.mebibytes + std::size_t(manifest.mebibytes_per_thread) * (threads + 2);
  if (mebibytes == 0 || has_address_space(mebibytes << 20)) return;
  reclaim_memory();
  if (has_address_space(mebibytes << 20)) return;
  fail<BackendError>(manifest.library, "it needs ", mebibytes,
                     " MiB of address space; raise the limit (ulimit -v)",
                     manifest.mebibytes_per_thread > 0 ? ", or lower OMP_NUM_THREADS" : "");
}

Module load(ModuleKind kind, const Manifest& manifest) {
  require_address_space(manifest);
  const void* entry = &read_entry(kind, manifest.library);
  if (kind == ModuleKind::plugin) {
    const auto& plugin = *static_cast<const abi::Plugin*>(entry);
    require_functions(manifest.library, plugin.create, plugin.on_call, plugin.finish);
    return {entry, create_instance(plugin, manifest)};
  }
  const auto& backend = *static_cast<const abi::Backend*>(entry);
  require_functions(manifest.library, backend.create, backend.find_routine, backend.find_interface,
                    backend.describe, backend.routine_file, backend.set_threads);
  return {entry, create_instance(backend, manifest)};
}

}  // namespace

const std::string& installed_folder() {
  static const std::string* const folder = [] {
    std::error_code ignored;
    const fs::path library = absolute_path(boost::dll::this_line_location(ignored));
    const fs::path real = fs::canonical(library, ignored);
    return new std::string((real.empty() ? library : real).parent_path() / "ndx");
  }();
  return *folder;
}

std::string absolute_path(const std::string& path) {
  if (path.starts_with('/')) return path;
  std::error_code no_current_directory;
  return fs::current_path(no_current_directory) / path;
}

bool is_plain_blas(const std::string& path) {
  try {
    // It is closed again, so that the generic backend can load it with the right kernels.
    const boost::dll::shared_library library = open_library(path, 0);
    const auto has = [&](const char* symbol) { return library.has(symbol); };
    return !has(abi::backend_entry) && (has("ddot_") || has("ddot_64_") || has("ddot"));
  } catch (const BackendError&) {
    return false;  // load_module will say why
  }
}

Module load_module(ModuleKind kind, const Manifest& manifest) {
  const std::string subject = text(to_string(kind), ' ', in_quotes(manifest.name));
  if (!manifest.problem.empty()) fail<BackendError>(subject + " cannot load", manifest.problem);
  try {
    return load(kind, manifest);
  } catch (const BackendError& error) {
    const std::string origin =
        manifest.place == manifest.library ? "" : " (from " + manifest.place + ")";
    fail<BackendError>(subject + origin + " cannot load", error.what());
  }
}

std::string reason(abi::Status status, const abi::Outcome& outcome) {
  std::string message(outcome.message, strnlen(outcome.message, sizeof outcome.message));
  if (!message.empty()) return message;
  return status == abi::Status::out_of_memory ? "out of memory" : "it gave no reason";
}

}  // namespace ndx::runtime
