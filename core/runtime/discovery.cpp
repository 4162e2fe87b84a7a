#include "runtime/discovery.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "runtime/json.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {
namespace {

namespace fs = std::filesystem;

using ByName = std::map<std::string, Manifest>;

std::string manifest_suffix(ModuleKind kind) { return text('.', to_string(kind), ".json"); }

unsigned read_roles(const Json& list) {
  const std::map<std::string, Role> by_name = {{"routines", Role::routines},
                                               {"factory", Role::factory},
                                               {"primitives", Role::primitives},
                                               {"device", Role::device}};
  unsigned roles = 0;
  for (const Json& item : list.elements()) {
    const auto found = by_name.find(canonical_name(item.string()));
    if (found == by_name.end()) {
      item.refuse(text("there is no role ", in_quotes(item.string()),
                       "; use routines, factory, primitives or device"));
    }
    roles |= found->second;
  }
  return roles;
}

/// The position of a name in a list.
int read_choice(const Json& where, const std::string& typed, const char* noun,
                const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, canonical_name(typed));
  if (found != names.end()) return static_cast<int>(found - names.begin());
  where.refuse(text("there is no ", noun, ' ', in_quotes(typed), "; use one of: ", joined(names)));
}

std::vector<Specialty> read_specialties(const Json& object) {
#define NDX_X(id, name, ...) #name,
  const std::vector<std::string> primitives = {NDX_PRIMITIVES(NDX_X)};
#undef NDX_X
  std::vector<std::string> dtypes(dtype_count);
  for (int id = 0; id < dtype_count; ++id) dtypes[id] = ndx::to_string(static_cast<DType>(id));
  std::vector<Specialty> all;
  for (const Json& list : object.members()) {
    const int primitive = read_choice(list, list.key(), "primitive", primitives);
    for (const Json& item : list.elements()) {
      all.push_back({static_cast<abi::Primitive>(primitive),
                     static_cast<DType>(read_choice(item, item.string(), "dtype", dtypes))});
    }
  }
  return all;
}

Manifest read_manifest(const fs::path& file) {
  Manifest manifest;
  manifest.name = canonical_name(file.stem().stem().string());
  manifest.place = file;
  try {
    const Json root = Json::read(file);
    check_format_version(root);
    const Json name = root.at("name");
    manifest.name = checked_name(name, name.string());
    root.allow_keys({"version", "name", "library", "priority", "options", "abstract", "mebibytes",
                     "mebibytes_per_thread", "roles", "default_for", "$schema"});
    manifest.library = root.at("library").path();
    manifest.options = read_options(root);
    manifest.priority = read_priority(root).value_or(0);
    if (const auto abstract = root.find("abstract")) manifest.is_abstract = abstract->boolean();
    if (const auto roles = root.find("roles")) manifest.roles = read_roles(*roles);
    if (const auto tasks = root.find("default_for"))
      manifest.default_for = read_specialties(*tasks);
    if (const auto size = root.find("mebibytes")) manifest.mebibytes = size->integer(0, 1 << 20);
    if (const auto size = root.find("mebibytes_per_thread"))
      manifest.mebibytes_per_thread = size->integer(0, 1 << 20);
  } catch (const BackendError& error) {
    manifest.problem = error.what();
  }
  return manifest;
}

std::vector<std::string> manifest_files(const std::string& folder, ModuleKind kind) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && canonical_name(name).ends_with(manifest_suffix(kind))) {
      files.push_back(entry->path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string unknown_name(ModuleKind kind, const Request& request, const ByName& known) {
  std::vector<std::string> names;
  for (const auto& entry : known) names.push_back(entry.first);
  return text(request.source, ": there is no ", to_string(kind), " named ", in_quotes(request.name),
              suggestion(request.name, names), "; ",
              names.empty() ? "install one" : "choose one of: " + joined(names),
              ", or add its folder to NDX_BACKEND_PATH. ", places_searched(kind));
}

/// The backend that an entry of "backends" makes, from a library or an installed manifest.
Manifest define(const std::string& name, const Definition& definition, const ByName& installed) {
  Manifest manifest;
  if (definition.library.empty()) {
    const Request base = definition.use.value_or(Request{name, definition.place});
    if (const auto found = installed.find(base.name); found != installed.end()) {
      manifest = found->second;
    } else if (definition.use) {
      manifest.problem = unknown_name(ModuleKind::backend, base, installed);
    } else {
      manifest.problem = text(definition.place, R"(: no installed backend has this name; add )",
                              R"("use": "generic", or "library" with a backend's path)");
    }
    if (base.name != name) {
      manifest.priority = 0;
      manifest.default_for.clear();
    }
  } else {
    manifest.library = definition.library;
  }
  manifest.name = name;
  manifest.place = definition.place;
  manifest.is_abstract = false;
  manifest.priority = definition.priority.value_or(manifest.priority);
  for (const auto& [key, value] : definition.options) manifest.options[key] = value;
  return manifest;
}

ByName catalogue(ModuleKind kind) {
  ByName installed;
  for (const std::string& folder : settings().search_paths) {
    for (const std::string& file : manifest_files(folder, kind)) {
      const Manifest manifest = read_manifest(file);
      installed.try_emplace(manifest.name, manifest);
    }
  }
  if (kind == ModuleKind::plugin) return installed;

  ByName all = installed;
  for (const auto& [name, definition] : settings().definitions) {
    all[name] = define(name, definition, installed);
  }
  return all;
}

}  // namespace

const char* to_string(ModuleKind kind) {
  return kind == ModuleKind::backend ? "backend" : "plugin";
}

std::vector<Manifest> discover(ModuleKind kind) {
  std::vector<Manifest> manifests;
  for (auto& entry : catalogue(kind)) manifests.push_back(std::move(entry.second));
  std::stable_sort(manifests.begin(), manifests.end(),
                   [](const Manifest& a, const Manifest& b) { return a.priority > b.priority; });
  return manifests;
}

Manifest find_manifest(ModuleKind kind, const Request& request) {
  const ByName known = catalogue(kind);
  const auto found = known.find(request.name);
  if (found == known.end()) throw BackendError(unknown_name(kind, request, known));
  return found->second;
}

Manifest manifest_at(const std::string& path) {
  const fs::path file = absolute_path(path);
  if (file.extension() == ".json") return read_manifest(file);
  Manifest manifest;
  manifest.library = file;
  if (is_plain_blas(file)) {
    manifest = find_manifest(ModuleKind::backend, {"generic", file});
    manifest.options["library"] = {file, "/"};
  }
  manifest.name = canonical_name(file.stem().string());
  manifest.place = file;
  return manifest;
}

std::string places_searched(ModuleKind kind) {
  std::vector<std::string> places;
  for (const std::string& folder : settings().search_paths) {
    std::error_code error;
    const fs::directory_iterator listing(folder, error);
    places.push_back(error ? text(folder, " (", error.message(), ')') : folder);
  }
  return text("Looked for *", manifest_suffix(kind), " in: ", joined(places));
}

}  // namespace ndx::runtime
