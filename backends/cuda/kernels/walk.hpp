// Index arithmetic: from the number of an element to its offsets in several strided arrays.
#pragma once

#include "kernels/thread.hpp"

namespace ndx::cuda::kernels {

/// Divides by multiplying, after Granlund and Montgomery. Index is a signed type of 32 or 64 bits,
/// and neither number is negative.
struct Divisor {
#ifndef __CUDACC_RTC__
  Divisor() = default;
  Divisor(Int divisor, int index_bits)
      : size(divisor), shift(divisor > 1 ? std::bit_width(static_cast<Word>(divisor - 1)) : 0) {
    const Word excess = (Word{1} << shift) - size;
    if (divisor > 0) multiplier = static_cast<Word>((__uint128_t{excess} << index_bits) / size) + 1;
  }
#endif

  template <class Index>
  Index quotient(Index n) const {
    if constexpr (sizeof(Index) == 4) {
      const auto low = static_cast<std::uint32_t>(n);
      const Word product = Word{low} * static_cast<std::uint32_t>(multiplier);
      return static_cast<Index>((static_cast<std::uint32_t>(product >> 32) + low) >> shift);
    } else {
      return static_cast<Index>((high_product(n, multiplier) + n) >> shift);
    }
  }

  Int size = 1;
  Int shift = 0;
  Word multiplier = 1;
};

/// The elements of `count` arrays of one shape, numbered so that axis 0 is the fastest. Index holds
/// every number and every offset.
template <class IndexType, int rank, int count>
struct Walk {
  using Index = IndexType;
  using Offsets = Several<Index, count>;

  Offsets at(Index number) const {
    Offsets offsets{};
    NDX_UNROLLED
    for (int axis = 0; axis < rank; ++axis) {
      const Index rest = axis + 1 < rank ? axes[axis].length.quotient(number) : 0;
      const Index position = number - rest * static_cast<Index>(axes[axis].length.size);
      NDX_UNROLLED
      for (int k = 0; k < count; ++k)
        offsets.at[k] += position * static_cast<Index>(axes[axis].strides[k]);
      number = rest;
    }
    return offsets;
  }

  struct Axis {
    Divisor length;
    Int strides[count];
  };
  Int size;
  Axis axes[rank];
};

/// How many of the numbers from 0 to `count` pass a test that holds only up to some point.
template <class Test>
Int count_while(Int count, Test holds) {
  Int first = 0;
  NDX_ROLLED
  while (count > 0) {
    const Int half = count / 2;
    const bool goes_on = holds(first + half);
    first += goes_on ? half + 1 : 0;
    count = goes_on ? count - half - 1 : half;
  }
  return first;
}

}  // namespace ndx::cuda::kernels
