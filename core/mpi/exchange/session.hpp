// MPI itself, from its start to its end, and the waits in which a rank serves all its groups.
#pragma once

#include <mpi.h>

#include <memory>
#include <mutex>
#include <string_view>

#include "base/function_ref.hpp"

namespace ndx::mpi {

struct Channel;

/// A BackendError unless the call of MPI succeeded.
void check(int code);

/// Every public call holds one. It starts MPI if need be; a BackendError if that has ended.
class Turn {
public:
  [[nodiscard]] explicit Turn(std::string_view operation);

private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Takes the communicator over. The rank leaves it when the result is dropped.
std::shared_ptr<Channel> open_channel(MPI_Comm);

/// Meanwhile it takes in the mail of every channel, so that no sender waits for ever.
void wait_until(FunctionRef<bool()> is_done);
bool is_complete(MPI_Request&);

}  // namespace ndx::mpi
