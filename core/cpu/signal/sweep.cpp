#include "cpu/signal/sweep.hpp"

#include <algorithm>

#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"

namespace ndx::cpu {

int threads_for_transform(DType real, Index points) {
  return threads_for(points * itemsize(real) * 4);
}

void sweep_lines(DType real, const kernels::FourierJob& job, const LoopNest& lines,
                 const void* from, void* to) {
  using kernels::most_bundles;
  const Index count = lines.count_from(0), lanes = lanes_of(real),
              bytes = kernels::bundle_bytes(job.points);
  const LoopAxis& inner = lines[0];
  // Lines that stand side by side are taken several cache lines at a time, as far as the cache
  // allows.
  const bool are_neighbours = inner.strides[0] <= 2 || inner.strides[1] <= 2;
  const Index bundles =
      are_neighbours
          ? std::clamp<Index>(std::min((384 << 10) / bytes - 1, count / lanes / 4), 1, most_bundles)
          : 1;
  const Index tile = bundles * lanes, tiles = divide_up(count, tile);
  const auto transform = kernels::fourier_kernels(real).lines;
  const auto threads =
      static_cast<int>(std::min<Index>(threads_for_transform(real, count * job.points), tiles));
  parallel_for(tiles, threads, [&](Index begin, Index end) {
    Scratch scratch((bundles + 1) * bytes);
    std::byte* const room = scratch.take((bundles + 1) * bytes);
    Offsets at;
    Index left = 0;  // along the inner axis
    for (Index first = begin * tile; first < std::min(end * tile, count); first += tile) {
      Index offsets[2][most_bundles * lanes_of(DType::float32)];
      const Index taken = std::min(tile, count - first), used = divide_up(taken, lanes);
      for (Index k = 0; k < used * lanes; ++k) {
        // Lanes that are left over repeat the last line.
        if (k < taken && left-- > 0) {
          at[0] += inner.strides[0], at[1] += inner.strides[1];
        } else if (k < taken) {
          lines.locate(0, first + k, at);
          left = inner.size - 1 - (first + k) % inner.size;
        }
        offsets[0][k] = at[0], offsets[1][k] = at[1];
      }
      transform(job, from, offsets[0], to, offsets[1], first, used, room);
    }
  });
}

void sweep_lines(DType real, const kernels::FourierJob& job, Index count, const void* from,
                 Index from_pitch, void* to, Index to_pitch) {
  LoopNest lines(2);
  Index* const strides = lines.add_outer_axis(count);
  strides[0] = from_pitch, strides[1] = to_pitch;
  lines.merge();
  sweep_lines(real, job, lines, from, to);
}

}  // namespace ndx::cpu
