// The kernels for sequences, whose members are those of abi/primitives/generation.hpp. The output
// is contiguous.
#pragma once

#include "kernels/elements/types.hpp"

namespace ndx::cuda::kernels {

/// Each thread writes this many, a block apart.
inline constexpr int sequence_run = 4;

template <class Out, class Value>
void write_sequence(Stored<Out>* out, Int count, Value value) {
  NDX_UNROLLED
  for (int d = 0; d < sequence_run; ++d) {
    const Int i = (block_number() * sequence_run + d) * block_size + thread_in_block();
    if (i < count) out[i] = convert<Out>(value(i));
  }
}

/// floor(a * b / divisor), for `a` below a divisor of at most 2^63.
NDX_OUTLINED Word wide_quotient(Word a, Word b, Word divisor) {
  Word rest = high_product(a, b), low = a * b;
  if (rest == 0) return low / divisor;
  NDX_ROLLED
  for (int bit = 0; bit < 64; ++bit) {
    rest = rest << 1 | low >> 63;
    low = low << 1 | Word{rest >= divisor};
    if (rest >= divisor) rest -= divisor;
  }
  return low;
}

template <class Value, class Out>
struct CountWholes {
  void run() const {
    write_sequence<Out>(out, count, [&](Word i) {
      const Word fraction = numerator == 0 ? 0 : wide_quotient(numerator, i, denominator);
      return static_cast<Value>(first + i * step + fraction);
    });
  }

  Stored<Out>* out;
  Int count;
  Word first, step, numerator, denominator;
};

template <class Out>
struct CountReals {
  void run() const {
    write_sequence<Out>(out, count, [&](Int i) {
      const double inner = (origin + static_cast<double>(i) * step) * scale;
      const double value = i == 0 ? first : i == count - 1 ? last : inner;
      return rounds_down != 0 ? std::floor(value) : value;
    });
  }

  Stored<Out>* out;
  Int count;
  double first, last, origin, step, scale;
  Int rounds_down;
};

}  // namespace ndx::cuda::kernels
