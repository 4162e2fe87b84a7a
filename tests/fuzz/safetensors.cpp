// Any bytes give arrays or an IoError, and the arrays fit within those bytes.
#include "ndx/safetensors.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  std::map<std::string, ndx::NDArray> arrays;
  try {
    arrays = ndx::from_safetensors({data, size});
  } catch (const ndx::IoError&) {
    return 0;
  }
  ndx::Index bytes = 0;
  for (const auto& [name, array] : arrays) bytes += array.size() * itemsize(array.dtype());
  if (bytes + 10 > static_cast<ndx::Index>(size)) std::abort();
  return 0;
}
