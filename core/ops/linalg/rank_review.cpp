#include "ops/linalg/rank_review.hpp"

#include <cmath>
#include <limits>
#include <span>

#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/products.hpp"
#include "ndx/selection.hpp"
#include "ndx/sorting.hpp"
#include "ndx/views.hpp"
#include "ops/linalg/multiply.hpp"

namespace ndx::dense {
namespace {

/// Lengths within this factor of one another gain nothing from scaling.
constexpr double alike_lengths = 16;

double epsilon_of(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? std::numeric_limits<float>::epsilon()
                                             : std::numeric_limits<double>::epsilon();
}

/// How far rounding the elements to float32 can move a singular value, relative to the largest.
double float32_noise(const Matrix& a) {
  return std::sqrt(std::min(a.rows, a.columns)) * epsilon_of(DType::float32);
}

/// The most rows that the second look factors at once.
Index block_height(Index columns) { return std::max<Index>(256, 4 * columns); }

/// The singular values, with an error that does not grow with the longer side: blocks of rows are
/// replaced by their triangular factors until one block is left.
NDArray steady_singular_values(const NDArray& matrix) {
  NDArray a = matrix.size(0) < matrix.size(1) ? matrix.transpose() : matrix;
  const Index n = a.size(1);
  const Index height = block_height(n);
  while (a.size(0) > height) {
    const Index whole = a.size(0) / height * height;
    const NDArray blocks = narrow(a, 0, 0, whole).reshape({-1, height, n});
    const NDArray triangles = linalg::qr(blocks, linalg::QrMode::r).r;
    a = concat({triangles.reshape({-1, n}), narrow(a, 0, whole, a.size(0) - whole)});
  }
  return linalg::svdvals(a);
}

/// The lengths of a matrix's columns, and of its rows unless it is tall.
struct Lengths {
  explicit Lengths(const NDArray& a) {
    columns = lengths_along(a, 0);
    if (a.size(0) <= a.size(1)) rows = lengths_along(a, 1);
  }

  NDArray columns;
  std::optional<NDArray> rows;
  double shortest = infinity;  // but for 0
  bool are_alike = true;

private:
  NDArray lengths_along(const NDArray& a, int axis) {
    NDArray lengths = linalg::vector_norm(a, axis);
    double least = infinity;
    double most = 0;
    for (const double length : lengths.to_vector<double>()) {
      if (length > 0) least = std::min(least, length);
      most = std::max(most, length);
    }
    shortest = std::min(shortest, least);
    are_alike = are_alike && most / alike_lengths <= least;
    return lengths;
  }
};

/// The matrix with its columns, or else its rows, divided by `units`.
struct Balanced {
  Balanced(const NDArray& a, const NDArray& lengths, bool of_rows, double rtol)
      : by_rows(of_rows),
        units(binary_units(lengths)),
        matrix(a / (by_rows ? units(all, new_axis) : units)) {
    const NDArray s = steady_singular_values(matrix);
    rank = count_nonzero(s > s.at<double>(0) * rtol).item<Index>();
    least_ratio = s.at<double>(-1) / s.at<double>(0);
  }

  bool by_rows;
  NDArray units;
  NDArray matrix;
  Index rank;
  double least_ratio;
};

/// Scaling rows reweights the equations, which is harmless only if all of them can be met.
Balanced balanced(const NDArray& a, const Lengths& lengths, double rtol) {
  Balanced by_columns(a, lengths.columns, false, rtol);
  if (!lengths.rows) return by_columns;
  Balanced by_rows(a, *lengths.rows, true, rtol);
  const bool is_better = by_rows.rank == a.size(0) && by_rows.least_ratio > by_columns.least_ratio;
  return is_better ? by_rows : by_columns;
}

/// The solutions `z` of the balanced matrix, in the first units and of least norm in those.
/// `involved` lists columns among which all the `nullity` dependencies lie.
std::optional<NDArray> least_norm(const Balanced& b, const NDArray& z, const NDArray& involved,
                                  Index nullity) {
  const Index rank = involved.size() - nullity;
  if (rank < 0) return {};
  NDArray x = z / b.units(all, new_axis);
  // QR keeps the digits of short rows if the long ones come first.
  const NDArray order = take(involved, argsort(-take(b.units, involved, 0)), 0);
  if (rank == 0) {
    x[order] = 0;
    return x;
  }
  const NDArray units = take(b.units, order, 0);
  const double longest = units.at<double>(0);
  const NDArray vt = narrow(linalg::svd(take(b.matrix, order, 1)).vt, 0, 0, rank);
  const linalg::Qr qr = linalg::qr(adjoint(vt * (units / longest)));
  if (!all_of(diagonal(qr.r))) return {};
  const NDArray y = linalg::solve_triangular(qr.r, matmul(vt, take(z, order, 0)), Uplo::upper,
                                             Transpose::conjugate);
  x[order] = matmul(qr.q, y) / longest;
  return x;
}

/// The left factor of the pseudo-inverse where columns depend on one another. Rounding errors in a
/// dependency grow by the ratio of the lengths, so each candidate must show that it still fits.
std::optional<NDArray> least_norm_factor(const Balanced& b, const NDArray& v, const NDArray& s,
                                         double rtol) {
  const Index n = v.size(0);
  const NDArray z = v / s;
  const NDArray noise = rtol * s.at<double>(0) / s;
  const NDArray dependence = 1 - square(linalg::vector_norm(v, 1));
  const NDArray every = arange(n);
  const NDArray is_involved = dependence > std::max(0x1p-40, std::pow(noise.at<double>(-1), 2));
  for (const NDArray& involved : {NDArray(every[is_involved]), every}) {
    std::optional<NDArray> x = least_norm(b, z, involved, n - s.size());
    if (!x) continue;
    const NDArray misfit = matmul(b.matrix, *x * b.units(all, new_axis) - z);
    if (all_of(linalg::vector_norm(misfit, 0) <= 4 * noise)) return x;
  }
  return {};
}

}  // namespace

double first_rtol(const Matrix& a, DType given) {
  if (real_dtype(given) != real_dtype(a.dtype)) return float32_noise(a);
  return static_cast<double>(std::max(a.rows, a.columns)) * epsilon_of(a.dtype);
}

NDArray adjoint(const NDArray& a) { return matrix_transpose(is_complex(a.dtype()) ? conj(a) : a); }

NDArray binary_units(const NDArray& sizes) {
  NDArray units = allocate("linalg", sizes.shape(), DType::float64);
  units.assign(sizes);
  for (double& unit : std::span(units.data<double>(), units.size()))
    unit = unit > 0 ? std::ldexp(1.0, std::min(std::ilogb(unit), 1023)) : 1;
  return units;
}

NDArray ScaledInverse::whole() const {
  return matmul(left, right) / solution_units / given_units.transpose();
}

NDArray ScaledInverse::times(const NDArray& b) const {
  return matmul(left, matmul(right, b / given_units)) / solution_units;
}

// Scaling a short column up scales its errors too, so the second cut-off leaves a wide margin.
RankReview::RankReview(const Request& request, const Matrix& a, const Matrix& s, DType given,
                       bool is_hermitian)
    : request_(request),
      a_(a),
      is_hermitian_(is_hermitian),
      rtol_(real_dtype(given) == DType::float32
                ? 8 * float32_noise(a)
                : static_cast<double>(block_height(s.rows)) * epsilon_of(given)),
      least_kept_(infinity) {
  const auto value = [&](Index i) -> double {
    return s.dtype == DType::float32 ? std::abs(s.at<float>(i)) : std::abs(s.at<double>(i));
  };
  for (Index i = 0; i < s.rows; ++i) largest_ = std::max(largest_, value(i));
  const double limit = largest_ * first_rtol(a, given);
  for (Index i = 0; i < s.rows; ++i) {
    if (value(i) > limit) {
      ++first_rank_;
      least_kept_ = std::min(least_kept_, value(i));
    } else {
      // A value at the level of the rounding errors may have come out too small.
      largest_dropped_ = std::max({largest_dropped_, value(i), largest_ * epsilon_of(a.dtype)});
    }
  }
}

NDArray RankReview::widened() const {
  NDArray a = converted(array_of(a_), promote_types(a_.dtype, DType::float64));
  if (!is_hermitian_) return a;
  const NDArray below = tril(a, -1);
  return below + adjoint(below) + diag(real(diagonal(a)));
}

Index RankReview::rank() const {
  if (is_full() || largest_ == 0) return first_rank_;
  const BackendScope scope(request_.backend);
  const NDArray a = widened();
  const Lengths lengths(a);
  // No scaling can lift a singular value by more than it lifts the shortest line.
  if (largest_dropped_ / lengths.shortest <= rtol_) return first_rank_;
  return std::max(first_rank_, balanced(a, lengths, rtol_).rank);
}

std::optional<ScaledInverse> RankReview::inverse() const {
  // At a larger condition number, more than a third of the digits may be lost to the scales.
  const double loss = real_dtype(a_.dtype) == DType::float32 ? 0x1p8 : 0x1p17;
  const bool is_mild = largest_ / loss < least_kept_;
  if ((is_full() && is_mild) || largest_ == 0) return {};
  const BackendScope scope(request_.backend);
  const NDArray a = widened();
  const Lengths lengths(a);
  if ((is_mild || lengths.are_alike) && largest_dropped_ / lengths.shortest <= rtol_) return {};

  const Balanced b = balanced(a, lengths, rtol_);
  const Index rank = std::max(first_rank_, b.rank);
  if (rank == first_rank_ && (lengths.are_alike || largest_ / alike_lengths < least_kept_))
    return {};
  const linalg::Svd parts = linalg::svd(b.matrix);
  const NDArray s = narrow(parts.s, 0, 0, rank);
  const NDArray v = adjoint(narrow(parts.vt, 0, 0, rank));
  const NDArray right = adjoint(narrow(parts.u, 1, 0, rank));
  if (b.by_rows) return ScaledInverse{rank, v / s, right, scalar(1.0), b.units(all, new_axis)};
  if (rank < a_.columns) {
    if (const auto left = least_norm_factor(b, v, s, rtol_))
      return ScaledInverse{rank, *left, right};
    if (rank == first_rank_) return {};
  }
  return ScaledInverse{rank, v / s, right, b.units(all, new_axis)};
}

}  // namespace ndx::dense
