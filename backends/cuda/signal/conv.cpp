// Convolution on a padded copy of the images: by a reduction over a view of their windows where few
// filters share those, and otherwise by products of matrices.
#include "linalg/matmul.hpp"
#include "ndx/abi/primitives/signal.hpp"
#include "primitives/elements.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

using abi::ConvTarget;

/// With one axis as two, the first of which has that size.
Tensor split_axis(const Tensor& array, int axis, Int outer) {
  Tensor view = array.with_axis(axis);
  view.shape[axis] = outer, view.shape[axis + 1] /= outer;
  view.strides[axis] = view.strides[axis + 1] * view.shape[axis + 1];
  return view;
}

/// Room for just what the windows reach.
struct Padded {
  Padded(Gpu& gpu, const abi::Conv& conv, const Tensor& images, const Tensor& filters,
         const Tensor& responses)
      : own(images) {
    const int rank = images.rank();
    Sizes shape = images.shape;
    for (int axis = 2; axis < rank; ++axis)
      shape[axis] = (responses.shape[axis] - 1) * conv.axes[axis - 2].stride +
                    (filters.shape[axis] - 1) * conv.axes[axis - 2].dilation + 1;
    Tensor whole(gpu, images.dtype, shape);
    inner = whole;
    for (int axis = 2; axis < rank; ++axis) {
      const Int padding = conv.axes[axis - 2].padding,
                first = std::clamp<Int>(padding, 0, shape[axis]);
      const Int count = std::clamp(padding + images.shape[axis], first, shape[axis]) - first;
      inner = inner.sliced(axis, first, count),
      own = own.sliced(axis, count > 0 ? first - padding : 0, count);
    }
    if (conv.target == ConvTarget::images || inner.size() != whole.size()) clear(gpu, whole);
    windows = whole;
    for (int axis = 2; axis < rank; ++axis) {
      windows.shape[axis] = filters.shape[axis],
      windows.strides[axis] *= conv.axes[axis - 2].dilation;
      windows.shape.push_back(responses.shape[axis]),
          windows.strides.push_back(whole.strides[axis] * conv.axes[axis - 2].stride);
    }
  }

  Tensor own, inner;  ///< the same part of the images, and of the room
  Tensor windows;     ///< (n, c, r..., t...)
};

void add_to(Gpu& gpu, const Tensor& sums, const Tensor& terms) {
  Expression sum;
  sum.apply(Operation::add, sums.dtype, {sum.input(sums), sum.input(terms)});
  map(gpu, sum, sums);
}

void respond_by_reducing(Gpu& gpu, Int groups, const Tensor& windows, const Tensor& filters,
                         const Tensor& responses) {
  // Along (n, groups, filters, channels, r..., t...).
  const int axes = filters.rank() - 2;
  Tensor weights = split_axis(filters, 0, groups),
         out = split_axis(responses, 1, groups).with_axis(3);
  for (int k = 0; k < axes; ++k) weights = weights.with_axis(-1), out = out.with_axis(3);
  Expression terms;
  terms.apply(Operation::multiply, out.dtype,
              {terms.input(split_axis(windows, 1, groups).with_axis(2)), terms.input(weights)});
  reduce(gpu, abi::Reduction::sum, terms, ((AxisSet{2} << axes) - 1) << 3, out);
}

/// The filters and the responses are contiguous.
void multiply_windows(Gpu& gpu, const abi::Conv& conv, const Tensor& all_windows,
                      const Tensor& filters, const Tensor& all_responses) {
  const Int batch = all_windows.length(0), groups = conv.groups,
            terms = filters.size() / filters.length(0);
  const Int count = filters.length(0) / groups,
            plane = all_responses.size() / batch / filters.length(0);
  const Tensor weights = filters.reshaped({groups, count, terms});
  const Int at_once =
      std::max<Int>((256 << 20) / ((all_windows.bytes() + filters.bytes() * batch) / batch), 1);
  if (conv.target == ConvTarget::filters) clear(gpu, weights);
  for (Int first = 0; first < batch; first += at_once) {
    const Int n = std::min(at_once, batch - first);
    const Tensor windows = all_windows.sliced(0, first, n),
                 responses = all_responses.sliced(0, first, n).reshaped({n, groups, count, plane});
    const Tensor packed(gpu, windows.dtype, windows.shape),
        columns = packed.reshaped({n, groups, terms, plane});
    if (conv.target != ConvTarget::images) copy(gpu, windows, packed);
    if (conv.target == ConvTarget::responses) {
      matmul(gpu, weights, columns, responses, gpu.settings.allows_tf32);
    } else if (conv.target == ConvTarget::filters) {
      const Tensor each(gpu, weights.dtype, {n, groups, count, terms});
      matmul(gpu, responses, columns.transposed(), each, gpu.settings.allows_tf32);
      add_to(gpu, weights.with_axis(0),
             reduced(gpu, abi::Reduction::sum, Expression(each), 1, each.dtype));
    } else {
      matmul(gpu, weights.transposed(), responses, columns, gpu.settings.allows_tf32);
      // The windows overlap, but the places of one tap do not.
      for (Int tap = 0; tap < terms / filters.length(1); ++tap) {
        Tensor to = windows, from = packed;
        for (Int axis = filters.rank() - 1, rest = tap; axis >= 2; rest /= filters.shape[axis--]) {
          to = to.sliced(static_cast<int>(axis), rest % filters.shape[axis], 1);
          from = from.sliced(static_cast<int>(axis), rest % filters.shape[axis], 1);
        }
        add_to(gpu, to, from);
      }
    }
  }
}

}  // namespace

void run(Gpu& gpu, const abi::Conv& conv, Tensors inputs, Tensors outputs) {
  require_among(conv.target, {ConvTarget::images, ConvTarget::filters, ConvTarget::responses});
  const Tensor& out = outputs[0];
  if (out.size() == 0 || inputs[0].size() == 0 || inputs[1].size() == 0) return clear(gpu, out);
  if (out.rank() > 30) throw sdk::Declined("its windows would have too many axes");
  const Tensor& images = conv.target == ConvTarget::images ? out : inputs[0];
  const Tensor& filters =
      conv.target == ConvTarget::filters ? out : inputs[conv.target == ConvTarget::images ? 0 : 1];
  const Tensor& responses = conv.target == ConvTarget::responses ? out : inputs[1];
  const Padded padded(gpu, conv, images, filters, responses);
  if (conv.target == ConvTarget::images) {
    multiply_windows(gpu, conv, padded.windows, contiguous(gpu, filters),
                     contiguous(gpu, responses));
    if (padded.own.size() != out.size()) clear(gpu, out);
    return copy(gpu, padded.inner, padded.own);
  }
  copy(gpu, padded.own, padded.inner);
  if (conv.target == ConvTarget::responses && filters.length(0) <= 4 * conv.groups)
    return respond_by_reducing(gpu, conv.groups, padded.windows, filters, out);
  write_contiguously(gpu, out, [&](const Tensor& result) {
    const bool is_filters = conv.target == ConvTarget::filters;
    multiply_windows(gpu, conv, padded.windows, is_filters ? result : contiguous(gpu, filters),
                     is_filters ? contiguous(gpu, responses) : result);
  });
}

}  // namespace ndx::cuda
