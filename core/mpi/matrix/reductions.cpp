#include "mpi/matrix/reductions.hpp"

#include <cmath>

#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/mpi/collectives.hpp"
#include "ndx/mpi/linalg.hpp"
#include "ops/devices.hpp"

namespace ndx::mpi {
namespace {

/// A sum in which floats keep double precision, so that the ranks' are rounded once.
NDArray wide_sum(const NDArray& part, const Axes& axes) {
  const DType dtype = part.dtype(), wide = promote_types(dtype, DType::float64);
  return is_inexact(dtype) && dtype != wide ? ndx::sum(part, axes, wide) : ndx::sum(part, axes);
}

NDArray rounded_for(const Matrix& matrix, const NDArray& wide) {
  return is_inexact(matrix.dtype()) ? wide.astype(matrix.dtype()) : wide;
}

/// Collective. A figure of each local part that is not empty, in a vector.
NDArray part_figures(std::string_view operation, const Matrix& matrix,
                     FunctionRef<NDArray(const NDArray&)> reduce, const std::string& options = {}) {
  const Tiles tiles(matrix);
  NDArray own;
  tiles.channel().agree(operation, [&] {
    const NDArray part = matrix.local();
    own = part.size() > 0 ? reduce(part).reshape({1})
                          : empty({0}, reduce(zeros({1, 1}, part.dtype())).dtype());
    return tiles.terms(matrix.dtype(), options);
  });
  return all_gather(own, 0, tiles.group);
}

}  // namespace

NDArray line_figures(std::string_view operation, const Matrix& matrix, int kept,
                     FunctionRef<NDArray(const NDArray&)> reduce, Combine combine) {
  const Tiles tiles(matrix);
  NDArray figures;
  tiles.channel().agree(operation, [&] {
    const NDArray own = reduce(matrix.local());
    figures = zeros({tiles.size(kept)}, own.dtype());
    put(figures, kept == 0 ? matrix.local_rows() : matrix.local_columns(), own);
    return tiles.terms(matrix.dtype(), text("axis ", 1 - kept));
  });
  return combined(operation, tiles.channel(), combine, figures);
}

NDArray sum(const Matrix& matrix, const Axes& axes) {
  const Turn turn("sum");
  const auto rank = static_cast<int>(matrix.shape().size());
  std::vector<int> kept;
  matrix.group().channel().agree("sum", [&] {
    const AxisSet summed("sum", axes, rank);
    for (int axis = 0; axis < rank; ++axis) {
      if (!summed.contains(axis)) kept.push_back(axis);
    }
    if (std::ssize(kept) == rank)
      fail<ValueError>("sum", "no axis is given; give one, or use gather");
    return Terms{.options = kept.empty() ? "all axes" : text("axis ", 1 - kept[0])};
  });
  const NDArray total =
      kept.empty() ? ndx::sum(part_figures("sum", matrix,
                                           [](const NDArray& part) { return wide_sum(part, all); }))
                   : line_figures(
                         "sum", matrix, kept[0],
                         [&](const NDArray& part) { return wide_sum(part, 1 - kept[0]); }, add);
  return sent_home(rounded_for(matrix, total));
}

NDArray min(const Matrix& matrix) {
  const Turn turn("min");
  return sent_home(
      ndx::min(part_figures("min", matrix, [](const NDArray& part) { return ndx::min(part); })));
}

NDArray max(const Matrix& matrix) {
  const Turn turn("max");
  return sent_home(
      ndx::max(part_figures("max", matrix, [](const NDArray& part) { return ndx::max(part); })));
}

NDArray norm(const Matrix& matrix, linalg::NormOrder order) {
  using Kind = linalg::NormOrder::Kind;
  const Turn turn("norm");
  const double p = order.number;
  DType dtype = DType::float64;
  matrix.group().channel().agree("norm", [&] {
    // One process's call refuses a bad order, and knows the dtype.
    dtype = linalg::norm(ones(matrix.shape().size() == 1 ? Shape{1} : Shape{1, 1}, matrix.dtype()),
                         order)
                .dtype();
    return Tiles(matrix).terms(matrix.dtype(), order.kind == Kind::number    ? text("order ", p)
                                               : order.kind == Kind::nuclear ? "nuc"
                                                                             : "fro");
  });
  NDArray result;
  if (order.kind == Kind::standard || order.kind == Kind::frobenius) {
    result = linalg::norm(
        part_figures("norm", matrix, [](const NDArray& part) { return linalg::norm(part); }));
  } else if (matrix.shape().size() == 1) {
    const auto of_part = [&](const NDArray& part) { return linalg::norm(part(all, 0), order); };
    result = linalg::norm(part_figures("norm", matrix, of_part), p == 0 ? 1 : p);
  } else if (order.kind == Kind::nuclear || std::abs(p) == 2) {
    result = linalg::norm(svdvals(matrix), order.kind == Kind::nuclear ? 1 : p * infinity);
  } else {
    const int kept = std::isinf(p) ? 0 : 1;
    const auto magnitudes = [&](const NDArray& part) {
      return linalg::norm(part, 1, 1 - kept).astype(DType::float64);
    };
    result = linalg::norm(line_figures("norm", matrix, kept, magnitudes, add), p * infinity);
  }
  return sent_home(result.astype(dtype));
}

}  // namespace ndx::mpi
