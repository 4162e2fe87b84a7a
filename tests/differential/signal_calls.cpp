// The calls of signals.py and everyday.py.
#include "calls.hpp"

namespace ndx::test {
namespace {

fft::Options along_one(const Invocation& c) {
  return {c.arguments.at(1).number ? std::optional<Index>(c.integer(1)) : none, c.integer(2),
          static_cast<fft::Norm>(c.integer(3))};
}

fft::NdOptions along_several(const Invocation& c) {
  return {c.arguments.at(1).list.value_or(std::vector<Index>{}),
          c.arguments.at(2).list ? std::optional(c.axes(2)) : none,
          static_cast<fft::Norm>(c.integer(3))};
}

}  // namespace

#define IN(space, name, ...) AS(name, space::name(__VA_ARGS__))
#define TRANSFORM(name) IN(fft, name, c.array(0), along_one(c))
#define TRANSFORMS(name)                                           \
  TRANSFORM(name), IN(fft, name##2, c.array(0), along_several(c)), \
      IN(fft, name##n, c.array(0), along_several(c))
#define FILTER(name) PLAIN(name, c.array(0), c.array(1), static_cast<ConvolveMode>(c.integer(2)))
#define POOL(name) IN(nn, name, c.array(0), c.list(1), {.stride = c.list(2), .padding = c.list(3)})

Functions signal_functions() {
  // clang-format off
  return {
    TRANSFORMS(fft), TRANSFORMS(ifft), TRANSFORMS(rfft), TRANSFORMS(irfft), TRANSFORM(hfft),
    TRANSFORM(ihfft), IN(fft, fftshift, c.array(0), c.axes(1)),
    IN(fft, ifftshift, c.array(0), c.axes(1)), IN(fft, fftfreq, c.integer(0), c.real(1)),
    IN(fft, rfftfreq, c.integer(0), c.real(1)),
    FILTER(convolve), FILTER(correlate), PLAIN(hanning, c.integer(0)), PLAIN(hamming, c.integer(0)),
    PLAIN(blackman, c.integer(0)), PLAIN(bartlett, c.integer(0)),
    PLAIN(kaiser, c.integer(0), c.real(1)),
    IN(nn, conv, c.array(0), c.array(1),
       {c.list(2), c.list(3), c.list(4), c.integer(5), c.array(6)}),
    POOL(max_pool), POOL(avg_pool), IN(nn, gelu, c.array(0)), IN(nn, layer_norm, c.array(0)),
    PLAIN(interp, c.array(0), c.array(1), c.array(2)),
    AS(interp_periodic, interp(c.array(0), c.array(1), c.array(2), {.period = c.real(3)})),
    PLAIN(gradient, c.array(0), {.dx = c.real(1), .axis = c.integer(2), .edge_order = c.integer(3)}),
    AS(gradient_at,
       gradient(c.array(0), {.x = c.array(1), .axis = c.integer(2), .edge_order = c.integer(3)})),
    PLAIN(trapezoid, c.array(0), {.dx = c.real(1), .axis = c.integer(2)}),
    AS(trapezoid_at, trapezoid(c.array(0), {.x = c.array(1), .axis = c.integer(2)})),
    PLAIN(unwrap, c.array(0), {.axis = c.integer(1), .period = c.real(2)}),
    PLAIN(polyfit, c.array(0), c.array(1), c.integer(2)), PLAIN(polyval, c.array(0), c.array(1)),
    PLAIN(polyder, c.array(0)), PLAIN(polyint, c.array(0)), PLAIN(vander, c.array(0), c.integer(1)),
    PLAIN(cross, c.array(0), c.array(1)), PLAIN(logspace, c.real(0), c.real(1), c.integer(2)),
    PLAIN(geomspace, c.real(0), c.real(1), c.integer(2)), PLAIN(deg2rad, c.array(0)),
    PLAIN(rad2deg, c.array(0)), PLAIN(sinc, c.array(0)), PLAIN(heaviside, c.array(0), c.operand(1)),
    PLAIN(union1d, c.array(0), c.array(1)), PLAIN(intersect1d, c.array(0), c.array(1)),
    PLAIN(setdiff1d, c.array(0), c.array(1)), PLAIN(setxor1d, c.array(0), c.array(1)),
    PLAIN(lexsort, {c.array(0), c.array(1), c.array(2)}, c.integer(3)),
    PLAIN(digitize, c.array(0), c.array(1), {c.flag(2)}),
    PLAIN(histogram2d, c.array(0), c.array(1), Shape(c.list(2))), PLAIN(ptp, c.array(0), c.axes(1)),
  };
  // clang-format on
}

}  // namespace ndx::test
