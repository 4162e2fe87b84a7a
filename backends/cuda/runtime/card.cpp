#include "runtime/card.hpp"

#include <stdexcept>

#include "runtime/library.hpp"

namespace ndx::cuda {
namespace {

void start_driver() {
  const CUresult status = NDX_CUDA(cuInit).unchecked(0);
  switch (status) {
    case CUDA_SUCCESS: return;
    case CUDA_ERROR_NO_DEVICE:
      throw std::runtime_error(
          "NVIDIA's driver finds no GPU; look at `nvidia-smi` and at CUDA_VISIBLE_DEVICES");
    case CUDA_ERROR_STUB_LIBRARY:
      throw std::runtime_error(
          "libcuda.so.1 is only the toolkit's stub; install NVIDIA's driver, and keep the folder "
          "\"stubs\" out of LD_LIBRARY_PATH");
    case CUDA_ERROR_NOT_INITIALIZED:
      throw std::runtime_error(
          "CUDA cannot start, as in a process that was forked after its parent had used CUDA; "
          "fork earlier, or start a new program");
    default: report_failure("cuInit", status);
  }
}

}  // namespace

Card::Card(int number) {
  start_driver();
  NDX_CUDA(cuDriverGetVersion)(&driver_version);
  if (driver_version / 1000 < NDX_CUDA_MAJOR) {
    throw std::runtime_error("NVIDIA's driver is for CUDA " +
                             std::to_string(driver_version / 1000) + "; install one for CUDA " +
                             std::to_string(NDX_CUDA_MAJOR));
  }
  int count = 0;
  NDX_CUDA(cuDeviceGetCount)(&count);
  if (number >= count) {
    throw std::runtime_error("there is no GPU " + std::to_string(number) + " among the " +
                             std::to_string(count) +
                             " that the driver finds; the option \"gpu\" counts them from 0");
  }
  NDX_CUDA(cuDeviceGet)(&device, number);
  char text[256] = {};
  NDX_CUDA(cuDeviceGetName)(text, sizeof text - 1, device);
  name = text;
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    NDX_CUDA(cuDeviceGetAttribute)(&value, which, device);
    return value;
  };
  architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0)
    throw std::runtime_error(name + " has no memory pools under this driver; choose another GPU");
  NDX_CUDA(cuDevicePrimaryCtxRetain)(&context, device);
}

Card::Current::Current(const Card& card) { NDX_CUDA(cuCtxPushCurrent)(card.context); }

Card::Current::~Current() {
  CUcontext popped = nullptr;
  NDX_CUDA(cuCtxPopCurrent).unchecked(&popped);
}

}  // namespace ndx::cuda
