#include "dispatch/bands.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <list>

#include "array/residence.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/elements/line_program.hpp"
#include "cpu/run.hpp"
#include "device/serve.hpp"

namespace ndx {
namespace {

using detail::Access;

/// Several arrays of this size fit the second cache, and each pass on one repays its plan.
constexpr Index band_bytes = Index{64} << 10;
constexpr Index longest_row_bytes = Index{256} << 10;
/// More passes than this would bring more arrays than the cache holds.
constexpr std::size_t most_passes = 24;

Index row_length(const Shape& shape, int depth) {
  return element_count(sub_shape(shape, depth, rank_of(shape)));
}

/// How many axes must be cut for the rest to fit a band.
int depth_for(const Shape& shape, Index width) {
  int depth = 1;
  while (depth < rank_of(shape) &&
         (shape[depth - 1] == 1 || row_length(shape, depth) * width > longest_row_bytes))
    ++depth;
  return depth;
}

/// The sizes and steps in bytes of the axes after the first `depth` of a pass, but for those that
/// go nowhere.
Shape inner_steps(const NDArray& array, int depth, int pass_rank) {
  Shape steps;
  for (int axis = depth; axis < pass_rank; ++axis) {
    if (byte_stride(array, axis, pass_rank) == 0) continue;
    steps.push_back(array.shape()[axis - pass_rank]);
    steps.push_back(byte_stride(array, axis, pass_rank));
  }
  return steps;
}

}  // namespace

bool reduces_by_bands(const NDArray& values, const abi::Reduce& reduce) {
  return values.is_contiguous() && depth_for(values.shape(), itemsize(values.dtype())) <=
                                       std::min(std::countr_zero(reduce.axes), values.rank());
}

Bands::Bands(std::span<const Pass> passes) {
  std::size_t count = 0;
  while (passes.size() > 1 && count < std::min(passes.size(), most_passes) && add(passes[count]))
    ++count;
  passes_ = passes.first(std::max<std::size_t>(count, 1));
}

bool Bands::add(const Pass& pass) {
  if (pass.root->device != nullptr || !pass.as_task(device::is_left_to_core)) return false;
  const Shape shape = pass.as_task(work_shape);
  const int rank = rank_of(shape);
  Index width = itemsize(pass.output->array.dtype());
  for (const Queue::Port* input : pass.inputs)
    width = std::max(width, itemsize(input->array.dtype()));
  const int depth = outer_.empty() ? depth_for(shape, width) : rank_of(outer_);
  const bool reduces = pass.primitive == abi::Primitive::reduce;
  if (depth > (reduces ? std::min(std::countr_zero(pass.root->reduce.axes), rank) : rank))
    return false;
  if (outer_.empty()) outer_ = sub_shape(shape, 0, depth);
  const Index row_bytes = row_length(shape, depth) * width;
  if (sub_shape(shape, 0, depth) != outer_ || row_bytes > longest_row_bytes) return false;

  const std::size_t before = strips_.size();
  strips_.reserve(64);
  for (const Queue::Port* input : pass.inputs) strips_.push_back({input, rank, false});
  strips_.push_back({pass.output, rank, true});
  const auto fits = [&](const Strip& strip) {
    const Strip* first = strips_.data();
    return lies_by_rows(strip) && std::all_of(first, &strip, [&](const Strip& earlier) {
             return keep_to_their_bands(earlier, strip);
           });
  };
  if (!std::all_of(strips_.begin() + static_cast<Index>(before), strips_.end(), fits)) {
    strips_.resize(before);
    return false;
  }
  widest_row_ = std::max(widest_row_, row_bytes);
  cost_ += std::min(pass.root->size, Index{1} << 40) * width * (2 + std::ssize(pass.instructions));
  return true;
}

/// A band of columns would use a little of each cache line.
bool Bands::lies_by_rows(const Strip& strip) const {
  const NDArray& array = strip.port->array;
  const Index step = std::abs(byte_stride(array, rank_of(outer_) - 1, strip.pass_rank));
  for (int axis = rank_of(outer_); step != 0 && axis < strip.pass_rank; ++axis) {
    if (std::abs(byte_stride(array, axis, strip.pass_rank)) > step) return false;
  }
  return true;
}

/// Whether no band of either holds an element that the other writes in another band.
bool Bands::keep_to_their_bands(const Strip& a, const Strip& b) const {
  if (a.port->slot != b.port->slot || !(a.is_written || b.is_written)) return true;
  const NDArray& x = a.port->array;
  const NDArray& y = b.port->array;
  const int depth = rank_of(outer_);
  bool are_alike = Access::offset(x) == Access::offset(y) && x.dtype() == y.dtype();
  for (int axis = 0; axis < depth; ++axis)
    are_alike = are_alike && byte_stride(x, axis, a.pass_rank) == byte_stride(y, axis, b.pass_rank);
  return (are_alike && inner_steps(x, depth, a.pass_rank) == inner_steps(y, depth, b.pass_rank)) ||
         (has_memory(x) && !may_overlap(x, y));
}

/// One thread's views of a band.
class Bands::Worker {
public:
  Worker(const Bands& bands, Index thickness, FunctionRef<bool(int)> is_scratch) : bands_(bands) {
    views_.reserve(bands.strips_.size());
    rooms_.reserve(bands.strips_.size());
    for (const Strip& strip : bands.strips_) {
      const NDArray& whole = strip.port->array;
      const bool moves = !is_scratch(strip.port->slot);
      views_.push_back({Borrowed(moves ? whole : room_for(strip, thickness)), moves});
      for (int axis = 0; axis < depth(); ++axis) resize(views_.back(), strip, axis, 1);
    }
    set_thickness(thickness);
  }

  /// Runs the passes on `count` rows from `first` on, at that place of the other outer axes.
  void run(Index place, Index first, Index count,
           std::span<const cpu::LineProgram* const> programs) {
    if (count != thickness_) set_thickness(count);
    Shape index = bands_.outer_;
    index[-1] = first;
    for (int axis = depth() - 1; axis-- > 0; place /= bands_.outer_[axis])
      index[axis] = place % bands_.outer_[axis];
    for (std::size_t k = 0; k < views_.size(); ++k) {
      if (!views_[k].moves) continue;
      const Strip& strip = bands_.strips_[k];
      Index offset = Access::offset(strip.port->array);
      for (int axis = 0; axis < depth(); ++axis)
        offset += index[axis] * byte_stride(strip.port->array, axis, strip.pass_rank);
      Access::set_offset(views_[k].array, offset);
    }
    const View* view = views_.data();
    for (std::size_t nth = 0; nth < programs.size(); ++nth) {
      const Pass& pass = bands_.passes_[nth];
      run_pass(pass, programs[nth], view);
      view += pass.inputs.size() + 1;
    }
  }

private:
  struct View : Borrowed {
    bool moves;  // with the band, unlike scratch
  };

  static void run_pass(const Pass& pass, const cpu::LineProgram* program, const View* views) {
    const std::size_t count = pass.inputs.size();
    const NDArray& out = views[count].array;
    if (program == nullptr) {
      const NDArray* arrays[max_inputs];
      for (std::size_t k = 0; k < count; ++k) arrays[k] = &views[k].array;
      return pass.as_task(Arrays(arrays, count), out, [](const Task& task) { cpu::run(task); });
    }
    cpu::Input inputs[max_inputs];
    for (std::size_t k = 0; k < count; ++k) inputs[k] = {views[k].array, views[k].array.dtype()};
    cpu::map_elements(*program, {inputs, count}, program->result(), out, program->weight());
  }

  int depth() const { return rank_of(bands_.outer_); }

  /// A view like the strip's, of memory for one band. The strips of a buffer share it.
  NDArray room_for(const Strip& strip, Index thickness) {
    const NDArray& whole = strip.port->array;
    auto room = std::ranges::find(rooms_, strip.port->slot, &std::pair<int, NDArray>::first);
    if (room == rooms_.end()) {
      const Index row = row_length(whole.shape(), depth());
      room = rooms_.emplace(room, strip.port->slot,
                            allocate("fuse", {thickness * row}, whole.dtype()));
    }
    return make_view(room->second, whole.shape(), whole.strides());
  }

  static void resize(View& view, const Strip& strip, int axis, Index size) {
    const NDArray& whole = strip.port->array;
    const int own = axis - (strip.pass_rank - whole.rank());
    if (own >= 0 && whole.shape()[own] > 1) Access::set_size(view.array, own, size);
  }

  void set_thickness(Index thickness) {
    thickness_ = thickness;
    for (std::size_t k = 0; k < views_.size(); ++k)
      resize(views_[k], bands_.strips_[k], depth() - 1, thickness);
  }

  const Bands& bands_;
  PooledVector<std::pair<int, NDArray>> rooms_;
  PooledVector<View> views_;
  Index thickness_ = 0;
};

void Bands::run(FunctionRef<bool(int)> is_unused_elsewhere) const {
  PooledVector<int> scratch;
  for (const Pass& pass : passes_) {
    const Queue::Port& out = *pass.output;
    const Strip& first =
        *std::ranges::find(strips_, out.slot, [](const Strip& strip) { return strip.port->slot; });
    if (first.port != &out) continue;
    if (!has_memory(out.array) && out.array.is_contiguous() && is_unused_elsewhere(out.slot))
      scratch.push_back(out.slot);
  }
  const auto is_scratch = [&](int slot) { return std::ranges::count(scratch, slot) > 0; };
  std::list<cpu::LineProgram, PoolAllocator<cpu::LineProgram>> made;
  PooledVector<const cpu::LineProgram*> programs;
  programs.reserve(passes_.size());
  for (const Pass& pass : passes_) {
    if (!is_scratch(pass.output->slot)) place(pass.output->array, nullptr);
    const bool is_program = pass.primitive == abi::Primitive::map && pass.instructions.size() > 1;
    programs.push_back(is_program ? pass.as_task([&](const Task& task) {
      return &made.emplace_back(pass.program(), task.inputs);
    })
                                  : nullptr);
  }

  // An even number of equal bands suits any even number of threads.
  const Index rows = outer_[-1];
  const Index fewest = divide_up(rows, std::max<Index>(band_bytes / widest_row_, 1));
  const Index thickness = divide_up(rows, fewest + fewest % 2);
  const Index per_place = divide_up(rows, thickness);
  parallel_for(element_count(outer_) / rows * per_place, threads_for(cost_),
               [&](Index band, Index end) {
                 Worker worker(*this, thickness, is_scratch);
                 for (; band < end; ++band) {
                   const Index first = band % per_place * thickness;
                   worker.run(band / per_place, first, std::min(thickness, rows - first), programs);
                 }
               });
}

}  // namespace ndx
