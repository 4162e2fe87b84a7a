// The kernels that linear algebra needs besides cuBLAS and cuSOLVER.
#pragma once

#include "kernels/elements/arithmetic.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

inline constexpr int product_tile = 64;

/// Products of integers or booleans. A block makes a square tile of C. The walk counts the tiles,
/// in A, B and C, and has two more arrays: the row and the column of the corner.
template <class T, class Walk>
struct WholeProduct {
  using Wide = decltype(wrapping(T{}));
  static constexpr int side = 16, reach = product_tile / side;

  void run() const {
    NDX_SHARED Wide of_a[side][product_tile + 1];
    NDX_SHARED Wide of_b[side][product_tile + 1];
    const auto corner = walk.at(block_number());
    const Int rows = m - corner.at[3], columns = n - corner.at[4];
    const int x = thread_in_block() % side, y = thread_in_block() / side;
    Wide sums[reach][reach] = {};
    NDX_ROLLED
    for (Int first = 0; first < k; first += side) {
      NDX_UNROLLED
      for (int r = 0; r < reach; ++r) {
        const int i = y + r * side, j = x + r * side;
        const Int in_a = corner.at[0] + i * a_strides[0] + (first + x) * a_strides[1];
        const Int in_b = corner.at[1] + (first + y) * b_strides[0] + j * b_strides[1];
        of_a[x][i] = i < rows && first + x < k ? wrapping(convert<T>(a[in_a])) : 0;
        of_b[y][j] = j < columns && first + y < k ? wrapping(convert<T>(b[in_b])) : 0;
      }
      meet_block();
      for (int p = 0; p < side; ++p) {
        NDX_UNROLLED
        for (int e = 0; e < reach * reach; ++e) {
          const Wide term = of_a[p][y + e / reach * side] * of_b[p][x + e % reach * side];
          Wide& sum = sums[e / reach][e % reach];
          sum = Boolean<T> ? sum | term : sum + term;
        }
      }
      meet_block();
    }
    NDX_UNROLLED
    for (int e = 0; e < reach * reach; ++e) {
      const int i = y + e / reach * side, j = x + e % reach * side;
      if (i < rows && j < columns)
        c[corner.at[2] + i * c_strides[0] + j * c_strides[1]] =
            static_cast<T>(sums[e / reach][e % reach]);
    }
  }

  const Stored<T>* a;
  const Stored<T>* b;
  Stored<T>* c;
  Walk walk;
  Int m, n, k;
  Int a_strides[2], b_strides[2], c_strides[2];
};

/// Where each of the rows of each matrix ends up after its `steps` exchanges, which count from one.
template <class Pivot>
struct FollowRows {
  void run() const {
    const Int i = thread_number();
    if (i >= size) return;
    const Pivot* const own = pivots + i / rows * steps;
    Int place = i % rows;
    for (Int step = 0; step < steps; ++step) {
      const Int other = own[step] - 1;
      place = place == step ? other : place == other ? step : place;
    }
    places[i] = place;
  }

  const Pivot* pivots;
  Int* places;
  Int size;
  Int rows;
  Int steps;
};

/// The eigenvectors of real matrices, from LAPACK's form: those of a conjugate pair share two
/// columns, of real and of imaginary parts. The matrices are column-major.
template <class T>
struct JoinEigenvectors {
  void run() const {
    const Int i = thread_number();
    if (i >= size) return;
    const T side = values[i / n].imag;
    vectors[i] = side > 0   ? Complex<T>{packed[i], packed[i + n]}
                 : side < 0 ? Complex<T>{packed[i - n], -packed[i]}
                            : Complex<T>{packed[i], 0};
  }

  const T* packed;
  const Complex<T>* values;
  Complex<T>* vectors;
  Int size;
  Int n;
};

}  // namespace ndx::cuda::kernels
