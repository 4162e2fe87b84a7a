// From indices and masks to offsets.
#include "ops/index/picks.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ops/copying.hpp"

namespace ndx {
using namespace cpu;
namespace {

Index* indices_of(const NDArray& array) { return reinterpret_cast<Index*>(bytes_of(array)); }

Shape byte_strides(const NDArray& array, int first, int last) {
  Shape strides = sub_shape(array.strides(), first, last);
  for (Index& stride : strides) stride *= itemsize(array.dtype());
  return strides;
}

NDArray allocate_offsets(const Picks& picks, const Shape& indices) {
  return allocate(picks.operation,
                  broadcast_shapes(picks.operation, picks.offsets.shape(), indices), DType::int64);
}

/// The offsets so far plus `indices * stride`. `subject` says what an index out of range missed.
NDArray add_indices(const Picks& picks, const NDArray& indices, Index size, Index stride,
                    FunctionRef<std::string()> subject) {
  if (!is_integer(indices.dtype())) {
    fail<DTypeError>(picks.operation, "the indices are ", indices.dtype(), "; give integers");
  }
  // The largest uint64 indices are read as negative, and must not count from the end.
  const bool is_signed = is_signed_integer(indices.dtype());
  const Index wrap_around = is_signed ? size : 0;
  const auto refuse = [&](Index index) {
    fail<IndexError>(
        picks.operation, "index ",
        is_signed ? Scalar(index) : Scalar(static_cast<std::uint64_t>(index)),
        " is out of range for ", subject(),
        size == 0 ? "; there is nothing to pick" : text("; use ", -size, " to ", size - 1));
  };
  const bool is_first = picks.indexed_axes == 0;
  const auto add_line = [&](const void* const* inputs, void* output, Index count) {
    const auto* given = static_cast<const Index*>(inputs[0]);
    const auto* before = is_first ? nullptr : static_cast<const Index*>(inputs[1]);
    auto* after = static_cast<Index*>(output);
    const Index wrap = wrap_around;
    const Index step = stride;
    const auto limit = static_cast<std::uint64_t>(size);
    for (Index i = 0; i < count; ++i) {
      const Index index = given[i] + (given[i] < 0 ? wrap : 0);
      if (static_cast<std::uint64_t>(index) >= limit) [[unlikely]]
        refuse(given[i]);
      after[i] = (before != nullptr ? before[i] : 0) + index * step;
    }
  };
  NDArray offsets = allocate_offsets(picks, indices.shape());
  const Input inputs[] = {{indices, DType::int64}, {picks.offsets, DType::int64}};
  map_elements(add_line, {inputs, is_first ? 1U : 2U}, DType::int64, offsets);
  return offsets;
}

}  // namespace

Picks::Picks(std::string_view name, NDArray array)
    : operation(name), source(std::move(array)), offsets(zeros({}, DType::int64)) {}

void Picks::index_axis(const NDArray& indices, int axis, int reported_axis) {
  const Index size = source.shape()[axis];
  offsets = add_indices(*this, indices, size, source.strides()[axis] * itemsize(source.dtype()),
                        [&] { return text("axis ", reported_axis, " of size ", size); });
  indexed_axes |= std::uint64_t{1} << axis;
  are_distinct = false;
}

void Picks::mask_axes(const NDArray& mask, int first, int reported_axis) {
  const int last = first + mask.rank();
  const Shape covered = sub_shape(source.shape(), first, last);
  if (mask.shape() != covered) {
    fail<ShapeError>(operation, "the mask has shape ", mask.shape(), " but the axes from ",
                     reported_axis, " on have ", covered, "; give a mask of that shape");
  }
  const Shape strides = byte_strides(source, first, last);
  const bool steps_evenly = is_dense(covered, sub_shape(source.strides(), first, last), Order::c);
  const NDArray masked =
      nonzero_positions(operation, mask, steps_evenly ? itemsize(source.dtype()) : 1);
  if (!steps_evenly) locate_positions(masked, covered, strides, masked);

  are_distinct = indexed_axes == 0;
  if (are_distinct) {
    offsets = masked;
  } else {
    const NDArray sum = allocate_offsets(*this, masked.shape());
    add(offsets, masked, sum);
    offsets = sum;
  }
  for (int axis = first; axis < last; ++axis) indexed_axes |= std::uint64_t{1} << axis;
}

void Picks::index_positions(const NDArray& positions, int count) {
  const Shape covered = sub_shape(source.shape(), 0, count);
  const Index size = element_count(covered);
  offsets = add_indices(*this, positions, size, 1,
                        [&] { return text("the ", size, " positions of shape ", covered); });
  const NDArray flat = offsets.ravel();
  locate_positions(flat, covered, byte_strides(source, 0, count), flat);
  indexed_axes = (std::uint64_t{1} << count) - 1;
}

Shape Picks::shape() const {
  Shape sliced;
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (!is_indexed(axis)) sliced.push_back(source.shape()[axis]);
  }
  return joined(joined(sub_shape(sliced, 0, place), offsets.shape()),
                sub_shape(sliced, place, rank_of(sliced)));
}

Picks picks_along(std::string_view operation, const NDArray& array, const NDArray& indices,
                  int axis) {
  Picks picks(operation, array);
  picks.place = resolve_axis(operation, axis, array.rank());
  picks.index_axis(indices, picks.place, picks.place);
  return picks;
}

NDArray nonzero_positions(std::string_view operation, const NDArray& array, Index scale) {
  NDArray mask = array;
  if (array.dtype() != DType::boolean || !array.is_contiguous()) {
    mask = allocate(operation, array.shape(), DType::boolean);
    copy_into(array, mask);
  }
  const auto* flags = reinterpret_cast<const std::uint8_t*>(bytes_of(mask));

  // Each block is counted first, so that threads know where its positions go.
  constexpr Index block_size = 4096;
  const Index blocks = divide_up(mask.size(), block_size);
  const int threads = threads_for(mask.size());
  std::vector<Index> starts(blocks + 1);
  parallel_for(blocks, threads, [&](Index first, Index end) {
    for (Index block = first; block < end; ++block) {
      const Index stop = std::min(mask.size(), (block + 1) * block_size);
      int count = 0;
      for (Index i = block * block_size; i < stop; ++i) count += flags[i] != 0;
      starts[block + 1] = count;
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  NDArray result = allocate(operation, {starts.back()}, DType::int64);
  parallel_for(blocks, threads, [&](Index first, Index end) {
    const Index step = scale;
    for (Index block = first; block < end; ++block) {
      Index* next = indices_of(result) + starts[block];
      const Index* stop = indices_of(result) + starts[block + 1];
      // A position that is not wanted is overwritten, which costs less than a branch.
      for (Index i = block * block_size; next != stop; ++i) {
        *next = i * step;
        next += flags[i] != 0;
      }
    }
  });
  return result;
}

void locate_positions(const NDArray& positions, const Shape& shape, const Shape& strides,
                      const NDArray& out) {
  LoopNest nest(1);
  for (int axis = rank_of(shape); axis-- > 0;) *nest.add_outer_axis(shape[axis]) = strides[axis];
  nest.merge();
  const Index length = nest[0].size;
  const Index stride = nest[0].strides[0];
  const Index* from = indices_of(positions);
  Index* to = indices_of(out);
  const Index to_step = out.strides()[0];
  parallel_for(positions.size(), threads_for(positions.size() * 16), [&](Index first, Index end) {
    // Neighbours in the list are often on one line, which is then located once.
    Index line_start = 0;
    Offsets line{};
    for (Index i = first; i < end; ++i) {
      const Index position = from[i];
      if (position < line_start || position >= line_start + length) {
        nest.locate(1, position / length, line);
        line_start = position / length * length;
      }
      to[i * to_step] = line[0] + (position - line_start) * stride;
    }
  });
}

}  // namespace ndx
