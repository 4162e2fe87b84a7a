// Random orthogonal matrices. Changing an operation here changes users' results.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/generation/laws.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/reflections.hpp"

namespace ndx::cpu {
namespace {

using kernels::panel_width;

/// Turns each row of normal values, from its diagonal on, into the vector v of the reflection
/// I - v v' that takes them to the first axis. Returns the sign with which they arrive there.
std::vector<double> make_reflectors(double* rows, Index count, Index length) {
  std::vector<double> signs(count);
  for (Index j = 0; j < count; ++j) {
    double* v = rows + j * length;
    const double norm = std::sqrt(std::inner_product(v + j, v + length, v + j, 0.0));
    const double squared = norm * (norm + std::abs(v[j]));
    const double scale = squared > 0 ? 1 / std::sqrt(squared) : 0;
    signs[j] = v[j] < 0 ? 1 : -1;
    v[j] -= signs[j] * norm;
    for (Index i = j; i < length; ++i) v[i] *= scale;
  }
  return signs;
}

/// Orthonormal rows from normal ones, by Stewart's product of random reflections. It has the
/// distribution of the Q of a QR factorisation, whose bits would depend on the backend.
NDArray orthonormal_rows(std::string_view operation, const NDArray& normals, double gain) {
  const Index count = normals.shape()[0];
  const Index length = normals.shape()[1];
  double* reflectors = elements_of<double>(normals);
  const std::vector<double> signs = make_reflectors(reflectors, count, length);
  NDArray result = allocate(operation, normals.shape(), DType::float64);
  double* rows = elements_of<double>(result);
  const int threads = threads_for(normals.size() * std::min<Index>(count, 1024));
  parallel_for(threads, threads, [&](Index first_share, Index end_share) {
    for (Index first = 0; first < count; first += panel_width) {
      // Later panels take longer, so they are dealt round.
      const Index share = first / panel_width % threads;
      if (share < first_share || share >= end_share) continue;
      const Index width = std::min(panel_width, count - first);
      std::vector<double> panel(length * panel_width);
      for (Index k = 0; k < width; ++k) panel[(first + k) * panel_width + k] = signs[first + k];
      kernels::reflect_panel(reflectors, first + width, length, panel.data());
      for (Index k = 0; k < width; ++k) {
        double* row = rows + (first + k) * length;
        for (Index i = 0; i < length; ++i) row[i] = gain * panel[i * panel_width + k];
      }
    }
  });
  return result;
}

}  // namespace

void draw_orthogonal(std::string_view operation, const abi::Random& random, const NDArray& out) {
  const Index rows = out.shape()[0];
  const Index columns = out.size() / rows;
  const NDArray normals =
      allocate(operation, {std::min(rows, columns), std::max(rows, columns)}, DType::float64);
  abi::Random standard{.law = Law::normal, .least = -infinity, .most = infinity};
  std::ranges::copy(random.key, standard.key);
  draw_continuous(standard, normals);
  const NDArray q = orthonormal_rows(operation, normals, random.scale);
  Shape strides = dense_strides(out.shape(), Order::c);
  // A tall matrix is the transpose of those rows.
  if (rows > columns) {
    for (Index& stride : strides) stride *= rows;
    strides[0] = 1;
  }
  copy_elements(make_view(q, out.shape(), strides), out);
}

}  // namespace ndx::cpu
