// The released layout of the ABI, on 64-bit machines. A change that fails here breaks every backend
// in use. Add lines for new members and routines; the size of a struct that starts with its own
// size may grow. Change nothing else.
#include <doctest/doctest.h>

#include <string>

#include "ndx/abi/backend.hpp"
#include "ndx/abi/plugin.hpp"
#include "pin.hpp"

namespace ndx::abi {
namespace {

// clang-format off
PIN(Number, 16, real,0, imag,8)
PIN(Header, 8, size,0, major,4, minor,6)
PIN(Outcome, 1024, size,0, info,8, message,16)
PIN(Option, 24, key,0, value,8, folder,16)
PIN(Setup, 40, size,0, name,8, options,16, option_count,24, host,32)
PIN(Host, 40, size,0, threads,8, uncrowded_threads,16, share,24, release_memory,32)
PIN(Factory, 48, size,0, context,8, allocate,16, release,24, fill,32, copy,40)
PIN(Description, 56, size,0, vendor,8, version,16, kernel,24, largest_size,32, threads,40,
    better_kernel,48)
PIN(Backend, 56, header,0, create,8, find_routine,16, find_interface,24, describe,32,
    routine_file,40, set_threads,48)
PIN(CallRecord, 56, size,0, routine,8, type,12, routine_name,16, backend_name,24, arguments,32,
    seconds,40, status,48)
PIN(Plugin, 56, header,0, create,8, on_call,16, finish,24, on_primitive,32, on_transfer,40,
    on_fusion,48)
PIN(Rotg<>, 56, a,0, b,16, c,32, s,40, r,48)
PIN(Rot<>, 56, n,0, x,8, incx,16, y,24, incy,32, c,40, s,48)
PIN(Rotmg<>, 40, d1,0, d2,8, x1,16, y1,24, parameters,32)
PIN(Rotm<>, 48, n,0, x,8, incx,16, y,24, incy,32, parameters,40)
PIN(Swap<>, 40, n,0, x,8, incx,16, y,24, incy,32)
PIN(Scal<>, 40, n,0, alpha,8, x,24, incx,32)
PIN(Copy<>, 40, n,0, x,8, incx,16, y,24, incy,32)
PIN(Axpy<>, 56, n,0, alpha,8, x,24, incx,32, y,40, incy,48)
PIN(Dot<>, 48, n,0, x,8, incx,16, y,24, incy,32, result,40)
PIN(Sdsdot<>, 56, n,0, addend,8, x,16, incx,24, y,32, incy,40, result,48)
PIN(Nrm2<>, 32, n,0, x,8, incx,16, result,24)
PIN(Iamax<>, 32, n,0, x,8, incx,16, result,24)
PIN(Gemv<>, 104, trans,0, m,8, n,16, alpha,24, a,40, lda,48, x,56, incx,64, beta,72, y,88, incy,96)
PIN(Gbmv<>, 120, trans,0, m,8, n,16, kl,24, ku,32, alpha,40, a,56, lda,64, x,72, incx,80, beta,88,
    y,104, incy,112)
PIN(Symv<>, 96, uplo,0, n,8, alpha,16, a,32, lda,40, x,48, incx,56, beta,64, y,80, incy,88)
PIN(Sbmv<>, 104, uplo,0, n,8, k,16, alpha,24, a,40, lda,48, x,56, incx,64, beta,72, y,88, incy,96)
PIN(Spmv<>, 88, uplo,0, n,8, alpha,16, a,32, x,40, incx,48, beta,56, y,72, incy,80)
PIN(Trmv<>, 56, uplo,0, trans,4, diag,8, n,16, a,24, lda,32, x,40, incx,48)
PIN(Tbmv<>, 64, uplo,0, trans,4, diag,8, n,16, k,24, a,32, lda,40, x,48, incx,56)
PIN(Tpmv<>, 48, uplo,0, trans,4, diag,8, n,16, a,24, x,32, incx,40)
PIN(Ger<>, 80, m,0, n,8, alpha,16, x,32, incx,40, y,48, incy,56, a,64, lda,72)
PIN(Syr<>, 56, uplo,0, n,8, alpha,16, x,24, incx,32, a,40, lda,48)
PIN(Spr<>, 48, uplo,0, n,8, alpha,16, x,24, incx,32, a,40)
PIN(Syr2<>, 80, uplo,0, n,8, alpha,16, x,32, incx,40, y,48, incy,56, a,64, lda,72)
PIN(Spr2<>, 72, uplo,0, n,8, alpha,16, x,32, incx,40, y,48, incy,56, a,64)
PIN(Gemm<>, 112, trans_a,0, trans_b,4, m,8, n,16, k,24, alpha,32, a,48, lda,56, b,64, ldb,72,
    beta,80, c,96, ldc,104)
PIN(GemmBatched<>, 144, trans_a,0, trans_b,4, m,8, n,16, k,24, alpha,32, a,48, lda,56, stride_a,64,
    b,72, ldb,80, stride_b,88, beta,96, c,112, ldc,120, stride_c,128, batch,136)
PIN(Symm<>, 104, side,0, uplo,4, m,8, n,16, alpha,24, a,40, lda,48, b,56, ldb,64, beta,72, c,88,
    ldc,96)
PIN(Syrk<>, 88, uplo,0, trans,4, n,8, k,16, alpha,24, a,40, lda,48, beta,56, c,72, ldc,80)
PIN(Syr2k<>, 104, uplo,0, trans,4, n,8, k,16, alpha,24, a,40, lda,48, b,56, ldb,64, beta,72, c,88,
    ldc,96)
PIN(Trmm<>, 80, side,0, uplo,4, trans,8, diag,12, m,16, n,24, alpha,32, a,48, lda,56, b,64, ldb,72)
PIN(Getrf<>, 40, m,0, n,8, a,16, lda,24, pivots,32)
PIN(Getrs<>, 64, trans,0, n,8, nrhs,16, a,24, lda,32, pivots,40, b,48, ldb,56)
PIN(Getri<>, 32, n,0, a,8, lda,16, pivots,24)
PIN(Gecon<>, 48, norm,0, n,8, a,16, lda,24, a_norm,32, rcond,40)
PIN(Potrf<>, 32, uplo,0, n,8, a,16, lda,24)
PIN(Potrs<>, 56, uplo,0, n,8, nrhs,16, a,24, lda,32, b,40, ldb,48)
PIN(Pocon<>, 48, uplo,0, n,8, a,16, lda,24, a_norm,32, rcond,40)
PIN(Trtrs<>, 64, uplo,0, trans,4, diag,8, n,16, nrhs,24, a,32, lda,40, b,48, ldb,56)
PIN(Trtri<>, 32, uplo,0, diag,4, n,8, a,16, lda,24)
PIN(Trcon<>, 48, norm,0, uplo,4, diag,8, n,16, a,24, lda,32, rcond,40)
PIN(Geqrf<>, 40, m,0, n,8, a,16, lda,24, tau,32)
PIN(Geqp3<>, 48, m,0, n,8, a,16, lda,24, permutation,32, tau,40)
PIN(Orgqr<>, 48, m,0, n,8, k,16, a,24, lda,32, tau,40)
PIN(Ormqr<>, 72, side,0, trans,4, m,8, n,16, k,24, a,32, lda,40, tau,48, c,56, ldc,64)
PIN(Gels<>, 64, trans,0, m,8, n,16, nrhs,24, a,32, lda,40, b,48, ldb,56)
PIN(Gelsd<>, 80, m,0, n,8, nrhs,16, a,24, lda,32, b,40, ldb,48, s,56, rcond,64, rank,72)
PIN(Gesdd<>, 80, job,0, m,8, n,16, a,24, lda,32, s,40, u,48, ldu,56, vt,64, ldvt,72)
PIN(Gesvd<>, 80, job_u,0, job_vt,4, m,8, n,16, a,24, lda,32, s,40, u,48, ldu,56, vt,64, ldvt,72)
PIN(Syevd<>, 40, job,0, uplo,4, n,8, a,16, lda,24, w,32)
PIN(Geev<>, 64, n,0, a,8, lda,16, w,24, vl,32, ldvl,40, vr,48, ldvr,56)
PIN(Sygvd<>, 64, problem,0, job,8, uplo,12, n,16, a,24, lda,32, b,40, ldb,48, w,56)
// clang-format on

TEST_CASE("enumerators keep their values") {
  using S = ScalarType;
  CHECK(letters({S::float32, S::float64, S::complex64, S::complex128}) == "0123");
  CHECK(letters({Status::done, Status::declined, Status::failed, Status::out_of_memory}) == "0123");
  CHECK(letters({Transpose::none, Transpose::transpose, Transpose::conjugate}) == "NTC");
  CHECK(letters({Uplo::lower, Uplo::upper}) == "LU");
  CHECK(letters({Diagonal::non_unit, Diagonal::unit}) == "NU");
  CHECK(letters({Side::left, Side::right}) == "LR");
  CHECK(letters({Norm::one, Norm::infinity}) == "OI");
  CHECK(letters({SvdJob::none, SvdJob::thin, SvdJob::full}) == "NSA");
  CHECK(letters({EigenJob::values, EigenJob::vectors}) == "NV");
}

TEST_CASE("routines keep their ids, arguments and types") {
  std::string list;
  int next_id = 0;
#define NDX_X(id, name, Struct, group, types)                              \
  CHECK(id == next_id++);                                                  \
  static_assert(sizeof(Struct<>) == sizeof(Struct<std::complex<double>>)); \
  list += std::string(#name ":" #Struct ":") + #types[0] + ' ';
  NDX_ROUTINES(NDX_X)
#undef NDX_X
  CHECK(list.starts_with(
      "rotg:Rotg:a rot:Rot:a rotmg:Rotmg:r rotm:Rotm:r swap:Swap:a scal:Scal:a rscal:Scal:c "
      "copy:Copy:a axpy:Axpy:a dot:Dot:a dotc:Dot:c dsdot:Dot:f sdsdot:Sdsdot:f nrm2:Nrm2:a "
      "asum:Nrm2:a iamax:Iamax:a gemv:Gemv:a gbmv:Gbmv:a symv:Symv:r hemv:Symv:c sbmv:Sbmv:r "
      "hbmv:Sbmv:c spmv:Spmv:r hpmv:Spmv:c trmv:Trmv:a trsv:Trmv:a tbmv:Tbmv:a tbsv:Tbmv:a "
      "tpmv:Tpmv:a tpsv:Tpmv:a ger:Ger:a gerc:Ger:c syr:Syr:r her:Syr:c spr:Spr:r hpr:Spr:c "
      "syr2:Syr2:r her2:Syr2:c spr2:Spr2:r hpr2:Spr2:c gemm:Gemm:a gemm_batched:GemmBatched:a "
      "symm:Symm:a hemm:Symm:c syrk:Syrk:a herk:Syrk:c syr2k:Syr2k:a her2k:Syr2k:c trmm:Trmm:a "
      "trsm:Trmm:a getrf:Getrf:a getrs:Getrs:a getri:Getri:a gecon:Gecon:a potrf:Potrf:a "
      "potrs:Potrs:a potri:Potrf:a pocon:Pocon:a trtrs:Trtrs:a trtri:Trtri:a trcon:Trcon:a "
      "geqrf:Geqrf:a geqp3:Geqp3:a orgqr:Orgqr:r ungqr:Orgqr:c ormqr:Ormqr:r unmqr:Ormqr:c "
      "gels:Gels:a gelsd:Gelsd:a gesdd:Gesdd:a gesvd:Gesvd:a syevd:Syevd:r heevd:Syevd:c "
      "geev:Geev:a sygvd:Sygvd:r hegvd:Sygvd:c "));
}

}  // namespace
}  // namespace ndx::abi
