#pragma once

#include "ndx/abi/plugin.hpp"
#include "ndx/export.hpp"

namespace ndx::test {

using Watcher = void (*)(const abi::CallRecord&);
/// Hands every call of a backend to `watcher`, or to nobody if that is null.
NDX_API void watch_calls(Watcher watcher);
/// The primitives that have run so far, counted by their id.
NDX_API long primitives_run(abi::Primitive);

}  // namespace ndx::test
