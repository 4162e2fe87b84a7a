#include "gradients/history.hpp"

#include <algorithm>
#include <limits>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "gradients/picks.hpp"
#include "ops/copying.hpp"

namespace ndx::gradients {

using detail::Access;

History::History(const NDArray& first_saved)
    : buffer_(first_saved),
      first_(std::numeric_limits<Index>::max()),
      end_(0),
      writes_(buffer_->writes) {}

void History::cover(const NDArray& view) {
  const Extent extent(view);
  const Index unit = itemsize(static_cast<DType>(buffer_->dtype));
  first_ = std::min(first_, (Access::offset(view) + extent.first) / unit * unit);
  end_ = std::max(end_, divide_up(Access::offset(view) + extent.end, unit) * unit);
}

std::size_t History::save(const NDArray& view) {
  cover(view);
  return undos_.size();
}

NDArray History::range() const {
  const auto dtype = static_cast<DType>(buffer_->dtype);
  return buffer_.view(first_ - origin_, dtype, {(end_ - first_) / itemsize(dtype)}, {1});
}

void History::take_copy() {
  is_stale_ = is_stale_ || writes_ != buffer_->writes;
  buffer_ = Claim<Holder::tape>(range().copy());
  origin_ = first_;
  writes_ = buffer_->writes;
}

bool History::prepare_for_write(const NDArray& target, const Task* scatter) {
  const Extent extent(target);
  const Index offset = Access::offset(target);
  if (offset + extent.first < end_ && offset + extent.end > first_) {
    std::optional<Picks> picks;
    if (scatter != nullptr) picks = picks_of(*scatter, target);
    undo_bytes_ +=
        (picks ? element_count(picks->shape()) : target.size()) * itemsize(target.dtype());
    if (2 * undo_bytes_ >= end_ - first_) {
      take_copy();
      return true;
    }
    cover(target);
    const NDArray old = picks ? gather(*picks) : copy_as(target, target.dtype());
    if (picks) {
      picks->source = NDArray();
      for (NDArray& indices : picks->indices) indices = indices.copy();
    }
    undos_.emplace_back(
        [layout = Layout(target), offset, old, picks](const NDArray& flat, Index first) {
          const NDArray place = Footprint{&layout, offset}.in(flat, first);
          if (!picks) return copy_into(old, place);
          Picks there = *picks;
          there.source = place;
          combine(there, abi::Combiner::assign, old);
        });
  }
  ++writes_;
  return false;
}

void History::seal() {
  if (buffer_->count(Holder::handle) > 0) take_copy();
}

NDArray History::recall(std::string_view operation, const Footprint& view, std::size_t moment,
                        Rewinding& rewinding) const {
  if (is_stale_ || writes_ != buffer_->writes) {
    fail<ValueError>(operation, "its gradient needs an array of shape ", view.layout->shape,
                     " that another thread or a pullback has written since; give it a copy()");
  }
  if (moment == undos_.size())
    return buffer_.view(view.offset - origin_, view.layout->dtype, view.layout->shape,
                        view.layout->strides);
  if (!rewinding.values) rewinding.values = range().copy();
  for (; undos_.size() - rewinding.undone > moment; ++rewinding.undone)
    undos_[undos_.size() - rewinding.undone - 1](*rewinding.values, first_);
  return view.in(*rewinding.values, first_);
}

}  // namespace ndx::gradients
