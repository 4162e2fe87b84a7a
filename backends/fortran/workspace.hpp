// The scratch arrays that LAPACK wants from its caller.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <new>

#include "fortran/library.hpp"

namespace ndx::fortran {

/// Uninitialised room for at least one T.
template <class T>
class Scratch {
public:
  explicit Scratch(Int count) {
    const std::size_t bytes = static_cast<std::size_t>(std::max<Int>(count, 1)) * sizeof(T);
    memory_.reset(new (std::nothrow) std::byte[bytes]);
    if (memory_) return;
    host().release_memory();
    memory_.reset(new std::byte[bytes]);
  }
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

/// The sizes of a problem whose matrix may be very long and thin.
struct Sides {
  Int shortest = 0;
  Int longest = 0;
  Int blocked = 0;  ///< the side that blocked code multiplies by its block size
  Int extra = 0;    ///< what the routine needs beyond the longest side and a few squares
};

/// What a routine's query does not tell.
struct WorkNeeds {
  Sides sides;
  Int reals = 0;     ///< the least length of RWORK
  Int integers = 0;  ///< and of IWORK
};

/// The length of WORK for a very long side. A query multiplies that by a block size, which may
/// overflow, or be many times the matrix; LAPACK takes less, and then uses smaller blocks.
inline double length_for_long_side(const Library& library, const Sides& sides, double answer) {
  const auto shortest = static_cast<double>(sides.shortest);
  const auto longest = static_cast<double>(sides.longest);
  constexpr double block = 32;
  if (shortest > block) library.require_countable(block * static_cast<double>(sides.blocked));
  // This covers the least that LAPACK's documentation asks for, in each of the routines.
  const double least =
      longest + static_cast<double>(sides.extra) + shortest * (5 * shortest + 400) + 5000;
  const auto countable = static_cast<double>(library.largest_integer());
  return std::max(least, std::min({answer, shortest * longest, countable / 2}));
}

/// Calls `routine(work)` to ask for the lengths, and again with arrays that long. Returns its info.
template <class T, class Function>
Int with_work(const Library& library, const WorkNeeds& needs, const Function& routine) {
  using Real = abi::Real<T>;
  const auto length_in = [&](Real answer, const Sides& sides = {}) {
    // A float may hold a large length rounded down.
    double length = std::floor(answer * (1.0 + std::numeric_limits<Real>::epsilon()));
    if (sides.longest > Int{1} << 22) length = length_for_long_side(library, sides, length);
    library.require_countable(length);
    return std::max<Int>(static_cast<Int>(length), 1);
  };
  T value{};
  Real real{};
  Int integer = 0;
  routine(Work<T>{&value, -1, &real, -1, &integer, -1});

  const Int length = length_in(std::real(value), needs.sides);
  const Int real_length = std::max(length_in(real), needs.reals);
  const Int integer_length = std::max({library.integer(integer), needs.integers, Int{1}});
  const Scratch<T> values(length);
  const Scratch<Real> reals(abi::is_complex<T> ? real_length : 0);
  const Scratch<Int> integers(integer_length);
  return routine(
      Work<T>{values.data(), length, reals.data(), real_length, integers.data(), integer_length});
}

}  // namespace ndx::fortran
