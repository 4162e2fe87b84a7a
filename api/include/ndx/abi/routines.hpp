/// \file
/// The one list of routines, and what follows from it: ids, names, scalar types and arguments.
#pragma once

#include "ndx/abi/blas.hpp"
#include "ndx/abi/lapack.hpp"

/// X(id, name, argument struct, Group, Types). A new routine, or a changed signature, takes the
/// next id at the end.
#define NDX_ROUTINES(X)                         \
  X(0, rotg, Rotg, level1, all)                 \
  X(1, rot, Rot, level1, all)                   \
  X(2, rotmg, Rotmg, level1, real)              \
  X(3, rotm, Rotm, level1, real)                \
  X(4, swap, Swap, level1, all)                 \
  X(5, scal, Scal, level1, all)                 \
  X(6, rscal, Scal, level1, complex)            \
  X(7, copy, Copy, level1, all)                 \
  X(8, axpy, Axpy, level1, all)                 \
  X(9, dot, Dot, level1, all)                   \
  X(10, dotc, Dot, level1, complex)             \
  X(11, dsdot, Dot, level1, float32)            \
  X(12, sdsdot, Sdsdot, level1, float32)        \
  X(13, nrm2, Nrm2, level1, all)                \
  X(14, asum, Nrm2, level1, all)                \
  X(15, iamax, Iamax, level1, all)              \
  X(16, gemv, Gemv, level2, all)                \
  X(17, gbmv, Gbmv, level2, all)                \
  X(18, symv, Symv, level2, real)               \
  X(19, hemv, Symv, level2, complex)            \
  X(20, sbmv, Sbmv, level2, real)               \
  X(21, hbmv, Sbmv, level2, complex)            \
  X(22, spmv, Spmv, level2, real)               \
  X(23, hpmv, Spmv, level2, complex)            \
  X(24, trmv, Trmv, level2, all)                \
  X(25, trsv, Trmv, level2, all)                \
  X(26, tbmv, Tbmv, level2, all)                \
  X(27, tbsv, Tbmv, level2, all)                \
  X(28, tpmv, Tpmv, level2, all)                \
  X(29, tpsv, Tpmv, level2, all)                \
  X(30, ger, Ger, level2, all)                  \
  X(31, gerc, Ger, level2, complex)             \
  X(32, syr, Syr, level2, real)                 \
  X(33, her, Syr, level2, complex)              \
  X(34, spr, Spr, level2, real)                 \
  X(35, hpr, Spr, level2, complex)              \
  X(36, syr2, Syr2, level2, real)               \
  X(37, her2, Syr2, level2, complex)            \
  X(38, spr2, Spr2, level2, real)               \
  X(39, hpr2, Spr2, level2, complex)            \
  X(40, gemm, Gemm, level3, all)                \
  X(41, gemm_batched, GemmBatched, level3, all) \
  X(42, symm, Symm, level3, all)                \
  X(43, hemm, Symm, level3, complex)            \
  X(44, syrk, Syrk, level3, all)                \
  X(45, herk, Syrk, level3, complex)            \
  X(46, syr2k, Syr2k, level3, all)              \
  X(47, her2k, Syr2k, level3, complex)          \
  X(48, trmm, Trmm, level3, all)                \
  X(49, trsm, Trmm, level3, all)                \
  X(50, getrf, Getrf, lapack, all)              \
  X(51, getrs, Getrs, lapack, all)              \
  X(52, getri, Getri, lapack, all)              \
  X(53, gecon, Gecon, lapack, all)              \
  X(54, potrf, Potrf, lapack, all)              \
  X(55, potrs, Potrs, lapack, all)              \
  X(56, potri, Potrf, lapack, all)              \
  X(57, pocon, Pocon, lapack, all)              \
  X(58, trtrs, Trtrs, lapack, all)              \
  X(59, trtri, Trtri, lapack, all)              \
  X(60, trcon, Trcon, lapack, all)              \
  X(61, geqrf, Geqrf, lapack, all)              \
  X(62, geqp3, Geqp3, lapack, all)              \
  X(63, orgqr, Orgqr, lapack, real)             \
  X(64, ungqr, Orgqr, lapack, complex)          \
  X(65, ormqr, Ormqr, lapack, real)             \
  X(66, unmqr, Ormqr, lapack, complex)          \
  X(67, gels, Gels, lapack, all)                \
  X(68, gelsd, Gelsd, lapack, all)              \
  X(69, gesdd, Gesdd, lapack, all)              \
  X(70, gesvd, Gesvd, lapack, all)              \
  X(71, syevd, Syevd, lapack, real)             \
  X(72, heevd, Syevd, lapack, complex)          \
  X(73, geev, Geev, lapack, all)                \
  X(74, sygvd, Sygvd, lapack, real)             \
  X(75, hegvd, Sygvd, lapack, complex)

namespace ndx::abi {

/// The ids of NDX_ROUTINES, by name.
enum class Routine : std::int32_t {
#define NDX_X(id, name, ...) name = id,
  NDX_ROUTINES(NDX_X)
#undef NDX_X
};

/// The level of BLAS that a routine belongs to, or LAPACK.
enum class Group { level1, level2, level3, lapack };
/// The scalar types in which a routine exists, as one bit for each ScalarType.
enum class Types { float32 = 0b0001, real = 0b0011, complex = 0b1100, all = 0b1111 };

/// One row of NDX_ROUTINES.
struct RoutineInfo {
  Routine id;        ///< also its index in `routines`
  const char* name;  ///< without a type letter, such as "gemm"
  Group group;       ///< where BLAS or LAPACK has it
  Types types;       ///< in which it exists

  /// Whether the routine exists in that type.
  constexpr bool takes(ScalarType type) const {
    return (static_cast<int>(types) >> static_cast<int>(type) & 1) != 0;
  }
};

/// Every routine, in order of id.
inline constexpr RoutineInfo routines[] = {
#define NDX_X(id, name, Struct, group, types) {Routine::name, #name, Group::group, Types::types},
    NDX_ROUTINES(NDX_X)
#undef NDX_X
};
/// One more than the last id that these headers know.
inline constexpr int routine_count = sizeof routines / sizeof routines[0];

/// The routine's row of the list.
constexpr const RoutineInfo& info_of(Routine id) { return routines[static_cast<int>(id)]; }
/// The routine's name, such as "gemm".
constexpr const char* name_of(Routine id) { return info_of(id).name; }

namespace detail {
template <Routine Id, class T>
struct ArgumentsOf;
#define NDX_X(id, name, Struct, ...)     \
  template <class T>                     \
  struct ArgumentsOf<Routine::name, T> { \
    using Type = Struct<T>;              \
  };
NDX_ROUTINES(NDX_X)
#undef NDX_X
}  // namespace detail

/// The argument struct of a routine: Arguments<Routine::trsm, float> is Trmm<float>.
template <Routine Id, class T = void>
using Arguments = typename detail::ArgumentsOf<Id, T>::Type;

/// One routine in one scalar type. `arguments` points to the routine's struct.
using RoutineFunction = Status (*)(void* instance, const void* arguments, Outcome* outcome);

}  // namespace ndx::abi
