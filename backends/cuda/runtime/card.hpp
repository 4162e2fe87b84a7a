// One GPU, in the context that the other libraries of a process share.
#pragma once

#include <cuda.h>

#include <string>

namespace ndx::cuda {

struct Card {
  /// Throws with the reason if there is no such GPU, or it cannot be used.
  explicit Card(int number);

  /// Makes the context this thread's for a while. Every other call of the driver needs that.
  struct Current {
    explicit Current(const Card& card);
    Current(const Current&) = delete;
    ~Current();
  };

  CUdevice device = 0;
  CUcontext context = nullptr;
  int driver_version = 0;  ///< such as 13000
  int architecture = 0;    ///< such as 90
  std::string name;
};

}  // namespace ndx::cuda
