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
  void (*set_max_active_levels)(int);
  int (*in_parallel)();
};

/// Suspends two settings of this thread. One is OMP_DYNAMIC: vendors divide their work before they
/// start a team, and if that turns out smaller, OpenBLAS waits for ever and BLIS aborts. The other
/// is nesting, under which BLIS would start a team for each member of the caller's.
class ExactTeams {
public:
  /// It does nothing if `openmp` is null.
  explicit ExactTeams(const OpenMp* openmp)
      : openmp_(openmp),
        was_dynamic_(openmp != nullptr && openmp->get_dynamic() != 0),
        levels_(openmp != nullptr && openmp->in_parallel() != 0 ? openmp->get_max_active_levels()
                                                                : 1) {
    if (was_dynamic_) openmp_->set_dynamic(0);
    if (levels_ > 1) openmp_->set_max_active_levels(1);
  }
  ExactTeams(const ExactTeams&) = delete;
  ExactTeams& operator=(const ExactTeams&) = delete;
  ~ExactTeams() {
    if (was_dynamic_) openmp_->set_dynamic(1);
    if (levels_ > 1) openmp_->set_max_active_levels(levels_);
  }

private:
  const OpenMp* openmp_;
  bool was_dynamic_;
  int levels_;
};

}  // namespace ndx::fortran
