// The scratch arrays that LAPACK wants from its caller.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "fortran/library.hpp"

namespace ndx::fortran {

/// Uninitialised room for at least one T.
template <class T>
class Scratch {
public:
  explicit Scratch(Int count)
      : memory_(new std::byte[static_cast<std::size_t>(std::max<Int>(count, 1)) * sizeof(T)]) {}
  T* data() const { return reinterpret_cast<T*>(memory_.get()); }

private:
  std::unique_ptr<std::byte[]> memory_;
};

/// Turns `count` one-based indices, written in the vendor's width, into zero-based Ints in place.
inline void import_indices(const Library& library, Int* indices, Int count) {
  const Int width = library.conventions().wide_integers ? 8 : 4;
  for (Int i = count - 1; i >= 0; --i) {
    Int index = 0;
    std::memcpy(&index, reinterpret_cast<const std::byte*>(indices) + i * width, width);
    indices[i] = index - 1;
  }
}

/// A one-based copy of the indices, in the vendor's width.
inline Scratch<Int> export_indices(const Library& library, const Int* indices, Int count) {
  const Int width = library.conventions().wide_integers ? 8 : 4;
  Scratch<Int> copy(count);
  for (Int i = 0; i < count; ++i) {
    const Int index = indices[i] + 1;
    std::memcpy(reinterpret_cast<std::byte*>(copy.data()) + i * width, &index, width);
  }
  return copy;
}

/// WORK, RWORK and IWORK, and their lengths.
template <class T>
struct Work {
  T* values;
  Int length;
  abi::Real<T>* reals;
  Int real_length;
  Int* integers;
  Int integer_length;
};

/// The least lengths of RWORK and IWORK, for a routine whose query does not give them.
struct LeastWork {
  Int reals = 0;
  Int integers = 0;
};

/// Calls `routine(work)` to ask for the lengths, and again with arrays that long. Returns its info.
template <class T, class Function>
Int with_work(const Library& library, LeastWork least, const Function& routine) {
  using Real = abi::Real<T>;
  const auto length_in = [&](Real answer) {
    // A float may hold a large length rounded down.
    const double length = std::floor(answer * (1.0 + std::numeric_limits<Real>::epsilon()));
    library.require_countable(length);
    return std::max<Int>(static_cast<Int>(length), 1);
  };
  T value{};
  Real real{};
  Int integer = 0;
  routine(Work<T>{&value, -1, &real, -1, &integer, -1});

  const Int length = length_in(std::real(value));
  const Int real_length = std::max(length_in(real), least.reals);
  const Int integer_length = std::max({library.integer(integer), least.integers, Int{1}});
  const Scratch<T> values(length);
  const Scratch<Real> reals(abi::is_complex<T> ? real_length : 0);
  const Scratch<Int> integers(integer_length);
  return routine(
      Work<T>{values.data(), length, reals.data(), real_length, integers.data(), integer_length});
}

}  // namespace ndx::fortran
