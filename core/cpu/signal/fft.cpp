// The fft primitive: one axis after another.
#include <bit>

#include "array/axes_last.hpp"
#include "base/elements.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/run.hpp"
#include "cpu/signal/plans.hpp"
#include "cpu/signal/rows.hpp"
#include "cpu/signal/sweep.hpp"

namespace ndx::cpu {
namespace {

using abi::Transform;

/// `in` may be `out`.
void transform_axis(std::string_view operation, Transform kind, int axis, double scale,
                    const NDArray& in, const NDArray& out) {
  const DType real = real_dtype(out.dtype());
  const Index points = (kind == Transform::real_forward ? in : out).shape()[axis];
  const bool is_halved = in.dtype() != out.dtype() && points % 2 == 0;
  const Index length = is_halved ? points / 2 : points, count = out.size() / out.shape()[axis];
  const auto step_of = [](const NDArray& x, int along) {
    return x.strides()[along] * (is_complex(x.dtype()) ? 2 : 1);
  };
  if (!suits_lanes(real, length, count, std::abs(in.strides()[axis]) > 1)) {
    const AxisSet last(std::uint64_t{1} << axis);
    const NDArray lines = with_axes_last(in, last), result = with_axes_last(out, last);
    const NDArray rows = &in == &out && lines.is_contiguous()
                             ? copy_like(lines, in.dtype())
                             : contiguous_as(operation, lines, in.dtype());
    return write_contiguously(operation, result, out.dtype(), [&](const NDArray& target) {
      transform_rows(real, kind, points, scale, bytes_of(rows), bytes_of(target), count);
    });
  }
  LoopNest lines(2);
  for (int other = out.rank(); other-- > 0;) {
    if (other == axis) continue;
    Index* const strides = lines.add_outer_axis(out.shape()[other]);
    strides[0] = step_of(in, other), strides[1] = step_of(out, other);
  }
  lines.sort_by(0);
  lines.merge();
  const auto side_of = [&](const NDArray& x) -> kernels::FourierSide {
    return {2 * x.strides()[axis], is_complex(x.dtype()) ? 1 : x.strides()[axis]};
  };
  const auto plan = plan_of<StagePlan>(real, length);
  const auto turns = is_halved ? plan_of<HalfTurns>(real, points) : nullptr;
  sweep_lines(real,
              {kind, points, plan->stages, is_halved ? turns->table.at() : nullptr, scale,
               side_of(in), side_of(out)},
              lines, bytes_of(in), bytes_of(out));
}

}  // namespace

void run(const abi::Fft& fft, const Task& task) {
  const NDArray &in = task.input(), &out = task.output();
  if (out.size() == 0) return;
  const int last = static_cast<int>(std::bit_width(fft.axes)) - 1;
  const bool is_backward = fft.kind == Transform::backward || fft.kind == Transform::real_backward;
  // From `from` into `to`, and then in place. Returns where the results are.
  const auto along_others = [&](const NDArray* from, const NDArray& to) {
    for (int axis = last; axis-- > 0;) {
      if ((fft.axes >> axis & 1) == 0) continue;
      transform_axis(task.operation, is_backward ? Transform::backward : Transform::forward, axis,
                     1, *from, to);
      from = &to;
    }
    return from;
  };
  if (fft.kind == Transform::real_backward && !std::has_single_bit(fft.axes)) {
    const NDArray halves = allocate(task.operation, in.shape(), in.dtype());
    return transform_axis(task.operation, fft.kind, last, fft.scale, *along_others(&in, halves),
                          out);
  }
  transform_axis(task.operation, fft.kind, last, fft.scale, in, out);
  along_others(&out, out);
}

}  // namespace ndx::cpu
