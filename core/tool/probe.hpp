// Learns about backends in a child process, as a broken one may crash or hang as it loads. The
// caller must have no other thread.
#pragma once

#include <string>

#include "base/function_ref.hpp"
#include "runtime/discovery.hpp"
#include "tool/output.hpp"

namespace ndx::cli {

/// What `question` returns, or {"error": ...}. `subject` is what it loads.
Json ask_child(const std::string& subject, FunctionRef<Json()> question);

/// A backend as `ndx backends --json` shows it.
Json probe(const runtime::Manifest&);

}  // namespace ndx::cli
