// The ranks of one machine share its cores.
#pragma once

namespace ndx::mpi {

/// Gives this rank its share of the threads, unless their number has been set.
void share_cores();

}  // namespace ndx::mpi
