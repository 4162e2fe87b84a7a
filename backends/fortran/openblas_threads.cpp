#include "fortran/openblas_threads.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace ndx::fortran {

OpenBlasThreads::OpenBlasThreads(const OpenMp& openmp, void (*apply)(int), int most)
    : openmp_(openmp), apply_(apply), most_(std::min(most, openmp.get_thread_limit())) {}

int OpenBlasThreads::limit_in(const char* configuration) {
  const char* key = "MAX_THREADS=";
  const char* found = std::strstr(configuration, key);
  if (found != nullptr) return std::max(1, std::atoi(found + std::strlen(key)));
  return std::strstr(configuration, "SINGLE_THREADED") != nullptr ? 1 : 64;
}

int OpenBlasThreads::admit() {
  const int wanted = wanted_;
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

OpenBlasThreads::Scope::Scope(OpenBlasThreads* threads) : threads_(threads) {
  if (threads_ == nullptr) return;
  hosts_count_ = threads_->openmp_.get_max_threads();
  count_ = threads_->admit();
  if (count_ != hosts_count_) threads_->openmp_.set_num_threads(count_);
}

OpenBlasThreads::Scope::~Scope() {
  if (threads_ == nullptr) return;
  if (count_ > 1) --threads_->running_;
  if (count_ != hosts_count_) threads_->openmp_.set_num_threads(hosts_count_);
}

}  // namespace ndx::fortran
