// The kernels that write a formula's value for every element. Their walks go through the inputs
// and then the output.
#pragma once

#include "kernels/formula.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

/// The walk counts whole packs. `tail` elements follow them, if it has one axis.
template <class Formula, class Out, class Packing, class Walk>
struct Map {
  using Index = typename Walk::Index;
  using Inputs = typename Formula::Inputs;

  template <class Taken>
  void write(const typename Walk::Offsets* places, Int wanted) const {
    evaluate<Taken>(formula, Inputs{}, inputs, places, [&](int d, const auto& values) {
      Pack<Taken, Out> pack;
      NDX_UNROLLED
      for (int j = 0; j < Taken::width; ++j) pack.at[j] = convert<Out>(values.at[j]);
      if (d * block_size < wanted) store_pack<Taken, Out>(out + places[d].at[Inputs::count], pack);
    });
  }

  void run() const {
    const auto size = static_cast<Index>(walk.size);
    const Index first =
        static_cast<Index>(block_number()) * (block_size * Packing::depth) + thread_in_block();
    typename Walk::Offsets places[Packing::depth];
    if (first < size) {
      NDX_UNROLLED
      for (int d = 0; d < Packing::depth; ++d)
        places[d] = walk.at(first + d * block_size < size ? first + d * block_size : first);
      write<Packing>(places, size - first);
    }
    if (Packing::width > 1 && first < tail) {
      places[0] = within_pack<Packing>(walk.at(size), static_cast<int>(first));
      write<Singly>(places, 1);
    }
  }

  Formula formula;
  Addresses<Formula> inputs;
  Stored<Out>* out;
  Walk walk;
  Int tail;
};

inline constexpr int tile_side = 32;

/// For an output that is fastest along x, and inputs that are along y. Those with a bit in `turned`
/// pass through shared memory, so that every access to the card's is coalesced. A block takes a
/// square tile; the walk counts the tiles, and has two more arrays: the x and the y of the corner.
template <class Formula, class Out, unsigned turned, class Walk>
struct MapTiles {
  using Index = typename Walk::Index;
  static constexpr int count = Formula::Inputs::count;
  static constexpr int rows = block_size / tile_side, depth = tile_side / rows;

  /// Places beyond the array's edge give way to the last one.
  Index offset(const typename Walk::Offsets& corner, int k, int x, int y) const {
    const Index last_x = static_cast<Index>(width) - 1 - corner.at[count + 1];
    const Index last_y = static_cast<Index>(height) - 1 - corner.at[count + 2];
    return corner.at[k] + (x < last_x ? x : last_x) * static_cast<Index>(x_strides[k]) +
           (y < last_y ? y : last_y) * static_cast<Index>(y_strides[k]);
  }

  template <class In>
  auto load(const typename Walk::Offsets& corner, int lane, int row) const {
    using T = Stored<typename In::Type>;
    constexpr bool is_turned = (turned >> In::number & 1) != 0;
    const auto* from = static_cast<const T*>(inputs.at[In::number]);
    Several<T, depth> values;
    NDX_UNROLLED
    for (int d = 0; d < depth; ++d) {
      const int line = row + d * rows;
      values.at[d] =
          from[offset(corner, In::number, is_turned ? line : lane, is_turned ? lane : line)];
    }
    if constexpr (is_turned) {
      NDX_SHARED T tile[tile_side][tile_side + 1];
      NDX_UNROLLED
      for (int d = 0; d < depth; ++d) tile[row + d * rows][lane] = values.at[d];
      meet_block();
      NDX_UNROLLED
      for (int d = 0; d < depth; ++d) values.at[d] = tile[lane][row + d * rows];
    }
    return values;
  }

  template <class... In>
  void write(InputList<In...>) const {
    const auto corner = walk.at(static_cast<Index>(block_number()));
    const int lane = thread_in_block() % tile_side, row = thread_in_block() / tile_side;
    [&](const auto&... values) {
      NDX_UNROLLED
      for (int d = 0; d < depth; ++d) {
        const int y = row + d * rows;
        if (corner.at[count + 1] + lane < width && corner.at[count + 2] + y < height)
          out[offset(corner, count, lane, y)] = convert<Out>(formula(values.at[d]...));
      }
    }(load<In>(corner, lane, row)...);
  }

  void run() const { write(typename Formula::Inputs{}); }

  Formula formula;
  Addresses<Formula> inputs;
  Stored<Out>* out;
  Walk walk;
  Int width;
  Int height;
  Int x_strides[count + 1];
  Int y_strides[count + 1];
};

}  // namespace ndx::cuda::kernels
