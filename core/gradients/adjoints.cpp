#include "gradients/adjoints.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/repeats.hpp"

namespace ndx::gradients {
namespace {

using detail::Access;

bool is_whole(const Place& place) {
  const Layout& layout = *place.view.layout;
  return layout.dtype == place.variable->dtype &&
         element_count(layout.shape) == place.variable->size &&
         !may_overlap_itself(layout.shape, layout.strides);
}

/// Sums over the axes along which a view was broadcast, and gives the result its rank.
NDArray summed_for(const Layout& layout, NDArray values) {
  const int extra = values.rank() - rank_of(layout.shape);
  std::vector<int> axes;
  for (int axis = 0; axis < values.rank(); ++axis) {
    const bool is_repeated =
        axis < extra || layout.shape[axis - extra] == 1 || layout.strides[axis - extra] == 0;
    if (is_repeated && values.shape()[axis] != 1) axes.push_back(axis);
  }
  if (!axes.empty()) values = sum(values, axes, {.keepdims = true});
  if (extra == 0) return values;
  return with_layout(values, sub_shape(values.shape(), extra, values.rank()),
                     sub_shape(values.strides(), extra, values.rank()));
}

/// Adds to a view that may reach an element twice, as windows do: a slice of its shortest axis at a
/// time.
void add_overlapping(const NDArray& target, const NDArray& values) {
  if (!may_overlap_itself(target.shape(), target.strides()))
    return ndx::add(target, values, target);
  int shortest = -1;
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target.size(axis) > 1 && (shortest < 0 || target.size(axis) < target.size(shortest)))
      shortest = axis;
  }
  for (Index i = 0; i < target.size(shortest); ++i)
    add_overlapping(narrow(target, shortest, i, 1), narrow(values, shortest, i, 1));
}

}  // namespace

NDArray converted_back(NDArray gradient, DType dtype) {
  if (gradient.dtype() == dtype) return gradient;
  return distinct_as(is_complex(gradient.dtype()) && !is_complex(dtype) ? real(gradient) : gradient,
                     dtype);
}

void Adjoints::add(const Place& place, NDArray values) {
  const Layout& layout = *place.view.layout;
  values = converted_back(summed_for(layout, std::move(values)), layout.dtype);
  const auto found = adjoints_.find(place.variable);
  if (found == adjoints_.end() && is_whole(place)) {
    adjoints_.emplace(place.variable, Adjoint{std::move(values), place.view});
  } else if (found != adjoints_.end() && found->second.whole == place.view) {
    found->second.values = std::move(found->second.values) + std::move(values);
  } else {
    const NDArray target = place.view.in(flat(*place.variable));
    add_overlapping(make_view(target, values.shape(), target.strides()), values);
  }
}

NDArray Adjoints::take(const Place& place) {
  if (!is_whole(place)) {
    const NDArray part = view(place);
    NDArray values = copy_as(part, part.dtype());
    fill_with(0, part);
    return values;
  }
  Adjoint& adjoint = adjoints_.at(place.variable);
  NDArray values = adjoint.whole == place.view ? std::move(adjoint.values) : view(place);
  adjoints_.erase(place.variable);
  return values;
}

NDArray Adjoints::view(const Place& place) { return place.view.in(flat(*place.variable)); }

std::pair<NDArray, NDArray> Adjoints::by_positions(const Place& place) {
  const Layout& layout = *place.view.layout;
  const Index unit = itemsize(layout.dtype);
  const Index count = place.variable->size * itemsize(place.variable->dtype) / unit;
  if (!positions_ || positions_->size() < count) positions_ = arange(count);
  return {Access::view(flat(*place.variable), 0, layout.dtype, {count}, {1}),
          make_view(*positions_, layout.shape, layout.strides, place.view.offset / unit)};
}

const NDArray& Adjoints::flat(const Variable& variable) {
  const auto found = adjoints_.find(&variable);
  if (found == adjoints_.end())
    return adjoints_.emplace(&variable, Adjoint{zeros({variable.size}, variable.dtype), {}})
        .first->second.values;
  Adjoint& adjoint = found->second;
  if (!adjoint.whole) return adjoint.values;
  const NDArray& values = adjoint.values;
  NDArray vector = make_view(values, {variable.size}, {1});
  // Besides `values`, that is one more handle.
  const bool is_own = Access::buffer(values)->count(Holder::handle) == 2 && values.is_writable() &&
                      Access::buffer(values)->count(Holder::tape) == 0 &&
                      Access::buffer(values)->exposure == 0;
  if (!is_own || adjoint.whole->offset != 0 ||
      !have_same_layout(values, adjoint.whole->in(vector))) {
    vector = allocate("grad", {variable.size}, variable.dtype);
    copy_into(values, adjoint.whole->in(vector));
  }
  adjoint = {std::move(vector), std::nullopt};
  return adjoint.values;
}

}  // namespace ndx::gradients
