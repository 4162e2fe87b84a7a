#include "ndx/tensors.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/elements/kernel_choice.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/creation.hpp"
#include "ndx/views.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/application.hpp"
#include "ops/index/picks.hpp"
#include "ops/shape/array_lists.hpp"

namespace ndx {
using namespace cpu;
namespace {

constexpr std::string_view scatter_name = "scatter_update";

Picks row_picks(const NDArray& matrix, int kept_axis, const std::vector<Index>& indices) {
  if (matrix.rank() != 2) {
    fail<ShapeError>("pull_rows", "shape ", matrix.shape(), " is no matrix; use take");
  }
  return picks_along("pull_rows", matrix, array(indices, {std::ssize(indices)}),
                     1 - resolve_axis("pull_rows", kept_axis, 2));
}

/// An array with its kept axes moved to the end, so that the first ones count its tensors.
struct TensorStack {
  TensorStack(const NDArray& source, const Axes& kept) {
    const AxisSet is_kept(scatter_name, kept, source.rank());
    std::vector<int> axes;
    for (int axis = 0; axis < source.rank(); ++axis) {
      axes.insert(is_kept.contains(axis) ? axes.end() : axes.begin() + leading++, axis);
    }
    array = source.permute(axes);
    count = element_count(sub_shape(array.shape(), 0, leading));
    shape = sub_shape(array.shape(), leading, array.rank());
    strides = sub_shape(array.strides(), leading, array.rank());
  }

  NDArray array;
  int leading = 0;
  Index count;
  Shape shape;  // of one tensor
  Shape strides;
};

Operation operation_of(ScatterOp op) {
  switch (op) {
    case ScatterOp::add: return Operation::add;
    case ScatterOp::subtract:
    case ScatterOp::reverse_subtract: return Operation::subtract;
    case ScatterOp::multiply: return Operation::multiply;
    case ScatterOp::divide:
    case ScatterOp::reverse_divide: return Operation::divide;
    default: fail<ValueError>(scatter_name, static_cast<int>(op), " is no ScatterOp; name one");
  }
}

/// Combines the picked tensors with those of `updates`, which counts them along its first axis and
/// is contiguous in the dtype that the kernel reads. `target_input` is the target's place among the
/// kernel's two inputs.
void combine_tensors(const KernelChoice& signature, int target_input, const TensorStack& target,
                     const NDArray& offsets, const NDArray& updates) {
  const DType dtype = target.array.dtype();
  const auto* offset = offsets.data<const Index>();
  const Index length = element_count(target.shape);
  if (dtype != signature.reads[0] || !is_dense(target.shape, target.strides, Order::c)) {
    for (Index k = 0; k < offsets.size(); ++k) {
      const NDArray tensor =
          make_view(target.array, target.shape, target.strides, offset[k] / itemsize(dtype));
      const NDArray update = updates.slice(k);
      Input inputs[2];
      inputs[target_input] = {tensor, signature.reads[0]};
      inputs[1 - target_input] = {update, signature.reads[0]};
      map_elements(signature.kernel, inputs, signature.writes, tensor);
    }
    return;
  }

  // Each tensor belongs to one thread, which therefore meets its updates in order.
  const Index bytes = length * itemsize(dtype);
  const int owners = bytes >= 128 ? threads_for(offsets.size() * bytes * 3) : 1;
  const auto owner_of = [owners](Index place) {
    const std::uint64_t scrambled = static_cast<std::uint64_t>(place) * 0x9E3779B97F4A7C15 >> 32;
    return static_cast<Index>(scrambled * owners >> 32);
  };
  parallel_for(owners, owners, [&](Index first, Index end) {
    for (Index k = 0; k < offsets.size(); ++k) {
      if (owner_of(offset[k]) < first || owner_of(offset[k]) >= end) continue;
      std::byte* tensor = bytes_of(target.array) + offset[k];
      const void* inputs[2];
      inputs[target_input] = tensor;
      inputs[1 - target_input] = bytes_of(updates) + k * bytes;
      signature.kernel(inputs, tensor, length);
    }
  });
}

}  // namespace

NDArray vector_along_dimension(Viewed array, Index i, int kept_axis) {
  return subscript_view(array, {}).tensor_along_dimension(i, kept_axis);
}

ArrayList tear(const NDArray& array, const Axes& kept) {
  resolve_axes("tear", kept, array.rank());
  const Tensors tensors(array, kept);
  std::vector<NDArray> copies = reserved_list("tear", tensors.size());
  for (const NDArray& tensor : tensors) copies.push_back(tensor.copy());
  return copies;
}

const NDArray pull_rows(const NDArray& matrix, int kept_axis, const std::vector<Index>& indices,
                        Order order) {
  return gather(row_picks(matrix, kept_axis, indices), order);
}

void pull_rows(const NDArray& matrix, int kept_axis, const std::vector<Index>& indices,
               Destination out) {
  gather(row_picks(matrix, kept_axis, indices), out);
}

void scatter_update(ScatterOp op, Destination target, const NDArray& indices,
                    const NDArray& updates, const Axes& kept) {
  require_writable(scatter_name, target);
  const TensorStack to(target, kept);
  const TensorStack from(updates, kept);
  if (from.count != indices.size() || from.shape != to.shape) {
    fail<ShapeError>(scatter_name, "updates of shape ", updates.shape(), " hold ", from.count,
                     " tensors of shape ", from.shape, "; give one of shape ", to.shape,
                     " for each of the ", indices.size(), " indices");
  }
  Picks picks(scatter_name, to.array);
  picks.index_positions(indices.reshape({indices.size()}), to.leading);
  if (op == ScatterOp::assign) return scatter(target, picks, from.array.reshape(picks.shape()));

  const Signature dtypes(scatter_name, operation_of(op),
                         promote_types(target->dtype(), updates.dtype()));
  require_output_dtype(scatter_name, target, dtypes.result);
  const KernelChoice signature = choose_kernel(operation_of(op), dtypes.operands);
  if (updates.size() == 0) return;
  NDArray packed = from.array;
  if (packed.dtype() != signature.reads[0] || !packed.is_contiguous() ||
      may_overlap(packed, target)) {
    packed = allocate(scatter_name, packed.shape(), signature.reads[0]);
    copy_into(from.array, packed);
  }
  const bool is_reversed = op == ScatterOp::reverse_subtract || op == ScatterOp::reverse_divide;
  combine_tensors(signature, is_reversed ? 1 : 0, to, picks.offsets,
                  packed.reshape_view(picks.shape()));
}

}  // namespace ndx
