// The seam: the one way from the front end to the elements.
#pragma once

#include "primitives/task.hpp"

namespace ndx {

/// Runs a primitive, or inside fuse may defer it. Its inputs may overlap its outputs: it is as if
/// they had been read first.
NDX_API void run(const Task&);

/// The same unseen by gradients, for inputs that keep to the ABI's rule on overlap.
void run_unrecorded(const Task&);

/// Converts the elements into the caller's own memory, in C order, as by astype.
void read_elements(std::string_view operation, const NDArray&, void* elements, DType);

}  // namespace ndx
