// Sets the threads of an OpenMP build of OpenBLAS.
//
// That build follows the calling thread's omp_get_max_threads, and its own setter overwrites that
// value, which belongs to the host. So the value is set around each call and put back. Whenever it
// sees a new count above 1, it also frees or allocates buffers that other calls may be using. So a
// new count is applied only when no threaded call is running; until then, calls use one thread.
#pragma once

#include <atomic>

#include "fortran/openmp.hpp"

namespace ndx::fortran {

class OpenBlasThreads {
public:
  /// There must be one for each copy of OpenBLAS. `most` is its own limit.
  ///
  /// `apply` should be goto_set_num_threads. After openblas_set_num_threads, 0.3.34 plans for that
  /// count even where OpenMP gives it one thread, and then waits for ever for the others.
  OpenBlasThreads(const OpenMp&, void (*apply)(int), int most);

  /// The limit in the text of openblas_get_config.
  static int limit_in(const char* configuration);

  void set(int count) { wanted_ = count < most_ ? count : most_; }
  int count() const { return wanted_; }

  /// Surrounds one call. It does nothing if `threads` is null.
  class Scope {
  public:
    explicit Scope(OpenBlasThreads* threads);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

  private:
    OpenBlasThreads* threads_;
    int hosts_count_ = 0;
    int count_ = 0;
  };

private:
  /// The threads for one call. If they are more than 1, the call counts as running.
  int admit();

  OpenMp openmp_;
  void (*apply_)(int);
  int most_;
  std::atomic<int> wanted_ = 1;
  std::atomic<int> applied_ = 0;
  std::atomic<int> running_ = 0;  ///< negative while a count is being applied
};

}  // namespace ndx::fortran
