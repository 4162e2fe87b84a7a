// The calls that `ndx bench` and `ndx tune` time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ndx/backend.hpp"
#include "ndx/ndarray.hpp"
#include "runtime/routes.hpp"

namespace ndx::cli::tuning {

using runtime::CallSizes;

/// The routines that have a workload.
inline constexpr abi::Routine timed_routines[] = {
    abi::Routine::dot,   abi::Routine::axpy,  abi::Routine::gemv,  abi::Routine::gemm,
    abi::Routine::syrk,  abi::Routine::trsm,  abi::Routine::getrf, abi::Routine::potrf,
    abi::Routine::geqrf, abi::Routine::gesdd, abi::Routine::syevd, abi::Routine::heevd};

/// One routine in one type.
struct Subject {
  abi::Routine routine;
  abi::ScalarType type;

  DType dtype() const {
    return static_cast<DType>(static_cast<int>(DType::float32) + static_cast<int>(type));
  }
  /// As in "gemm float64".
  std::string name() const;
};

/// A call with its data.
class Workload {
public:
  /// The sizes that the routine has must be at least 1.
  Workload(Subject, const CallSizes&);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// Makes the call, after copying whatever it destroys.
  void run(Backend backend) const { run_(backend); }
  /// Whether both give the same result, but for rounding.
  bool agree(Backend, Backend) const;
  /// The seconds of one call, from enough calls to outlast the clock's own noise. `calls` starts
  /// at 0, and keeps that number for the next timing on the same backend.
  double seconds(Backend, Index& calls) const;

private:
  void restore() const;

  NDArray original_;  ///< what `output_` holds before a call
  NDArray output_;
  NDArray answer_;  ///< the output, or the part of the results that is unique
  bool is_single_;
  std::function<void(Backend)> run_;
};

}  // namespace ndx::cli::tuning
