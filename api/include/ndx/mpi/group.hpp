/// \file
/// The processes, or ranks, that work together.
///
/// In ndx::mpi a call is collective unless it says otherwise: every rank of the group makes it, in
/// the same order. If it fails on one rank, or the ranks' arguments do not agree, or a rank has
/// left the group, it throws on all. A process makes one such call at a time.
#pragma once

#include <memory>

#include "ndx/export.hpp"

// Open MPI's MPI_Comm points to this, so a program that has no use for <mpi.h> does not need it.
struct ompi_communicator_t;

namespace ndx::mpi {

struct Channel;

/// A handle, which copies share. A rank leaves the group when it drops the last of them, or ends.
class NDX_API Group {
public:
  /// The ranks of a communicator of the program's. ndx works on a duplicate of it.
  explicit Group(ompi_communicator_t* communicator);
  /// Another handle; not collective.
  /// \{
  Group(const Group&) = default;
  Group& operator=(const Group&) = default;
  /// \}

  /// This process's number in the group, from 0; not collective.
  int rank() const;
  /// How many there are; not collective.
  int size() const;

  /// The group of the ranks that give the same colour, which is not negative. They are numbered by
  /// their keys, and then as they are here.
  Group split(int colour, int key = 0) const;
  /// Returns once every rank has called it.
  void barrier() const;

  /// Whether both are handles to one group; not collective.
  bool operator==(const Group&) const = default;
  /// For ndx's own use.
  Channel& channel() const { return *channel_; }

private:
  explicit Group(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {}

  std::shared_ptr<Channel> channel_;
};

/// All the ranks, or without `mpirun` this process alone. Only the first call is collective. It
/// starts MPI unless the program has, and then ends it at exit.
NDX_API Group world();

}  // namespace ndx::mpi
