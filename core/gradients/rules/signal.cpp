// The rules of transforms and convolutions. Each is linear in an input, so its rule is its adjoint.
#include <bit>

#include "gradients/rules/helpers.hpp"
#include "ops/signal/primitives.hpp"

namespace ndx::gradients {
namespace {

/// Multiplies the frequencies of a half that also stand for their conjugates.
NDArray with_inner_scaled(const NDArray& half, int axis, Index points, double factor) {
  NDArray result = half.copy();
  narrow(result, axis, 1, (points - 1) / 2) *= factor;
  return result;
}

}  // namespace

Rule rule_for(const abi::Fft& fft, const Task&, Inputs) {
  return {[fft](const Step& step) {
    using enum abi::Transform;
    const int last = static_cast<int>(std::bit_width(fft.axes)) - 1;
    const Shape& shape = step.layout_of_input().shape;
    const NDArray& g = step.gradient();
    const auto by = [&](abi::Transform kind, const NDArray& x) {
      return run_fft(step.operation, {kind, fft.axes, fft.scale}, x, shape);
    };
    step.add(0, fft.kind == real_forward
                    ? by(real_backward, with_inner_scaled(g, last, shape[last], 0.5))
                : fft.kind == real_backward
                    ? with_inner_scaled(by(real_forward, g), last, g.shape()[last], 2)
                    : by(fft.kind == forward ? backward : forward, g));
  }};
}

Rule rule_for(const abi::Conv& conv, const Task& task, Inputs followed) {
  const auto pull = [target = static_cast<int>(conv.target), groups = conv.groups,
                     axes = std::vector(conv.axes, conv.axes + task.output().rank() - 2)](
                        const Step& step) {
    for (const int k : {0, 1}) {
      if (!step.wants(k)) continue;
      // The gradient takes the output's place among images, filters and responses.
      const int own = k + (k >= target ? 1 : 0), other = 3 - own - target;
      const NDArray factor = bar(step.input(1 - k));
      step.add(k,
               run_conv(step.operation, {static_cast<abi::ConvTarget>(own), groups, axes.data()},
                        other < target ? factor : step.gradient(),
                        other < target ? step.gradient() : factor, step.layout_of_input(k).shape));
    }
  };
  return {pull, (followed & 1) << 1 | (followed & 2) >> 1};
}

}  // namespace ndx::gradients
