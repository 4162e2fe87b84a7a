/// \file
/// The primitives that make elements from a description. Their results are the same to the bit
/// everywhere, so each floating operation written here is rounded by itself, with no fused
/// multiply-add. To convert is to do as NDArray::astype does.
#pragma once

#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// Value i is `first + i * step + floor(i * numerator / denominator)`, modulo 2^64. The product
/// inside the floor is exact, and may need 128 bits.
struct WholeSequence {
  std::uint64_t first;        ///< in two's complement, if it is negative
  std::uint64_t step;         ///< likewise
  std::uint64_t numerator;    ///< less than `denominator`
  std::uint64_t denominator;  ///< from 1 to 2^63
};

/// Value i is `(origin + i * step) * scale`, except at the two ends.
struct RealSequence {
  double first;      ///< the first value, even if it is the last too
  double last;       ///< the last value
  double origin;     ///< of the others
  double step;       ///< between them, before they are scaled
  double scale;      ///< 1, or 2 where the distance between the ends would overflow
  bool rounds_down;  ///< whether the floor of every value is taken
};

/// Converts a sequence into the only output, which is a vector. There is no input.
struct Iota {
  DType dtype;          ///< of the values before they are converted: int64, uint64 or float64
  WholeSequence whole;  ///< for int64 and uint64
  RealSequence real;    ///< for float64
};

/// How random bytes become values. Each law names the members of Random that it reads.
///
/// A chunk's bytes are read in groups of 256, as little-endian words. In what follows:
/// - `next` is the next 64-bit word.
/// - `unit(w)` is the top 24 bits of a 32-bit word times 2^-24, or the top 53 of 64 times 2^-53.
/// - `positive(w)` is `(float(w >> 1) + 0.5f) * 2^-31` for 32 bits, and `unit(w) + 2^-54` for 64.
/// - `below(n)` is the high half of `next * n`, drawn again while the low half is below 2^64 mod n.
/// - log, exp, sin and cos are the series in ndx/sdk/portable_math.hpp.
///
/// The first four laws take a floating or complex output, whose parts count as two elements. They
/// work in double on 64-bit words if the parts are float64, and otherwise in float on 32-bit words.
/// A standard value x becomes `x * scale + shift`, kept between `least` and `most`.
enum class Law : std::int32_t {
  uniform,  ///< x is `unit` of each word.
  /// Word i of a group's first half gives `r = sqrt(-2 * log(positive(w)))`, and word i of its
  /// second half, t, gives `a = (unit(t) - 0.5) * (pi / 2)`. Bit 0 of t negates r. The two words'
  /// values are `r * cos(a)` and `r * sin(a)`, exchanged if bit 1 of t is set.
  normal,
  /// As normal, but in order each x beyond 2 in magnitude is replaced, as often as it takes, by the
  /// next of the normal values that follow the chunk's first 1024.
  truncated_normal,
  lognormal,  ///< The exp of what normal gives.
  bernoulli,  ///< 1 if `unit(next) < p`, and otherwise 0.
  /// The successes in `count` trials, at most 10^12, of chance `p`. The values take their words one
  /// after another, as ndx/sdk/binomial.hpp does.
  binomial,
  /// `low + below(count)`, where `count` is at least 1. Up to a `count` of 2^28, value i is instead
  /// `low` plus the high half of 32-bit word i times `count`; only where the low half is less than
  /// 2^32 mod `count` is `below` used, in order, on the bytes after the chunk's first 4096.
  integers,
  bits,  ///< The bytes themselves, for an integer output.
  /// An index into the weights: the first at which their running sum, added from the first on, is
  /// at least `positive(next)` times the whole sum. Some weight is above 0, or the output is empty.
  weighted,
  /// Distinct numbers below `count`, which is at least the output's size. In the list of them all,
  /// item i is exchanged with item `i + below(count - i)` and is then value i. All is one chunk.
  distinct,
  /// Distinct indices of weights above 0, of which there are enough: those with the least
  /// `-log(positive(next)) / weight`, the least first and the earlier among equals. Every weight
  /// takes a word, even 0. All is one chunk.
  weighted_distinct,
  /// `scale` times a matrix with orthonormal rows or columns. The output is floating, and has its
  /// rows along the first of two axes or more. It is made in double from standard normal values, as
  /// ndx's core/cpu/generation/orthogonal.cpp does.
  orthogonal,
  /// `scale` times a gamma value of shape `p`. The values of this law and the next two take their
  /// words one after another, as ndx/sdk/gamma.hpp does, and are made in double.
  gamma,
  beta,    ///< Of the shapes `p` and `shift`.
  poisson  ///< Of mean `p`, which is at most 10^12.
};

/// Converts random values into the only output, in C order. They are cut into chunks of 1024.
/// The bytes of chunk c are the blocks of Philox4x32-10 with the key (`key[0]`, `key[1]`) and the
/// counter (b, c's low word, c's high word, `key[2]`), for b from 0 on, which carries into c.
///
/// Only the two weighted laws have an input: a float64 vector of finite numbers that are at least
/// 0. The weights are these, with each that is above 0 divided by `scale`.
struct Random {
  Law law;                    ///< which says what else counts
  std::uint32_t key[3] = {};  ///< sets this call of a generator apart from all others
  double scale = 1;  ///< converted to float first by a law that works in it, as are the next 3
  double shift = 0;  ///< added after scaling
  double least = 0;  ///< may be minus infinity
  double most = 0;   ///< may be infinity
  double p = 0;      ///< a chance, a shape or a mean
  Int low = 0;       ///< the least integer; the greatest is an int64 too
  std::uint64_t count = 0;  ///< of trials, of integers or of items
};

}  // namespace ndx::abi
