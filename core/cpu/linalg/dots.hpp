// The products that are runs of dot products: of vectors, of a matrix and a vector, and of two
// interleaved rows with two interleaved columns, which is how vdot reads complex vectors.
#pragma once

#include <optional>

#include "cpu/kernels/dot_products.hpp"
#include "cpu/linalg/batch.hpp"

namespace ndx::dense {

class DotRun {
public:
  /// For the first matrices of a batch, of one of BLAS's dtypes. Nothing for any other product.
  static std::optional<DotRun> of(const Matrix& a, const Matrix& b, const Matrix& c,
                                  const EvenRun& = {});

  /// The items of the batch that one run covers: one, or all that are evenly spaced.
  Index items() const { return items_; }
  /// Whether each sum would end before a backend had started on it.
  bool is_short() const { return dots_.k <= 64; }
  /// Whether the sums are few and lie side by side. Backends share the sums among threads, and then
  /// each thread reads every cache line.
  bool is_narrow() const { return kernel_.is_across && dots_.count <= 256; }
  /// In the units of threads_for.
  Index cost() const;

  /// Multiplies from these matrices on. No sum depends on the number of threads.
  void operator()(const Matrix& a, const Matrix& b, const Matrix& c) const;

private:
  DotRun(kernels::DotKind, Matrix a, Matrix b, Index c_next, Index items, bool is_swapped);

  template <class T>
  void run(const kernels::Dots&) const;

  DType real_;
  kernels::DotKind kind_;
  Index items_;
  bool is_swapped_;  // the kernels share only their second factor
  kernels::Dots dots_{};
  kernels::DotKernel kernel_{};
};

}  // namespace ndx::dense
