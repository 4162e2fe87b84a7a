#include <algorithm>
#include <cstdint>
#include <numeric>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/indexing/positions.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/indexing.hpp"

namespace ndx::cpu {
namespace {

constexpr Index flag_lanes = 32;
/// In a block of this many flags, no lane counts past a byte.
constexpr Index flag_block = 128 * flag_lanes;

Index count_flags(const std::uint8_t* flags, Index size) {
  std::uint8_t lanes[flag_lanes] = {};
  Index i = 0;
  for (; i + flag_lanes <= size; i += flag_lanes) {
#pragma omp simd
    for (Index lane = 0; lane < flag_lanes; ++lane)
      lanes[lane] = static_cast<std::uint8_t>(lanes[lane] + (flags[i + lane] != 0));
  }
  int count = std::accumulate(lanes, lanes + flag_lanes, 0);
  for (; i < size; ++i) count += flags[i] != 0;
  return count;
}

/// Both arrays are contiguous.
void list_positions(std::string_view operation, const NDArray& mask, const NDArray& out) {
  const auto* flags = elements_of<const std::uint8_t>(mask);
  // Each block is counted first, so that threads know where its positions go.
  const Index blocks = divide_up(mask.size(), flag_block);
  const int threads = threads_for(mask.size());
  const Index table_bytes = (blocks + 1) * Index{sizeof(Index)};
  Scratch scratch(table_bytes);
  auto* starts = reinterpret_cast<Index*>(scratch.take(table_bytes));
  starts[0] = 0;
  parallel_for(blocks, threads, [&](Index first, Index end) {
    for (Index block = first; block < end; ++block) {
      const Index start = block * flag_block;
      starts[block + 1] = count_flags(flags + start, std::min(flag_block, mask.size() - start));
    }
  });
  std::partial_sum(starts, starts + blocks + 1, starts);
  if (starts[blocks] != out.size()) {
    fail<ValueError>(operation, starts[blocks], " elements are not zero, but ", out.size(),
                     " were counted; do not write to the array meanwhile");
  }

  Index* positions = elements_of<Index>(out);
  parallel_for(blocks, threads, [&](Index first, Index end) {
    const std::uint8_t* flag = flags;
    for (Index block = first; block < end; ++block) {
      Index* next = positions + starts[block];
      const Index* stop = positions + starts[block + 1];
      // A position that is not wanted is overwritten, which costs less than a branch.
      for (Index i = block * flag_block; next != stop; ++i) {
        *next = i;
        next += flag[i] != 0;
      }
    }
  });
}

}  // namespace

void run(const abi::Nonzero& nonzero, const Task& task) {
  NDArray mask = task.input();
  if (mask.dtype() != DType::boolean || !mask.is_contiguous()) {
    mask = allocate(task.operation, mask.shape(), DType::boolean);
    copy_elements(task.input(), mask);
  }
  const NDArray& first = task.output();
  if (task.outputs.size() == 1 && first.is_contiguous())
    return list_positions(task.operation, mask, first);

  const NDArray positions = allocate(task.operation, first.shape(), DType::int64);
  list_positions(task.operation, mask, positions);
  if (!nonzero.by_axis) return copy_elements(positions, first);
  for (int axis = 0; axis < mask.rank(); ++axis) {
    const NDArray& out = task.output(axis);
    if (out.size() != first.size()) {
      fail<ValueError>(task.operation, "outputs of shapes ", first.shape(), " and ", out.shape(),
                       "; give one length");
    }
    Shape unit = filled_shape(mask.rank(), 0);
    unit[axis] = 1;
    locate_positions(positions, mask.shape(), unit, elements_of<Index>(out), out.strides()[0]);
  }
}

}  // namespace ndx::cpu
