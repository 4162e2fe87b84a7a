#include "mpi/exchange/mail.hpp"

#include <chrono>
#include <new>

#include "base/message.hpp"
#include "mpi/exchange/session.hpp"

namespace ndx::mpi {
namespace {

constexpr auto patience = std::chrono::milliseconds(100);

}  // namespace

int Mailbox::own_rank() const {
  int rank = 0;
  check(MPI_Comm_rank(communicator_, &rank));
  return rank;
}

void Mailbox::post(const Letter& letter, int to) {
  is_delivered();
  Sending& sending = outbox_.emplace_back(Sending{letter});
  // Synchronous, so that its completion shows that it has been taken in. Nobody waits for that.
  check(MPI_Issend(&sending.letter, sizeof(Letter), MPI_BYTE, to, static_cast<int>(Tag::letter),
                   communicator_, &sending.request));
}

bool Mailbox::is_delivered() {
  while (!outbox_.empty() && is_complete(outbox_.front().request)) outbox_.pop_front();
  return outbox_.empty();
}

void Mailbox::send(const NDArray& array, int to, int tag) {
  const Outgoing outgoing("send", array);
  post({.tag = tag, .outline = Outline(array)}, to);
  Transfers transfers(communicator_, Tag::enclosure);
  transfers.send(outgoing.bytes, to);
  wait_until([&] { return transfers.are_complete(); });
}

NDArray Mailbox::receive(int from, int tag) {
  const std::pair key(from, tag);
  wait_ = Wait{from, tag};
  ++tickets_;
  auto next_note = std::chrono::steady_clock::now() + patience;
  bool has_told_source = false;
  wait_until([&] {
    if (!inbox_.contains(key)) serve();
    if (inbox_.contains(key) || wait_->obstacle != nullptr) return true;
    if (const auto now = std::chrono::steady_clock::now(); now > next_note && is_delivered()) {
      if (!std::exchange(has_told_source, true))
        post({.kind = Letter::Kind::waiting, .ticket = tickets_, .votes = votes_}, from);
      tell_waiters(own_rank(), tickets_);
      next_note = now + patience;
    }
    return false;
  });
  const char* obstacle = std::exchange(wait_, std::nullopt)->obstacle;
  if (!inbox_.contains(key)) {
    fail<ValueError>("receive", "rank ", own_rank(), " waits for tag ", tag, " from rank ", from,
                     ", which ", obstacle, "; give each receive a send before it");
  }
  std::optional<NDArray> array = std::move(inbox_.extract(inbox_.lower_bound(key)).mapped());
  if (!array) throw std::bad_alloc();
  return std::move(*array);
}

void Mailbox::tell_waiters(int origin, Index origins_ticket) {
  for (const auto& [rank, note] : waiters_)
    post({.kind = Letter::Kind::blocked,
          .ticket = note.ticket,
          .origin = origin,
          .origins_ticket = origins_ticket},
         rank);
}

std::optional<NDArray> Mailbox::read_enclosure(const Outline& outline, int from) const {
  Incoming incoming;
  try {
    incoming = Incoming("receive", host_array("receive", outline.shape(), outline.dtype));
  } catch (const std::bad_alloc&) {
    // The pieces must still be taken off the line. MPI calls that a truncation.
    std::size_t bytes = itemsize(outline.dtype);
    for (const Index size : outline.shape()) bytes *= size;
    for (std::size_t done = 0; done < bytes; done += most_bytes)
      MPI_Recv(nullptr, 0, MPI_BYTE, from, static_cast<int>(Tag::enclosure), communicator_,
               MPI_STATUS_IGNORE);
    return std::nullopt;
  }
  Transfers transfers(communicator_, Tag::enclosure);
  transfers.receive(incoming.bytes, from);
  transfers.wait();
  return incoming.target;
}

void Mailbox::read(const Letter& letter, int from) {
  using Kind = Letter::Kind;
  if (letter.kind == Kind::array) {
    inbox_.emplace(std::pair(from, letter.tag), read_enclosure(letter.outline, from));
  } else if (letter.kind == Kind::waiting) {
    waiters_[from] = letter;
  } else if (!wait_ || letter.ticket != tickets_ || inbox_.contains({wait_->from, wait_->tag})) {
    return;  // It is about a wait that is over.
  } else if (letter.kind == Kind::voting) {
    wait_->obstacle = "has ended, or is in a collective call";
  } else if (letter.origin != own_rank()) {
    tell_waiters(letter.origin, letter.origins_ticket);
  } else if (letter.origins_ticket == tickets_) {
    wait_->obstacle = "is waiting in turn for it";
  }
}

void Mailbox::serve() {
  for (;;) {
    int has_come = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    check(MPI_Improbe(MPI_ANY_SOURCE, static_cast<int>(Tag::letter), communicator_, &has_come,
                      &message, &status));
    if (has_come == 0) break;
    Letter letter;
    check(MPI_Mrecv(&letter, sizeof letter, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    read(letter, status.MPI_SOURCE);
    // What comes next may be large, and is better left with its sender until it is wanted.
    if (wait_ && inbox_.contains({wait_->from, wait_->tag})) return;
  }
  if (!is_voting_) return;
  // A waiter that is already past this vote must hear of the next one.
  const auto is_behind = [&](const auto& waiter) { return waiter.second.votes < votes_; };
  for (const auto& waiter : waiters_) {
    if (is_behind(waiter))
      post({.kind = Letter::Kind::voting, .ticket = waiter.second.ticket}, waiter.first);
  }
  std::erase_if(waiters_, is_behind);
}

}  // namespace ndx::mpi
