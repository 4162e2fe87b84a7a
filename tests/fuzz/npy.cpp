// Any bytes give an array or an IoError; a view agrees with a copy, and survives a round trip.
#include "ndx/npy.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  ndx::NDArray array;
  try {
    array = ndx::from_npy({data, size});
  } catch (const ndx::IoError&) {
    return 0;
  }
  const std::vector<std::byte> saved = to_npy(array);
  if (to_npy(ndx::wrap_npy({data, size})) != saved) std::abort();
  if (to_npy(ndx::from_npy(saved)) != saved) std::abort();
  return 0;
}
