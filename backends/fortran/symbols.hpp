// The Fortran function behind each routine: X(routine, scalar type, function).
#pragma once

// clang-format off
#define NDX_REAL(X, routine) X(routine, float32, s##routine) X(routine, float64, d##routine)
#define NDX_COMPLEX(X, routine) X(routine, complex64, c##routine) X(routine, complex128, z##routine)
#define NDX_ALL(X, routine) NDX_REAL(X, routine) NDX_COMPLEX(X, routine)
#define NDX_NAMED(X, routine, s, d, c, z) \
  X(routine, float32, s) X(routine, float64, d) X(routine, complex64, c) X(routine, complex128, z)

#define NDX_BLAS_SYMBOLS(X) \
  NDX_ALL(X, rotg) NDX_NAMED(X, rot, srot, drot, csrot, zdrot) NDX_REAL(X, rotmg) \
  NDX_REAL(X, rotm) NDX_ALL(X, swap) NDX_ALL(X, scal) X(rscal, complex64, csscal) \
  X(rscal, complex128, zdscal) NDX_ALL(X, copy) NDX_ALL(X, axpy) \
  NDX_NAMED(X, dot, sdot, ddot, cdotu, zdotu) NDX_COMPLEX(X, dotc) X(dsdot, float32, dsdot) \
  X(sdsdot, float32, sdsdot) NDX_NAMED(X, nrm2, snrm2, dnrm2, scnrm2, dznrm2) \
  NDX_NAMED(X, asum, sasum, dasum, scasum, dzasum) \
  NDX_NAMED(X, iamax, isamax, idamax, icamax, izamax) \
  \
  NDX_ALL(X, gemv) NDX_ALL(X, gbmv) NDX_REAL(X, symv) NDX_COMPLEX(X, hemv) NDX_REAL(X, sbmv) \
  NDX_COMPLEX(X, hbmv) NDX_REAL(X, spmv) NDX_COMPLEX(X, hpmv) NDX_ALL(X, trmv) NDX_ALL(X, trsv) \
  NDX_ALL(X, tbmv) NDX_ALL(X, tbsv) NDX_ALL(X, tpmv) NDX_ALL(X, tpsv) \
  NDX_NAMED(X, ger, sger, dger, cgeru, zgeru) NDX_COMPLEX(X, gerc) NDX_REAL(X, syr) \
  NDX_COMPLEX(X, her) NDX_REAL(X, spr) NDX_COMPLEX(X, hpr) NDX_REAL(X, syr2) NDX_COMPLEX(X, her2) \
  NDX_REAL(X, spr2) NDX_COMPLEX(X, hpr2) \
  \
  NDX_ALL(X, gemm) NDX_ALL(X, symm) \
  NDX_COMPLEX(X, hemm) NDX_ALL(X, syrk) NDX_COMPLEX(X, herk) NDX_ALL(X, syr2k) \
  NDX_COMPLEX(X, her2k) NDX_ALL(X, trmm) NDX_ALL(X, trsm)

#define NDX_FORTRAN_SYMBOLS(X) \
  NDX_BLAS_SYMBOLS(X) NDX_NAMED(X, gemm_batched, sgemm, dgemm, cgemm, zgemm) \
  \
  NDX_ALL(X, getrf) NDX_ALL(X, getrs) NDX_ALL(X, getri) NDX_ALL(X, gecon) NDX_ALL(X, potrf) \
  NDX_ALL(X, potrs) NDX_ALL(X, potri) NDX_ALL(X, pocon) NDX_ALL(X, trtrs) NDX_ALL(X, trtri) \
  NDX_ALL(X, trcon) NDX_ALL(X, geqrf) NDX_ALL(X, geqp3) NDX_REAL(X, orgqr) NDX_COMPLEX(X, ungqr) \
  NDX_REAL(X, ormqr) NDX_COMPLEX(X, unmqr) NDX_ALL(X, gels) NDX_ALL(X, gelsd) NDX_ALL(X, gesdd) \
  NDX_ALL(X, gesvd) NDX_REAL(X, syevd) NDX_COMPLEX(X, heevd) NDX_ALL(X, geev) NDX_REAL(X, sygvd) \
  NDX_COMPLEX(X, hegvd)
// clang-format on
