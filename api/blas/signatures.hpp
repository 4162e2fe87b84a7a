// What C and Fortran must know of each routine beyond the ABI's table.
#pragma once

#include <boost/preprocessor/tuple/elem.hpp>
#include <string_view>

#include "fortran/symbols.hpp"
#include "ndx/abi/routines.hpp"

// The number of arguments in Fortran, and in CBLAS, which has the layout first from level 2 on.
// Then Fortran's arguments: i an integer, p an array, x a scalar, r a real one, and the letters for
// Transpose, Uplo, Diagonal and Side. With a wrong count the routine's struct would not compile.
#define NDX_SIGNATURE_rotg (4, 4, "pppp")
#define NDX_SIGNATURE_rot (7, 7, "ipipirr")
#define NDX_SIGNATURE_rotmg (5, 5, "ppprp")
#define NDX_SIGNATURE_rotm (6, 6, "ipipip")
#define NDX_SIGNATURE_swap (5, 5, "ipipi")
#define NDX_SIGNATURE_scal (4, 4, "ixpi")
#define NDX_SIGNATURE_rscal (4, 4, "irpi")
#define NDX_SIGNATURE_copy (5, 5, "ipipi")
#define NDX_SIGNATURE_axpy (6, 6, "ixpipi")
#define NDX_SIGNATURE_dot (5, 5, "ipipi")
#define NDX_SIGNATURE_dotc (5, 5, "ipipi")
#define NDX_SIGNATURE_dsdot (5, 5, "ipipi")
#define NDX_SIGNATURE_sdsdot (6, 6, "irpipi")
#define NDX_SIGNATURE_nrm2 (3, 3, "ipi")
#define NDX_SIGNATURE_asum (3, 3, "ipi")
#define NDX_SIGNATURE_iamax (3, 3, "ipi")
#define NDX_SIGNATURE_gemv (11, 12, "Tiixpipixpi")
#define NDX_SIGNATURE_gbmv (13, 14, "Tiiiixpipixpi")
#define NDX_SIGNATURE_symv (10, 11, "Uixpipixpi")
#define NDX_SIGNATURE_hemv (10, 11, "Uixpipixpi")
#define NDX_SIGNATURE_sbmv (11, 12, "Uiixpipixpi")
#define NDX_SIGNATURE_hbmv (11, 12, "Uiixpipixpi")
#define NDX_SIGNATURE_spmv (9, 10, "Uixppixpi")
#define NDX_SIGNATURE_hpmv (9, 10, "Uixppixpi")
#define NDX_SIGNATURE_trmv (8, 9, "UTDipipi")
#define NDX_SIGNATURE_trsv (8, 9, "UTDipipi")
#define NDX_SIGNATURE_tbmv (9, 10, "UTDiipipi")
#define NDX_SIGNATURE_tbsv (9, 10, "UTDiipipi")
#define NDX_SIGNATURE_tpmv (7, 8, "UTDippi")
#define NDX_SIGNATURE_tpsv (7, 8, "UTDippi")
#define NDX_SIGNATURE_ger (9, 10, "iixpipipi")
#define NDX_SIGNATURE_gerc (9, 10, "iixpipipi")
#define NDX_SIGNATURE_syr (7, 8, "Uirpipi")
#define NDX_SIGNATURE_her (7, 8, "Uirpipi")
#define NDX_SIGNATURE_spr (6, 7, "Uirpip")
#define NDX_SIGNATURE_hpr (6, 7, "Uirpip")
#define NDX_SIGNATURE_syr2 (9, 10, "Uixpipipi")
#define NDX_SIGNATURE_her2 (9, 10, "Uixpipipi")
#define NDX_SIGNATURE_spr2 (8, 9, "Uixpipip")
#define NDX_SIGNATURE_hpr2 (8, 9, "Uixpipip")
#define NDX_SIGNATURE_gemm (13, 14, "TTiiixpipixpi")
#define NDX_SIGNATURE_symm (12, 13, "SUiixpipixpi")
#define NDX_SIGNATURE_hemm (12, 13, "SUiixpipixpi")
#define NDX_SIGNATURE_syrk (10, 11, "UTiixpixpi")
#define NDX_SIGNATURE_herk (10, 11, "UTiirpirpi")
#define NDX_SIGNATURE_syr2k (12, 13, "UTiixpipixpi")
#define NDX_SIGNATURE_her2k (12, 13, "UTiixpipirpi")
#define NDX_SIGNATURE_trmm (11, 12, "SUTDiixpipi")
#define NDX_SIGNATURE_trsm (11, 12, "SUTDiixpipi")

#define NDX_FORTRAN_COUNT(routine) BOOST_PP_TUPLE_ELEM(3, 0, NDX_SIGNATURE_##routine)
#define NDX_CBLAS_COUNT(routine) BOOST_PP_TUPLE_ELEM(3, 1, NDX_SIGNATURE_##routine)

namespace ndx::drop_in {

using abi::Int, abi::Routine;

/// The scalar types, as NDX_BLAS_SYMBOLS names them.
/// \{
using float32 = float;
using float64 = double;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;
/// \}

template <Routine id, Routine... others>
inline constexpr bool is_among = ((id == others) || ...);

constexpr std::string_view signature_of(Routine id) {
#define NDX_X(routine, ...) \
  if (id == Routine::routine) return BOOST_PP_TUPLE_ELEM(3, 2, NDX_SIGNATURE_##routine);
  NDX_BLAS_SYMBOLS(NDX_X)
#undef NDX_X
  return "";
}

/// As C returns it, which for a complex number is as Fortran does.
template <class T>
using InC = std::conditional_t<!abi::is_complex<T>, T,
                               std::conditional_t<sizeof(T) == 8, _Complex float, _Complex double>>;

/// Of the Fortran routine.
template <Routine id, class T>
using Result = std::conditional_t<
    is_among<id, Routine::dot, Routine::dotc, Routine::sdsdot>, InC<T>,
    std::conditional_t<
        is_among<id, Routine::nrm2, Routine::asum>, abi::Real<T>,
        std::conditional_t<id == Routine::dsdot, double,
                           std::conditional_t<id == Routine::iamax, std::int32_t, void>>>>;

}  // namespace ndx::drop_in
