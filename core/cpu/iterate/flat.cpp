#include "cpu/iterate/flat.hpp"

#include <algorithm>

#include "array/blocks.hpp"
#include "base/shapes.hpp"
#include "cpu/iterate/one_tile.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {
namespace {

class FlatLoop {
public:
  FlatLoop(LineFunction function, std::span<const Input> inputs, const NDArray& out)
      : function_(function),
        out_(bytes_of(out)),
        out_width_(itemsize(out.dtype())),
        input_count_(static_cast<int>(inputs.size())) {
    for (int k = 0; k < input_count_; ++k) {
      const NDArray* array = inputs[k].array;
      lines_[k] = {array != nullptr ? bytes_of(*array) : inputs[k].constant,
                   static_cast<int>(itemsize(inputs[k].dtype)),
                   array == nullptr || array->size() < out.size()};
      if (!lines_[k].is_one_value) continue;
      ++values_;
      widest_value_ = std::max(widest_value_, lines_[k].width);
    }
  }

  void run(Index begin, Index end) const {
    const void* lines[max_inputs];
    if (values_ == 0) return run_line(lines, begin, end - begin);
    // A single value is spread over a short line, which every piece of the loop reads again.
    const Index piece = std::min(end - begin, quotient(staged_line_bytes, widest_value_));
    alignas(cache_line) std::byte room[2 * staged_line_bytes];
    Scratch scratch(values_ * staged_line_bytes, room);
    for (int k = 0; k < input_count_; ++k) {
      if (!lines_[k].is_one_value) continue;
      std::byte* const spread = scratch.take(piece * lines_[k].width);
      kernels::tile_copy(lines_[k].width)(spread, {0, 1}, lines_[k].start, {0, 0}, 1, piece);
      lines[k] = spread;
    }
    for (; begin < end; begin += piece) run_line(lines, begin, std::min(piece, end - begin));
  }

private:
  struct Line {
    const std::byte* start;
    int width;
    bool is_one_value;
  };

  void run_line(const void** lines, Index first, Index count) const {
    for (int k = 0; k < input_count_; ++k) {
      if (!lines_[k].is_one_value) lines[k] = lines_[k].start + first * lines_[k].width;
    }
    function_(lines, out_ + first * out_width_, count);
  }

  LineFunction function_;
  std::byte* out_;
  Index out_width_;
  int input_count_;
  int values_ = 0;
  int widest_value_ = 0;
  Line lines_[max_inputs];
};

}  // namespace

bool is_flat(std::span<const Input> inputs, DType result, const NDArray& out) {
  using detail::Access;
  const bool is_plain = Access::was_made_in_c_order(out);
  for (const Input& input : inputs) {
    const NDArray* array = input.array;
    if (array == nullptr) continue;
    if (array->dtype() != input.dtype) return false;
    if (array->size() == 1) continue;
    if (array->size() != out.size() ||
        !((is_plain && Access::was_made_in_c_order(*array)) || array->strides() == out.strides())) {
      return false;
    }
  }
  return result == out.dtype() && (is_plain || out.is_contiguous() || out.is_contiguous(Order::f));
}

void map_flat(LineFunction function, std::span<const Input> inputs, const NDArray& out,
              int threads) {
  const FlatLoop loop(function, inputs, out);
  const Index count = out.size();
  if (threads == 1) return loop.run(0, count);
  parallel_for(divide_up(count, cache_line), threads, [&loop, count](Index first, Index end) {
    loop.run(first * cache_line, std::min(count, end * cache_line));
  });
}

}  // namespace ndx::cpu
