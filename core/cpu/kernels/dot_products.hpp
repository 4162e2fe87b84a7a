// Many dot products in any layout. A matrix times a vector is such a run, with one factor shared.
#pragma once

#include "cpu/kernels/products.hpp"

namespace ndx::kernels {

/// What is multiplied, and what one product leaves.
enum class DotKind {
  real,
  complex,
  /// Pairs of reals, which lie as complex numbers do. They leave a 2 x 2 matrix in C order: each
  /// part of A's with each of B's.
  pairs,
};

/// `count` sums of k terms. A row of A or B holds the factors of one sum. Their steps count real
/// numbers, and so does `c_next`.
struct Dots {
  Index count, k;
  const void *a, *b;
  Steps a_steps, b_steps;
  void* c;
  Index c_next;
};

/// The real numbers that one product leaves.
constexpr Index reals_of(DotKind kind) { return Index{1} << static_cast<int>(kind); }

/// It takes from 1 to longest_float32_sum terms, and any run of the products that it was chosen
/// for. No sum depends on its place in the run.
struct DotKernel {
  void (*run)(const Dots&);
  bool is_vectorised;
  /// Whether it reads across the products, and so wants many of them at once.
  bool is_across;
};

/// `real` is float32 or float64.
DotKernel dot_kernel(DType real, DotKind, const Dots&);

}  // namespace ndx::kernels
