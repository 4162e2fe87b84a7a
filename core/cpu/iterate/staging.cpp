#include "cpu/iterate/staging.hpp"

#include <bit>
#include <cstring>

namespace ndx::cpu {

Passage::Passage(DType stored, DType computed, Index row_stride, Index column_stride,
                 const TileShape& tile, bool is_input)
    : stored_bytes_(itemsize(stored)), computed_bytes_(itemsize(computed)) {
  const int shift = std::countr_zero(static_cast<unsigned>(stored_bytes_));
  steps_ = {row_stride >> shift, column_stride >> shift};
  const bool rows_will_do = !tile.is_packed || tile.rows == 1 || steps_.row == tile.columns;
  const bool columns_will_do = tile.columns == 1 || steps_.column == 1;
  move_ = rows_will_do && columns_will_do ? nullptr : kernels::tile_copy(stored_bytes_);
  cast_ = stored == computed ? nullptr
          : is_input         ? kernels::cast_kernel(stored, computed)
                             : kernels::cast_kernel(computed, stored);
  // The padding keeps the rows of a transposed tile out of each other's cache sets.
  pitch_ = tile.is_packed ? 0 : tile.columns + (cache_line >> shift);
  capacity_ = tile.is_packed ? tile.rows * tile.columns : (is_input ? tile.rows : 1) * pitch_;
}

TileReader::TileReader(const Passage& passage, Scratch& scratch)
    : passage_(&passage),
      moved_(passage.move_ != nullptr ? scratch.take(passage.capacity_ * passage.stored_bytes_)
                                      : nullptr),
      converted_(passage.cast_ != nullptr
                     ? scratch.take(passage.capacity_ * passage.computed_bytes_)
                     : nullptr),
      source_(nullptr),
      rows_(0),
      columns_(0),
      staged_{} {}

void TileReader::stage(const std::byte* source, Index rows, Index columns) {
  const Passage& passage = *passage_;
  source_ = source;
  rows_ = rows;
  columns_ = columns;
  const bool is_packed = passage.pitch_ == 0;
  const Index pitch = is_packed ? columns : passage.pitch_;
  staged_ = {source, passage.steps_.row * passage.stored_bytes_};
  if (passage.move_ != nullptr) {
    passage.move_(moved_, {pitch, 1}, source, passage.steps_, rows, columns);
    staged_ = {moved_, pitch * passage.stored_bytes_};
  }
  if (passage.cast_ == nullptr) return;
  for (Index row = 0; row < (is_packed ? 1 : rows); ++row) {
    const void* line = staged_.data + row * staged_.pitch;
    passage.cast_(&line, converted_ + row * pitch * passage.computed_bytes_,
                  is_packed ? rows * columns : columns);
  }
  staged_ = {converted_, pitch * passage.computed_bytes_};
}

LineWriter::LineWriter(const Passage& passage, Scratch& scratch, Index streamed_line_bytes)
    : passage_(passage), is_streaming_(streamed_line_bytes > 0) {
  if (passage.move_ != nullptr) stored_ = scratch.take(passage.capacity_ * passage.stored_bytes_);
  if (is_streaming_) stored_ = scratch.take(streamed_line_bytes);
  line_ = passage.cast_ != nullptr ? scratch.take(passage.capacity_ * passage.computed_bytes_)
                                   : stored_;
}

LineWriter::~LineWriter() {
  if (is_streaming_) kernels::finish_streaming();
}

void LineWriter::store(const void* line, std::byte* target, Index rows, Index columns) const {
  if (passage_.cast_ != nullptr) {
    passage_.cast_(&line, stored_ != nullptr ? stored_ : target, rows * columns);
    if (stored_ == nullptr) return;
    line = stored_;
  }
  if (passage_.move_ != nullptr) {
    passage_.move_(target, passage_.steps_, line, {columns, 1}, rows, columns);
  } else if (is_streaming_) {
    kernels::stream_bytes(target, line, rows * columns * passage_.stored_bytes_);
  } else {
    std::memcpy(target, line, rows * columns * passage_.stored_bytes_);
  }
}

}  // namespace ndx::cpu
