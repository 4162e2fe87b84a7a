// Whether a call of BLAS is one that ndx/abi/blas.hpp lets a backend have, and defines the result
// of.
#pragma once

#include <algorithm>
#include <cmath>

#include "signatures.hpp"

namespace ndx::drop_in {

using abi::Side, abi::Transpose;

constexpr bool is_legal(Transpose trans) {
  return trans == Transpose::none || trans == Transpose::transpose || trans == Transpose::conjugate;
}

template <Routine id, class T, class Arguments>
constexpr bool has_legal_letters(const Arguments& p) {
  using enum Routine;
  bool legal = true;
  if constexpr (requires { p.uplo; })
    legal &= p.uplo == abi::Uplo::lower || p.uplo == abi::Uplo::upper;
  if constexpr (requires { p.diag; })
    legal &= p.diag == abi::Diagonal::unit || p.diag == abi::Diagonal::non_unit;
  if constexpr (requires { p.side; }) legal &= p.side == Side::left || p.side == Side::right;
  if constexpr (requires { p.trans; }) legal &= is_legal(p.trans);
  if constexpr (id == gemm) legal &= is_legal(p.trans_a) && is_legal(p.trans_b);
  if constexpr (is_among<id, herk, her2k>) legal &= p.trans != Transpose::transpose;
  if constexpr (is_among<id, syrk, syr2k> && abi::is_complex<T>)
    legal &= p.trans != Transpose::conjugate;
  return legal;
}

template <Routine id, class Arguments>
constexpr bool has_room_for_rows(const Arguments& p) {
  using enum Routine;
  const auto rows = [](Transpose trans, Int plain, Int turned) {
    return trans == Transpose::none ? plain : turned;
  };
  if constexpr (id == gemm) {
    return p.lda >= rows(p.trans_a, p.m, p.k) && p.ldb >= rows(p.trans_b, p.k, p.n) && p.ldc >= p.m;
  } else if constexpr (is_among<id, symm, hemm>) {
    return p.lda >= (p.side == Side::left ? p.m : p.n) && p.ldb >= p.m && p.ldc >= p.m;
  } else if constexpr (is_among<id, trmm, trsm>) {
    return p.lda >= (p.side == Side::left ? p.m : p.n) && p.ldb >= p.m;
  } else if constexpr (is_among<id, syrk, herk>) {
    return p.lda >= rows(p.trans, p.n, p.k) && p.ldc >= p.n;
  } else if constexpr (is_among<id, syr2k, her2k>) {
    return std::min(p.lda, p.ldb) >= rows(p.trans, p.n, p.k) && p.ldc >= p.n;
  } else if constexpr (id == gbmv) {
    return p.kl >= 0 && p.ku >= 0 && p.lda > p.kl + p.ku;
  } else if constexpr (requires { p.k; }) {
    return p.k >= 0 && p.lda > p.k;
  } else if constexpr (requires { p.m; }) {
    return p.lda >= p.m;
  } else if constexpr (requires { p.lda; }) {
    return p.lda >= p.n;
  } else {
    return true;
  }
}

/// Besides illegal arguments, that leaves out empty sizes, increments and an alpha of 0 or NaN, on
/// all of which vendors differ.
template <Routine id, class T, class Arguments>
constexpr bool suits_a_backend(const Arguments& p) {
  using enum Routine;
  bool suits = p.n > 0;
  if constexpr (requires { p.m; }) suits &= p.m > 0;
  if constexpr (requires { p.k, p.ldc; }) suits &= p.k > 0;
  if constexpr (requires { p.incx; })
    suits &= is_among<id, scal, rscal, nrm2, asum, iamax> ? p.incx > 0 : p.incx != 0;
  if constexpr (requires { p.incy; }) suits &= p.incy != 0;
  if constexpr (requires { p.alpha.real; }) {
    suits &= std::abs(p.alpha.real) + std::abs(p.alpha.imag) > 0;
  } else if constexpr (requires { p.alpha; }) {
    suits &= std::abs(p.alpha) > 0;
  }
  return suits && has_legal_letters<id, T>(p) && has_room_for_rows<id>(p);
}

/// What the backend's largest size must reach.
template <class Arguments>
constexpr Int largest_number(const Arguments& p) {
  Int side = p.n, step = 1, pitch = 0;
  if constexpr (requires { p.m; }) side = std::max(side, p.m);
  if constexpr (requires { p.k; }) side = std::max(side, p.k);
  if constexpr (requires { p.incx; }) step = std::abs(p.incx);
  if constexpr (requires { p.incy; }) step = std::max(step, std::abs(p.incy));
  if constexpr (requires { p.lda; }) pitch = p.lda;
  if constexpr (requires { p.ldb; }) pitch = std::max(pitch, p.ldb);
  if constexpr (requires { p.ldc; }) pitch = std::max(pitch, p.ldc);
  return std::max(side * step, pitch);
}

}  // namespace ndx::drop_in
