// The backend for NVIDIA's GPUs. Each folder uses only those before it: kernels, sort, runtime,
// launch, primitives, linalg, signal, routines.
#include "ndx/sdk/backend.hpp"
#include "ndx/sdk/task.hpp"
#include "primitives/run.hpp"
#include "routines/blas.hpp"
#include "routines/lapack.hpp"

namespace ndx::cuda {
namespace {

struct Device {
  void* allocate(Int bytes) {
    const Gpu::Turn turn(gpu);
    return gpu.pool.allocate(bytes);
  }
  void release(void* memory, Int bytes) { gpu.release(memory, bytes); }
  void upload(void* to, const void* from, Int bytes) {
    const Gpu::Turn turn(gpu);
    gpu.stream.upload(to, from, bytes);
  }
  void download(void* to, const void* from, Int bytes) {
    const Gpu::Turn turn(gpu);
    gpu.stream.download(to, from, bytes);
  }
  void synchronize() {
    const Gpu::Turn turn(gpu);
    gpu.stream.synchronize();
  }

  static std::int32_t dlpack_type() { return 2; }  // kDLCUDA
  std::int32_t dlpack_id() const { return gpu.settings.gpu; }
  void hand_over(void* stream) {
    const Gpu::Turn turn(gpu);
    gpu.stream.order(gpu.stream.handle(), static_cast<CUstream>(stream));
  }
  void take_over(void* stream) {
    const Gpu::Turn turn(gpu);
    gpu.stream.order(static_cast<CUstream>(stream), gpu.stream.handle());
  }
  void drain() {
    const Card::Current current(gpu.card);
    NDX_CUDA(cuCtxSynchronize)();
  }

  Gpu& gpu;
};

struct Primitives {
  void run(const abi::Task& task) {
    boost::container::small_vector<Tensor, 3> inputs, outputs;
    for (const abi::Array& array : sdk::inputs_of(task)) inputs.emplace_back(array);
    for (const abi::Array& array : sdk::outputs_of(task)) outputs.emplace_back(array);
    const Gpu::Turn turn(gpu);
    switch (task.primitive) {
#define NDX_X(id, name, Attributes, writes)                                        \
  case abi::Primitive::name:                                                       \
    return attempt(abi::Writes::writes, [&] {                                      \
      cuda::run(gpu, *static_cast<const abi::Attributes*>(task.attributes),        \
                {inputs.data(), inputs.size()}, {outputs.data(), outputs.size()}); \
    });
      NDX_PRIMITIVES(NDX_X)
#undef NDX_X
    }
  }

  /// NVIDIA's libraries allocate beside the pool, so a task that may start again gets room for
  /// that.
  template <class Work>
  void attempt(abi::Writes writes, Work work) {
    writes == abi::Writes::apart ? gpu.pool.making_room(work) : work();
  }

  Gpu& gpu;
};

class Backend {
  Gpu gpu_;
  std::string version_;

public:
  explicit Backend(sdk::Options& options)
      : gpu_(Settings(options)),
        version_(std::to_string(gpu_.card.driver_version / 1000) + '.' +
                 std::to_string(gpu_.card.driver_version % 1000 / 10)) {}

  void describe(abi::Description& description) const {
    description.vendor = "NVIDIA CUDA";
    description.version = version_.c_str();
    description.kernel = gpu_.card.name.c_str();
  }

  Device device{gpu_};
  Primitives primitives{gpu_};
  Blas blas{gpu_};
  Lapack lapack{gpu_};
};

}  // namespace
}  // namespace ndx::cuda

NDX_EXPORT_BACKEND(ndx::cuda::Backend)
