// The cases of fft and conv.
#include "ndx/abi/primitives/signal.hpp"

#include <bit>

#include "base/message.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

void fft_case(Case& c) {
  using abi::Transform;
  const bool is_backward = c.choose("backward", {false, true}), is_real = !is_complex(c.dtype);
  const Transform kind = static_cast<Transform>((is_real ? 2 : 0) + (is_backward ? 1 : 0));
  Sizes shape = draw_shape(c, 1, 5);
  // A length with a large prime factor takes some backends quadratic time.
  for (Int& size : shape) size = size > 2048 ? size / 64 * 64 : size;
  if (std::ranges::count(shape, 0) == std::ssize(shape)) shape.push_back(3);
  std::uint64_t axes = 0;
  while (axes == 0) axes = draw_axes(c, shape, false);
  const abi::Fft fft{kind, axes, c.pick<double>("scale", {1, 0.375})};
  Sizes halved = shape;
  Wide points = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    points *= (axes >> axis & 1) != 0 ? static_cast<Wide>(shape[axis]) : 1;
  if (is_real) halved[std::bit_width(axes) - 1] = shape[std::bit_width(axes) - 1] / 2 + 1;
  const DType complex =
      real_dtype(c.dtype) == DType::float32 ? DType::complex64 : DType::complex128;
  const Sample x = draw_sample(c, "x", is_backward ? complex : c.dtype,
                               is_backward ? halved : shape, Fill::ordinary);
  const Sample out("out", is_backward ? c.dtype : complex, is_backward ? shape : halved);
  // The elements are at most 4 in each part, and may all be equal.
  expect_near_core(c, {fft, {x}, {out}}, Match::numbers, [&](Int, const Value&) {
    return FloatFormat(c.dtype).epsilon() * (2 + std::log2(points)) * 8 *
           (x.repeated_axis < 0 ? 4 * std::sqrt(points) : points);
  });
}

void conv_case(Case& c) {
  const auto target = c.choose_named<abi::ConvTarget>("target", {"images", "filters", "responses"});
  const bool is_large = c.size_kind() > Kind::small, is_empty = c.size_kind() == Kind::empty;
  const Int groups = c.pick<Int>("groups", {1, 1, 2, 3}), rank = c.integer(1, is_large ? 2 : 4);
  const Int channels = c.integer(1, is_large ? 12 : 3),
            count = c.one_in(2) ? c.integer(1, 4) : c.integer(5, 17);
  Sizes shapes[] = {
      {c.integer(1, 4), groups * channels}, {groups * count, channels}, {0, groups * count}};
  std::vector<abi::ConvAxis> axes;
  for (Int k = 0; k < rank; ++k) {
    const abi::ConvAxis& axis =
        axes.emplace_back(abi::ConvAxis{c.one_in(3) ? c.integer(2, 3) : 1, c.one_in(4) ? 2 : 1,
                                        c.one_in(8) ? -1 : c.integer(0, 2)});
    c.add_argument("axis", text(axis.stride, '/', axis.dilation, '/', axis.padding));
    shapes[0].push_back(c.integer(1, is_large ? (rank == 1 ? 300 : 24) : 6));
    shapes[1].push_back(c.integer(1, rank > 2 ? 2 : 4));
    const Int room =
        shapes[0].back() + 2 * axis.padding - (shapes[1].back() - 1) * axis.dilation - 1;
    shapes[2].push_back(std::max<Int>(room, 0) / axis.stride + (c.one_in(6) ? 2 : 1));
  }
  if (is_empty) (c.one_in(2) ? shapes[0][0] : shapes[c.integer(0, 2)].back()) = 0;
  shapes[2][0] = shapes[0][0];
  constexpr const char* names[] = {"images", "filters", "responses"};
  const auto written = static_cast<int>(target);
  // Small whole numbers make every sum exact, in any order.
  Samples inputs;
  for (const int k : {0, 1, 2}) {
    if (k != written)
      inputs.push_back(draw_sample(c, names[k], c.dtype, shapes[k],
                                   is_inexact(c.dtype) ? Fill::ties : Fill::wide));
  }
  expect_like_core(c,
                   {abi::Conv{target, groups, axes.data()},
                    inputs,
                    {{names[written], c.dtype, shapes[written]}}},
                   Match::numbers);
}

}  // namespace

Plan primitive_plans::fft(DType dtype) {
  return dtype >= DType::float32 ? plan_of(fft_case, 8, 4) : no_plan;
}

Plan primitive_plans::conv(DType dtype) {
  return dtype >= DType::float32 || dtype == DType::int64 ? plan_of(conv_case, 24, 6) : no_plan;
}

}  // namespace ndx::conformance
