// Philox4x32-10, and the loops that turn its words into real numbers. docs/reference/random.md
// describes the layout of the counter, which is a promise to users.
#pragma once

#include <array>
#include <cstdint>

#include "ndx/shape.hpp"

namespace ndx::kernels {

/// The loops below work on whole groups of this many bytes.
inline constexpr Index random_group_bytes = 256;

/// The endless random bytes that belong to one chunk of one call.
class RandomBytes {
public:
  RandomBytes(const std::uint32_t (&key)[3], Index chunk)
      : key_(std::to_array(key)), chunk_(chunk) {}

  /// Writes the next groups.
  void read(void* to, Index groups);
  /// Passes over them.
  void skip(Index groups) {
    block_ += static_cast<std::uint32_t>(groups * random_group_bytes / 16);
  }

  /// The next word of the group in hand, which is replaced by the next when it runs out.
  std::uint64_t next() {
    if (used_ == held_.size()) {
      read(held_.data(), 1);
      used_ = 0;
    }
    return held_[used_++];
  }

  /// Evenly from 0 up to but without `bound`, by Lemire's method.
  std::uint64_t below(std::uint64_t bound) {
    __uint128_t product = __uint128_t{next()} * bound;
    if (static_cast<std::uint64_t>(product) < bound) {
      const std::uint64_t surplus = -bound % bound;
      while (static_cast<std::uint64_t>(product) < surplus) product = __uint128_t{next()} * bound;
    }
    return static_cast<std::uint64_t>(product >> 64);
  }

private:
  std::array<std::uint32_t, 3> key_;  // Philox's key, and the counter's last word
  Index chunk_;
  std::uint32_t block_ = 0;
  std::array<std::uint64_t, random_group_bytes / 8> held_;
  std::size_t used_ = held_.size();
};

/// value * scale + shift, kept between `least` and `most`.
template <class T>
struct Rescaling {
  T scale;
  T shift;
  T least;
  T most;
};

/// Each works in place on whole groups of float or double. The first two start from random bytes.
template <class T>
struct RandomLoops {
  void (*uniform)(T*, Index count);
  void (*normal)(T*, Index count);
  void (*rescale)(T*, Index count, Rescaling<T>);
  void (*exponentiate)(T*, Index count);
};

template <class T>
const RandomLoops<T>& random_loops();

}  // namespace ndx::kernels
