// One function for each primitive. It throws sdk::Declined to leave a task to the CPU.
#pragma once

#include "launch/tensor.hpp"

namespace ndx::cuda {

#define NDX_X(id, name, Attributes, ...) \
  void run(Gpu& gpu, const abi::Attributes& attributes, Tensors inputs, Tensors outputs);
NDX_PRIMITIVES(NDX_X)
#undef NDX_X

/// Declines an enumerator from a later ABI.
template <class Enum>
void require_among(Enum value, std::initializer_list<Enum> known) {
  if (std::find(known.begin(), known.end(), value) == known.end())
    throw sdk::Declined("an unknown enumerator");
}

}  // namespace ndx::cuda
