#include "iterate/reduce.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/access.hpp"
#include "base/threads.hpp"
#include "iterate/loop_nest.hpp"
#include "iterate/map.hpp"
#include "iterate/staging.hpp"
#include "ndx/wrap.hpp"

namespace ndx {
namespace {

using kernels::Reducer;
using kernels::States;

/// Fewer elements than this do not fill the vectors of a line.
constexpr Index short_line = 16;
/// Elements in a tile that is staged, and in one that is read where it lies.
constexpr Index staged_tile = 4096;
constexpr Index direct_tile = 32768;
/// The longest line; it bounds how many terms a sum adds before it corrects for rounding.
constexpr Index longest_line = 4096;
/// With few results, the elements are cut into segments until there are this many pieces of work...
constexpr Index wanted_pieces = 64;
/// ...but a segment must bring each result enough elements to repay merging it.
constexpr Index shortest_segment = 256;

enum OperandIndex { input_operand, output_operand, centre_operand, operand_count };

/// A block is a run of results along the innermost kept axis. A step is a run of elements along the
/// innermost reduced axis. A block and a step span a tile.
class TiledReduction {
public:
  TiledReduction(const Reducer& reducer, const NDArray& input, const AxisSet& reduced,
                 const NDArray& out, const ReducerOptions& options)
      : reducer_(reducer), input_(input), out_(out), options_(options) {
    build_nests(reduced);
    const Index results = kept_[0].size;
    const Index elements = reduced_[0].size;
    const bool results_are_denser = results > 1 && std::abs(kept_[0].strides[input_operand]) <
                                                       std::abs(reduced_[0].strides[input_operand]);
    is_across_ =
        elements < short_line ? results > elements : results_are_denser && results >= short_line;
    shape_tiles(direct_tile, results_are_denser);
    if (!input_route_.is_direct()) shape_tiles(staged_tile, results_are_denser);

    const TileShape line{1, block_, true};
    out_route_ =
        Route(out.dtype(), reducer.result, 0, kept_[0].strides[output_operand], line, false);
    centre_route_ =
        Route(DType::float64, DType::float64, 0, kept_[0].strides[centre_operand], line, true);
    blocks_per_line_ = divide_up(results, block_);
    steps_per_line_ = divide_up(elements, step_);
    blocks_ = blocks_per_line_ * kept_.count_from(1);
    steps_ = steps_per_line_ * reduced_.count_from(1);
    const Index most_segments = std::min(
        {steps_, reduced_.count_from(0) / shortest_segment, input.size() / blocks_ / direct_tile});
    segments_ = std::max<Index>(1, std::min(most_segments, wanted_pieces / blocks_));
  }

  void run() const {
    const int threads =
        threads_for(std::min(input_.size(), Index{1} << 40) * itemsize(reducer_.input));
    if (segments_ == 1) {
      parallel_for(blocks_, threads, [&](Index first, Index end) {
        Worker worker(*this);
        for (Index block = first; block < end; ++block) {
          worker.finish(block, worker.accumulate(block, 0, steps_, worker.own_states));
        }
      });
      return;
    }
    Scratch scratch(blocks_ * segments_ * state_bytes());
    std::byte* partials = scratch.take(blocks_ * segments_ * state_bytes());
    parallel_for(blocks_ * segments_, threads, [&](Index first, Index end) {
      Worker worker(*this);
      for (Index piece = first; piece < end; ++piece) {
        const Index segment = piece % segments_;
        worker.accumulate(piece / segments_, steps_ * segment / segments_,
                          steps_ * (segment + 1) / segments_, partials + piece * state_bytes());
      }
    });
    Worker worker(*this);
    for (Index block = 0; block < blocks_; ++block) {
      const auto of_segment = [&](Index segment) {
        return states_at(partials + (block * segments_ + segment) * state_bytes(), block);
      };
      const States total = of_segment(0);
      for (Index segment = 1; segment < segments_; ++segment)
        reducer_.merge(of_segment(segment), total);
      worker.finish(block, total);
    }
  }

private:
  /// One thread's buffers.
  struct Worker {
    explicit Worker(const TiledReduction& of)
        : plan(of),
          scratch(of.input_route_.scratch_bytes() + of.centre_route_.scratch_bytes() +
                  of.out_route_.scratch_bytes() + of.state_bytes()),
          input(of.input_route_, scratch),
          centres(of.centre_route_, scratch),
          writer(of.out_route_, scratch, 0),
          own_states(scratch.take(of.state_bytes())) {}

    States accumulate(Index block, Index first_step, Index end_step, std::byte* memory) {
      States states = plan.states_at(memory, block);
      if (plan.options_.centres != nullptr) {
        const Tile line = centres.read(plan.corner(*plan.options_.centres, centre_operand, block),
                                       1, states.count);
        states.centres = reinterpret_cast<const double*>(line.data);
      }
      plan.reducer_.start(states);
      const std::byte* corner = plan.corner(plan.input_, input_operand, block);
      const LoopAxis& axis = plan.reduced_[0];
      for (Index step = first_step; step < end_step; ++step) {
        const Index line = step / plan.steps_per_line_;
        const Index first = step % plan.steps_per_line_ * plan.step_;
        const Index length = std::min(plan.step_, axis.size - first);
        Offsets offsets;
        plan.reduced_.locate(1, line, offsets);
        const std::byte* source =
            corner + (offsets[input_operand] + first * axis.strides[input_operand]);
        const Tile tile = plan.is_across_ ? input.read(source, length, states.count)
                                          : input.read(source, states.count, length);
        const kernels::Lines lines{tile.data, tile.pitch / itemsize(plan.reducer_.input), length,
                                   line * axis.size + first};
        (plan.is_across_ ? plan.reducer_.across : plan.reducer_.along)(lines, states);
      }
      return states;
    }

    void finish(Index block, const States& states) const {
      writer.store(plan.reducer_.finish(states, plan.options_.divisor),
                   plan.corner(plan.out_, output_operand, block), 1, states.count);
    }

    const TiledReduction& plan;
    Scratch scratch;
    TileReader input;
    TileReader centres;
    LineWriter writer;
    std::byte* own_states;
  };

  void build_nests(const AxisSet& reduced) {
    const NDArray* arrays[operand_count] = {&input_, &out_, options_.centres};
    for (int axis = input_.rank(); axis-- > 0;) {
      const bool is_reduced = reduced.contains(axis);
      Index* strides = (is_reduced ? reduced_ : kept_).add_outer_axis(input_.shape()[axis]);
      for (int k = 0; k < (is_reduced ? 1 : operand_count) && arrays[k] != nullptr; ++k) {
        strides[k] = arrays[k]->strides()[axis] * itemsize(arrays[k]->dtype());
      }
    }
    kept_.sort_by(input_operand);
    kept_.merge();
    if (!reducer_.needs_order) reduced_.sort_by(input_operand);
    reduced_.merge();
    // Tiny tiles would cost more than gathering along a longer axis does.
    const auto is_tiny = [&] { return kept_[0].size * reduced_[0].size < 2 * short_line; };
    if (is_tiny()) kept_.move_axis(kept_.longest_axis(0), 0);
    if (is_tiny() && !reducer_.needs_order) reduced_.move_axis(reduced_.longest_axis(0), 0);
  }

  void shape_tiles(Index tile_size, bool results_are_denser) {
    const Index results = kept_[0].size;
    const Index elements = std::max<Index>(reduced_[0].size, 1);
    if (is_across_ || results_are_denser) {
      // Sums take eight lines at a time, so steps come in eights.
      block_ = std::min(results, elements < 2 * short_line ? 512 : tile_size / 8);
      step_ = std::min({elements, tile_size / block_ / 8 * 8, longest_line});
    } else {
      step_ = std::min(elements, longest_line);
      block_ = std::min({results, tile_size / step_, Index{512}});
    }
    const Index between_results = kept_[0].strides[input_operand];
    const Index between_elements = reduced_[0].strides[input_operand];
    input_route_ = is_across_ ? Route(input_.dtype(), reducer_.input, between_elements,
                                      between_results, {step_, block_, false}, true)
                              : Route(input_.dtype(), reducer_.input, between_results,
                                      between_elements, {block_, step_, false}, true);
  }

  Index state_bytes() const {
    return Scratch::room_for(block_ * States::first_bytes) +
           Scratch::room_for(block_ * States::second_bytes);
  }

  States states_at(std::byte* memory, Index block) const {
    const Index count = std::min(block_, kept_[0].size - block % blocks_per_line_ * block_);
    return {memory, memory + Scratch::room_for(block_ * States::first_bytes), nullptr, count};
  }

  std::byte* corner(const NDArray& array, OperandIndex operand, Index block) const {
    Offsets offsets;
    kept_.locate(1, block / blocks_per_line_, offsets);
    return bytes_of(array) +
           (offsets[operand] + block % blocks_per_line_ * block_ * kept_[0].strides[operand]);
  }

  const Reducer& reducer_;
  const NDArray& input_;
  const NDArray& out_;
  const ReducerOptions& options_;
  LoopNest kept_{operand_count};
  LoopNest reduced_{1};
  bool is_across_;
  Route input_route_;
  Route out_route_;
  Route centre_route_;
  Index block_;  // results in a block
  Index step_;   // elements in a step
  Index blocks_per_line_;
  Index steps_per_line_;
  Index blocks_;
  Index steps_;
  Index segments_;
};

}  // namespace

void reduce_elements(const Reducer& reducer, const NDArray& input, const AxisSet& reduced,
                     const NDArray& out, const ReducerOptions& options) {
  if (out.size() == 0) return;
  if (input.size() > 0) return TiledReduction(reducer, input, reduced, out, options).run();

  // Every result is that of no elements.
  alignas(16) std::byte first[States::first_bytes];
  alignas(16) std::byte second[States::second_bytes];
  const States states{first, second, nullptr, 1};
  reducer.start(states);
  copy_elements(wrap(reducer.finish(states, options.divisor), reducer.result, {}, {}), out);
}

}  // namespace ndx
