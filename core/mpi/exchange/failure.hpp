// One rank's exception, on the others.
#pragma once

#include <mpi.h>

#include <exception>

namespace ndx::mpi {

/// Collective. A rank that has a failure of its own throws that. The rest throw that of
/// `failed_rank`: its type if that is ndx's or std::bad_alloc, and otherwise Error.
[[noreturn]] void spread_failure(MPI_Comm, int failed_rank, const std::exception_ptr& own);

}  // namespace ndx::mpi
