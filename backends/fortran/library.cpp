#include "fortran/library.hpp"

#include "fortran/symbols.hpp"

namespace ndx::fortran {

Library::Library(Vendor& vendor)
    : vendor_(vendor),
      conventions_(vendor.conventions()),
      openmp_(vendor.openmp()),
      openblas_threads_(vendor.openblas_threads()) {
  static constexpr struct {
    Routine routine;
    abi::ScalarType type;
    const char* function;
  } wanted[] = {
#define NDX_X(routine, type, function) {Routine::routine, abi::ScalarType::type, #function},
      NDX_FORTRAN_SYMBOLS(NDX_X)
#undef NDX_X
  };
  for (const auto& [routine, type, function] : wanted) {
    symbols_[static_cast<int>(routine)][static_cast<int>(type)] = vendor.find(function);
  }
}

void Library::require_countable(double elements) const {
  if (elements <= static_cast<double>(largest_integer())) return;
  throw sdk::Declined("the call needs " + std::to_string(static_cast<Int>(elements)) +
                      " elements in one array, too many for the library's 32-bit integers");
}

void Library::throw_complaint() {
  const Complaint heard = std::exchange(complaint, {});
  throw std::invalid_argument(std::string("the library's ") + heard.routine + " refused argument " +
                              std::to_string(heard.argument));
}

Int Library::checked_info(Int info) {
  if (info >= 0) return info;
  throw std::invalid_argument("the library refused argument " + std::to_string(-info));
}

}  // namespace ndx::fortran
