#include "runtime/settings.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/message.hpp"
#include "base/threads.hpp"
#include "runtime/cpu_quota.hpp"
#include "runtime/json.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"

namespace ndx::runtime {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr std::int64_t default_cache_limit = std::int64_t{512} << 20;
constexpr std::size_t longest_name = 64;

/// Empty if it is unset or blank, or if the program runs with raised privileges.
std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? std::string(trimmed(value)) : "";
}

/// The items that are not blank.
std::vector<std::string> split(std::string_view list, std::string_view separators) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    const std::string_view item = trimmed(list.substr(start, end - start));
    if (!item.empty()) items.emplace_back(item);
    start = end + 1;
  }
  return items;
}

Request read_request(const Json& value) { return {canonical_name(value.string()), value.place()}; }

PluginRequest read_plugin(const Json& value) {
  if (!value.is_object()) return {read_request(value), {}};
  value.allow_keys({"name", "options"});
  return {read_request(value.at("name")), read_options(value)};
}

Definition read_definition(const Json& value) {
  value.allow_keys({"use", "library", "options", "priority"});
  Definition definition{value.place(), {}, "", read_options(value), read_priority(value)};
  if (const auto use = value.find("use")) definition.use = read_request(*use);
  if (const auto library = value.find("library")) {
    if (definition.use) {
      library->refuse(R"("use" and "library" exclude each other; a vendor's library goes in )"
                      R"("options": {"library": ...})");
    }
    definition.library = library->path();
  }
  return definition;
}

constexpr char cache_limit_remedy[] =
    "a whole number of bytes, or of KiB, MiB or GiB, as in \"512 MiB\"";

std::optional<std::int64_t> parse_bytes(std::string_view typed) {
  typed = trimmed(typed);
  std::int64_t count = -1;
  const char* end = std::from_chars(typed.data(), typed.data() + typed.size(), count).ptr;
  const std::string unit = canonical_name(typed.substr(end - typed.data()));
  int shift = 0;
  for (const char* known : {"", "kib", "mib", "gib"}) {
    if (unit == known && count >= 0 && count <= INT64_MAX >> shift) return count << shift;
    shift += 10;
  }
  return std::nullopt;
}

std::vector<Route> read_routes(const Json& list) {
  std::vector<Route> routes;
  for (const Json& route : list.elements()) routes.push_back(read_route(route));
  return routes;
}

/// Lays a file over the settings of lower precedence. Returns whether it has "routes".
bool apply_file(const std::string& file, Settings& settings) {
  const Json root = Json::read(file);
  check_format_version(root);
  root.allow_keys({"version", "backend", "fallback", "threads", "search_paths", "plugins",
                   "backends", "routes", "cache_limit", "$schema"});
  settings.files.insert(settings.files.begin(), file);

  if (const auto backend = root.find("backend")) settings.backend = read_request(*backend);
  if (const auto threads = root.find("threads")) {
    settings.threads = threads->integer(1, most_threads);
  }
  if (const auto limit = root.find("cache_limit")) {
    settings.cache_limit = parse_bytes(limit->scalar_text());
    if (!settings.cache_limit) {
      limit->refuse(
          text("found ", in_quotes(limit->scalar_text()), "; write ", cache_limit_remedy));
    }
  }
  const auto routes = root.find("routes");
  if (routes) settings.routes = read_routes(*routes);
  if (const auto fallback = root.find("fallback")) {
    settings.fallback.emplace();
    for (const Json& name : fallback->elements()) settings.fallback->push_back(read_request(name));
  }
  if (const auto paths = root.find("search_paths")) {
    std::vector<std::string> folders;
    for (const Json& path : paths->elements()) folders.push_back(path.path());
    settings.search_paths.insert(settings.search_paths.begin(), folders.begin(), folders.end());
  }
  if (const auto plugins = root.find("plugins")) {
    settings.plugins.clear();
    for (const Json& plugin : plugins->elements()) settings.plugins.push_back(read_plugin(plugin));
  }
  if (const auto backends = root.find("backends")) {
    std::set<std::string> seen;
    for (const Json& entry : backends->members()) {
      const std::string name = checked_name(entry, entry.key());
      if (!seen.insert(name).second) {
        entry.refuse("the name appears twice, as letter case does not count; keep one");
      }
      settings.definitions[name] = read_definition(entry);
    }
  }
  return routes.has_value();
}

bool is_present(const fs::path& file) {
  std::error_code unreachable;
  return fs::exists(fs::symlink_status(file, unreachable));
}

enum class Presence { optional, required };

/// Applies a file, with the routes that were tuned for it behind its own.
void apply_with_tuned(const std::string& file, Presence presence, Settings& settings) {
  const auto lower_files = std::ssize(settings.files);
  const bool has_routes =
      (presence == Presence::required || is_present(file)) && apply_file(file, settings);
  const std::string tuned_file = tuned_file_of(file);
  if (!is_present(tuned_file)) return;
  const std::vector<Route> tuned = tuned_routes_in(tuned_file);
  settings.files.insert(settings.files.end() - lower_files, tuned_file);
  if (!has_routes && !tuned.empty()) settings.routes.clear();
  settings.routes.insert(settings.routes.end(), tuned.begin(), tuned.end());
}

/// The user's configuration file. The XDG rules have a relative folder ignored.
std::optional<fs::path> user_file() {
  if (const fs::path xdg = variable("XDG_CONFIG_HOME"); xdg.is_absolute())
    return xdg / "ndx/ndx.json";
  if (const fs::path home = variable("HOME"); home.is_absolute())
    return home / ".config/ndx/ndx.json";
  return std::nullopt;
}

int parse_threads(const std::string& typed) {
  int count = 0;
  const char* end = typed.data() + typed.size();
  if (std::from_chars(typed.data(), end, count).ptr != end || count < 1 || count > most_threads) {
    fail<BackendError>("NDX_NUM_THREADS", "found ", in_quotes(typed),
                       "; set it to an integer from 1 to ", most_threads, ", or unset it");
  }
  return count;
}

/// The plugins named, each with the options that a file gave it.
std::vector<PluginRequest> choose_plugins(const std::string& list,
                                          const std::vector<PluginRequest>& configured) {
  std::vector<PluginRequest> chosen;
  for (const std::string& typed : split(list, ",:; ")) {
    PluginRequest request{{canonical_name(typed), "NDX_PLUGINS"}, {}};
    for (const PluginRequest& other : configured) {
      if (other.name == request.name) request.options = other.options;
    }
    chosen.push_back(request);
  }
  return chosen;
}

void apply_variables(Settings& settings) {
  if (const std::string file = variable("NDX_CONFIG"); !file.empty()) {
    try {
      apply_with_tuned(absolute_path(file), Presence::required, settings);
    } catch (const BackendError& error) {
      fail<BackendError>("NDX_CONFIG", error.what());
    }
  }
  if (const std::string name = variable("NDX_BACKEND"); !name.empty()) {
    settings.backend = {canonical_name(name), "NDX_BACKEND"};
  }
  if (const std::string count = variable("NDX_NUM_THREADS"); !count.empty()) {
    settings.threads = parse_threads(count);
  }
  if (const std::string limit = variable("NDX_CACHE_LIMIT"); !limit.empty()) {
    settings.cache_limit = parse_bytes(limit);
    if (!settings.cache_limit) {
      fail<BackendError>("NDX_CACHE_LIMIT", "found ", in_quotes(limit), "; set it to ",
                         cache_limit_remedy);
    }
  }
  if (const std::string list = variable("NDX_PLUGINS"); !list.empty()) {
    settings.plugins = choose_plugins(list, settings.plugins);
  }
  // An empty entry is skipped: unlike in PATH, it does not mean the current directory.
  std::vector<std::string> folders = split(variable("NDX_BACKEND_PATH"), ":");
  for (std::string& folder : folders) folder = absolute_path(folder);
  settings.search_paths.insert(settings.search_paths.begin(), folders.begin(), folders.end());
}

Settings read_settings() {
  Settings settings;
  settings.search_paths = {installed_folder()};
  apply_with_tuned(fs::path(installed_folder()) / "ndx.json", Presence::optional, settings);
  if (const auto file = user_file()) apply_with_tuned(*file, Presence::optional, settings);
  apply_variables(settings);
  if (settings.threads) {
    set_thread_limit(*settings.threads);
  } else if (const auto quota = cpu_quota()) {
    cap_default_threads(*quota);
  }
  return settings;
}

}  // namespace

const Settings& settings() {
  static const Settings* const once = new Settings(read_settings());
  return *once;
}

std::string selected_by() { return settings().backend ? settings().backend->source : "priority"; }

bool follows_routes() { return !settings().backend && !settings().routes.empty(); }

std::int64_t configured_cache_limit() noexcept {
  try {
    return settings().cache_limit.value_or(default_cache_limit);
  } catch (const std::exception&) {
    return default_cache_limit;
  }
}

std::string own_settings_file() {
  const std::string named = variable("NDX_CONFIG");
  return !named.empty() ? absolute_path(named) : user_file().value_or("").string();
}

Settings settings_in(const std::string& file) {
  Settings alone;
  apply_file(file, alone);
  return alone;
}

std::string tuned_file_of(const std::string& file) {
  return (file.ends_with(".json") ? file.substr(0, file.rfind('.')) : file) + ".tuned.json";
}

std::vector<Route> tuned_routes_in(const std::string& file) try {
  const Json root = Json::read(file);
  check_format_version(root);
  root.allow_keys({"version", "routes"});
  return read_routes(root.at("routes"));
} catch (const BackendError& error) {
  throw BackendError(text(error.what(), "\nThis file belongs to `ndx tune`, and may be deleted"));
}

void check_format_version(const Json& root) {
  const auto version = root.find("version");
  if (version && version->integer(1, INT_MAX) > format_version) {
    version->refuse(text("the file is of version ", version->scalar_text(),
                         ", and this ndx reads version ", format_version, "; upgrade ndx"));
  }
}

std::string checked_name(const Json& where, const std::string& typed) {
  std::string name = canonical_name(typed);
  if (name.empty() || name.size() > longest_name || name.ends_with(".so") ||
      name.ends_with(".json") ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._+-") != std::string::npos) {
    where.refuse(text(in_quotes(typed), " cannot be a name; use up to ", longest_name,
                      " letters, digits and . _ + -, not ending in .so or .json"));
  }
  return name;
}

Options read_options(const Json& object) {
  Options options;
  if (const auto values = object.find("options")) {
    for (const Json& value : values->members()) {
      options[value.key()] = {value.scalar_text(), value.folder()};
    }
  }
  return options;
}

std::optional<int> read_priority(const Json& object) {
  const auto priority = object.find("priority");
  if (!priority) return std::nullopt;
  return priority->integer(-1'000'000, 1'000'000);
}

}  // namespace ndx::runtime
