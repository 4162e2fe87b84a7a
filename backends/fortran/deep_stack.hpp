#pragma once

#include "fortran/body.hpp"

namespace ndx::fortran {

/// Runs the body on this thread, and on a borrowed stack if little is left of the thread's own.
void on_deep_stack(Body);

}  // namespace ndx::fortran
