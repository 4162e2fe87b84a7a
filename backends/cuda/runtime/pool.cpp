#include "runtime/pool.hpp"

#include <bit>

#include "runtime/library.hpp"

namespace ndx::cuda {
namespace {

constexpr Int most_spare_bytes = 64 << 20;

std::size_t size_class(Int bytes) {
  return std::bit_width(static_cast<std::size_t>(std::max<Int>(bytes, 256) - 1));
}

std::string in_mebibytes(Int bytes) { return std::to_string(((bytes - 1) >> 20) + 1) + " MiB"; }

}  // namespace

Pool::Pool(const Card& card, Stream& stream, Int limit) : stream_(stream), limit_(limit) {
  const Card::Current current(card);
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, card.device};
  NDX_CUDA(cuMemPoolCreate)(&handle_, &properties);
  auto kept = static_cast<cuuint64_t>(limit);
  NDX_CUDA(cuMemPoolSetAttribute)(handle_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

void* Pool::allocate(Int bytes) {
  const auto lack = [&](const std::string& cause) {
    return sdk::OutOfMemory(in_mebibytes(bytes) + " are wanted beside the " + in_mebibytes(used_) +
                            " in use, " + cause);
  };
  const std::size_t kind = size_class(bytes);
  const bool is_small = kind < std::size(spares_);
  if (is_small) bytes = Int{1} << kind;
  if (bytes > limit_ - used_) {
    throw lack("and the GPU's pool is limited to " + in_mebibytes(limit_) +
               "; free some arrays, or raise the option \"pool_mebibytes\"");
  }
  CUdeviceptr memory = 0;
  if (is_small && !spares_[kind].empty()) {
    memory = Address{spares_[kind].back()};
    spares_[kind].pop_back();
    spare_bytes_ -= bytes;
  } else {
    if (bytes > limit_ - used_ - spare_bytes_) trim();
    try {
      making_room([&] {
        NDX_CUDA(cuMemAllocFromPoolAsync)
        (&memory, bytes, handle_, stream_.handle());
      });
    } catch (const sdk::OutOfMemory&) {
      std::size_t free = 0, total = 0;
      NDX_CUDA(cuMemGetInfo)(&free, &total);
      throw lack("and the GPU has " + std::to_string(free >> 20) + " of its " +
                 std::to_string(total >> 20) + " MiB free; free some arrays, or work in parts");
    }
  }
  used_ += bytes;
  return std::bit_cast<void*>(memory);
}

void Pool::release(void* memory, Int bytes) noexcept {
  const std::size_t kind = size_class(bytes);
  const bool is_small = kind < std::size(spares_);
  if (is_small) bytes = Int{1} << kind;
  used_ -= bytes;
  try {
    if (is_small && spare_bytes_ < most_spare_bytes) {
      spares_[kind].push_back(memory);
      spare_bytes_ += bytes;
    } else {
      NDX_CUDA(cuMemFreeAsync)(Address{memory}, stream_.handle());
    }
  } catch (const std::exception&) {
    // A context that has failed says so again at the next call.
  }
}

void Pool::trim() {
  for (std::vector<void*>& spares : spares_) {
    for (; !spares.empty(); spares.pop_back())
      NDX_CUDA(cuMemFreeAsync)(Address{spares.back()}, stream_.handle());
  }
  spare_bytes_ = 0;
  stream_.synchronize();
  NDX_CUDA(cuMemPoolTrimTo)(handle_, 0);
}

}  // namespace ndx::cuda
