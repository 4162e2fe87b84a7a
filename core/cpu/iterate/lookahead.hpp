// A processor prefetches long runs by itself, but loses its way in the short ones of a tile, and
// rests while a loop computes. Asking for the next tile, a little at a time, keeps the memory busy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "array/blocks.hpp"
#include "base/shapes.hpp"

namespace ndx::cpu {

/// Asks for `bytes` bytes that start `distance` past `place`, and may lie beyond its array.
inline void prefetch(const void* place, Index distance, Index bytes) {
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(place) + distance;
  for (Index offset = 0; offset < bytes; offset += cache_line)
    __builtin_prefetch(
        reinterpret_cast<void*>(first + offset));  // NOLINT(performance-no-int-to-ptr)
}

class Lookahead {
public:
  /// A side of a tile: its elements, and the bytes from one to the next.
  struct Side {
    Index size;
    Index stride;
  };

  /// Aims at a tile, which `portions` calls of advance() will fetch if it is worth fetching.
  void aim(const std::byte* corner, Side down, Side across, Index portions) {
    if (down.stride == 0) down.size = 1;
    if (across.stride == 0) across.size = 1;
    if (across.size == 1 || (down.size > 1 && down.stride < across.stride)) std::swap(down, across);
    runs_ = 0;
    if (across.stride <= 0 || across.stride > cache_line) return;
    run_ = corner;
    run_bytes_ = across.size * across.stride;
    runs_ = down.size;
    if (down.stride == run_bytes_) run_bytes_ *= std::exchange(runs_, 1);
    pitch_ = down.stride;
    done_ = 0;
    portion_ = divide_up(runs_ * divide_up(run_bytes_, cache_line), portions) * cache_line;
  }

  void advance() {
    for (Index left = runs_ > 0 ? portion_ : 0; left > 0 && runs_ > 0;) {
      for (const Index end = std::min(run_bytes_, done_ + left); done_ < end; done_ += cache_line) {
        __builtin_prefetch(run_ + done_, 0, 2);
        left -= cache_line;
      }
      if (done_ < run_bytes_) return;
      // A run that starts inside a line ends in one more.
      __builtin_prefetch(run_ + run_bytes_ - 1, 0, 2);
      done_ = 0;
      if (--runs_ > 0) run_ += pitch_;
    }
  }

private:
  const std::byte* run_;
  Index run_bytes_;
  Index runs_;
  Index pitch_;
  Index done_;
  Index portion_;
};

}  // namespace ndx::cpu
