// The cases. Each function serves the routines that share an argument struct, in every type: it
// draws arguments, makes the call and judges the result.
#pragma once

namespace ndx::conformance {

class Case;

namespace cases {

// level1.cpp
void rotg(Case&);
void rot(Case&);
void rotmg(Case&);
void rotm(Case&);
void swap(Case&);
void scal(Case&);
void copy(Case&);
void axpy(Case&);
void dot(Case&);
void dsdot(Case&);
void nrm2(Case&);
void asum(Case&);
void iamax(Case&);

// level2.cpp, where each also serves the band and packed routines
void gemv(Case&);
void symv(Case&);
void trmv(Case&);
void ger(Case&);
void syr(Case&);
void syr2(Case&);

// level3.cpp
void gemm(Case&);
void gemm_batched(Case&);
void symm(Case&);
void syrk(Case&);
void trmm(Case&);

// linear_systems.cpp
void getrf(Case&);
void potrf(Case&);
void solve(Case&);
void invert(Case&);
void condition(Case&);

// least_squares.cpp
void geqrf(Case&);
void orgqr(Case&);
void ormqr(Case&);
void gels(Case&);
void gelsd(Case&);

// spectra.cpp
void svd(Case&);
void syevd(Case&);
void sygvd(Case&);
void geev(Case&);

// subnormal_pivots.cpp
void subnormal_solve(Case&);
void subnormal_lu(Case&);

// long_vectors.cpp
void long_gemv(Case&);
void long_ger(Case&);
void long_band(Case&);
void long_qr(Case&);
void long_least_norm(Case&);
void long_svd(Case&);

}  // namespace cases
}  // namespace ndx::conformance
