// The conv primitive.
#include "base/elements.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/run.hpp"
#include "cpu/signal/windows.hpp"

namespace ndx::cpu {

void run(const abi::Conv& conv, const Task& task) {
  using abi::ConvTarget;
  if (task.output().size() == 0) return;
  if (task.input(0).size() == 0 || task.input(1).size() == 0)
    return fill_elements(0, task.output());
  const DType dtype = task.output().dtype();
  const NDArray first = contiguous_as(task.operation, task.input(0), dtype),
                second = contiguous_as(task.operation, task.input(1), dtype);
  write_contiguously(task.operation, task.output(), dtype, [&](const NDArray& out) {
    const Windows windows = conv.target == ConvTarget::images ? Windows(conv, out, first, second)
                            : conv.target == ConvTarget::filters
                                ? Windows(conv, first, out, second)
                                : Windows(conv, first, second, out);
    // A column pays for its copy only if several filters use it.
    if (conv.target == ConvTarget::responses && is_floating(dtype) && windows.last.stride == 1 &&
        windows.filter_count <= 4)
      return respond_directly(windows);
    multiply_columns(task.operation, conv.target, windows);
  });
}

}  // namespace ndx::cpu
