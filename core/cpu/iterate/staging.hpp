// Kernels see only contiguous lines of their own dtype. Any other operand passes through buffers
// the size of a tile, so that code grows with operations x dtypes and no faster.
#pragma once

#include <cstddef>

#include "array/blocks.hpp"
#include "cpu/kernels/operations.hpp"
#include "cpu/kernels/tiles.hpp"

namespace ndx::cpu {

/// The largest tile of a loop, and how its lines are to lie.
struct TileShape {
  Index rows;
  Index columns;
  bool is_packed;  // whether the rows must follow each other without a gap, forming one line
};

/// How one operand gets between its own layout and dtype and a kernel's.
class Passage {
public:
  Passage() = default;
  /// The strides are in bytes.
  Passage(DType stored, DType computed, Index row_stride, Index column_stride, const TileShape&,
          bool is_input);

  bool is_direct() const { return move_ == nullptr && cast_ == nullptr; }
  bool is_contiguous() const { return move_ == nullptr; }
  /// The scratch memory that a reader or writer on this passage takes.
  Index scratch_bytes() const {
    return (move_ != nullptr ? Scratch::room_for(capacity_ * stored_bytes_) : 0) +
           (cast_ != nullptr ? Scratch::room_for(capacity_ * computed_bytes_) : 0);
  }

private:
  friend class TileReader;
  friend class LineWriter;

  kernels::TileCopy move_;  // null if the layout will do
  kernels::Kernel cast_;    // null if the dtype will do
  kernels::Steps steps_;
  Index stored_bytes_;
  Index computed_bytes_;
  Index pitch_;  // of the buffers; 0 for packed rows
  Index capacity_;
};

/// Rows of contiguous elements, `pitch` bytes apart.
struct Tile {
  const std::byte* data;
  Index pitch;
};

class TileReader {
public:
  TileReader() = default;
  TileReader(const Passage&, Scratch&);

  /// The tile whose first element is at `source`, valid until the next call.
  Tile read(const std::byte* source, Index rows, Index columns) {
    if (passage_->is_direct()) return {source, passage_->steps_.row * passage_->stored_bytes_};
    // A broadcast operand brings the same tile again and again, or at an edge a part of it.
    const bool has_columns = passage_->pitch_ == 0 ? columns == columns_ : columns <= columns_;
    if (source != source_ || rows > rows_ || !has_columns) stage(source, rows, columns);
    return staged_;
  }
  /// Says that the memory of the last tile has been written since.
  void forget() { source_ = nullptr; }

private:
  void stage(const std::byte* source, Index rows, Index columns);

  const Passage* passage_;
  std::byte* moved_;
  std::byte* converted_;
  const std::byte* source_;
  Index rows_;
  Index columns_;
  Tile staged_;
};

/// Stores a kernel's lines: one row of a tile, or all of them if they are packed.
class LineWriter {
public:
  /// Unless `streamed_line_bytes` is 0, it sends contiguous lines of up to that size past the
  /// cache, and takes that much more scratch.
  LineWriter(const Passage&, Scratch&, Index streamed_line_bytes);
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  ~LineWriter();

  /// Where the kernel should put the line that belongs at `target`.
  std::byte* line_for(std::byte* target) const { return line_ != nullptr ? line_ : target; }
  /// Takes it from there to `target`.
  void store(std::byte* target, Index rows, Index columns) const {
    if (line_ != nullptr) store(line_, target, rows, columns);
  }
  /// The same for a line that lies elsewhere.
  void store(const void* line, std::byte* target, Index rows, Index columns) const;

private:
  const Passage& passage_;
  std::byte* stored_ =
      nullptr;  // the line in the stored dtype, unless that goes straight to target
  std::byte* line_ = nullptr;
  bool is_streaming_;
};

}  // namespace ndx::cpu
