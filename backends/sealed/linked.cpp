// What a backend needs when its vendor's archives are linked into it.
#include "sealed/linked.hpp"

#include <algorithm>
#include <cstdint>

#include "fortran/library.hpp"
#include "fortran/symbols.hpp"

extern "C" {
#define NDX_X(routine, type, function) void function##_();
NDX_FORTRAN_SYMBOLS(NDX_X)
#undef NDX_X
void ilaver_(std::int32_t* major, std::int32_t* minor, std::int32_t* patch);

/// Replaces the vendor's error handler, which prints and may end the process.
void xerbla_(const char* routine, const std::int32_t* argument, std::size_t length) {
  ndx::fortran::Complaint& complaint = ndx::fortran::complaint;
  complaint = {};
  complaint.is_made = true;
  complaint.argument = *argument;
  // A caller in C passes the length as an int, leaving the upper half undefined.
  const std::size_t kept =
      std::min<std::size_t>(static_cast<std::uint32_t>(length), sizeof complaint.routine - 1);
  for (std::size_t i = 0; i < kept && routine[i] > ' '; ++i) complaint.routine[i] = routine[i];
}
}

namespace ndx::fortran {

Symbol LinkedVendor::find(std::string_view name) const {
  static constexpr struct {
    std::string_view name;
    Symbol symbol;
  } linked[] = {
#define NDX_X(routine, type, function) {#function, function##_},
      NDX_FORTRAN_SYMBOLS(NDX_X)
#undef NDX_X
  };
  for (const auto& entry : linked) {
    if (entry.name == name) return entry.symbol;
  }
  return nullptr;
}

std::string LinkedVendor::lapack_version() {
  std::int32_t major = 0, minor = 0, patch = 0;
  ilaver_(&major, &minor, &patch);
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch);
}

}  // namespace ndx::fortran
