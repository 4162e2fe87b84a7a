#include "tool/conformance/primitives/stage.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

#include "base/message.hpp"

namespace ndx::conformance {
namespace {

constexpr Int guard_size = 2 * alignment;

/// C or F order if the case is contiguous. Otherwise the axes may come in any order, have gaps, run
/// backwards, or repeat.
Sizes draw_strides(Case& c, const Sample& sample, bool is_fortran, bool is_input) {
  const Int rank = sample.rank();
  const bool is_odd = !c.is_contiguous() && !c.one_in(5);
  Sizes innermost_first(rank);
  std::iota(innermost_first.begin(), innermost_first.end(), 0);
  if (!is_fortran) std::ranges::reverse(innermost_first);
  if (is_odd && c.one_in(2)) {
    for (Int i = 1; i < rank; ++i) std::swap(innermost_first[i], innermost_first[c.integer(0, i)]);
  }
  const Int gapped = is_odd && !c.one_in(3) ? c.integer(0, rank) : -1;
  Sizes strides(rank);
  Int stride = is_odd && c.one_in(3) ? c.integer(2, 3) : 1;
  for (const Int axis : innermost_first) {
    if (axis == gapped) stride += c.integer(1, 3);
    strides[axis] = is_odd && c.one_in(4) ? -stride : stride;
    // Nothing may depend on the stride of an axis of size 1.
    if (is_odd && sample.shape[axis] == 1) strides[axis] = c.integer(-9, 9) * 2 + 1;
    stride *= std::max<Int>(sample.shape[axis], 1);
  }
  if (is_input && sample.repeated_axis >= 0) strides[sample.repeated_axis] = 0;
  return strides;
}

}  // namespace

Stage::Stage(Case& c, const Problem& problem) : problem_(problem) {
  const bool is_fortran = c.one_in(4);
  for (const Samples* list : {&problem.inputs, &problem.outputs}) {
    for (const Sample& sample : *list) {
      placements_.push_back(
          place(c, sample, draw_strides(c, sample, is_fortran, list == &problem.inputs)));
    }
  }
  // So that a backend which takes no notice of a negative stride still writes within the block.
  size_ += guard_size + std::min<Int>(std::ssize(problem.outputs.back().bytes), 1 << 15);

  if (row_of(problem.primitive).writes == abi::Writes::in_place && !problem.inputs.empty() &&
      c.one_in(3)) {
    Placement& input = placements_[c.integer(0, std::ssize(problem.inputs) - 1)];
    const Sample* sample = input.sample;
    if (sample->shape == problem.outputs[0].shape && sample->dtype == problem.outputs[0].dtype) {
      input = placements_.back();
      input.sample = sample;
      c.add_argument("in_place", sample->name);
    }
  }
  for (const Placement& each : placements_) {
    c.add_argument(each.sample->name, text(each.sample->dtype, in_brackets(each.sample->shape), '/',
                                           in_brackets(each.strides)));
  }
}

Stage::Placement Stage::place(Case& c, const Sample& sample, Sizes strides) {
  const Int width = itemsize(sample.dtype);
  Sizes offsets = offsets_of(sample.shape, strides);
  const Int lowest = offsets.empty() ? 0 : std::ranges::min(offsets);
  const Int beyond = offsets.empty() ? 0 : std::ranges::max(offsets) + 1;
  const Int first = (size_ + guard_size) / alignment * alignment +
                    (c.is_contiguous() && !c.one_in(4) ? 0 : width * c.integer(0, 3));
  size_ = first + (beyond - lowest) * width;
  const bool is_null = offsets.empty() && c.one_in(2);
  return {&sample, std::move(strides), first - lowest * width, std::move(offsets), first, size_,
          is_null};
}

Bytes Stage::image(unsigned char poison) const {
  Bytes image(size_, poison);
  const bool updates = row_of(problem_.primitive).writes == abi::Writes::updates;
  const std::size_t count = updates ? placements_.size() : problem_.inputs.size();
  for (const Placement& each : std::span(placements_).first(count)) {
    for (Int i = 0; i < std::ssize(each.offsets); ++i) {
      std::memcpy(&image[each.byte_of(i)], each.sample->element(i), itemsize(each.sample->dtype));
    }
  }
  return image;
}

std::vector<abi::Array> Stage::arrays(unsigned char* block, Sizes& numbers) const {
  for (const Placement& each : placements_) {
    numbers.insert(numbers.end(), each.sample->shape.begin(), each.sample->shape.end());
    numbers.insert(numbers.end(), each.strides.begin(), each.strides.end());
  }
  std::vector<abi::Array> arrays;
  const Int* next = numbers.data();
  for (const Placement& each : placements_) {
    const Int rank = each.sample->rank();
    arrays.push_back({each.is_null ? nullptr : block + each.origin, next, next + rank,
                      static_cast<std::int32_t>(rank), each.sample->dtype});
    next += 2 * rank;
  }
  return arrays;
}

Samples Stage::outputs_in(const Bytes& image) const {
  Samples outputs;
  for (const Placement& each : std::span(placements_).subspan(problem_.inputs.size())) {
    Sample& output =
        outputs.emplace_back(each.sample->name, each.sample->dtype, each.sample->shape);
    for (Int i = 0; i < std::ssize(each.offsets); ++i) {
      std::memcpy(output.element(i), &image[each.byte_of(i)], itemsize(output.dtype));
    }
  }
  return outputs;
}

void Stage::expect_only_outputs_changed(Bytes before, const Bytes& after) const {
  for (const Placement& each : std::span(placements_).subspan(problem_.inputs.size())) {
    for (Int i = 0; i < std::ssize(each.offsets); ++i) {
      std::memcpy(&before[each.byte_of(i)], &after[each.byte_of(i)], itemsize(each.sample->dtype));
    }
  }
  if (before == after) return;
  throw Failure{"wrote " + what_lies_at(std::ranges::mismatch(before, after).in1 - before.begin())};
}

std::string Stage::what_lies_at(Int byte) const {
  const Placement& nearest = *std::ranges::min_element(placements_, {}, [&](const Placement& each) {
    return std::max(each.first - byte, byte + 1 - each.end);
  });
  const Sample& sample = *nearest.sample;
  if (byte < nearest.first) return text("before the start of ", sample.name);
  if (byte >= nearest.end) return text("past the end of ", sample.name);
  for (Int i = 0; i < std::ssize(nearest.offsets); ++i) {
    const Int within = byte - nearest.byte_of(i);
    if (within >= 0 && within < itemsize(sample.dtype)) {
      return text("to ", sample.place_of(i), ", which is an input");
    }
  }
  return text("between the elements of ", sample.name);
}

}  // namespace ndx::conformance
