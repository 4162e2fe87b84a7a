// The OpenMP run-time library that a vendor's threads come from.
#pragma once

namespace ndx::fortran {

/// Each is the function of that name with "omp_" before it.
struct OpenMp {
  int (*get_max_threads)();
  void (*set_num_threads)(int);
  int (*get_dynamic)();
  void (*set_dynamic)(int);
  int (*get_thread_limit)();
  int (*get_max_active_levels)();
  int (*in_parallel)();
};

/// Suspends OMP_DYNAMIC on this thread. Vendors divide their work before they start a team, and if
/// that turns out smaller, OpenBLAS waits for ever and BLIS aborts.
class ExactTeams {
public:
  /// It does nothing if `openmp` is null.
  explicit ExactTeams(const OpenMp* openmp)
      : suspended_(openmp != nullptr && openmp->get_dynamic() != 0 ? openmp : nullptr) {
    if (suspended_ != nullptr) suspended_->set_dynamic(0);
  }
  ExactTeams(const ExactTeams&) = delete;
  ExactTeams& operator=(const ExactTeams&) = delete;
  ~ExactTeams() {
    if (suspended_ != nullptr) suspended_->set_dynamic(1);
  }

private:
  const OpenMp* suspended_;
};

}  // namespace ndx::fortran
