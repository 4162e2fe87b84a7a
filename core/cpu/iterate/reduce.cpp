#include "cpu/iterate/reduce.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/loop_nest.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/iterate/range_watch.hpp"
#include "cpu/iterate/staging.hpp"
#include "ndx/wrap.hpp"

namespace ndx::cpu {
namespace {

using kernels::Reducer;
using kernels::States;

/// Fewer elements than this do not fill the vectors of a line.
constexpr Index short_line = 16;
/// Elements in a tile that is staged, and in one that is read where it lies.
constexpr Index staged_tile = 4096;
constexpr Index direct_tile = 32768;
/// Lines of a large input come in tiles of up to this size, as memory serves long runs best.
constexpr Index largest_tile = Index{1} << 19;
/// Short rows of results are joined into lines of up to this length, leaving at least so many
/// lines.
constexpr Index joined_line = 2048;
constexpr Index fewest_joined_lines = 64;
/// With few results, the elements are cut into segments until there are this many pieces of work...
constexpr Index wanted_pieces = 64;
/// ...but a segment must bring each result enough elements to repay merging it.
constexpr Index shortest_segment = 256;
/// An input of this size does not stay in the second-level cache.
constexpr Index distant_bytes = Index{2} << 20;

/// A block is a run of results along the innermost kept axis. A step is a run of elements along the
/// innermost reduced axis. A block and a step span a tile. The operands are the input arrays, then
/// the output.
class TiledReduction {
public:
  TiledReduction(const Reducer& reducer, const Elements& input, const AxisSet& reduced,
                 const NDArray& out, double divisor)
      : reducer_(reducer),
        input_(input),
        divisor_(divisor),
        out_(std::max(static_cast<int>(input.inputs.size()), 1)),
        kept_(out_ + 1),
        reduced_(out_) {
    for (int k = 0; k < out_; ++k) {
      arrays_[k] = input.function != nullptr ? input.inputs[k].array : input.leader;
      if (arrays_[k] == input.leader) leader_ = k;
    }
    arrays_[out_] = &out;
    build_nests(reduced);
    size_ = element_count(input.shape);
    if (may_regroup()) join_rows();

    const Index results = kept_[0].size;
    const Index elements = reduced_[0].size;
    const bool results_are_denser =
        results > 1 && elements > 1 && kept_[0].sparsity(leader_) < reduced_[0].sparsity(leader_);
    is_across_ =
        elements < short_line ? results > elements : results_are_denser && results >= short_line;
    is_packed_ = reducer.packed != nullptr && results > elements && has_packed_lines();
    is_across_ = is_across_ && !is_packed_;
    const Index tiles = is_across_ ? wanted_pieces : 4 * wanted_pieces;
    shape_tiles(std::clamp(quotient(size_, tiles), direct_tile, largest_tile), results_are_denser);
    if (input.function != nullptr || !element_passage_.is_direct())
      shape_tiles(staged_tile, results_are_denser);

    const TileShape line{1, block_, true};
    passages_[out_] = Passage(out.dtype(), reducer.result, 0, kept_[0].strides[out_], line, false);
    blocks_per_line_ = divide_up(results, block_);
    steps_per_line_ = divide_up(elements, step_);
    blocks_ = blocks_per_line_ * kept_.count_from(1);
    steps_ = steps_per_line_ * reduced_.count_from(1);
    is_distant_ = input.function == nullptr && element_passage_.is_direct() &&
                  size_ > distant_bytes >> input_shift_;
    const Index most_segments = std::min({steps_, reduced_.count_from(0) / shortest_segment,
                                          quotient(size_ / direct_tile, blocks_)});
    if (!reducer.may_split) return;
    segments_ = std::max<Index>(1, std::min(most_segments, quotient(wanted_pieces, blocks_)));
  }

  void run() {
    const Index bytes = std::min(size_, Index{1} << 40) * itemsize(reducer_.input) * out_;
    const bool is_light = reducer_.is_light && !is_packed_ && input_.function == nullptr;
    const int threads = threads_for(is_light ? bytes / 2 : bytes * input_.weight);
    if (is_packed_) return run_packed(threads);
    if (segments_ > 1) return run_in_segments(threads);
    share(blocks_, threads, [&](Index first, Index end) {
      Worker worker(*this);
      for (Index nth = first; nth < end; ++nth) {
        const ResultBlock block = locate_block(nth);
        worker.finish(block, worker.accumulate(block, 0, steps_, worker.own_states()));
      }
    });
  }

  bool has_left_range() const { return watch_.has_left_range(); }

private:
  /// Working memory that takes no room on the stack, where each Worker has some already.
  struct HeldBlock : Block {
    explicit HeldBlock(Index bytes) : Block(acquire_block(bytes)) {}
    HeldBlock(const HeldBlock&) = delete;
    HeldBlock& operator=(const HeldBlock&) = delete;
    ~HeldBlock() { release_block(*this); }
  };

  struct ResultBlock {
    Index results;
    Offsets corner;
  };

  /// One thread's buffers.
  class Worker {
  public:
    explicit Worker(const TiledReduction& plan)
        : plan_(plan),
          scratch_(plan.scratch_bytes()),
          elements_(plan.element_passage_, scratch_),
          writer_(plan.passages_[plan.out_], scratch_, 0),
          states_(scratch_.take(plan.state_bytes())),
          computed_(scratch_.take(plan.computed_bytes())) {
      for (std::size_t k = 0; k < plan.input_.inputs.size(); ++k)
        inputs_[k] = TileReader(plan.passages_[k], scratch_);
    }

    std::byte* own_states() const { return states_; }

    States accumulate(const ResultBlock& block, Index first_step, Index end_step,
                      std::byte* memory) {
      States states{memory, plan_.array_bytes(), block.results, 0};
      plan_.reducer_.start(states);
      const LoopAxis& axis = plan_.reduced_[0];
      for (Index step = first_step; step < end_step; ++step) {
        const Index line = quotient(step, plan_.steps_per_line_);
        const Index first = (step - line * plan_.steps_per_line_) * plan_.step_;
        const Index length = std::min(plan_.step_, axis.size - first);
        Offsets offsets;
        plan_.reduced_.locate(1, line, offsets);
        for (int k = 0; k < plan_.out_; ++k)
          offsets[k] += block.corner[k] + first * axis.strides[k];
        take(offsets, length, line * axis.size + first, states);
      }
      return states;
    }

    void finish(const ResultBlock& block, States states) {
      if (plan_.joined_rows_ > 1) part_rows(block, states);
      writer_.store(plan_.reducer_.finish(states, plan_.divisor_),
                    bytes_of(*plan_.arrays_[plan_.out_]) + block.corner[plan_.out_], 1,
                    states.count);
    }

  private:
    void take(const Offsets& offsets, Index length, Index position, States& states) {
      const Tile tile = plan_.is_across_ ? read(offsets, length, states.count)
                                         : read(offsets, states.count, length);
      const kernels::Lines lines{tile.data, tile.pitch >> plan_.input_shift_, length, position,
                                 plan_.is_distant_};
      (plan_.is_across_ ? plan_.reducer_.across : plan_.reducer_.along)(lines, states);
      states.taken += length;
    }

    /// Undoes join_rows by merging halves. The rows that were left over come in on the way, as
    /// many at a time as the states are then wide.
    void part_rows(const ResultBlock& block, States& states) {
      const LoopAxis& axis = plan_.reduced_[0];
      Offsets offsets;
      plan_.reduced_.locate(1, 0, offsets);
      for (int k = 0; k < plan_.out_; ++k)
        offsets[k] += block.corner[k] + axis.size * axis.strides[k];
      for (Index rows = plan_.joined_rows_ / 2; rows > 0; rows /= 2) {
        states.count /= 2;
        States upper = states;
        upper.memory += states.count * itemsize(plan_.reducer_.result);
        plan_.reducer_.merge(upper, states);
        states.taken *= 2;
        if ((plan_.rows_left_over_ & rows) == 0) continue;
        take(offsets, 1, 0, states);
        for (int k = 0; k < plan_.out_; ++k) offsets[k] += states.count * plan_.kept_[0].strides[k];
      }
    }

    Tile read(const Offsets& offsets, Index rows, Index columns) {
      const Elements& input = plan_.input_;
      if (input.function == nullptr)
        return elements_.read(bytes_of(*input.leader) + offsets[0] + input.part_offset, rows,
                              columns);

      Tile tiles[max_inputs];
      for (int k = 0; k < plan_.out_; ++k)
        tiles[k] = inputs_[k].read(bytes_of(*plan_.arrays_[k]) + offsets[k], rows, columns);
      const Index rows_per_line = plan_.tile_.is_packed ? rows : 1;
      for (Index row = 0; row < rows; row += rows_per_line) {
        const void* lines[max_inputs];
        for (int k = 0; k < plan_.out_; ++k) lines[k] = tiles[k].data + row * tiles[k].pitch;
        (*input.function)(lines,
                          computed_ + row * plan_.tile_.columns * itemsize(input.whole_dtype),
                          rows_per_line * columns);
      }
      elements_.forget();
      return elements_.read(computed_ + input.part_offset, rows, columns);
    }

    const TiledReduction& plan_;
    Scratch scratch_;
    TileReader elements_;
    LineWriter writer_;
    std::byte* states_;
    std::byte* computed_;  // a tile of the function's results
    TileReader inputs_[max_inputs];
  };

  /// parallel_for, under the watch.
  void share(Index count, int threads, FunctionRef<void(Index, Index)> body) {
    parallel_for(count, threads,
                 [&](Index first, Index end) { watch_.run([&] { body(first, end); }); });
  }

  void run_packed(int threads) {
    Offsets start;
    reduced_.locate(1, 0, start);
    const Index length = reduced_[0].size;
    share(blocks_, threads, [&](Index first, Index end) {
      for (Index nth = first; nth < end; ++nth) {
        const ResultBlock block = locate_block(nth);
        reducer_.packed(
            {bytes_of(*input_.leader) + start[0] + block.corner[0], length, length, 0, is_distant_},
            block.results, divisor_, bytes_of(*arrays_[out_]) + block.corner[out_]);
      }
    });
  }

  void run_in_segments(int threads) {
    const HeldBlock memory(blocks_ * segments_ * state_bytes());
    States partials[wanted_pieces];
    share(blocks_ * segments_, threads, [&](Index first, Index end) {
      Worker worker(*this);
      for (Index piece = first; piece < end; ++piece) {
        const Index block = quotient(piece, segments_);
        const Index segment = piece - block * segments_;
        partials[piece] = worker.accumulate(
            locate_block(block), quotient(steps_ * segment, segments_),
            quotient(steps_ * (segment + 1), segments_), memory.start + piece * state_bytes());
      }
    });
    watch_.run([&] { merge_segments(partials); });
  }

  /// Inlined, its Worker would lie on the stack beside that of the segments.
  [[gnu::noinline]] void merge_segments(const States* partials) const {
    Worker worker(*this);
    for (Index block = 0; block < blocks_; ++block) {
      States total = partials[block * segments_];
      for (Index segment = 1; segment < segments_; ++segment) {
        const States& later = partials[block * segments_ + segment];
        reducer_.merge(later, total);
        total.taken += later.taken;
      }
      worker.finish(locate_block(block), total);
    }
  }

  bool may_regroup() const { return reducer_.may_split && !reducer_.needs_order; }

  void build_nests(const AxisSet& reduced) {
    const int rank = rank_of(input_.shape);
    for (int axis = rank; axis-- > 0;) {
      const bool is_reduced = reduced.contains(axis);
      Index* strides = (is_reduced ? reduced_ : kept_).add_outer_axis(input_.shape[axis]);
      for (int k = 0; k < (is_reduced ? out_ : out_ + 1); ++k) {
        strides[k] = byte_stride(*arrays_[k], axis, rank);
      }
    }
    kept_.sort_by(leader_);
    kept_.merge();
    // A running product meets its zeros and its overflows in the order in which NumPy's does.
    if (!reducer_.needs_order) reduced_.sort_by(leader_, reducer_.may_split);
    reduced_.merge();
    // Tiny tiles would cost more than gathering along a longer axis does.
    const auto is_tiny = [&] { return kept_[0].size * reduced_[0].size < 2 * short_line; };
    if (is_tiny()) kept_.move_axis(kept_.longest_axis(0), 0);
    if (is_tiny() && may_regroup()) reduced_.move_axis(reduced_.longest_axis(0), 0);
  }

  /// Whether, in every input, a step along `outer` leads to where `inner` ends.
  bool continues(const LoopAxis& inner, const LoopAxis& outer) const {
    for (int k = 0; k < out_; ++k) {
      if (outer.strides[k] != inner.size * inner.strides[k]) return false;
    }
    return true;
  }

  /// Whether the reducer can read lines along the axis where they lie.
  bool is_direct_along(const LoopAxis& axis) const {
    return input_.function == nullptr && input_.dtype == reducer_.input &&
           axis.strides[0] == itemsize(input_.dtype);
  }

  /// Whether the work suits Reducer::packed.
  bool has_packed_lines() const {
    const LoopAxis& line = reduced_[0];
    return line.size > 1 && line.size <= kernels::longest_packed_line && reduced_[1].size == 1 &&
           is_direct_along(line) && continues(line, kept_[0]) &&
           arrays_[out_]->dtype() == input_.dtype && kept_[0].strides[out_] == line.strides[0];
  }

  /// Reads many short rows, which each have an element for every result, as fewer long ones. These
  /// fill the vectors, and have a state for each row that was joined.
  void join_rows() {
    LoopAxis& row = kept_[0];
    LoopAxis& down = reduced_[0];
    if (row.size == 1 || row.size >= 8 * short_line || row.strides[leader_] == 0) return;
    if (reduced_[1].size > 1 || !continues(row, down)) return;
    const Index longest = is_direct_along(row) ? joined_line : staged_tile / 8;
    const Index most = std::min(quotient(longest, row.size), down.size / fewest_joined_lines);
    if (most < 2 || most * row.size < 2 * short_line) return;
    joined_rows_ = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(most)));
    rows_left_over_ = down.size % joined_rows_;
    row.size *= joined_rows_;
    down.size /= joined_rows_;
    for (int k = 0; k < out_; ++k) down.strides[k] *= joined_rows_;
  }

  void shape_tiles(Index tile_size, bool results_are_denser) {
    const Index results = kept_[0].size;
    const Index elements = reduced_[0].size;
    if (is_across_ || results_are_denser) {
      // Sums take eight lines at a time, so steps come in eights.
      const Index widest = elements < 2 * short_line ? 512 : std::min(tile_size, direct_tile) / 8;
      block_ = std::min(results, widest);
      step_ = std::min(
          {elements, quotient(tile_size, block_) / 8 * 8, kernels::ReducerDefaults::longest_line});
    } else {
      step_ = std::min({elements, reducer_.longest_line, tile_size});
      block_ = std::min({results, quotient(tile_size, step_), Index{is_packed_ ? 2048 : 512}});
    }
    const LoopAxis& down = is_across_ ? reduced_[0] : kept_[0];
    const LoopAxis& across = is_across_ ? kept_[0] : reduced_[0];
    tile_ = {is_across_ ? step_ : block_, is_across_ ? block_ : step_, false};
    if (input_.function == nullptr) {
      element_passage_ =
          Passage(input_.dtype, reducer_.input, down.strides[0], across.strides[0], tile_, true);
      return;
    }
    const Index bytes = itemsize(input_.whole_dtype);
    element_passage_ =
        Passage(input_.dtype, reducer_.input, tile_.columns * bytes, bytes, tile_, true);
    tile_.is_packed = across.size < 4 * short_line;
    for (int k = 0; k < out_; ++k) {
      passages_[k] = Passage(arrays_[k]->dtype(), arrays_[k]->dtype(), down.strides[k],
                             across.strides[k], tile_, true);
    }
  }

  Index array_bytes() const { return Scratch::room_for(block_ * 8); }
  Index state_bytes() const { return reducer_.arrays * array_bytes(); }

  Index computed_bytes() const {
    return input_.function != nullptr
               ? Scratch::room_for(block_ * step_ * itemsize(input_.whole_dtype))
               : 0;
  }

  Index scratch_bytes() const {
    Index bytes = element_passage_.scratch_bytes() + state_bytes() + computed_bytes();
    for (int k = input_.function != nullptr ? 0 : out_; k <= out_; ++k)
      bytes += passages_[k].scratch_bytes();
    return bytes;
  }

  ResultBlock locate_block(Index nth) const {
    const Index line = quotient(nth, blocks_per_line_);
    const Index first = (nth - line * blocks_per_line_) * block_;
    ResultBlock block;
    block.results = std::min(block_, kept_[0].size - first);
    kept_.locate(1, line, block.corner);
    for (int k = 0; k <= out_; ++k) block.corner[k] += first * kept_[0].strides[k];
    return block;
  }

  const Reducer& reducer_;
  const Elements& input_;
  double divisor_;
  RangeWatch watch_{reducer_.hazard};
  int input_shift_ = std::countr_zero(static_cast<unsigned>(itemsize(reducer_.input)));
  int out_;
  int leader_ = 0;
  const NDArray* arrays_[max_operands];
  LoopNest kept_;
  LoopNest reduced_;
  Index joined_rows_ = 1;  // a power of two
  Index rows_left_over_ = 0;
  bool is_packed_;
  bool is_across_;
  bool is_distant_;
  TileShape tile_;
  Passage passages_[max_operands];
  Passage element_passage_;  // to the reducer, from the array or from the function's results
  Index block_;              // results in a block
  Index step_;               // elements in a step
  Index blocks_per_line_;
  Index steps_per_line_;
  Index blocks_;
  Index steps_;
  Index size_;
  Index segments_ = 1;
};

/// A plan would cost more than a tiny reduction does. So a few rows or columns of an array in C
/// order go to the reducer as they are. Returns whether they did, and stayed in range.
[[gnu::noinline]] bool reduce_one_tile(const Reducer& reducer, const NDArray& x,
                                       const AxisSet& reduced, const NDArray& out, double divisor) {
  constexpr Index most_rows = 8;
  constexpr Index most_columns = 32;
  if (x.size() > 256 || out.size() > most_columns || x.dtype() != reducer.input ||
      !x.is_contiguous() || !out.is_contiguous())
    return false;
  bool are_rows = true;
  bool are_columns = true;
  bool has_reduced = false;
  bool has_kept = false;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] == 1) continue;
    const bool is_reduced = reduced.contains(axis);
    are_rows = are_rows && (is_reduced || !has_reduced);
    are_columns = are_columns && (!is_reduced || !has_kept);
    (is_reduced ? has_reduced : has_kept) = true;
  }
  const Index count = out.size();
  const Index length = quotient(x.size(), count);
  if (are_rows ? count > most_rows : !are_columns || length > 2 * short_line) return false;

  alignas(cache_line) std::byte memory[States::most_arrays * most_columns * 8];
  RangeWatch watch(reducer.hazard);
  watch.run([&] {
    States states{memory, most_columns * 8, count, 0};
    reducer.start(states);
    (are_rows ? reducer.along : reducer.across)(
        {bytes_of(x), are_rows ? length : count, length, 0, false}, states);
    states.taken = length;
    const void* results = reducer.finish(states, divisor);
    kernels::cast_kernel(reducer.result, out.dtype())(&results, bytes_of(out), count);
  });
  return !watch.has_left_range();
}

}  // namespace

Elements::Elements(const LineFunction& formula, std::span<const Input> arrays, const Shape& common,
                   DType result, int cost)
    : shape(common),
      whole_dtype(result),
      dtype(result),
      leader(arrays[0].array),
      function(&formula),
      inputs(arrays),
      weight(cost) {
  for (const Input& input : arrays) {
    if (input.array->size() > leader->size()) leader = input.array;
  }
}

Elements Elements::part(int which) const {
  Elements parts = *this;
  parts.dtype = real_dtype(dtype);
  parts.part_offset = which * itemsize(parts.dtype);
  return parts;
}

bool reduce_elements(const Reducer& reducer, const Elements& input, const AxisSet& reduced,
                     const NDArray& out, double divisor) {
  if (out.size() == 0) return true;
  if (element_count(input.shape) > 0) {
    if (input.function == nullptr && input.dtype == input.whole_dtype &&
        reduce_one_tile(reducer, *input.leader, reduced, out, divisor))
      return true;
    TiledReduction plan(reducer, input, reduced, out, divisor);
    plan.run();
    return !plan.has_left_range();
  }

  // Every result is that of no elements.
  alignas(16) std::byte memory[States::most_arrays * 8];
  const States states{memory, 8, 1, 0};
  reducer.start(states);
  copy_elements(wrap(reducer.finish(states, divisor), reducer.result, {}, {}), out);
  return true;
}

}  // namespace ndx::cpu
