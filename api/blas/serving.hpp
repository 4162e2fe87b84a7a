// Sends a call to the current backend. The ABI's structs list their members in Fortran's order, so
// one template serves them all. What no backend may have goes to netlib's own routine, which also
// reports an illegal argument, through the loader, to whichever xerbla_ the program has.
#pragma once

#include <array>
#include <bit>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <tuple>

#include "contract.hpp"
#include "runtime/call.hpp"

namespace ndx::drop_in {

// Fortran takes the length of each letter last, and no routine has more than four.
#define NDX_X(routine, T, name)                                                            \
  Result<Routine::routine, T> netlib_##name##_(                                            \
      BOOST_PP_ENUM_PARAMS(NDX_FORTRAN_COUNT(routine), void* a), std::size_t, std::size_t, \
      std::size_t, std::size_t);
extern "C" {
NDX_BLAS_SYMBOLS(NDX_X)
}
#undef NDX_X

/// The addresses of a routine's arguments.
template <Routine id>
using Addresses = std::array<void*, signature_of(id).size()>;

template <class Netlib, std::size_t count>
auto call_netlib(Netlib* routine, const std::array<void*, count>& given) {
  return std::apply([&](auto... each) { return routine(each..., 1, 1, 1, 1); }, given);
}

/// A Fortran argument, which converts to the member that it initialises.
template <class T, bool is_real>
struct Argument {
  operator Int() const { return *static_cast<std::int32_t*>(address); }
  operator double() const { return *static_cast<abi::Real<T>*>(address); }
  operator abi::Number() const {
    return abi::Number::of(*static_cast<std::conditional_t<is_real, abi::Real<T>, T>*>(address));
  }
  operator void*() const { return address; }
  operator const void*() const { return address; }
  template <class Letter>
  requires std::is_enum_v<Letter>
  operator Letter() const {
    return static_cast<Letter>(*static_cast<unsigned char*>(address) & ~('a' - 'A'));
  }

  void* address;
};

/// A BLAS routine has no way to fail, and a program must not go on with what was not computed.
[[noreturn]] void end_program(const std::exception&);

/// Whether a backend has taken the call.
template <Routine id, class T>
bool serve(const abi::Arguments<id>& arguments) noexcept {
  constexpr DType dtype = dtype_of<T>;
  if (!suits_a_backend<id, T>(arguments)) return false;
  try {
    const Backend current = backend();
    // Asking would cost a small call a tenth of its time.
    const Int largest = largest_number(arguments);
    if (largest > 32 && largest > runtime::largest_size(current, id, dtype)) return false;
    runtime::call<id>(current, dtype, arguments);
    return true;
  } catch (const std::exception& error) {
    end_program(error);
  }
}

/// Gives `otherwise()` if the call is none for a backend.
template <Routine id, class T, class Otherwise>
[[gnu::always_inline]] inline Result<id, T> run(const Addresses<id>& given, Otherwise otherwise) {
  using enum Routine;
  using Returned = Result<id, T>;
  const auto serves = [&]<std::size_t... places>(std::index_sequence<places...>, auto... more) {
    return serve<id, T>({Argument<T, signature_of(id)[places] == 'r'>{given[places]}..., more...});
  };
  constexpr auto all = std::make_index_sequence<signature_of(id).size()>();
  if constexpr (is_among<id, rotg, rotmg>) {
    // They take a few numbers, and return more of their work than the ABI's do.
  } else if constexpr (id == rotm) {
    double parameters[5];
    std::copy_n(static_cast<T*>(given[5]), 5, parameters);
    if (serves(std::make_index_sequence<5>(), +parameters)) return;
  } else if constexpr (id == iamax) {
    if (Int place; serves(all, &place)) return static_cast<Returned>(place + 1);
  } else if constexpr (is_among<id, nrm2, asum>) {
    if (double size; serves(all, &size)) return static_cast<Returned>(size);
  } else if constexpr (!std::is_void_v<Returned>) {
    if (abi::Number sum; serves(all, &sum))
      return std::bit_cast<Returned>(sum.as<std::conditional_t<id == dsdot, double, T>>());
  } else {
    if (serves(all)) return;
  }
  return otherwise();
}

}  // namespace ndx::drop_in
