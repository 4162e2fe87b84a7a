// NVIDIA's driver, for GPUs that are newer than any NVRTC and so are given PTX. Work is done at
// once.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstring>
#include <deque>
#include <mutex>
#include <stdexcept>

#include "call.hpp"
#include "controls.hpp"
#include "program.hpp"

ndx::simulator::Counters ndx_simulator_counters{};

namespace ndx::simulator {
namespace {

std::mutex driver_mutex;
std::atomic<pid_t> starter = 0;
thread_local int pushed_contexts = 0;
char fault[1000] = "";
auto& programs = *new std::deque<Program>;
auto& pinned = *new std::deque<std::vector<std::byte>>;

template <class Handle>
CUresult new_handle(Handle* handle) {
  static std::atomic<Word> last = 1000;
  *handle = std::bit_cast<Handle>(++last);
  return CUDA_SUCCESS;
}

CUresult driver_call(const std::function<void()>& work) {
  return static_cast<CUresult>(in_context(work));
}

}  // namespace

int in_context(const std::function<void()>& work) {
  if (starter != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  if (pushed_contexts == 0) return CUDA_ERROR_INVALID_CONTEXT;
  const std::lock_guard lock(driver_mutex);
  try {
    if (fault[0] == '\0') work();
  } catch (const std::exception& error) {
    std::snprintf(fault, sizeof fault, "%s", error.what());
    std::fprintf(stderr, "the simulated GPU failed: %s\n", fault);
  }
  return fault[0] == '\0' ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

}  // namespace ndx::simulator

using namespace ndx::simulator;

CUresult cuInit(unsigned) {
  if (setting("NDX_SIMULATED_GPUS", 1) == 0) return CUDA_ERROR_NO_DEVICE;
  if (starter == 0) starter = getpid();
  return starter == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = status == CUDA_ERROR_LAUNCH_FAILED   ? fault
          : status == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
                                               : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  return *version = setting("NDX_SIMULATED_DRIVER", 13000), CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int* count) {
  return *count = setting("NDX_SIMULATED_GPUS", 1), CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int number) { return *device = number, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return std::snprintf(name, size, "simulated GPU %d", device), CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  return *value = attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED ? 1 : 9, CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return new_handle(context); }
CUresult cuCtxPushCurrent(CUcontext) { return ++pushed_contexts, CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext*) { return --pushed_contexts, CUDA_SUCCESS; }
CUresult cuCtxSynchronize() {
  return driver_call([] { ++ndx_simulator_counters.waits; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return driver_call([&] { new_handle(stream); });
}
CUresult cuStreamSynchronize(CUstream) { return cuCtxSynchronize(); }
CUresult cuEventCreate(CUevent* event, unsigned) {
  return driver_call([&] { new_handle(event); });
}
CUresult cuEventRecord(CUevent, CUstream stream) {
  return driver_call([&] { ndx_simulator_counters.recorded_stream = stream; });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent, unsigned) {
  return driver_call([&] { ndx_simulator_counters.waiting_stream = stream; });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) { return new_handle(pool); }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) { return CUDA_SUCCESS; }
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return CUDA_SUCCESS; }
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  return driver_call([&] { *memory = pinned.emplace_back(bytes).data(); });
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool, CUstream) {
  const CUresult status =
      driver_call([&] { *address = allocate(bytes), ++ndx_simulator_counters.allocations; });
  return status == CUDA_SUCCESS && *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : status;
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) {
  return driver_call([&] { release(address); });
}
CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return driver_call([&] { *total = total_bytes(), *free = *total - used_bytes(); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  return driver_call([&] { std::memcpy(on_host(to, bytes), from, bytes); });
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) {
  return driver_call([&] {
    std::memcpy(to, on_host(from, bytes), bytes);
    ndx_simulator_counters.downloaded_bytes += static_cast<std::int64_t>(bytes);
  });
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  return driver_call([&] {
    if (to < from + bytes && from < to + bytes)
      throw std::invalid_argument("the two sides of a copy overlap");
    std::memcpy(on_host(to, bytes), on_host(from, bytes), bytes);
  });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream) {
  return driver_call([&] { std::memset(on_host(to, bytes), value, bytes); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const auto* const text = static_cast<const char*>(image);
  if (std::strstr(text, ".entry") == nullptr) return CUDA_ERROR_INVALID_IMAGE;
  return driver_call([&] { *module = reinterpret_cast<CUmodule>(&programs.emplace_back(text)); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  *function = reinterpret_cast<CUfunction>(module);
  return reinterpret_cast<Program*>(module)->name == name ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads,
                        unsigned, unsigned, unsigned, CUstream, void** arguments, void**) {
  if (blocks == 0) return CUDA_ERROR_INVALID_VALUE;
  const Program& program = *reinterpret_cast<Program*>(function);
  return driver_call([&] {
    ++ndx_simulator_counters.launches;
    try {
      launch(program, blocks, static_cast<int>(threads), arguments[0]);
    } catch (const std::exception& error) {
      throw std::runtime_error(program.name + ": " + error.what());
    }
  });
}
