#pragma once

#include "ndx/backend.hpp"

namespace ndx::test {

/// Limits ndx to this many threads until the end of the scope.
class ScopedThreads {
public:
  explicit ScopedThreads(int count) { set_num_threads(count); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
  ~ScopedThreads() { set_num_threads(before_); }

private:
  int before_ = num_threads();
};

}  // namespace ndx::test
