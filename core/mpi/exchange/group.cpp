// Groups, and the calls between two ranks.
#include "ndx/mpi/group.hpp"

#include "base/message.hpp"
#include "mpi/exchange/channel.hpp"
#include "ndx/mpi/collectives.hpp"
#include "ops/devices.hpp"

namespace ndx::mpi {

Group::Group(ompi_communicator_t* communicator) {
  const Turn turn("Group");
  int is_between_groups = 0;
  if (communicator == nullptr || communicator == MPI_COMM_NULL ||
      (check(MPI_Comm_test_inter(communicator, &is_between_groups)), is_between_groups != 0)) {
    fail<ValueError>(
        "Group",
        "the communicator is null, or joins two groups; give one that this rank belongs to");
  }
  MPI_Comm duplicate = MPI_COMM_NULL;
  check(MPI_Comm_dup(communicator, &duplicate));
  channel_ = open_channel(duplicate);
}

int Group::rank() const { return channel_->rank; }
int Group::size() const { return channel_->size; }

Group Group::split(int colour, int key) const {
  const Turn turn("split");
  channel_->together("split", [&] {
    if (colour < 0) fail<ValueError>("split", "the colour is ", colour, "; give 0 or more");
  });
  MPI_Comm part = MPI_COMM_NULL;
  check(MPI_Comm_split(channel_->communicator, colour, key, &part));
  return Group(open_channel(part));
}

void Group::barrier() const {
  const Turn turn("barrier");
  channel_->together("barrier", [] {});
}

Group world() {
  const Turn turn("world");
  static const auto& once = *new Group(MPI_COMM_WORLD);
  return once;
}

void send(const NDArray& array, int to, const Group& group, int tag) {
  const Turn turn("send");
  group.channel().require_rank("send", "the receiver", to);
  group.channel().mail.send(array, to, tag);
}

NDArray receive(int from, const Group& group, int tag) {
  const Turn turn("receive");
  group.channel().require_rank("receive", "the sender", from);
  return sent_home(group.channel().mail.receive(from, tag));
}

}  // namespace ndx::mpi
