// Routes as files and people see them.
#pragma once

#include <string>

#include "runtime/routes.hpp"
#include "tool/output.hpp"

namespace ndx::cli {

/// As it stands in a file.
Json route_to_json(const runtime::Route&);
/// Its sizes, as in "m <= 8, n 9 to 32".
std::string sizes_text(const runtime::Route&);

}  // namespace ndx::cli
