#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/indexing/flags.hpp"
#include "cpu/indexing/positions.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/indexing.hpp"

namespace ndx::cpu {

void run(const abi::Nonzero& nonzero, const Task& task) {
  const NDArray mask = contiguous_as(task.operation, task.input(), DType::boolean);
  const NDArray& first = task.output();
  const auto list = [&](const NDArray& out) { list_true(task.operation, mask, out); };
  if (!nonzero.by_axis || mask.rank() == 1)
    return write_contiguously(task.operation, first, DType::int64, list);

  const NDArray positions = allocate(task.operation, first.shape(), DType::int64);
  list(positions);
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
