#include "runtime/stream.hpp"

#include <cstring>

#include "runtime/library.hpp"

namespace ndx::cuda {
namespace {

constexpr Int ring_bytes = 4 << 20, largest_in_ring = 256 << 10;

}  // namespace

Stream::Stream(const Card& card) {
  const Card::Current current(card);
  NDX_CUDA(cuStreamCreate)(&handle_, CU_STREAM_DEFAULT);
  NDX_CUDA(cuEventCreate)(&event_, CU_EVENT_DISABLE_TIMING);
  NDX_CUDA(cuMemHostAlloc)(&ring_, ring_bytes, 0);
}

void Stream::upload(void* to, const void* from, Int bytes) {
  const bool is_small = bytes <= largest_in_ring;
  if (is_small) {
    if (ring_used_ + bytes > ring_bytes) synchronize();
    from = std::memcpy(static_cast<std::byte*>(ring_) + ring_used_, from, bytes);
    ring_used_ += (bytes + 63) / 64 * 64;
  }
  NDX_CUDA(cuMemcpyHtoDAsync)(Address{to}, from, bytes, handle_);
  if (!is_small) synchronize();
}

void Stream::download(void* to, const void* from, Int bytes) {
  NDX_CUDA(cuMemcpyDtoHAsync)(to, Address{from}, bytes, handle_);
  synchronize();
}

void Stream::synchronize() {
  NDX_CUDA(cuStreamSynchronize)(handle_);
  ring_used_ = 0;
}

void Stream::order(CUstream earlier, CUstream later) {
  NDX_CUDA(cuEventRecord)(event_, earlier);
  NDX_CUDA(cuStreamWaitEvent)(later, event_, 0);
}

}  // namespace ndx::cuda
