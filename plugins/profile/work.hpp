// The shape of a call, and the arithmetic that it takes.
#pragma once

#include <tuple>

#include "ndx/abi/plugin.hpp"

namespace ndx::profile {

/// The sizes in a routine's arguments; -1 for those that it does not have.
struct Sizes {
  abi::Int m = -1;
  abi::Int n = -1;
  abi::Int k = -1;
  abi::Int nrhs = -1;
  abi::Int batch = -1;

  bool operator<(const Sizes& other) const {
    return std::tie(m, n, k, nrhs, batch) <
           std::tie(other.m, other.n, other.k, other.nrhs, other.batch);
  }
};

struct Work {
  Sizes sizes;
  /// The leading terms of the textbook count, with a complex operation as four real ones. 0 for a
  /// routine that only moves data, or that iterates until it converges.
  double operations = 0;
};

Work work_of(const abi::CallRecord&);

}  // namespace ndx::profile
