#include "generic/openblas_threads.hpp"

namespace ndx::fortran {

int OpenBlasThreads::admit(int wanted) {
  if (wanted == 1 || openmp_.in_parallel() != 0 || openmp_.get_max_active_levels() == 0) return 1;
  if (running_++ >= 0 && applied_ == wanted) return wanted;
  --running_;

  constexpr int applying = -(1 << 30);
  int idle = 0;
  if (!running_.compare_exchange_strong(idle, applying)) return 1;
  apply_(wanted);
  applied_ = wanted;
  running_ += 1 - applying;
  return wanted;
}

void OpenBlasThreads::run(int wanted, Body call) {
  const int hosts_count = openmp_.get_max_threads();
  const int count = admit(wanted);
  openmp_.set_num_threads(count);
  call();
  if (count > 1) --running_;
  openmp_.set_num_threads(hosts_count);
}

}  // namespace ndx::fortran
