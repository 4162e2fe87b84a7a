#include "ndx/tensors.hpp"

#include "array/access.hpp"
#include "array/residence.hpp"
#include "base/message.hpp"
#include "ndx/creation.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/application.hpp"
#include "ops/index/picks.hpp"
#include "ops/shape/array_lists.hpp"
#include "primitives/indexing.hpp"

namespace ndx {
namespace {

constexpr std::string_view scatter_name = "scatter_update";

Picks row_picks(const NDArray& matrix, int kept_axis, const std::vector<Index>& indices) {
  if (matrix.rank() != 2) {
    fail<ShapeError>("pull_rows", "shape ", matrix.shape(), " is no matrix; use take");
  }
  const Beside beside(matrix);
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
  }

  NDArray array;
  int leading = 0;
  Index count;
  Shape shape;  // of one tensor
};

abi::Combiner combiner_of(ScatterOp op) {
  switch (op) {
    case ScatterOp::add: return abi::Combiner::add;
    case ScatterOp::subtract: return abi::Combiner::subtract;
    case ScatterOp::multiply: return abi::Combiner::multiply;
    case ScatterOp::divide: return abi::Combiner::divide;
    case ScatterOp::reverse_subtract: return abi::Combiner::reverse_subtract;
    case ScatterOp::reverse_divide: return abi::Combiner::reverse_divide;
    case ScatterOp::assign: return abi::Combiner::assign;
  }
  fail<ValueError>(scatter_name, static_cast<int>(op), " is no ScatterOp; name one");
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
  const NDArray values = from.array.reshape(picks.shape());
  const abi::Combiner combiner = combiner_of(op);
  if (combiner == abi::Combiner::assign) return scatter(target, picks, values);

  const Signature dtypes = signature_of(scatter_name, operation_of(combiner),
                                        promote_types(target->dtype(), updates.dtype()));
  require_output_dtype(scatter_name, target, dtypes.result);
  combine(picks, combiner, as_dtype(values, dtypes.operands));
}

}  // namespace ndx
