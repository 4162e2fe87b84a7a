// The file in which `ndx tune` keeps its routes. It holds nothing else, and is written whole.
// Paths are absolute.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "runtime/routes.hpp"

namespace ndx::cli::tuning {

using Routes = std::vector<runtime::Route>;

/// Whether the file is absent, or is byte for byte what tune writes, so that replacing it loses
/// nobody's work. Throws BackendError if it is no valid configuration.
bool is_replaceable(const std::string& file);

/// Throws unless revise_routes can be expected to work.
void check_revisable(const std::string& file);

/// Replaces the file's routes with those that `revise` makes of them, and loses nothing that
/// another run writes meanwhile. The file is replaced whole or not at all, and is created if need
/// be.
void revise_routes(const std::string& file, FunctionRef<Routes(const Routes&)> revise);

/// Leaves no routes in the file, whatever it held. An absent one stays so.
void clear_routes(const std::string& file);

}  // namespace ndx::cli::tuning
