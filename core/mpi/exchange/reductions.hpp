// Element-wise reductions over the ranks.
#pragma once

#include "mpi/exchange/channel.hpp"

namespace ndx::mpi {

/// The out form of a commutative operation.
using Combine = void (*)(const Operand&, const Operand&, Destination);

/// Collective. The ranks' arrays combined, in the host's memory.
NDArray combined(std::string_view operation, Channel&, Combine, const NDArray&);

}  // namespace ndx::mpi
