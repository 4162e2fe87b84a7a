// Which bytes an array reaches, and whether two arrays share one.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "array/access.hpp"
#include "array/buffer.hpp"
#include "array/mappings.hpp"
#include "array/sharing.hpp"
#include "base/shapes.hpp"

namespace ndx {
namespace {

/// A stride in bytes, which may be taken up to `most` times.
struct Step {
  Index stride;
  Index most;
};

/// Two arrays meet if steps up from the first byte of one and steps down from the last byte of the
/// other add up to the distance between those bytes. That is a knapsack problem; trying the longest
/// strides first leaves a choice or two for each in any layout that comes from slicing.
class MeetingSearch {
public:
  MeetingSearch(const NDArray& a, const NDArray& b, Index budget) : budget_(budget) {
    for (const NDArray* array : {&a, &b}) {
      const Index bytes = itemsize(array->dtype());
      add({1, bytes - 1});
      for (int axis = 0; axis < array->rank(); ++axis) {
        if (array->shape()[axis] == 1) continue;
        add({std::abs(array->strides()[axis]) * bytes, array->shape()[axis] - 1});
      }
    }
    std::sort(steps_, steps_ + count_, [](Step x, Step y) { return x.stride > y.stride; });
    reach_[count_] = 0;
    for (int i = count_; i-- > 0;) reach_[i] = reach_[i + 1] + steps_[i].stride * steps_[i].most;
  }

  /// True also once the budget is spent.
  bool can_cover(Index distance, int from = 0) {
    if (from == count_) return distance == 0;
    const Step step = steps_[from];
    const Index fewest = divide_up(std::max<Index>(distance - reach_[from + 1], 0), step.stride);
    for (Index times = std::min(step.most, distance / step.stride); times >= fewest; --times) {
      if (--budget_ < 0 || can_cover(distance - times * step.stride, from + 1)) return true;
    }
    return false;
  }

private:
  void add(Step step) {
    if (step.stride == 0) return;
    Step* same =
        std::find_if(steps_, steps_ + count_, [&](Step s) { return s.stride == step.stride; });
    if (same == steps_ + count_) steps_[count_++] = {step.stride, 0};
    same->most += step.most;
  }

  Step steps_[2 * max_rank + 1];
  Index reach_[2 * max_rank + 2];
  int count_ = 0;
  Index budget_;
};

/// The bytes from element (0, 0, ...) of `a` to that of `b`, if they can have memory in common.
std::optional<Index> distance_between(const NDArray& a, const NDArray& b) {
  using detail::Access;
  if (Access::buffer(a) == Access::buffer(b)) return Access::offset(b) - Access::offset(a);
  if (!may_share_memory(a, b)) return std::nullopt;
  if (!is_on_host(a) || !is_on_host(b)) {
    const auto from = reinterpret_cast<std::intptr_t>(shared_address(a));
    const auto to = reinterpret_cast<std::intptr_t>(shared_address(b));
    return from != 0 && to != 0 ? std::optional(to - from) : std::nullopt;
  }
  const Index distance =
      reinterpret_cast<std::intptr_t>(bytes_of(b)) - reinterpret_cast<std::intptr_t>(bytes_of(a));
  if (!Access::buffer(a)->is_foreign || !Access::buffer(b)->is_foreign) return distance;
  return distance + alias_distance(bytes_of(a), bytes_of(b)).value_or(0);
}

bool overlap_within(Index budget, const NDArray& a, const NDArray& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const std::optional<Index> distance = distance_between(a, b);
  if (!distance) return false;
  const Extent of_a(a);
  const Extent of_b(b);
  if (of_a.end <= *distance + of_b.first || *distance + of_b.end <= of_a.first) return false;
  return MeetingSearch(a, b, budget).can_cover(*distance + of_b.end - 1 - of_a.first);
}

}  // namespace

Extent::Extent(const NDArray& array) : end(array.size() > 0 ? itemsize(array.dtype()) : 0) {
  for (int axis = 0; array.size() > 0 && axis < array.rank(); ++axis) {
    const Index reach = (array.shape()[axis] - 1) * array.strides()[axis];
    (reach < 0 ? first : end) += reach * itemsize(array.dtype());
  }
}

bool is_dense(const NDArray& array) {
  if (array.is_contiguous()) return true;
  const Extent extent(array);
  return extent.first == 0 && extent.end == array.size() * itemsize(array.dtype()) &&
         !may_overlap_itself(array.shape(), array.strides());
}

bool have_same_layout(const NDArray& a, const NDArray& b) {
  if (a.shape() != b.shape()) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] > 1 && a.strides()[axis] != b.strides()[axis]) return false;
  }
  return true;
}

bool is_in_place(const NDArray& input, const NDArray& out) {
  if (itemsize(input.dtype()) != itemsize(out.dtype()) || distance_between(input, out) != 0)
    return false;
  for (int axis = 0; axis < out.rank(); ++axis) {
    if (byte_stride(input, axis, out.rank()) != byte_stride(out, axis, out.rank())) return false;
  }
  return true;
}

bool shares_memory(const NDArray& a, const NDArray& b) { return overlap_within(10'000'000, a, b); }

bool may_overlap(const NDArray& a, const NDArray& b) { return overlap_within(200, a, b); }

bool may_overlap_itself(const Shape& shape, const Shape& strides) {
  if (element_count(shape) == 0) return false;
  Step steps[max_rank];
  int count = 0;
  for (int axis = 0; axis < rank_of(shape); ++axis) {
    if (shape[axis] > 1) steps[count++] = {std::abs(strides[axis]), shape[axis] - 1};
  }
  std::sort(steps, steps + count, [](Step x, Step y) { return x.stride < y.stride; });
  Index reach = 0;
  for (int i = 0; i < count; ++i) {
    if (steps[i].stride <= reach) return true;
    reach += steps[i].stride * steps[i].most;
  }
  return false;
}

}  // namespace ndx
