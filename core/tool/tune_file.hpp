// Puts routes into a configuration file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "runtime/routes.hpp"
#include "tool/output.hpp"

namespace ndx::cli::tuning {

/// As it stands in a file.
Json route_to_json(const runtime::Route&);
/// Its sizes, as in "m <= 8, n 9 to 32".
std::string sizes_text(const runtime::Route&);

/// Throws if the file is there but is no valid configuration or is read-only.
void check_editable(const std::string& file);

/// The routes that take the place of one in the file, or nothing if it stays as it is.
using Replacement = std::optional<std::vector<runtime::Route>>;

/// Replaces some of the file's routes, and adds the new ones behind the rest. All else in it stays,
/// comments too, and so does what another run writes meanwhile. The file is replaced whole or not
/// at all, and is created if need be.
void write_routes(const std::string& file, FunctionRef<Replacement(const runtime::Route&)>,
                  const std::vector<runtime::Route>& added);

}  // namespace ndx::cli::tuning
