// All that one instance of the backend holds.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/compiler.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/pool.hpp"

struct cublasContext;
struct cusolverDnContext;
struct cusolverDnParams;

namespace ndx::cuda {

struct FftPlan {
  std::shared_ptr<const int> handle;
  std::size_t workspace_bytes;
};

class Gpu {
public:
  explicit Gpu(const Settings& its_settings);

  /// Every use of a Gpu happens during one. A whole task takes a single turn.
  class Turn {
  public:
    explicit Turn(Gpu& gpu) : lock_(gpu.mutex_), current_(gpu.card) {}

  private:
    std::lock_guard<std::mutex> lock_;
    Card::Current current_;
  };

  /// Gives back memory from outside a turn.
  void release(void* memory, Int bytes) noexcept;

  /// The entry of the source's NDX_KERNEL, which is compiled if it has never been.
  CUfunction kernel(std::string_view source, std::string_view name);

  /// Made at their first use.
  /// \{
  cublasContext* cublas();
  cusolverDnContext* cusolver();
  cusolverDnParams* cusolver_parameters();
  /// \}

  const Settings settings;
  const Card card;
  const Compiler compiler;
  Stream stream;
  Pool pool;
  /// By lengths, count and dtypes.
  std::map<std::vector<long long>, FftPlan> fft_plans;

private:
  CUmodule module_of(const std::string& source);

  std::mutex mutex_;
  KernelCache cache_;
  std::deque<std::string> sources_;
  std::unordered_map<std::string_view, CUfunction> kernels_;
  cublasContext* cublas_ = nullptr;
  cusolverDnContext* cusolver_ = nullptr;
  cusolverDnParams* cusolver_parameters_ = nullptr;
};

}  // namespace ndx::cuda
