#include "fortran/library.hpp"

#include "fortran/deep_stack.hpp"
#include "fortran/symbols.hpp"

namespace ndx::fortran {
namespace {

/// Whether OpenBLAS builds the routine on axpy.
bool uses_axpy(Routine routine) {
  const abi::Group group = abi::info_of(routine).group;
  return routine == Routine::axpy || group == abi::Group::lapack ||
         (group == abi::Group::level2 && routine != Routine::gemv);
}

}  // namespace

Library::Library(const Vendor& vendor, bool works_around)
    : vendor_(vendor),
      conventions_(vendor.conventions()),
      works_around_(works_around),
      faults_(works_around ? vendor.faults() : Faults{}) {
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
    if (faults_.overruns_caxpy && type == abi::ScalarType::complex64 && uses_axpy(routine))
      continue;
    symbols_[static_cast<int>(routine)][static_cast<int>(type)] = vendor.find(function);
  }
}

void Library::require_countable(double elements) const {
  if (elements <= static_cast<double>(largest_integer())) return;
  throw sdk::Declined("the call needs " + std::to_string(static_cast<Int>(elements)) +
                      " elements in one array, too many for the library's 32-bit integers");
}

void Library::enter(Routine routine, Body call) const {
  on_deep_stack([&] { vendor_.run(abi::info_of(routine).group, call); });
}

void Library::decline_length(Int length) {
  throw sdk::Declined("a vector of " + std::to_string(length) +
                      " elements would overrun the library's buffer");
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
