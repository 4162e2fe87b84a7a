// One group's communicator, and the vote with which each collective call begins.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "mpi/exchange/mail.hpp"
#include "mpi/exchange/session.hpp"

namespace ndx::mpi {

/// What the ranks of a call must agree on, as it would stand in an error.
struct Terms {
  std::string dtype = {}, shape = {}, options = {};
};
Terms terms_of(const NDArray&, std::string options = {});

/// A vote is always the same operation of MPI's. So ranks that are in different calls, or have
/// left, still meet, and learn of it.
struct Channel {
  explicit Channel(MPI_Comm);

  /// Runs this rank's preparations, and returns once all ranks' have succeeded and given the same
  /// terms. Otherwise it throws on all. Between two of these, nothing may fail on one rank alone.
  void agree(std::string_view operation, FunctionRef<Terms()> prepare);
  /// The same without terms.
  void together(std::string_view operation, FunctionRef<void()> prepare);

  /// A ValueError unless the group has such a rank, and none has been found to have left.
  void require_rank(std::string_view operation, std::string_view role, int number) const;

  /// Casts this rank's last vote, without waiting for the others.
  void leave() noexcept;
  /// Takes in mail, and goes on with closing. Whether that is done.
  bool serve();

  MPI_Comm communicator;
  int rank = 0, size = 0;
  Mailbox mail;
  /// BLACS's contexts, by the rows of their grids, and how to release one.
  std::map<int, int> grids;
  void (*release_grid)(int) = nullptr;

private:
  /// A communicator is freed only when no message is under way on it, as its number is used again.
  enum class Stage { open, leaving, flushing, meeting, closed };
  using Vote = std::array<std::uint64_t, 4>;

  int begin_vote(const Vote&);
  void require_open(std::string_view operation) const;
  [[noreturn]] void refuse_mismatch(std::string_view operation, const Terms&) const;

  Stage stage_ = Stage::open;
  std::optional<int> leaver_;
  Vote vote_ = {};
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace ndx::mpi
