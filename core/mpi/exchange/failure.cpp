#include "mpi/exchange/failure.hpp"

#include <new>

#include "base/message.hpp"
#include "mpi/exchange/transfers.hpp"

namespace ndx::mpi {
namespace {

struct Failure {
  int kind = -1;  // a position in `kinds`, or none of them
  int system_code = 0;
};

struct Kind {
  bool (*matches)(const std::exception&);
  std::exception_ptr (*make)(const std::string& message, int system_code);
};

template <class T>
constexpr Kind kind = {
    [](const std::exception& error) { return dynamic_cast<const T*>(&error) != nullptr; },
    []([[maybe_unused]] const std::string& message, [[maybe_unused]] int system_code) {
      if constexpr (std::is_same_v<T, std::bad_alloc>) {
        return std::make_exception_ptr(T());
      } else {
        T error(message);
        if constexpr (std::is_same_v<T, IoError>) error.system_code = system_code;
        return std::make_exception_ptr(error);
      }
    }};

/// Each comes before its base.
constexpr Kind kinds[] = {kind<ShapeError>,    kind<AxisError>,     kind<IndexError>,
                          kind<DTypeError>,    kind<OverflowError>, kind<ValueError>,
                          kind<LinAlgError>,   kind<BackendError>,  kind<IoError>,
                          kind<std::bad_alloc>};

}  // namespace

void spread_failure(MPI_Comm communicator, int failed_rank, const std::exception_ptr& own) {
  Failure failure;
  std::string message = "the program's function threw";
  try {
    if (own) std::rethrow_exception(own);
  } catch (const std::exception& error) {
    message = error.what();
    for (int k = std::ssize(kinds); k-- > 0;)
      failure.kind = kinds[k].matches(error) ? k : failure.kind;
    if (const auto* io = dynamic_cast<const IoError*>(&error))
      failure.system_code = io->system_code;
  } catch (...) {  // It has no message.
  }
  broadcast_value(communicator, failure, failed_rank);
  message =
      text(broadcast_text(communicator, message, failed_rank), " (on rank ", failed_rank, ')');
  if (own) std::rethrow_exception(own);
  if (failure.kind < 0) throw Error(message);
  std::rethrow_exception(kinds[failure.kind].make(message, failure.system_code));
}

}  // namespace ndx::mpi
