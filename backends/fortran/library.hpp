// Calls a vendor's Fortran functions.
//
// Fortran takes everything by address. On a little-endian machine the address of an Int serves for
// 32-bit and 64-bit integers alike, and that of an option for its letter, so one copy of the
// adapter serves libraries of both widths.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "fortran/vendor.hpp"

static_assert(std::endian::native == std::endian::little);

namespace ndx::fortran {

using abi::Routine;

/// What the backend's own xerbla heard on this thread.
struct Complaint {
  bool is_made = false;
  int argument = 0;
  char routine[16] = {};
};
inline constinit thread_local Complaint complaint;

namespace detail {

template <class T>
const void* address(const T& argument) {
  static_assert(!std::is_integral_v<T> || std::is_same_v<T, Int>, "pass integers as Int");
  if constexpr (std::is_pointer_v<T>) {
    return argument;
  } else {
    return &argument;
  }
}

template <std::size_t>
using Length = std::size_t;

template <class Result, std::size_t... Letters, class... Addresses>
Result invoke(Symbol symbol, std::index_sequence<Letters...>, Addresses... addresses) {
  using Function = Result (*)(Addresses..., Length<Letters>...);
  return reinterpret_cast<Function>(symbol)(addresses..., Length<Letters>{1}...);
}

}  // namespace detail

/// Passes pointers as they are and values by address, and adds each option's hidden length.
template <class Result = void, class... Arguments>
Result invoke(Symbol symbol, const Arguments&... arguments) {
  constexpr std::size_t letters = (std::size_t{std::is_enum_v<Arguments>} + ...);
  return detail::invoke<Result>(symbol, std::make_index_sequence<letters>{},
                                detail::address(arguments)...);
}

class Library {
public:
  /// Unless it works around them, the vendor's faults show.
  Library(const Vendor&, bool works_around);

  const Faults& faults() const { return faults_; }
  bool works_around() const { return works_around_; }

  /// Null if the vendor lacks the routine, or gets it wrong.
  Symbol symbol(Routine routine, abi::ScalarType type) const {
    return symbols_[static_cast<int>(routine)][static_cast<int>(type)];
  }
  const Conventions& conventions() const { return conventions_; }
  Int largest_integer() const { return conventions_.wide_integers ? INT64_MAX : INT32_MAX; }
  /// The value of an integer that the vendor wrote or returned.
  Int integer(Int raw) const {
    return conventions_.wide_integers ? raw : static_cast<std::int32_t>(raw);
  }
  /// Declines the call if the vendor would have to count that many elements, and cannot.
  void require_countable(double elements) const;
  /// Declines the call if that many copies of a vector would overrun the vendor's buffer.
  template <class T>
  void require_buffer(Int length, Int copies) const {
    // Each copy is padded to a page.
    const Int most = faults_.buffer_bytes / Int{sizeof(T)} / copies - 4096;
    if (faults_.buffer_bytes > 0 && length > most) decline_length(length);
  }

  /// Calls the routine's function for T. Throws if the vendor refuses an argument.
  template <class T, class... Arguments>
  void call(Routine routine, const Arguments&... arguments) const {
    const Symbol function = symbol(routine, abi::scalar_type_of<T>);
    enter(routine, [&] { fortran::invoke(function, arguments...); });
    if (complaint.is_made) throw_complaint();
  }

  /// The same for a function with a result, none of which checks its arguments.
  template <class T, class Result, class... Arguments>
  Result evaluate(Routine routine, const Arguments&... arguments) const {
    const Symbol function = symbol(routine, abi::scalar_type_of<T>);
    Result result{};
    enter(routine, [&] {
      if (abi::is_complex<Result> && conventions_.complex_by_pointer) {
        fortran::invoke(function, &result, arguments...);
      } else {
        result = fortran::invoke<Result>(function, arguments...);
      }
    });
    return result;
  }

  /// The same for LAPACK: adds the last argument, INFO, and returns it.
  template <class T, class... Arguments>
  Int run(Routine routine, const Arguments&... arguments) const {
    Int info = 0;
    call<T>(routine, arguments..., &info);
    return checked_info(integer(info));
  }

private:
  void enter(Routine, Body call) const;
  [[noreturn]] static void decline_length(Int length);
  [[noreturn]] static void throw_complaint();
  static Int checked_info(Int info);

  const Vendor& vendor_;
  Conventions conventions_;
  bool works_around_;
  Faults faults_;
  Symbol symbols_[abi::routine_count][abi::scalar_type_count] = {};
};

}  // namespace ndx::fortran
