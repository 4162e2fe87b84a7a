// Any bytes give arrays or an IoError, and each array can also be read alone.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "ndx/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  static const int file = memfd_create("archive", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) {
    std::abort();
  }
  std::map<std::string, ndx::NDArray> arrays;
  try {
    arrays = ndx::load_npz(path);
  } catch (const ndx::IoError&) {
    return 0;
  }
  for (const auto& [name, array] : arrays) {
    if (to_npy(ndx::load_npz(path, name)) != to_npy(array)) std::abort();
  }
  return 0;
}
