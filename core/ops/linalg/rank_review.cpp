#include "ops/linalg/rank_review.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "array/residence.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/arranging.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/linalg.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/products.hpp"
#include "ndx/selection.hpp"
#include "ndx/sorting.hpp"
#include "ndx/views.hpp"
#include "ops/linalg/problem.hpp"

namespace ndx::dense {
namespace {

/// Lengths within this factor of one another gain nothing from scaling.
constexpr double alike_lengths = 16;

double epsilon_of(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? std::numeric_limits<float>::epsilon()
                                             : std::numeric_limits<double>::epsilon();
}

/// How far rounding the elements to float32 can move a singular value, relative to the largest.
double float32_noise(const NDArray& a) {
  return std::sqrt(std::min(a.size(-2), a.size(-1))) * epsilon_of(DType::float32);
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

std::span<const double> share_of(const std::vector<double>& values, Index index, Index count) {
  return std::span(values).subspan(index * count, count);
}

/// The lengths of the lines of one matrix in a batch.
struct Lengths {
  Lengths(const MeasuredBatch& batch, Index index)
      : columns(share_of(batch.columns, index, batch.a.size(-1))),
        rows(share_of(batch.rows, index, batch.rows.empty() ? 0 : batch.a.size(-2))) {
    for (const std::span<const double> lengths : {columns, rows}) {
      double least = infinity;
      double most = 0;
      for (const double length : lengths) {
        if (length > 0) least = std::min(least, length);
        most = std::max(most, length);
      }
      shortest = std::min(shortest, least);
      are_alike = are_alike && most / alike_lengths <= least;
    }
  }

  std::span<const double> columns, rows;
  double shortest = infinity;  // but for 0
  bool are_alike = true;
};

/// The matrix with its columns, or else its rows, divided by `units`.
struct Balanced {
  Balanced(const NDArray& a, std::span<const double> lengths, bool of_rows, double rtol)
      : by_rows(of_rows),
        units(binary_units(array(std::vector(lengths.begin(), lengths.end())))),
        matrix(a / (by_rows ? units(all, new_axis) : units)) {
    const std::vector<double> s = steady_singular_values(matrix).to_vector<double>();
    rank = std::ranges::count_if(s, [&](double value) { return value > s.front() * rtol; });
    least_ratio = s.back() / s.front();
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
  if (lengths.rows.empty()) return by_columns;
  Balanced by_rows(a, lengths.rows, true, rtol);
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
  const auto longest = units(0).item<double>();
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
  const NDArray noise = rtol * s(0).item<double>() / s;
  const NDArray dependence = 1 - square(linalg::vector_norm(v, 1));
  const NDArray every = arange(n);
  const NDArray is_involved = dependence > std::max(0x1p-40, std::pow(noise(-1).item<double>(), 2));
  for (const NDArray& involved : {NDArray(every[is_involved]), every}) {
    std::optional<NDArray> x = least_norm(b, z, involved, n - s.size());
    if (!x) continue;
    const NDArray misfit = matmul(b.matrix, *x * b.units(all, new_axis) - z);
    if (all_of(linalg::vector_norm(misfit, 0) <= 4 * noise)) return x;
  }
  return {};
}

}  // namespace

double first_rtol(const NDArray& a, DType given) {
  if (real_dtype(given) != real_dtype(a.dtype())) return float32_noise(a);
  return static_cast<double>(std::max(a.size(-2), a.size(-1))) * epsilon_of(a.dtype());
}

double first_rcond(std::string_view operation, std::optional<double> rcond, const NDArray& a,
                   DType given) {
  if (rcond && std::isnan(*rcond))
    fail<ValueError>(operation, "rcond is nan; give a number, or leave it out");
  return rcond.value_or(first_rtol(a, given));
}

NDArray binary_units(const NDArray& sizes) {
  const NDArray wide = as_dtype(sizes, DType::float64);
  const NDArray positive = where(wide > 0, wide, 1);
  const NDArray units = exp2(minimum(floor(log2(positive)), 1023));
  // Just below a power of two, the logarithm rounds up to a whole number.
  return where(units > positive, units / 2, units);
}

NDArray ScaledInverse::whole() const {
  return matmul(left, right) / solution_units / given_units.transpose();
}

NDArray ScaledInverse::times(const NDArray& b) const {
  return matmul(left, matmul(right, b / given_units)) / solution_units;
}

struct RankReview::Verdict {
  Index rank = 0;
  double largest = 0;
  double least_kept = infinity;
  double largest_dropped = 0;
};

// Scaling a short column up scales its errors too, so the second cut-off leaves a wide margin.
RankReview::RankReview(const NDArray& a, const NDArray& s, DType given, bool is_hermitian)
    : a_(a),
      is_hermitian_(is_hermitian),
      k_(s.size(-1)),
      values_(s.to_vector<double>()),
      first_rtol_(first_rtol(a, given)),
      second_rtol_(real_dtype(given) == DType::float32
                       ? 8 * float32_noise(a)
                       : static_cast<double>(block_height(k_)) * epsilon_of(given)) {}

RankReview::Verdict RankReview::first_verdict(Index index) const {
  const std::span<const double> values = share_of(values_, index, k_);
  Verdict first;
  for (const double value : values) first.largest = std::max(first.largest, std::abs(value));
  // A value at the level of the rounding errors may have come out too small.
  const double noise = first.largest * epsilon_of(a_.dtype());
  for (const double value : values) {
    if (std::abs(value) > first.largest * first_rtol_) {
      ++first.rank;
      first.least_kept = std::min(first.least_kept, std::abs(value));
    } else {
      first.largest_dropped = std::max({first.largest_dropped, std::abs(value), noise});
    }
  }
  return first;
}

const MeasuredBatch& RankReview::measured() {
  if (measured_) return *measured_;
  NDArray a = as_dtype(a_, promote_types(a_.dtype(), DType::float64));
  if (is_hermitian_) {
    const NDArray below = tril(a, -1);
    a = below + adjoint(below) + triu(tril(real(a)));
  }
  MeasuredBatch batch{a, linalg::vector_norm(a, -2).to_vector<double>(), {}};
  if (a.size(-2) <= a.size(-1)) batch.rows = linalg::vector_norm(a, -1).to_vector<double>();
  return measured_.emplace(std::move(batch));
}

Index RankReview::rank(Index index) {
  const Verdict first = first_verdict(index);
  if (first.rank == k_ || first.largest == 0) return first.rank;
  const Lengths lengths(measured(), index);
  // No scaling can lift a singular value by more than it lifts the shortest line.
  if (first.largest_dropped / lengths.shortest <= second_rtol_) return first.rank;
  const Beside beside(a_);
  const NDArray a = matrix_in(measured().a, batch_of(a_), index);
  return std::max(first.rank, balanced(a, lengths, second_rtol_).rank);
}

std::optional<ScaledInverse> RankReview::inverse(Index index) {
  const Verdict first = first_verdict(index);
  // At a larger condition number, more than a third of the digits may be lost to the scales.
  const double loss = real_dtype(a_.dtype()) == DType::float32 ? 0x1p8 : 0x1p17;
  const bool is_mild = first.largest / loss < first.least_kept;
  if ((first.rank == k_ && is_mild) || first.largest == 0) return {};
  const Lengths lengths(measured(), index);
  if ((is_mild || lengths.are_alike) && first.largest_dropped / lengths.shortest <= second_rtol_)
    return {};

  const Beside beside(a_);
  const Balanced b = balanced(matrix_in(measured().a, batch_of(a_), index), lengths, second_rtol_);
  const Index rank = std::max(first.rank, b.rank);
  if (rank == first.rank && (lengths.are_alike || first.largest / alike_lengths < first.least_kept))
    return {};
  const linalg::Svd parts = linalg::svd(b.matrix);
  const NDArray s = narrow(parts.s, 0, 0, rank);
  const NDArray v = adjoint(narrow(parts.vt, 0, 0, rank));
  const NDArray right = adjoint(narrow(parts.u, 1, 0, rank));
  if (b.by_rows) return ScaledInverse{rank, v / s, right, scalar(1.0), b.units(all, new_axis)};
  if (rank < a_.size(-1)) {
    if (const auto left = least_norm_factor(b, v, s, second_rtol_))
      return ScaledInverse{rank, *left, right};
    if (rank == first.rank) return {};
  }
  return ScaledInverse{rank, v / s, right, b.units(all, new_axis)};
}

}  // namespace ndx::dense
