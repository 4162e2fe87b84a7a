// What the configuration files and the environment say: see docs/reference/configuration.md.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ndx/export.hpp"
#include "runtime/routes.hpp"

namespace ndx::runtime {

class Json;

inline constexpr int most_threads = 1024;

/// A backend or plugin that someone asked for by name.
struct Request {
  std::string name;    ///< canonical
  std::string source;  ///< the variable, function or place in a file that asked
};

struct OptionValue {
  std::string text;
  std::string folder;  ///< where a relative path starts
};
using Options = std::map<std::string, OptionValue>;

/// An entry of "backends".
struct Definition {
  std::string place;
  std::optional<Request> use;
  std::string library;
  Options options;
  std::optional<int> priority;
};

struct PluginRequest : Request {
  Options options;
};

struct Settings {
  std::vector<std::string> files;  ///< that were read, highest precedence first
  std::optional<Request> backend;
  std::optional<std::vector<Request>> fallback;
  std::optional<int> threads;
  std::optional<std::int64_t> cache_limit;
  std::vector<Route> routes;
  std::vector<std::string> search_paths;  ///< absolute, in order; the installed folder is last
  std::vector<PluginRequest> plugins;
  std::map<std::string, Definition> definitions;
};

/// The first call that succeeds reads them and applies the number of threads. Throws BackendError.
NDX_API const Settings& settings();

/// The setting that picks the backend when the program does not: a variable, a place in a file, or
/// "priority".
NDX_API std::string selected_by();

/// Whether there are routes, and no setting names a backend in their place.
NDX_API bool follows_routes();

/// The bytes that the settings allow the cache of freed blocks. Malformed
/// settings are left for the first array to report.
std::int64_t configured_cache_limit() noexcept;

/// The file that NDX_CONFIG names or else the user's, which need not exist. Empty if there is no
/// folder for it.
NDX_API std::string own_settings_file();

/// What one configuration file sets. Throws BackendError.
NDX_API Settings settings_in(const std::string& file);

/// Where `ndx tune` keeps the routes for a configuration file: for NAME.json, in NAME.tuned.json.
NDX_API std::string tuned_file_of(const std::string& file);

/// The routes in a file that `ndx tune` wrote. Throws BackendError.
NDX_API std::vector<Route> tuned_routes_in(const std::string& file);

// The parts that configuration files and manifests share.

/// Refuses a file whose "version" is newer than this library's.
void check_format_version(const Json& root);
/// The canonical form of a name that `where` defines.
std::string checked_name(const Json& where, const std::string& typed);
/// An object's "options", if it has any.
Options read_options(const Json& object);
/// An object's "priority", if it has one.
std::optional<int> read_priority(const Json& object);

}  // namespace ndx::runtime
