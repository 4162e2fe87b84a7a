/// \file
/// Arrays across the processes that `mpirun` starts. It needs the target ndx::mpi, and ndx.hpp does
/// not include it. docs/reference/mpi.md is the guide.
#pragma once

#include "ndx/mpi/collectives.hpp"
#include "ndx/mpi/group.hpp"
#include "ndx/mpi/linalg.hpp"
#include "ndx/mpi/matrix.hpp"
