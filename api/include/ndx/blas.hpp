/// \file
/// The second of a backend's three interfaces: BLAS on arrays of any layout.
#pragma once

#include <optional>

#include "ndx/backend.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The triangle that holds a matrix. The other is not used.
enum class Uplo { lower, upper };
/// op(A): A, its transpose, or its conjugate transpose.
enum class Transpose { none, transpose, conjugate };
/// With `unit`, a triangular matrix's diagonal counts as ones and is not used.
enum class Diagonal { non_unit, unit };
/// The side from which A multiplies.
enum class Side { left, right };

/// The plane rotation for which [c s; -conj(s) c] [a; b] = [r; 0].
struct Rotation {
  double c;  ///< The cosine.
  Scalar s;  ///< The sine.
  Scalar r;  ///< What a becomes.
};

/// The modified rotation H = [h11 h12; h21 h22], and what rotmg's d1, d2 and x1 become.
struct ModifiedRotation {
  double h11, h12, h21, h22;  ///< The whole of H: there is no flag.
  double d1 = 1, d2 = 1;      ///< The new scale factors.
  double x1 = 0;              ///< The new first coordinate.
};

/// One backend's BLAS; a small value. The arrays of a call share one dtype: float32, float64,
/// complex64 or complex128. Vectors have rank 1. Each Destination is written in place, and may
/// overlap the inputs. With a beta of 0 its old values do not matter, and with an alpha of 0 those
/// of the inputs do not, except in scal. For real arrays a conjugate changes nothing, so hemv is
/// symv, gerc is ger, and so on.
class NDX_API Blas {
public:
  /// The BLAS of that backend, as Backend::blas() gives it.
  explicit Blas(Backend owner) : backend_(owner) {}

  /// The backend that does the work.
  Backend backend() const { return backend_; }
  /// Whose routines it runs, such as "OpenBLAS".
  std::string vendor() const { return backend_.vendor(); }
  /// The threads that a large call would use now; 0 if the backend cannot tell.
  int num_threads() const { return backend_.num_threads(); }

  // Level 1

  /// The rotation that zeroes b, in `dtype`: by default float64, or complex128 if a or b is
  /// complex.
  Rotation rotg(const Scalar& a, const Scalar& b, std::optional<DType> dtype = {}) const;
  /// (x, y) = (c x + s y, c y - s x). The two must not overlap, here and in rotm and swap.
  void rot(Destination x, Destination y, double c, double s) const;
  /// The modified rotation that zeroes the second part of (sqrt(d1) x1, sqrt(d2) y1).
  ModifiedRotation rotmg(double d1, double d2, double x1, double y1, DType = DType::float64) const;
  /// (x, y) = (h11 x + h12 y, h21 x + h22 y), for real vectors.
  void rotm(Destination x, Destination y, const ModifiedRotation&) const;
  /// Exchanges the elements of x and y.
  void swap(Destination x, Destination y) const;
  /// x = alpha x. As in `x *= alpha`, 0 times NaN is NaN.
  void scal(const Scalar& alpha, Destination x) const;
  /// y = x.
  void copy(const NDArray& x, Destination y) const;
  /// y += alpha x.
  void axpy(const Scalar& alpha, const NDArray& x, Destination y) const;
  /// The sum of x y, with no conjugate.
  Scalar dot(const NDArray& x, const NDArray& y) const;
  /// The sum of conj(x) y.
  Scalar dotc(const NDArray& x, const NDArray& y) const;
  /// The dot of float32 vectors, accumulated in float64.
  double dsdot(const NDArray& x, const NDArray& y) const;
  /// addend + dsdot(x, y), rounded to float32.
  float sdsdot(float addend, const NDArray& x, const NDArray& y) const;
  /// The Euclidean norm, without needless overflow: NaN if x holds one, else infinity if it does.
  double nrm2(const NDArray& x) const;
  /// The sum of |real| + |imag|.
  double asum(const NDArray& x) const;
  /// Where the first NaN is, or else the first largest |real| + |imag|. A ValueError if x is empty.
  Index iamax(const NDArray& x) const;

  // Level 2. A band with kl diagonals below the main one and ku above is an array of kl + ku + 1
  // rows, with band(ku + i - j, j) = A(i, j). A packed triangle is a vector of its columns in turn.

  /// y = alpha op(A) x + beta y.
  void gemv(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta,
            Destination y, Transpose = Transpose::none) const;
  /// gemv for a band. The rows of A follow from the lengths of the vectors.
  void gbmv(const Scalar& alpha, const NDArray& band, Index kl, Index ku, const NDArray& x,
            const Scalar& beta, Destination y, Transpose = Transpose::none) const;
  /// y = alpha A x + beta y for a real symmetric A: whole, as a band, or packed.
  /// \{
  void symv(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  void sbmv(const Scalar& alpha, const NDArray& band, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  void spmv(const Scalar& alpha, const NDArray& packed, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  /// \}
  /// The same for a Hermitian A.
  /// \{
  void hemv(const Scalar& alpha, const NDArray& a, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  void hbmv(const Scalar& alpha, const NDArray& band, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  void hpmv(const Scalar& alpha, const NDArray& packed, const NDArray& x, const Scalar& beta,
            Destination y, Uplo) const;
  /// \}
  /// x = op(A) x for a triangular A: whole, as a band, or packed.
  /// \{
  void trmv(const NDArray& a, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  void tbmv(const NDArray& band, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  void tpmv(const NDArray& packed, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  /// \}
  /// The same with the inverse of op(A). As in BLAS, nothing checks that A is not singular.
  /// \{
  void trsv(const NDArray& a, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  void tbsv(const NDArray& band, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  void tpsv(const NDArray& packed, Destination x, Uplo, Transpose = Transpose::none,
            Diagonal = Diagonal::non_unit) const;
  /// \}
  /// A += alpha x y^T.
  void ger(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a) const;
  /// A += alpha x y^H.
  void gerc(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a) const;
  /// A += alpha x x^H in one triangle: real and whole, real and packed, then the same for complex.
  /// \{
  void syr(double alpha, const NDArray& x, Destination a, Uplo) const;
  void spr(double alpha, const NDArray& x, Destination packed, Uplo) const;
  void her(double alpha, const NDArray& x, Destination a, Uplo) const;
  void hpr(double alpha, const NDArray& x, Destination packed, Uplo) const;
  /// \}
  /// The same for A += alpha x y^H + conj(alpha) y x^H.
  /// \{
  void syr2(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a, Uplo) const;
  void spr2(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination packed,
            Uplo) const;
  void her2(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination a, Uplo) const;
  void hpr2(const Scalar& alpha, const NDArray& x, const NDArray& y, Destination packed,
            Uplo) const;
  /// \}

  // Level 3

  /// C = alpha op(A) op(B) + beta C.
  void gemm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
            Destination c, Transpose op_a = Transpose::none,
            Transpose op_b = Transpose::none) const;
  /// gemm for each matrix along the first of the three axes of c. The matrices of a and b
  /// broadcast.
  void gemm_batched(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
                    Destination c, Transpose op_a = Transpose::none,
                    Transpose op_b = Transpose::none) const;
  /// C = alpha A B + beta C, or with B A on the right side, for a symmetric A.
  void symm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
            Destination c, Uplo, Side = Side::left) const;
  /// The same for a Hermitian A.
  void hemm(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
            Destination c, Uplo, Side = Side::left) const;
  /// C = alpha op(A) op(A)^T + beta C, in one triangle.
  void syrk(const Scalar& alpha, const NDArray& a, const Scalar& beta, Destination c, Uplo,
            Transpose = Transpose::none) const;
  /// C = alpha op(A) op(A)^H + beta C, in one triangle.
  void herk(double alpha, const NDArray& a, double beta, Destination c, Uplo,
            Transpose = Transpose::none) const;
  /// C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, in one triangle.
  void syr2k(const Scalar& alpha, const NDArray& a, const NDArray& b, const Scalar& beta,
             Destination c, Uplo, Transpose = Transpose::none) const;
  /// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, in one triangle.
  void her2k(const Scalar& alpha, const NDArray& a, const NDArray& b, double beta, Destination c,
             Uplo, Transpose = Transpose::none) const;
  /// B = alpha op(A) B, or alpha B op(A) on the right side, for a triangular A.
  void trmm(const Scalar& alpha, const NDArray& a, Destination b, Uplo, Side = Side::left,
            Transpose = Transpose::none, Diagonal = Diagonal::non_unit) const;
  /// The same with the inverse of op(A). Lapack::trtrs also checks that A is not singular.
  void trsm(const Scalar& alpha, const NDArray& a, Destination b, Uplo, Side = Side::left,
            Transpose = Transpose::none, Diagonal = Diagonal::non_unit) const;

private:
  Backend backend_;
};

}  // namespace ndx
