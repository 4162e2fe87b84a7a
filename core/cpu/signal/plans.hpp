// The tables of Fourier transforms, for a real dtype and a length.
#pragma once

#include <memory>
#include <vector>

#include "cpu/kernels/fourier.hpp"

namespace ndx::cpu {

/// exp(-2 pi i k / n) for any k that is not negative, rounded from a higher precision.
class UnitRoots {
public:
  explicit UnitRoots(Index n);
  std::complex<long double> operator()(Index k) const;

private:
  Index n_;
  int shift_;
  std::vector<std::complex<long double>> fine_, coarse_;
};

/// Real numbers in the dtype's precision.
class RealTable {
public:
  RealTable(DType real, Index size)
      : real_(real), words_(real == DType::float32 ? size / 2 + 1 : size) {}

  void set(Index i, long double value);
  /// Complex number i.
  void set_pair(Index i, std::complex<long double> value) {
    set(2 * i, value.real()), set(2 * i + 1, value.imag());
  }
  const void* at(Index i = 0) const {
    return reinterpret_cast<const std::byte*>(words_.data()) + i * itemsize(real_);
  }

private:
  DType real_;
  std::vector<double> words_;
};

/// The operations for each point that stages would take. It is infinite if a prime is too large.
double cost_of_stages(Index n);

/// For lines in the lanes of vectors.
struct StagePlan {
  StagePlan(DType real, Index n);

  RealTable table;
  std::vector<kernels::FourierStage> stages;
};

/// As kernels::FourierJob::half_turns.
struct HalfTurns {
  HalfTurns(DType real, Index n);

  RealTable table;
};

/// The plan, from among the latest that this thread has used.
std::shared_ptr<const void> kept_plan(DType real, Index n,
                                      std::shared_ptr<const void> (*make)(DType, Index));

template <class Plan>
std::shared_ptr<const Plan> plan_of(DType real, Index n) {
  return std::static_pointer_cast<const Plan>(
      kept_plan(real, n, [](DType dtype, Index length) -> std::shared_ptr<const void> {
        return std::make_shared<const Plan>(dtype, length);
      }));
}

}  // namespace ndx::cpu
