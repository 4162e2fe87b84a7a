#include "cpu/indexing/slice_list.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

void gather_slices(const SliceList& slices, const NDArray& out) {
  if (const std::optional<Packing> packing = packing_of(out, slices))
    return move_slices(Direction::gather, slices, out, *packing, false);
  write_contiguously("gather", out, out.dtype(),
                     [&](const NDArray& target) { gather_slices(slices, target); });
}

}  // namespace

void run(const abi::Gather& gather, const Task& task) {
  if (const std::optional<ElementList> list = list_elements(gather.indexing, task, task.input()))
    return move_elements(Direction::gather, *list, task.output());
  const SliceList slices(gather.indexing, task, task.input());
  if (slices.has_elements()) gather_slices(slices, task.output());
}

}  // namespace ndx::cpu
