/// \file
/// Triangular solves and LU for pivots whose reciprocals leave the range, such as subnormal ones.
/// Tuned libraries multiply by those reciprocals, and give infinities and NaN. These loops divide,
/// and are slow: a backend uses them only for such pivots.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ndx/abi/lapack.hpp"

namespace ndx::sdk {

namespace detail {

template <class T>
using Wide = std::conditional_t<abi::is_complex<T>, std::complex<long double>, long double>;

template <class T>
abi::Real<T> largest_part(T value) {
  return std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
}

}  // namespace detail

/// Whether multiplying by the reciprocal of this number is unsafe, though it is finite and not 0.
template <class T>
bool is_extreme_pivot(T pivot) {
  using Limits = std::numeric_limits<abi::Real<T>>;
  const abi::Real<T> size = detail::largest_part(pivot);
  return (size > 0 && size < Limits::min()) || (size > Limits::max() / 4 && size <= Limits::max());
}

/// A triangular matrix in any storage, where `element(i, j)` gives A(i, j).
template <class T, class Element>
struct Triangle {
  abi::Uplo uplo;      ///< the half that it has
  abi::Diagonal diag;  ///< whether its diagonal counts as ones
  abi::Int n;          ///< its order
  abi::Int k;          ///< the diagonals beside the main one
  Element element;     ///< asked only for those

  /// Whether solve() is needed.
  bool has_extreme_pivot() const {
    for (abi::Int i = 0; i < n && diag == abi::Diagonal::non_unit; ++i) {
      if (is_extreme_pivot<T>(element(i, i))) return true;
    }
    return false;
  }

  /// x = alpha B^-1 x, where B is A, transposed and conjugated as asked. `x` points to element 0.
  void solve(bool transposed, bool conjugated, T* x, abi::Int step, T alpha = T{1}) const {
    const auto b = [&](abi::Int i, abi::Int j) -> detail::Wide<T> {
      const T value = transposed ? element(j, i) : element(i, j);
      if constexpr (abi::is_complex<T>) return conjugated ? std::conj(value) : value;
      return value;
    };
    const bool is_lower = (uplo == abi::Uplo::lower) != transposed;
    for (abi::Int turn = 0; turn < n; ++turn) {
      const abi::Int i = is_lower ? turn : n - 1 - turn;
      detail::Wide<T> rest = x[i * step];
      if (alpha != T{1}) rest *= detail::Wide<T>(alpha);
      for (abi::Int away = std::min(k, turn); away > 0; --away) {
        const abi::Int j = is_lower ? i - away : i + away;
        // An element of the solution that overflows spoils only those that depend on it.
        if (const auto factor = b(i, j); factor != 0.0L) {
          rest -= factor * detail::Wide<T>(x[j * step]);
        }
      }
      x[i * step] = static_cast<T>(diag == abi::Diagonal::unit ? rest : rest / b(i, i));
    }
  }
};

/// Does as getrf, and returns its info.
template <class T>
abi::Int factor_by_division(const abi::Getrf<T>& p) {
  using Wide = detail::Wide<T>;
  const auto a = [&](abi::Int i, abi::Int j) -> T& { return p.a[i + j * p.lda]; };
  const auto size = [](Wide value) {
    return std::abs(std::real(value)) + std::abs(std::imag(value));
  };
  abi::Int info = 0;
  for (abi::Int d = 0; d < std::min(p.m, p.n); ++d) {
    abi::Int& row = p.pivots[d] = d;
    for (abi::Int i = d + 1; i < p.m; ++i) row = size(a(i, d)) > size(a(row, d)) ? i : row;
    for (abi::Int j = 0; j < p.n; ++j) std::swap(a(d, j), a(row, j));
    if (a(d, d) == T{}) {
      info = info > 0 ? info : d + 1;
      continue;
    }
    for (abi::Int i = d + 1; i < p.m; ++i) a(i, d) = static_cast<T>(Wide(a(i, d)) / Wide(a(d, d)));
    for (abi::Int j = d + 1; j < p.n; ++j) {
      const T above = a(d, j);
      for (abi::Int i = d + 1; i < p.m && above != T{}; ++i) a(i, j) -= a(i, d) * above;
    }
  }
  return info;
}

}  // namespace ndx::sdk
