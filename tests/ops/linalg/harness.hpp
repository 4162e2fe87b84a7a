// Plain loops in long double as the oracle, and the loop over backends, dtypes and layouts.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <complex>
#include <limits>
#include <ndx/ndx.hpp>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "ndx/abi/routines.hpp"
#include "support/errors.hpp"

namespace ndx::test {

using Wide = std::complex<long double>;
using Complex = std::complex<double>;
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

/// A matrix; a vector is a column.
struct Exact {
  Exact(Index height, Index width) : rows(height), columns(width), values(height * width) {}
  Exact(const NDArray&);
  static Exact identity(Index n);

  Wide& operator()(Index i, Index j = 0) { return values[i * columns + j]; }
  const Wide& operator()(Index i, Index j = 0) const { return values[i * columns + j]; }
  Exact applying(Transpose) const;
  Exact t() const { return applying(Transpose::transpose); }
  Exact h() const { return applying(Transpose::conjugate); }
  /// With zeros in the other triangle.
  Exact triangle(Uplo, Diagonal = Diagonal::non_unit) const;
  /// The symmetric or Hermitian matrix that the triangle stands for.
  Exact mirrored(Uplo, bool hermitian) const;
  /// A square matrix with this vector on its diagonal.
  Exact diagonal() const;
  /// The Frobenius norm.
  double norm() const;
  NDArray rounded(DType) const;

  Index rows, columns;
  std::vector<Wide> values;
};
// Not operators, which would compete with those of the arrays that convert to Exact.
Exact times(const Exact&, const Exact&);
/// alpha a + beta b.
Exact combine(Complex alpha, const Exact& a, Complex beta, const Exact& b);

double epsilon(DType);
/// Checks that the difference is within a few epsilons of `scale` for each row and column.
void check_near(const Exact& actual, const Exact& expected, DType, double scale, int line);
/// Checks the shape, and each value to a relative tolerance.
void check_values(const NDArray& actual, const Shape&, const std::vector<Complex>& expected,
                  double tolerance, int line);

/// One round of a property test, on the current backend.
class Trial {
public:
  Trial(DType type, std::uint64_t seed) : dtype(type), state_(seed) {}

  /// 0 up to but without `count`.
  Index below(Index count);
  bool coin() { return below(2) == 1; }
  /// 0 to 7, and now and then up to 30.
  Index size();
  Uplo uplo() { return coin() ? Uplo::lower : Uplo::upper; }
  Side side() { return coin() ? Side::left : Side::right; }
  Diagonal diagonal() { return coin() ? Diagonal::unit : Diagonal::non_unit; }
  Transpose op() { return static_cast<Transpose>(below(3)); }
  /// 0, 1 or another number of the dtype, of magnitude up to 2.
  Complex coefficient();

  /// The values, in one of the layouts of ndx::testing.
  NDArray placed(const NDArray& values);
  /// Random values in a random layout.
  NDArray values(const Shape&);
  /// The same, but now and then a read-only broadcast view.
  NDArray input(const Shape&);
  /// NaNs in a random layout.
  NDArray unset(const Shape&, std::optional<DType> = {});
  /// A square matrix whose triangles, with either diagonal, are as well conditioned as itself.
  NDArray dominant(Index n);
  /// A well conditioned matrix that needs pivoting.
  NDArray regular(Index n);
  NDArray definite(Index n);
  /// A copy in a random layout, with NaN wherever a routine for that triangle must not look.
  NDArray only(const NDArray&, Uplo, Diagonal = Diagonal::non_unit);

  const DType dtype;
  const Blas blas = backend().blas();
  const Lapack lapack = backend().lapack();

private:
  std::uint64_t state_;
};

void on_every_backend(FunctionRef<void()>);
/// Runs `rounds` trials for each backend and each of the four dtypes.
void for_each_trial(int rounds, FunctionRef<void(Trial&)>);

/// Records the calls that reach a backend while it lives.
class Spy {
public:
  struct Call {
    std::string routine;
    std::string backend;
    abi::Gemm<> gemm;  ///< if it is one
    Index largest;     ///< of the sizes, steps and spans, in the routines that are split
  };

  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  const std::vector<Call>& calls() const;
  /// Their names, with spaces between.
  std::string routines() const;
};

}  // namespace ndx::test

#define CHECK_NEAR(trial, actual, expected, scale) \
  ndx::test::check_near(actual, expected, (trial).dtype, scale, __LINE__)
/// CHECK_VALUES(a, {2}, {1, 2})
#define CHECK_VALUES(actual, ...) ndx::test::check_values(actual, __VA_ARGS__, 1e-13, __LINE__)
