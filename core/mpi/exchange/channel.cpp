#include "mpi/exchange/channel.hpp"

#include <exception>
#include <functional>

#include "base/message.hpp"
#include "mpi/exchange/failure.hpp"
#include "mpi/exchange/transfers.hpp"

namespace ndx::mpi {
namespace {

/// The fields of a vote, of which the greatest wins. A rank stands as the size less its number, or
/// else 0.
enum Field { digest, inverse_digest, failed_rank, left_rank };

}  // namespace

Terms terms_of(const NDArray& array, std::string options) {
  return {text(array.dtype()), text(array.shape()), std::move(options)};
}

Channel::Channel(MPI_Comm own) : communicator(own), mail(own) {
  check(MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(own, &rank));
  check(MPI_Comm_size(own, &size));
}

int Channel::begin_vote(const Vote& vote) {
  vote_ = vote;
  mail.begin_vote();
  return MPI_Iallreduce(MPI_IN_PLACE, vote_.data(), std::tuple_size_v<Vote>, MPI_UINT64_T, MPI_MAX,
                        communicator, &request_);
}

void Channel::agree(std::string_view operation, FunctionRef<Terms()> prepare) {
  require_open(operation);
  Terms terms;
  std::exception_ptr failure;
  std::uint64_t own = 0;
  try {
    terms = prepare();
    own = std::hash<std::string>()(
        text(operation, '\n', terms.dtype, '\n', terms.shape, '\n', terms.options));
  } catch (...) {
    failure = std::current_exception();
  }
  require_open(operation);  // A program's function may have made calls of its own.
  check(begin_vote({own, ~own, failure ? static_cast<std::uint64_t>(size - rank) : 0, 0}));
  wait_until([&] { return is_complete(request_); });
  mail.end_vote();
  if (vote_[left_rank] != 0) {
    leaver_ = size - static_cast<int>(vote_[left_rank]);
    stage_ = Stage::flushing;
    require_open(operation);
  }
  if (vote_[failed_rank] != 0)
    spread_failure(communicator, size - static_cast<int>(vote_[failed_rank]), failure);
  if (vote_[digest] != ~vote_[inverse_digest]) refuse_mismatch(operation, terms);
}

void Channel::together(std::string_view operation, FunctionRef<void()> prepare) {
  agree(operation, [&] { return prepare(), Terms(); });
}

void Channel::refuse_mismatch(std::string_view operation, const Terms& terms) const {
  const auto compare = [&]<class Exception>(std::type_identity<Exception>, const char* verb,
                                            const std::string& own, const char* remedy) {
    const std::string first = broadcast_text(communicator, own, 0);
    int other = own != first ? rank : size;
    check(MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, communicator));
    if (other == size) return;
    fail<Exception>(operation, "rank 0 ", verb, first, ", but rank ", other, ' ', verb,
                    broadcast_text(communicator, own, other), "; ", remedy);
  };
  constexpr const char* give = "every rank must give the same";
  compare(std::type_identity<ValueError>(), "is in ", std::string(operation),
          "every rank must make the same calls in the same order");
  compare(std::type_identity<DTypeError>(), "has ", terms.dtype, give);
  compare(std::type_identity<ShapeError>(), "has shape ", terms.shape, give);
  compare(std::type_identity<ValueError>(), "has ", terms.options, give);
  fail<BackendError>(operation, "the ranks' votes differ; run the same build of ndx on all");
}

void Channel::require_open(std::string_view operation) const {
  if (stage_ == Stage::open) return;
  fail<ValueError>(operation, "rank ", leaver_.value_or(rank),
                   " has ended or dropped the group, which can be used no more; ",
                   "every rank must make the same calls");
}

void Channel::require_rank(std::string_view operation, std::string_view role, int number) const {
  require_open(operation);
  if (number < 0 || number >= size)
    fail<ValueError>(operation, role, " is ", number, "; give a rank from 0 to ", size - 1);
}

void Channel::leave() noexcept {
  if (stage_ != Stage::open) return;
  stage_ = Stage::leaving;
  begin_vote({0, 0, 0, static_cast<std::uint64_t>(size - rank)});
}

bool Channel::serve() {
  mail.serve();
  if (stage_ == Stage::leaving && is_complete(request_)) {
    mail.end_vote();
    stage_ = Stage::flushing;
  }
  if (stage_ == Stage::flushing && mail.is_delivered()) {
    check(MPI_Ibarrier(communicator, &request_));
    stage_ = Stage::meeting;
  }
  if (stage_ != Stage::meeting || !is_complete(request_)) return false;
  for (const auto& grid : grids) release_grid(grid.second);
  check(MPI_Comm_free(&communicator));
  stage_ = Stage::closed;
  return true;
}

}  // namespace ndx::mpi
