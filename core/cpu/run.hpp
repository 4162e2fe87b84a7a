// The core's own form of every primitive. The arrays are on the host, or not yet placed.
#pragma once

#include "primitives/task.hpp"

namespace ndx::cpu {

NDX_API void run(const Task&);

/// The folder of its group defines each.
#define NDX_X(id, name, Attributes, writes) void run(const abi::Attributes&, const Task&);
NDX_PRIMITIVES(NDX_X)
#undef NDX_X

}  // namespace ndx::cpu
