#include "runtime/library.hpp"

#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <string>

#include "ndx/sdk/module.hpp"
#include "sort/sort.hpp"

#define NDX_TEXT(macro) NDX_TEXT_EXPANDED(macro)
#define NDX_TEXT_EXPANDED(value) #value

namespace ndx::cuda {
namespace {

struct Library {
  std::string_view prefix;  // of its functions
  const char* file;
  const char* owner;
  std::string (*explain)(int status);
  int lack_of_memory;
  int refusal;  // of sizes that are legal here
};

const Library libraries[] = {
    {"nvrtc", "libnvrtc.so." NDX_TEXT(NDX_CUDA_MAJOR), "NVRTC",
     [](int status) -> std::string {
       return NDX_CUDA(nvrtcGetErrorString).unchecked(static_cast<nvrtcResult>(status));
     },
     0, 0},
    {"cublas", "libcublas.so." NDX_TEXT(CUBLAS_VER_MAJOR), "cuBLAS",
     [](int status) -> std::string {
       return NDX_CUDA(cublasGetStatusString).unchecked(static_cast<cublasStatus_t>(status));
     },
     CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_NOT_SUPPORTED},
    {"cusolver", "libcusolver.so." NDX_TEXT(CUSOLVER_VER_MAJOR), "cuSOLVER",
     [](int status) { return "cusolverStatus_t " + std::to_string(status); },
     CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_INVALID_VALUE},
    {"cufft", "libcufft.so." NDX_TEXT(CUFFT_VER_MAJOR), "cuFFT",
     [](int status) { return "cufftResult " + std::to_string(status); }, CUFFT_ALLOC_FAILED,
     CUFFT_INVALID_SIZE},
    {"ndx_cuda_sort", "libndx_cuda_sort.so", "the rest of this backend",
     [](int status) -> std::string { return NDX_CUDA(ndx_cuda_sort_error).unchecked(status); },
     cudaErrorMemoryAllocation, 0},
    {"cu", "libcuda.so.1", "NVIDIA's driver",
     [](int status) -> std::string {
       const char* text = nullptr;
       NDX_CUDA(cuGetErrorString).unchecked(static_cast<CUresult>(status), &text);
       return text != nullptr ? text : "status " + std::to_string(status);
     },
     CUDA_ERROR_OUT_OF_MEMORY, 0}};

const Library& library_of(std::string_view function) {
  return *std::find_if(std::begin(libraries), std::end(libraries), [&](const Library& library) {
    return function.starts_with(library.prefix);
  });
}

bool is_card_full() {
  std::size_t free = 0, total = 0;
  return NDX_CUDA(cuMemGetInfo).unchecked(&free, &total) == CUDA_SUCCESS && free < 256 << 20;
}

}  // namespace

void* find_function(const char* name) {
  const Library& library = library_of(name);
  const std::string owner = library.owner;
  void* const handle = dlopen(library.file, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw std::runtime_error(owner + " could not be loaded (" + dlerror() +
                             "); install it for CUDA " NDX_TEXT(
                                 NDX_CUDA_MAJOR) ", or add its folder to LD_LIBRARY_PATH");
  }
  void* const function = dlsym(handle, name);
  if (function == nullptr)
    throw std::runtime_error(owner + " lacks the function " + name + "; install a newer release");
  return function;
}

void report_failure(const char* name, int status) {
  const Library& library = library_of(name);
  const std::string message =
      name + (" of " + std::string(library.owner)) + " gave: " + library.explain(status);
  // cuBLAS and cuSOLVER give other statuses too where their own allocations fail.
  if (status == library.lack_of_memory ||
      (library.refusal != 0 && status != library.refusal && is_card_full()))
    throw sdk::OutOfMemory("the GPU's memory is full (" + message + "); free some arrays");
  if (status == library.refusal) throw sdk::Declined(message);
  throw std::runtime_error(message);
}

}  // namespace ndx::cuda
