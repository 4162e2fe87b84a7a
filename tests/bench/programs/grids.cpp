// Stencils and images.
#include "program.hpp"

namespace programs {
namespace {

NDArray jacobi_1d(const NDArray& start, Index steps) {
  NDArray u = start.copy();
  for (Index step = 0; step < steps; ++step) u(mid) = (u(before) + u(mid) + u(after)) / 3;
  return u;
}

NDArray jacobi_2d(const NDArray& start, Index steps) {
  NDArray u = start.copy();
  for (Index step = 0; step < steps; ++step) {
    u(mid, mid) =
        0.2 * (u(mid, mid) + u(mid, before) + u(mid, after) + u(before, mid) + u(after, mid));
  }
  return u;
}

NDArray heat_3d(const NDArray& start, Index steps) {
  NDArray u = start.copy();
  for (Index step = 0; step < steps; ++step) {
    NDArray centre = u(mid, mid, mid);
    centre += 0.1 * (u(after, mid, mid) + u(before, mid, mid) + u(mid, after, mid) +
                     u(mid, before, mid) + u(mid, mid, after) + u(mid, mid, before) - 6 * centre);
  }
  return u;
}

Arrays maxwell_2d(const NDArray& start, Index steps) {
  const NDArray hz = start.copy();
  const NDArray ex = zeros_like(hz);
  const NDArray ey = zeros_like(hz);
  for (Index step = 0; step < steps; ++step) {
    ey(0) = step % 7;
    ey(tail) -= 0.5 * (hz(tail) - hz(head));
    ex(all, tail) -= 0.5 * (hz(all, tail) - hz(all, head));
    hz(head, head) -= 0.7 * (ex(head, tail) - ex(head, head) + ey(tail, head) - ey(head, head));
  }
  return {hz, ex, ey};
}

NDArray pressure_poisson(const NDArray& source, Index steps) {
  NDArray p = zeros_like(source);
  for (Index step = 0; step < steps; ++step) {
    const NDArray old = p.copy();
    p(mid, mid) = (old(mid, after) + old(mid, before)) * 0.3 +
                  (old(after, mid) + old(before, mid)) * 0.2 - 0.01 * source(mid, mid);
    p(all, -1) = p(all, -2);
    p(all, 0) = p(all, 1);
    p(0) = p(1);
    p(-1) = 0;
  }
  return p;
}

NDArray game_of_life(const NDArray& start, Index steps) {
  NDArray board = start;
  for (Index step = 0; step < steps; ++step) {
    const NDArray rows = board + roll(board, {1}, 0) + roll(board, {-1}, 0);
    const NDArray neighbours = rows + roll(rows, {1}, 1) + roll(rows, {-1}, 1) - board;
    board = ((neighbours == 3) | ((board == 1) & (neighbours == 2))).astype(DType::uint8);
  }
  return board;
}

NDArray sobel_edges(const NDArray& image) {
  const NDArray rgb = image.astype(DType::float32) / 255;
  const NDArray grey =
      0.299 * rgb(ellipsis, 0) + 0.587 * rgb(ellipsis, 1) + 0.114 * rgb(ellipsis, 2);
  const NDArray g = pad(grey, 1, PadMode::edge);
  const NDArray across = g(all, after) - g(all, before);
  const NDArray down = g(after) - g(before);
  const NDArray gx = across(before) + 2 * across(mid) + across(after);
  const NDArray gy = down(all, before) + 2 * down(all, mid) + down(all, after);
  return clip(sqrt(power(gx, 2) + power(gy, 2)), 0, 1);
}

NDArray equalize_histogram(const NDArray& image) {
  const NDArray counts = bincount(image.ravel(), {.minlength = 256});
  const NDArray below = cumsum(counts);
  const NDArray table =
      round((below - min(below)) * 255 / (max(below) - min(below))).astype(DType::uint8);
  return table[image];
}

NDArray radial_profile(const NDArray& image, Index bins) {
  const NDArray axis = linspace(-1, 1, image.size(0));
  const NDArray radius = hypot(axis(all, new_axis) - 0.013, axis + 0.027);
  const NDArray totals = histogram(radius, bins, {.weights = image}).counts;
  const NDArray counts = histogram(radius, bins).counts;
  return totals / counts;
}

}  // namespace

Programs grids() {
  return {NDX_PROGRAM(jacobi_1d),   NDX_PROGRAM(jacobi_2d),          NDX_PROGRAM(heat_3d),
          NDX_PROGRAM(maxwell_2d),  NDX_PROGRAM(pressure_poisson),   NDX_PROGRAM(game_of_life),
          NDX_PROGRAM(sobel_edges), NDX_PROGRAM(equalize_histogram), NDX_PROGRAM(radial_profile)};
}

}  // namespace programs
