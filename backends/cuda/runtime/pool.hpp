// The GPU's memory. A freed block may be used again at once, as all work is on one stream.
#pragma once

#include <vector>

#include "runtime/stream.hpp"

namespace ndx::cuda {

class Pool {
public:
  Pool(const Card& card, Stream& stream, Int limit);

  /// Throws sdk::OutOfMemory, after which all is as it was.
  void* allocate(Int bytes);
  void release(void* memory, Int bytes) noexcept;

  /// Does the work. If the card is full, it gives back all that it keeps and tries once more.
  template <class Work>
  void making_room(Work work) {
    try {
      work();
    } catch (const sdk::OutOfMemory&) {
      trim();
      work();
    }
  }

private:
  void trim();

  Stream& stream_;
  CUmemoryPool handle_ = nullptr;
  Int limit_;
  Int used_ = 0;
  /// Small blocks, by the logarithm of their size. These spare small operations two driver calls.
  std::vector<void*> spares_[21];
  Int spare_bytes_ = 0;
};

}  // namespace ndx::cuda
