// Any text gives an IoError, or a matrix whose entries are in order and survive a round trip.
#include "ndx/mtx.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <utility>

#include "ndx/logic.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ndx::sparse::Coo matrix;
  try {
    matrix = ndx::sparse::parse_mtx({data, size});
  } catch (const ndx::IoError&) {
    return 0;
  }
  if (matrix.rank() == 1) matrix = matrix(ndx::all, ndx::new_axis);
  const auto* index = matrix.indices().data<const ndx::Index>();
  std::pair<ndx::Index, ndx::Index> before{0, -1};
  for (ndx::Index entry = 0; entry < matrix.nnz(); ++entry, index += 2) {
    const std::pair place{index[0], index[1]};
    if (index[0] >= matrix.shape()[0] || index[1] < 0 || index[1] >= matrix.shape()[1] ||
        place <= std::exchange(before, place)) {
      std::abort();
    }
  }

  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("matrix", 0));
  save_mtx(path, matrix);
  const ndx::sparse::Coo again = ndx::sparse::load_mtx(path);
  if (again.shape() != matrix.shape() || !array_equal(again.indices(), matrix.indices()) ||
      !array_equal(again.values(), matrix.values(), true)) {
    std::abort();
  }
  return 0;
}
