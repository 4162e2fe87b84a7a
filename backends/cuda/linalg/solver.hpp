// LAPACK's routines by cuSOLVER and cuBLAS, on packed batches that are not empty. They work in
// place as LAPACK's do, and decline where its INFO would not be 0. Their callers check the input.
#pragma once

#include "launch/tensor.hpp"

namespace ndx::cuda {

/// Whether getrf, potrf and syevd take the whole batch in one call.
bool is_batched(const Tensor& matrices);

/// trsm. The batch of `a` broadcasts to that of `b`.
struct TriangularSystem {
  abi::Uplo uplo;
  abi::Transpose transpose = abi::Transpose::none;
  abi::Diagonal diagonal = abi::Diagonal::non_unit;
  abi::Side side = abi::Side::left;
  abi::Number alpha = {1, 0};
};
void trsm(Gpu& gpu, const TriangularSystem& system, const Tensor& a, const Tensor& b);

/// Returns the pivots, which count from one, as int32 or int64. It declines extreme ones too.
Tensor getrf(Gpu& gpu, const Tensor& a);
/// The other triangle may hold anything afterwards.
void potrf(Gpu& gpu, abi::Uplo uplo, const Tensor& a);

/// These also take the first columns of packed matrices. geqrf returns tau.
/// \{
Tensor geqrf(Gpu& gpu, const Tensor& a);
void orgqr(Gpu& gpu, const Tensor& a, const Tensor& tau);
/// \}
/// For single matrices.
void ormqr(Gpu& gpu, abi::Side side, abi::Transpose transpose, const Tensor& a, const Tensor& tau,
           const Tensor& c);

/// What is not asked for is null. `a` may have any layout, and is left as it is; so may the
/// results.
struct SingularFactors {
  Tensor s, u, vt;
};
SingularFactors gesvd(Gpu& gpu, abi::SvdJob of_u, abi::SvdJob of_vt, const Tensor& a);

/// These return the eigenvalues. syevd reads the upper triangle, and sygvd takes single matrices.
/// \{
Tensor syevd(Gpu& gpu, abi::EigenJob job, const Tensor& a);
Tensor sygvd(Gpu& gpu, Int problem, abi::EigenJob job, abi::Uplo uplo, const Tensor& a,
             const Tensor& b);
/// \}

/// Both are complex. The vectors are those on the right, or null.
struct Eigenpairs {
  Tensor values, vectors;
};
Eigenpairs geev(Gpu& gpu, abi::EigenJob job, const Tensor& a);

}  // namespace ndx::cuda
