// Batches of tiny matrices go to ndx's own kernels first.
#pragma once

#include "cpu/kernels/small_systems.hpp"
#include "cpu/linalg/batch.hpp"

namespace ndx::dense {

/// Does the job for the whole batch. `on_backend(begin, end)` gets what the kernels do not take or
/// are in doubt about, in order, and so decides every error. `b` is null unless the job reads it.
void run_systems(const Batch&, kernels::SystemJob, const Stack& a, const Stack* b, const Stack& x,
                 FunctionRef<void(Index, Index)> on_backend);

}  // namespace ndx::dense
