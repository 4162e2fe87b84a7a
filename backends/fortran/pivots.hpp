// The routines that divide by pivots, where a vendor cannot be trusted with them. Each returns
// whether it has served the call.
#pragma once

#include <vector>

#include "ndx/abi/blas.hpp"
#include "ndx/sdk/pivots.hpp"

namespace ndx::fortran::pivots {

using abi::Int;

template <class T, class Element>
sdk::Triangle<T, Element> triangle(abi::Uplo uplo, abi::Diagonal diag, Int n, Int k,
                                   Element element) {
  return {uplo, diag, n, k, element};
}

template <class T>
auto full_triangle(abi::Uplo uplo, abi::Diagonal diag, Int n, const T* a, Int lda) {
  return triangle<T>(uplo, diag, n, n, [=](Int i, Int j) { return a[i + j * lda]; });
}

template <class Triangle, class T>
void solve_column(const Triangle& a, abi::Transpose trans, T* x, Int step = 1) {
  a.solve(trans != abi::Transpose::none, trans == abi::Transpose::conjugate, x, step);
}

template <class Triangle, class Arguments>
bool solve_vector(const Triangle& a, const Arguments& p) {
  if (!a.has_extreme_pivot()) return false;
  solve_column(a, p.trans, p.x + (p.incx < 0 ? (1 - p.n) * p.incx : 0), p.incx);
  return true;
}

template <class T>
bool solve(const abi::Trmv<T>& p) {
  return solve_vector(full_triangle(p.uplo, p.diag, p.n, p.a, p.lda), p);
}

template <class T>
bool solve(const abi::Tbmv<T>& p) {
  const Int main_row = p.uplo == abi::Uplo::upper ? p.k : 0;
  const auto element = [&](Int i, Int j) { return p.a[main_row + i - j + j * p.lda]; };
  return solve_vector(triangle<T>(p.uplo, p.diag, p.n, p.k, element), p);
}

template <class T>
bool solve(const abi::Tpmv<T>& p) {
  const auto element = [&](Int i, Int j) {
    return p.a[i + j * (p.uplo == abi::Uplo::upper ? j + 1 : 2 * p.n - j - 1) / 2];
  };
  return solve_vector(triangle<T>(p.uplo, p.diag, p.n, p.n, element), p);
}

template <class T>
bool solve(const abi::Trmm<T>& p) {
  const bool is_left = p.side == abi::Side::left;
  const auto a = full_triangle(p.uplo, p.diag, is_left ? p.m : p.n, p.a, p.lda);
  const auto alpha = p.alpha.template as<T>();
  if (p.m == 0 || p.n == 0 || alpha == T{} || !a.has_extreme_pivot()) return false;
  // A row of X op(A) = B is a column of op(A)^T X^T = B^T.
  for (Int line = 0; line < (is_left ? p.n : p.m); ++line) {
    a.solve((p.trans != abi::Transpose::none) == is_left, p.trans == abi::Transpose::conjugate,
            p.b + line * (is_left ? p.ldb : 1), is_left ? 1 : p.ldb, alpha);
  }
  return true;
}

/// A zero on the diagonal is left to the vendor, which reports it.
template <class Triangle>
bool is_regular_and_extreme(const Triangle& a) {
  if (!a.has_extreme_pivot()) return false;
  for (Int i = 0; i < a.n; ++i) {
    if (sdk::detail::largest_part(a.element(i, i)) == 0) return false;
  }
  return true;
}

template <class T>
bool solve(const abi::Trtrs<T>& p) {
  const auto a = full_triangle(p.uplo, p.diag, p.n, p.a, p.lda);
  if (p.nrhs == 0 || !is_regular_and_extreme(a)) return false;
  for (Int j = 0; j < p.nrhs; ++j) solve_column(a, p.trans, p.b + j * p.ldb);
  return true;
}

template <class T>
bool solve(const abi::Getrs<T>& p) {
  const auto l = full_triangle(abi::Uplo::lower, abi::Diagonal::unit, p.n, p.a, p.lda);
  const auto u = full_triangle(abi::Uplo::upper, abi::Diagonal::non_unit, p.n, p.a, p.lda);
  if (p.nrhs == 0 || !u.has_extreme_pivot()) return false;
  const bool is_plain = p.trans == abi::Transpose::none;
  for (Int j = 0; j < p.nrhs; ++j) {
    T* x = p.b + j * p.ldb;
    for (Int i = 0; i < p.n && is_plain; ++i) std::swap(x[i], x[p.pivots[i]]);
    solve_column(is_plain ? l : u, p.trans, x);
    solve_column(is_plain ? u : l, p.trans, x);
    for (Int i = p.n - 1; i >= 0 && !is_plain; --i) std::swap(x[i], x[p.pivots[i]]);
  }
  return true;
}

template <class T>
bool solve(const abi::Potrs<T>& p) {
  const auto a = full_triangle(p.uplo, abi::Diagonal::non_unit, p.n, p.a, p.lda);
  if (p.nrhs == 0 || !a.has_extreme_pivot()) return false;
  const bool is_upper = p.uplo == abi::Uplo::upper;
  for (Int j = 0; j < p.nrhs; ++j) {
    a.solve(is_upper, is_upper, p.b + j * p.ldb, 1);
    a.solve(!is_upper, !is_upper, p.b + j * p.ldb, 1);
  }
  return true;
}

template <class T>
std::vector<T> identity(Int n) {
  std::vector<T> values(n * n);
  for (Int i = 0; i < n; ++i) values[i + i * n] = 1;
  return values;
}

template <class T>
bool invert(const abi::Trtri<T>& p) {
  if (!is_regular_and_extreme(full_triangle<T>(p.uplo, p.diag, p.n, p.a, p.lda))) return false;
  std::vector<T> x = identity<T>(p.n);
  solve(abi::Trtrs<T>{p.uplo, abi::Transpose::none, p.diag, p.n, p.n, p.a, p.lda, x.data(), p.n});
  for (Int j = 0; j < p.n; ++j) {
    const Int first = p.uplo == abi::Uplo::upper ? 0 : j;
    const Int count = p.uplo == abi::Uplo::upper ? j + 1 : p.n - j;
    std::copy_n(&x[first + j * p.n], count, p.a + first + j * p.lda);
  }
  return true;
}

template <class T>
bool invert(const abi::Getri<T>& p) {
  const auto u = full_triangle<T>(abi::Uplo::upper, abi::Diagonal::non_unit, p.n, p.a, p.lda);
  if (!is_regular_and_extreme(u)) return false;
  std::vector<T> x = identity<T>(p.n);
  solve(abi::Getrs<T>{abi::Transpose::none, p.n, p.n, p.a, p.lda, p.pivots, x.data(), p.n});
  for (Int j = 0; j < p.n; ++j) std::copy_n(&x[j * p.n], p.n, p.a + j * p.lda);
  return true;
}

/// Whether the matrix has a row or column so small that its pivot may be extreme, or an extreme
/// number on its diagonal. For most matrices it reads the diagonal alone.
template <class T, template <class> class Arguments>
bool expects_extreme_pivot(const Arguments<T>& p) {
  using Limits = std::numeric_limits<abi::Real<T>>;
  const auto is_tiny = [](T value) {
    return sdk::detail::largest_part(value) < Limits::min() / Limits::epsilon();
  };
  const auto is_tiny_line = [&](const T* line, Int count, Int step) {
    bool has_value = false;
    for (Int i = 0; i < count; ++i) {
      if (!is_tiny(line[i * step])) return false;
      has_value = has_value || line[i * step] != T{};
    }
    return has_value;
  };
  for (Int d = 0; d < std::min(p.m, p.n); ++d) {
    const T* column = p.a + d * p.lda;
    if (!is_tiny(column[d])
            ? sdk::is_extreme_pivot(column[d])
            : is_tiny_line(column + d, p.m - d, 1) || is_tiny_line(column, p.m, 1) ||
                  is_tiny_line(p.a + d, p.n, p.lda)) {
      return true;
    }
  }
  return false;
}

}  // namespace ndx::fortran::pivots
