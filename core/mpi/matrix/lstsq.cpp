// Least squares of any rank. ScaLAPACK's own routine takes the rank for full, so its triangular
// factor is tested, and what is in doubt goes by the singular values.
#include <algorithm>
#include <cmath>

#include "base/elements.hpp"
#include "mpi/matrix/problem.hpp"
#include "mpi/matrix/reductions.hpp"
#include "mpi/matrix/scalapack.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/random.hpp"
#include "ndx/sorting.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/problem.hpp"

namespace ndx::mpi {
namespace {

class LeastSquares {
public:
  static constexpr std::string_view operation = "lstsq";

  LeastSquares(const Matrix& a, const Matrix& b, DType given)
      : a_(a),
        b_(b),
        tiles_(a),
        m_(tiles_.size(0)),
        n_(tiles_.size(1)),
        k_(std::min(m_, n_)),
        sides_(Tiles(b).size(1)),
        dtype_(promote_types(given, DType::float64)) {
    // The cut-offs of one process for scaled columns; see docs/reference/linear-algebra.md.
    const auto k = static_cast<double>(k_);
    const DType rounded = dense::factor_dtype(a.dtype());
    cut_off_ = finfo(rounded).eps *
               (real_dtype(rounded) == DType::float32 ? 8 * std::sqrt(k) : std::max(256.0, 4 * k));
  }

  Lstsq solve() const {
    if (k_ == 0) return {zeros(n_), 0};
    if (is_row_of_two(a_)) {
      const linalg::Lstsq whole = linalg::lstsq(a_.gather(), b_.gather());
      return {scatter(whole.x, tiles_.group, tiles_.tiling), whole.rank};
    }
    std::optional<Matrix> x;
    if (m_ >= n_) x = at_full_rank(1);
    if (m_ <= n_ && !x) x = at_full_rank(0);
    return x ? Lstsq{*x, k_} : at_any_rank();
  }

private:
  void together(FunctionRef<void()> work) const { tiles_.channel().together(operation, work); }

  /// With the columns of b.
  Matrix zeros(Index rows) const {
    return Matrix(b_.shape().size() == 1 ? Shape{rows} : Shape{rows, sides_}, dtype_, tiles_.group,
                  tiles_.tiling);
  }

  Matrix first_rows(const Matrix& matrix, Index count, Index room) const {
    Matrix copy = zeros(room);
    std::optional<Matrix> source;
    together([&] {
      source = matrix.dtype() == dtype_ ? matrix : working_copy(operation, matrix, dtype_);
    });
    scalapack::copy_rows(count, *source, copy);
    return copy;
  }

  /// Of each row (0) or column (1) of a.
  NDArray lengths_of(int axis) const {
    const auto of_part = [&](const NDArray& part) {
      return linalg::norm(as_dtype(part, dtype_), 2, 1 - axis);
    };
    return line_figures(operation, a_, axis, of_part, hypot);
  }

  /// The powers of two at or below them, so that scaling is exact.
  static NDArray units_of(const NDArray& lengths) {
    return where(lengths > 0, exp2(clip(floor(log2(lengths)), -1022, 1023)), 1.0);
  }

  /// The factors of this rank's rows or columns, to broadcast against its part. Any beyond them are
  /// the last.
  static NDArray own_factors(const Matrix& matrix, int axis, const NDArray& factors) {
    const NDArray own =
        take(factors,
             minimum(axis == 0 ? matrix.local_rows() : matrix.local_columns(), factors.size() - 1));
    return axis == 0 ? own(all, new_axis) : own;
  }

  void scale(const Matrix& matrix, int axis, const NDArray& factors) const {
    together([&] { matrix.local() *= own_factors(matrix, axis, factors); });
  }

  Matrix scaled_a(int axis, const NDArray& factors) const {
    std::optional<Matrix> copy;
    together([&] {
      multiply(a_.local(), own_factors(a_, axis, factors),
               copy.emplace(tiles_.allocate(operation, dtype_)).local());
    });
    return *copy;
  }

  /// Whether the triangle's least singular value is surely above the cut-off. Its inverse stretches
  /// random vectors by about its Frobenius norm, and the triangle's own norm is below 2 sqrt(k).
  bool is_well_conditioned(const Matrix& factors) const {
    const Matrix probes({k_, 4}, dtype_, tiles_.group, tiles_.tiling);
    together([&] { Random(1, tiles_.group.rank()).fill_normal(probes.local()); });
    scalapack::trsm(m_ >= n_ ? Uplo::upper : Uplo::lower, factors, probes);
    return norm(probes).item<double>() * 2 * std::sqrt(k_) * cut_off_ < 0.01;
  }

  /// Scaling the columns (1) of a matrix that is not wide, or the rows (0) of one that is not tall,
  /// does not change the solution.
  std::optional<Matrix> at_full_rank(int axis) const {
    const NDArray factors = 1 / units_of(lengths_of(axis));
    const Matrix scaled = scaled_a(axis, factors), x = first_rows(b_, m_, std::max(m_, n_));
    if (axis == 0) scale(x, 0, factors);
    // Without right sides it would not factor.
    scalapack::gels(
        operation, m_, scaled,
        sides_ > 0 ? x : Matrix({std::max(m_, n_)}, dtype_, tiles_.group, tiles_.tiling));
    if (!is_well_conditioned(scaled)) return std::nullopt;
    if (axis == 0) return x;
    Matrix solution = first_rows(x, n_, n_);
    scale(solution, 0, factors);
    return solution;
  }

  /// With A = U S VT D, cut to its rank, x is the least solution of the wide system (VT D) x = U^H
  /// b / S.
  Lstsq at_any_rank() const {
    const NDArray lengths = lengths_of(1), units = units_of(lengths);
    const Svd parts = svd_in_place(operation, scaled_a(1, 1 / units));
    const auto rank = count_nonzero(parts.s > parts.s(0) * cut_off_).item<Index>();
    const Matrix x = zeros(n_);
    if (rank == 0) return {x, 0};
    scalapack::gemm('C', rank, sides_, m_, parts.u, first_rows(b_, m_, m_), x);
    scale(x, 0, 1 / parts.s(range(0, rank)));
    if (rank == n_) {  // Dividing by D is exact.
      scalapack::gels(operation, rank, parts.vt, x);
      scale(x, 0, 1 / units);
    } else {
      // In a column of zeros VT has only rounding errors, which must not outweigh short columns.
      scale(parts.vt, 1, where(lengths > 0, units, 0.0));
      solve_wide(rank, parts.vt, lengths, x);
    }
    return {x, rank};
  }

  /// A reflection keeps the digits of short columns only if it pivots on a long one, so the longest
  /// are brought to the front.
  void solve_wide(Index rank, const Matrix& wide, const NDArray& lengths, const Matrix& x) const {
    std::vector<Index> places = argsort(-lengths)(range(0, rank)).to_vector<Index>();
    for (Index k = 0; k < rank; ++k) {
      while (places[k] < k) places[k] = places[places[k]];  // where earlier swaps have left it
      scalapack::swap(1, wide, k, places[k]);
    }
    scalapack::gels(operation, rank, wide, x);
    for (Index k = rank; k-- > 0;) scalapack::swap(0, x, k, places[k]);
  }

  const Matrix &a_, &b_;
  Tiles tiles_;
  Index m_, n_, k_, sides_;
  DType dtype_;
  double cut_off_;
};

}  // namespace

Lstsq lstsq(const Matrix& a, const Matrix& b) {
  constexpr std::string_view operation = LeastSquares::operation;
  const Turn turn(operation);
  a.group().channel().agree(operation, [&] {
    require_matrix(operation, a);
    require_same_rows(operation, a, b);
    Terms terms = scalapack::checked_terms(operation, a, &b, 4);
    require_finite(operation, "a", a);
    require_finite(operation, "b", b);
    return terms;
  });
  const DType dtype = promote_types(dense::factor_dtype(a.dtype()), dense::factor_dtype(b.dtype()));
  const Lstsq found = LeastSquares(a, b, dtype).solve();
  return {found.x.dtype() == dtype ? found.x : found.x.astype(dtype), found.rank};
}

}  // namespace ndx::mpi
