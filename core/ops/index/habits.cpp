// Arrays where C++ expects an index or a range.
#include "base/message.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

Subscript::Subscript(const NDArray& given) : kind(Kind::index) {
  if (given.rank() != 0)
    fail<IndexError>("index", "an index between parentheses has shape ", given.shape(),
                     "; for masks and arrays of indices write a[indices]");
  if (!is_integer(given.dtype()))
    fail<DTypeError>("index", "an index is ", given.dtype(), "; use an integer dtype");
  index = given.dtype() == DType::uint64 ? detail::to_index(given.item<std::uint64_t>())
                                         : given.item<Index>();
}

NDArray::Iterator NDArray::begin() const { return {*this, 0}; }

NDArray::Iterator NDArray::end() const {
  if (rank() == 0) fail<ShapeError>("for", "an array of rank 0 has no rows; use item()");
  return {*this, shape_[0]};
}

}  // namespace ndx
