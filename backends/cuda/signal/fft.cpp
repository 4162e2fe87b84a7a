// Fourier transforms by cuFFT, which takes up to three contiguous axes at a time.
#include <cufftXt.h>

#include "linalg/vendor.hpp"
#include "ndx/abi/primitives/signal.hpp"
#include "primitives/elements.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

using abi::Transform;

/// Along the last `rank` axes, between contiguous and aligned arrays. It may spoil a half spectrum.
void execute(Gpu& gpu, Transform kind, int rank, const Tensor& in, const Tensor& out) {
  const Tensor& whole = kind == Transform::real_forward ? in : out;
  std::vector<long long> key(whole.shape.end() - rank, whole.shape.end());
  const Int count = whole.size() / product_of(all_of(whole.shape).last(rank));
  key.insert(key.end(), {count, static_cast<int>(in.dtype), static_cast<int>(out.dtype)});
  auto found = gpu.fft_plans.find(key);
  if (found == gpu.fft_plans.end()) {
    constexpr std::size_t most_kept = 32;
    if (gpu.fft_plans.size() == most_kept) gpu.stream.synchronize(), gpu.fft_plans.clear();
    cufftHandle handle = 0;
    NDX_CUDA(cufftCreate)(&handle);
    FftPlan plan{{new int(handle),
                  [](const int* made) { NDX_CUDA(cufftDestroy).unchecked(*made), delete made; }},
                 0};
    NDX_CUDA(cufftSetAutoAllocation)(handle, 0);
    const cudaDataType from = vendor_type(in.dtype), to = vendor_type(out.dtype);
    NDX_CUDA(cufftXtMakePlanMany)
    (handle, rank, key.data(), nullptr, 1, 1, from, nullptr, 1, 1, to, count, &plan.workspace_bytes,
     is_complex(in.dtype) ? from : to);
    NDX_CUDA(cufftSetStream)(handle, gpu.stream.handle());
    found = gpu.fft_plans.emplace(key, std::move(plan)).first;
  }
  const cufftHandle handle = *found->second.handle;
  const Tensor workspace(gpu, DType::uint8,
                         {std::max<Int>(static_cast<Int>(found->second.workspace_bytes), 1)});
  NDX_CUDA(cufftSetWorkArea)(handle, workspace.data);
  NDX_CUDA(cufftXtExec)
  (handle, in.data, out.data,
   kind == Transform::forward || kind == Transform::real_forward ? CUFFT_FORWARD : CUFFT_INVERSE);
}

Tensor aligned_copy(Gpu& gpu, const Tensor& array) {
  Tensor result(gpu, array.dtype, array.shape);
  copy(gpu, array, result);
  return result;
}

/// Into `out` if that suits cuFFT, and otherwise into a new array. Returns which.
Tensor transformed(Gpu& gpu, Transform kind, AxisSet axes, const Tensor& in, const Tensor& out) {
  const auto suits = [](const Tensor& x) { return x.is_contiguous() && x.is_aligned(16); };
  Tensor from = in.moved_last(axes), to = out.moved_last(axes);
  if (!suits(from) || kind == Transform::real_backward) from = aligned_copy(gpu, from);
  if (!suits(to) || to.data == nullptr) to = Tensor(gpu, to.dtype, to.shape);
  if (kind == Transform::real_backward) {  // cuFFT wants the ends to be real
    Tensor imaginary = from;
    imaginary.dtype = to.dtype, imaginary.data += itemsize(to.dtype);
    for (Int& stride : imaginary.strides) stride *= 2;
    clear(gpu, imaginary.sliced(-1, 0, 1));
    if (to.length(-1) % 2 == 0) clear(gpu, imaginary.sliced(-1, from.length(-1) - 1, 1));
  }
  execute(gpu, kind, std::popcount(axes), from, to);
  Tensor result = to;
  result.shape = out.shape;
  for (int axis = 0, kept = 0, moved = to.rank() - std::popcount(axes); axis < to.rank(); ++axis)
    result.strides[axis] = to.strides[(axes >> axis & 1) != 0 ? moved++ : kept++];
  return result;
}

}  // namespace

void run(Gpu& gpu, const abi::Fft& fft, Tensors inputs, Tensors outputs) {
  const Tensor& out = outputs[0];
  if (out.size() == 0) return;
  const bool is_backward = fft.kind == Transform::backward || fft.kind == Transform::real_backward;
  const AxisSet halved = fft.kind == Transform::real_backward ? std::bit_floor(fft.axes) : 0;
  Tensor x = inputs[0];
  for (AxisSet left = fft.axes ^ halved; left != 0;) {
    AxisSet group = left;
    while (std::popcount(group) > 3) group &= group - 1;
    left ^= group;
    Tensor model = halved != 0 ? x : out;
    if (left != 0 || halved != 0) model.data = nullptr;
    x = transformed(gpu,
                    !is_complex(x.dtype) ? fft.kind
                    : is_backward        ? Transform::backward
                                         : Transform::forward,
                    group, x, model);
  }
  if (halved != 0) x = transformed(gpu, fft.kind, halved, x, out);
  if (fft.scale == 1) return copy(gpu, x, out);
  // Part by part, which keeps an infinity from making NaN.
  const auto parts_of = [](Tensor array) {
    if (!is_complex(array.dtype)) return array;
    for (Int& stride : array.strides) stride *= 2;
    array.dtype = real_dtype(array.dtype), array.shape.push_back(2), array.strides.push_back(1);
    return array;
  };
  Expression scaled(parts_of(x));
  scaled.apply(Operation::multiply, real_dtype(x.dtype),
               {scaled.value(), scaled.number(fft.scale)});
  map(gpu, scaled, parts_of(out));
}

}  // namespace ndx::cuda
