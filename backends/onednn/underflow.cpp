#include "onednn/underflow.hpp"

#include <algorithm>
#include <cstdint>

namespace ndx::onednn {
namespace {

using abi::Int;

/// The least magnitude, less one, so that 0 wraps to the top.
[[gnu::target("avx2")]] std::uint16_t least_in_line(const std::uint16_t* line, Int count) {
  std::uint16_t least = UINT16_MAX;
  for (Int i = 0; i < count; ++i)
    least = std::min(least, static_cast<std::uint16_t>((line[i] & 0x7FFF) - 1));
  return least;
}

/// Over the axes from `axis` on. The contiguous one, if there is one, is taken last.
std::uint16_t least_from(const abi::Array& array, int axis, int contiguous,
                         const std::uint16_t* first) {
  if (axis == contiguous) ++axis;
  if (axis == array.rank) return least_in_line(first, contiguous < 0 ? 1 : array.shape[contiguous]);
  const Int step = array.strides[axis], count = step == 0 ? 1 : array.shape[axis];
  std::uint16_t least = UINT16_MAX;
  for (Int i = 0; i < count; ++i)
    least = std::min(least, least_from(array, axis + 1, contiguous, first + i * step));
  return least;
}

}  // namespace

int lowest_exponent(const abi::Array& array) {
  int contiguous = array.rank - 1;
  while (contiguous >= 0 && (array.strides[contiguous] != 1 || array.shape[contiguous] == 1))
    --contiguous;
  return (least_from(array, 0, contiguous, static_cast<const std::uint16_t*>(array.data)) + 1) >> 7;
}

}  // namespace ndx::onednn
