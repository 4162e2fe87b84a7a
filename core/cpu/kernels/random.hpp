// Philox4x32-10, and the loops that turn its words into real numbers. docs/random.md describes the
// layout of the counter, which is a promise to users.
#pragma once

#include <array>
#include <cstdint>

#include "ndx/shape.hpp"

namespace ndx::detail {

/// What sets one call of a generator apart from all others.
struct DrawKey {
  std::array<std::uint32_t, 4> words;  // Philox's key, the counter's last word, and a spare
};

}  // namespace ndx::detail

namespace ndx::kernels {

using detail::DrawKey;

DrawKey draw_key(std::uint64_t seed, std::uint64_t stream, std::uint64_t call);

/// The loops below work on whole groups of this many bytes.
inline constexpr Index random_group_bytes = 256;

/// The endless random bytes that belong to one chunk of one call.
class RandomBytes {
public:
  RandomBytes(const DrawKey& key, Index chunk) : key_(key), chunk_(chunk) {}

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
  DrawKey key_;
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
