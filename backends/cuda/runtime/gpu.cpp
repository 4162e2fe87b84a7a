#include "runtime/gpu.hpp"

#include <cusolverDn.h>

#include "runtime/library.hpp"

namespace ndx::cuda {

Gpu::Gpu(const Settings& its_settings)
    : settings(its_settings),
      card(settings.gpu),
      compiler(card.architecture),
      stream(card),
      pool(card, stream, settings.pool_bytes),
      cache_(settings.kernel_cache) {}

void Gpu::release(void* memory, Int bytes) noexcept {
  try {
    const Turn turn(*this);
    pool.release(memory, bytes);
  } catch (const std::exception&) {
    // The driver has shut down, as it may before a static array's end.
  }
}

CUmodule Gpu::module_of(const std::string& source) {
  CUmodule module = nullptr;
  const std::string key =
      compiler.identity() + " driver " + std::to_string(card.driver_version) + '\n' + source;
  const auto kept = cache_.find(key);
  if (kept && NDX_CUDA(cuModuleLoadData).unchecked(&module, kept->c_str()) == CUDA_SUCCESS)
    return module;
  const std::string code = compiler.compile(source);
  pool.making_room([&] { NDX_CUDA(cuModuleLoadData)(&module, code.c_str()); });
  cache_.keep(key, code);
  return module;
}

CUfunction Gpu::kernel(std::string_view source, std::string_view name) {
  if (const auto found = kernels_.find(source); found != kernels_.end()) return found->second;
  const CUmodule module = module_of(std::string(source));
  const std::string entry = "ndx_" + std::string(name);
  CUfunction function = nullptr;
  pool.making_room([&] { NDX_CUDA(cuModuleGetFunction)(&function, module, entry.c_str()); });
  return kernels_[sources_.emplace_back(source)] = function;
}

cublasHandle_t Gpu::cublas() {
  if (cublas_ != nullptr) return cublas_;
  cublasHandle_t handle = nullptr;
  pool.making_room([&] { NDX_CUDA(cublasCreate)(&handle); });
  NDX_CUDA(cublasSetStream)(handle, stream.handle());
  NDX_CUDA(cublasSetMathMode)(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  return cublas_ = handle;
}

cusolverDnHandle_t Gpu::cusolver() {
  if (cusolver_ != nullptr) return cusolver_;
  cusolverDnHandle_t handle = nullptr;
  pool.making_room([&] { NDX_CUDA(cusolverDnCreate)(&handle); });
  NDX_CUDA(cusolverDnSetStream)(handle, stream.handle());
  NDX_CUDA(cusolverDnSetDeterministicMode)(handle, CUSOLVER_DETERMINISTIC_RESULTS);
  return cusolver_ = handle;
}

cusolverDnParams_t Gpu::cusolver_parameters() {
  if (cusolver_parameters_ == nullptr) NDX_CUDA(cusolverDnCreateParams)(&cusolver_parameters_);
  return cusolver_parameters_;
}

}  // namespace ndx::cuda
