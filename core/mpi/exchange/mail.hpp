// Arrays from one rank to another, and the notes by which a receive learns that none can come.
//
// A rank takes in all mail whenever it waits, so only a receive can be stuck. One that has waited a
// while says so to its source. That answers if it is in a vote which the waiter has yet to join. If
// it is receiving too, it passes its own name along the waiters, and is in a circle if that comes
// back. Letters between two ranks keep their order, so no answer overtakes the array that would
// have ended the wait.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "mpi/exchange/transfers.hpp"

namespace ndx::mpi {

class Mailbox {
public:
  explicit Mailbox(MPI_Comm communicator) : communicator_(communicator) {}

  void send(const NDArray&, int to, int tag);
  NDArray receive(int from, int tag);

  /// Takes in what has come, and answers.
  void serve();
  /// Whether every letter of this rank's has been taken in.
  bool is_delivered();

  void begin_vote() { ++votes_, is_voting_ = true; }
  void end_vote() { is_voting_ = false; }

private:
  struct Letter {
    enum class Kind { array, waiting, voting, blocked };

    Kind kind = Kind::array;
    int tag = 0;
    Outline outline = {};
    Index ticket = 0;  // which receive of the waiter's it is about
    Index votes = 0;   // that the waiter has joined
    int origin = 0;    // of a chain of blocked ranks
    Index origins_ticket = 0;
  };
  struct Sending {
    Letter letter;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Wait {
    int from, tag;
    const char* obstacle = nullptr;
  };

  void post(const Letter&, int to);
  void read(const Letter&, int from);
  std::optional<NDArray> read_enclosure(const Outline&, int from) const;
  void tell_waiters(int origin, Index origins_ticket);
  int own_rank() const;

  MPI_Comm communicator_;
  std::list<Sending> outbox_;
  /// By rank and tag, oldest first. One for which there was no memory is missing.
  std::multimap<std::pair<int, int>, std::optional<NDArray>> inbox_;
  std::map<int, Letter> waiters_;  // the last such note of each rank
  std::optional<Wait> wait_;
  Index tickets_ = 0, votes_ = 0;
  bool is_voting_ = false;
};

}  // namespace ndx::mpi
