#include "mpi/exchange/session.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <list>

#include "base/message.hpp"
#include "mpi/exchange/channel.hpp"
#include "mpi/exchange/cores.hpp"

namespace ndx::mpi {
namespace {

using namespace std::chrono_literals;

/// It is never destroyed, as groups may be dropped at any time during exit.
struct Session {
  std::recursive_mutex mutex;
  std::list<std::shared_ptr<Channel>> channels;  // those that are not closed
  pid_t process = 0;                             // that began it; a forked child has no part
};

Session& session() {
  static auto& once = *new Session;
  return once;
}

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void serve_channels() {
  session().channels.remove_if(
      [](const std::shared_ptr<Channel>& channel) { return channel->serve(); });
}

/// Whether the other ranks have done so too by the deadline.
bool leave_all(std::chrono::steady_clock::time_point deadline) noexcept try {
  const std::scoped_lock lock(session().mutex);
  for (const auto& channel : session().channels) channel->leave();
  while (!session().channels.empty() && std::chrono::steady_clock::now() < deadline)
    serve_channels();
  return session().channels.empty();
} catch (const std::exception&) {
  return false;
}

/// MPI_Finalize calls it first, whoever calls that.
int before_the_end(MPI_Comm, int, void*, void*) {
  leave_all(std::chrono::steady_clock::time_point::max());
  return MPI_SUCCESS;
}

/// A rank that fails gives the others a moment to report too. If they are busy it leaves MPI
/// unfinished, so that mpirun ends them.
void end_at_exit(int status, void*) {
  if (session().process != getpid() || has_ended()) return;
  if (status == 0 || leave_all(std::chrono::steady_clock::now() + 2s)) MPI_Finalize();
}

void begin() {
  int has_begun = 0;
  MPI_Initialized(&has_begun);
  if (has_begun == 0) {
    int granted = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted));
    on_exit(end_at_exit, nullptr);
  }
  int key = 0;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_the_end, &key, nullptr));
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
  session().process = getpid();
  share_cores();
}

}  // namespace

void check(int code) {
  if (code == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, reason, &length);
  fail<BackendError>("mpi", std::string_view(reason, length), "; the job cannot go on");
}

Turn::Turn(std::string_view operation) : lock_(session().mutex) {
  if (has_ended()) fail<BackendError>(operation, "MPI has been finalised; call MPI_Finalize later");
  if (session().process == 0) begin();
}

std::shared_ptr<Channel> open_channel(MPI_Comm communicator) {
  serve_channels();
  const auto channel = session().channels.emplace_back(std::make_shared<Channel>(communicator));
  return {channel.get(), [channel](Channel*) {
            const std::scoped_lock lock(session().mutex);
            if (session().process == getpid() && !has_ended()) channel->leave();
          }};
}

void wait_until(FunctionRef<bool()> is_done) {
  for (unsigned turn = 1; !is_done(); ++turn) {
    if (turn % 16 == 0) serve_channels();
  }
}

bool is_complete(MPI_Request& request) {
  int is_done = 0;
  check(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
  return is_done != 0;
}

}  // namespace ndx::mpi
