// An array as the bytes of an .npy file, whether that stands alone or in an archive.
#pragma once

#include <string>
#include <string_view>

#include "io/npy_header.hpp"
#include "io/pieces.hpp"

namespace ndx::io {

/// Reads the elements that follow the header into a new array.
NDArray read_npy_elements(const NpyHeader&, ReadNext);

/// Yields the file in blocks, without a copy of the whole array.
class NpyBlocks {
public:
  NpyBlocks(std::string_view operation, const NDArray&);

  /// The bytes in the whole file.
  Index size() const { return size_; }
  /// The next block, valid until the next call; empty at the end.
  std::string_view next();

private:
  NpyBlocks(std::string_view operation, const NDArray&, Order);

  std::string header_;
  Pieces pieces_;
  Index size_;
  Index next_piece_ = -1;
  NDArray piece_;
};

}  // namespace ndx::io
