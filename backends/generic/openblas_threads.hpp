// Sets the threads of an OpenMP build of OpenBLAS.
//
// That build follows the calling thread's omp_get_max_threads, and its own setter overwrites that
// value, which belongs to the host. So the value is set around each call and put back. Whenever it
// sees a new count above 1, it also frees or allocates buffers that other calls may be using. So a
// new count is applied only when no threaded call is running; until then, calls use one thread.
#pragma once

#include <atomic>

#include "fortran/body.hpp"
#include "generic/openmp.hpp"

namespace ndx::fortran {

class OpenBlasThreads {
public:
  /// There must be one for each copy of OpenBLAS.
  ///
  /// `apply` should be goto_set_num_threads. After openblas_set_num_threads, 0.3.34 plans for that
  /// count even where OpenMP gives it one thread, and then waits for ever for the others.
  OpenBlasThreads(const OpenMp& openmp, void (*apply)(int)) : openmp_(openmp), apply_(apply) {}

  /// Makes one call, on up to that many threads.
  void run(int wanted, Body call);

private:
  /// The threads for one call. If they are more than 1, the call counts as running.
  int admit(int wanted);

  OpenMp openmp_;
  void (*apply_)(int);
  std::atomic<int> applied_ = 0;
  std::atomic<int> running_ = 0;  ///< negative while a count is being applied
};

}  // namespace ndx::fortran
