#include "ops/index/picks.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ops/index/nonzero.hpp"
#include "ops/operands.hpp"
#include "primitives/indexing.hpp"

namespace ndx {
namespace {

template <class Attributes>
void run_with_indices(const Picks& picks, const Attributes& attributes, const NDArray& first_input,
                      const NDArray& out) {
  const NDArray* inputs[max_rank + 1];
  std::size_t count = 0;
  inputs[count++] = &first_input;
  for (const NDArray& list : picks.indices) inputs[count++] = &list;
  run({picks.operation, attributes, Arrays(inputs, count), {&out}});
}

void gather_into(const Picks& picks, const NDArray& out) {
  run_with_indices(picks, abi::Gather{picks.indexing()}, picks.source, out);
}

/// The values in the source's dtype, without the leading axes of size 1 that `shape` lacks.
NDArray values_for(const Picks& picks, const Operand& given, const Shape& shape) {
  const DType dtype = picks.source.dtype();
  if (given.array() == nullptr) require_number_fits(picks.operation, given.number(), dtype);
  NDArray values = as_array(given, dtype);
  while (values.rank() > rank_of(shape) && values.shape()[0] == 1) values = values.slice(0);
  if (!broadcasts_to(values.shape(), shape)) {
    fail<ShapeError>(picks.operation, "values of shape ", given.array()->shape(),
                     " do not broadcast to the selection's ", shape,
                     "; counted from the last axis, their sizes must be equal or 1");
  }
  if (values.dtype() != dtype) values = copy_as(values, dtype);
  return values;
}

}  // namespace

void Picks::index_axes(const NDArray& list, const abi::IndexedAxes& counted) {
  if (!is_integer(list.dtype())) {
    fail<DTypeError>(operation, "the indices are ", list.dtype(), "; give integers");
  }
  common_shape =
      indices.empty() ? list.shape() : broadcast_shapes(operation, common_shape, list.shape());
  indices.push_back(list);
  axes.push_back(counted);
  are_distinct = false;
}

void Picks::index_axis(const NDArray& list, int axis, int reported_axis) {
  index_axes(list, {axis, 1, reported_axis, false});
}

void Picks::mask_axes(const NDArray& mask, int first, int reported_axis) {
  const Shape covered = sub_shape(source.shape(), first, first + mask.rank());
  // As in NumPy and the array API standard, an axis of size 0 goes with any, and picks nothing.
  if (!std::ranges::equal(mask.shape(), covered,
                          [](Index own, Index size) { return own == size || own == 0; })) {
    fail<ShapeError>(operation, "the mask has shape ", mask.shape(), " but the axes from ",
                     reported_axis, " on have ", covered, "; give a mask of that shape");
  }
  index_axes(nonzero_positions(operation, mask), {first, mask.rank(), reported_axis, true});
  are_distinct = indices.size() == 1;
}

void Picks::index_positions(const NDArray& positions, int count) {
  index_axes(positions, {0, count, -1, false});
}

abi::Indexing Picks::indexing() const {
  return {axes.data(), static_cast<std::int32_t>(axes.size()), place};
}

Shape Picks::shape() const {
  return with_picks(without_axes(source.shape(), indexed_axes(indexing())), place, common_shape);
}

Picks picks_along(std::string_view operation, const NDArray& array, const NDArray& indices,
                  int axis) {
  Picks picks(operation, array);
  picks.place = resolve_axis(operation, axis, array.rank());
  picks.index_axis(indices, picks.place, picks.place);
  return picks;
}

NDArray gather(const Picks& picks, Order order) {
  NDArray result = allocate(picks.operation, picks.shape(), picks.source.dtype(), order);
  gather_into(picks, result);
  detail::Access::mark_stand_in(result);
  return result;
}

void gather(const Picks& picks, Destination& out) {
  write_output(picks.operation, out, picks.shape(), picks.source.dtype(),
               [&](const NDArray& target) { gather_into(picks, target); });
}

void scatter(Destination& target, const Picks& picks, const Operand& values) {
  require_writable(picks.operation, target);
  const Shape shape = picks.shape();
  checked_count(picks.operation, shape, picks.source.dtype());
  combine(picks, abi::Combiner::assign, values_for(picks, values, shape));
}

void combine(const Picks& picks, abi::Combiner combiner, const NDArray& values) {
  run_with_indices(picks, abi::Scatter{picks.indexing(), combiner, picks.are_distinct}, values,
                   picks.source);
}

}  // namespace ndx
