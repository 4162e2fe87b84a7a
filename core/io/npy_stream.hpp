// An array as the bytes of an .npy file, whether that stands alone or in an archive.
#pragma once

#include <string>
#include <string_view>

#include "io/npy_header.hpp"
#include "io/pieces.hpp"
#include "ndx/npy.hpp"

namespace ndx::io {

/// Reads the elements that follow the header into a new array.
NDX_API NDArray read_npy_elements(const NpyHeader&, ReadNext);

ByteSource open_to_map(std::string_view operation, const std::string& path, MapMode);

/// It refers to the input. The mapping lasts as long as any view.
class MappedFile {
public:
  /// `remedy` ends the error for elements that cannot be used where they lie.
  MappedFile(const ByteSource& input, MapMode mode, const char* remedy)
      : input_(input),
        mode_(mode),
        remedy_(remedy),
        mapping_(input.map(mode != MapMode::read_only, mode != MapMode::copy_on_write)) {}

  NDArray view(const NpyHeader&) const;

private:
  const ByteSource& input_;
  MapMode mode_;
  const char* remedy_;
  std::shared_ptr<void> mapping_;
};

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
