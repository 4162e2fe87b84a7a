// What the functions that generate.py writes may use, besides ndx.
#pragma once

#include <chrono>
#include <ndx/ndx.hpp>
#include <vector>

namespace ndx::sweep {

/// One turn of one row. With no time to spend, it makes one call and keeps the result. Otherwise
/// it finds the best time of a call, as python_contender.py does.
class Trial {
public:
  Trial(std::vector<NDArray>& inputs, double seconds) : inputs_(inputs), seconds_left_(seconds) {}

  NDArray& input(std::size_t nth) { return inputs_[nth]; }
  /// Whether to make another call.
  bool again() { return calls_left_-- > 0 || start_batch(); }

  /// Takes a call's result. Of a list only the last counts, and of a sparse matrix its values.
  void keep(const NDArray&);
  void keep(const ArrayList&);
  void keep(const Scalar&);
  void keep(const sparse::Coo&);
  void keep(const sparse::Csr&);

  const NDArray& result() const { return result_; }
  double best_seconds() const { return best_seconds_; }

private:
  bool start_batch();

  std::vector<NDArray>& inputs_;
  double seconds_left_;
  bool keeps_ = seconds_left_ == 0;
  Index batch_ = 0;
  Index calls_left_ = 0;
  std::chrono::steady_clock::time_point start_;
  double best_seconds_ = 1e9;
  NDArray result_;
};

using RowFunction = void (*)(Trial&, Index n, Index m, DType);
/// In the order of the table.
extern const std::vector<RowFunction> rows;

extern Random rng;
extern const Blas blas;
extern const Lapack lapack;

// The caller's own loops, which are optimised as a user's would be.
NDArray product_plus_one_by_vectorize(const NDArray&, const NDArray&);
double sum_by_at(const NDArray&);
double sum_by_item(const NDArray&);

}  // namespace ndx::sweep
