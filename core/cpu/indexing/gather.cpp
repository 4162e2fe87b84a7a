#include "cpu/indexing/slice_list.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

void gather_slices(const SliceList& slices, const NDArray& out) {
  if (const std::optional<Packing> packing = packing_of(out, slices))
    return move_slices(Direction::gather, slices, out, *packing, false);
  const NDArray in_c_order = allocate("gather", out.shape(), out.dtype());
  gather_slices(slices, in_c_order);
  copy_elements(in_c_order, out);
}

}  // namespace

void run(const abi::Gather& gather, const Task& task) {
  const SliceList slices(gather.indexing, task, task.input());
  if (slices.has_elements()) gather_slices(slices, task.output());
}

}  // namespace ndx::cpu
