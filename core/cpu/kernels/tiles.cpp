// Kernels that move a rectangle of elements between layouts.
#include "cpu/kernels/tiles.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/tiles.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

template <class T>
void copy_by_element(T* to, Steps to_steps, const T* from, Steps from_steps, Index rows,
                     Index columns) {
  if (columns < 8 && rows > columns) {
    std::swap(rows, columns);
    to_steps = to_steps.swapped();
    from_steps = from_steps.swapped();
  }
  for (Index row = 0; row < rows; ++row) {
    T* target = to + row * to_steps.row;
    const T* source = from + row * from_steps.row;
    HWY_UNROLL(4)
    for (Index i = 0; i < columns; ++i) target[i * to_steps.column] = source[i * from_steps.column];
  }
}

/// Rows read with a step that is known at compile time, so that the loop becomes shuffles.
template <Index step, class T>
void gather_rows(T* HWY_RESTRICT to, Index to_pitch, const T* HWY_RESTRICT from, Index from_pitch,
                 Index rows, Index columns) {
  for (Index row = 0; row < rows; ++row, to += to_pitch, from += from_pitch) {
    if constexpr (step == 1) {
      copy_bytes(to, from, columns * Index{sizeof(T)});
    } else {
      for (Index i = 0; i < columns; ++i) to[i] = from[i * step];
    }
  }
}

/// From `width` long rows to packed short ones.
template <Index width, class T>
void interleave(T* HWY_RESTRICT to, const T* HWY_RESTRICT from, Index pitch, Index count) {
  for (Index i = 0; i < count; ++i) {
    for (Index k = 0; k < width; ++k) to[i * width + k] = from[k * pitch + i];
  }
}

/// From packed short rows to `width` long ones.
template <Index width, class T>
void deinterleave(T* HWY_RESTRICT to, Index pitch, const T* HWY_RESTRICT from, Index count) {
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    for (Index k = 0; k < width; ++k) to[k * pitch + i] = from[i * width + k];
  }
}

#if NDX_HAS_VECTORS
/// Transposes squares of 128-bit rows, one for each 128 bits of the tag, lying one below the other.
template <class Tag, class T>
HWY_INLINE void transpose_squares(Tag tag, T* to, Index to_pitch, const T* from, Index from_pitch) {
  constexpr Index side = 16 / sizeof(T);
  const hn::FixedTag<T, side> square;
  hn::Vec<Tag> rows[side];
  for (Index i = 0; i < side; ++i) {
    if constexpr (hn::MaxLanes(Tag()) == side) {
      rows[i] = hn::LoadU(square, from + i * from_pitch);
    } else {
      rows[i] = hn::Combine(tag, hn::LoadU(square, from + (side + i) * from_pitch),
                            hn::LoadU(square, from + i * from_pitch));
    }
  }
  // Each perfect shuffle rotates the bits of (row, column) by one; log2(side) of them swap the two.
  HWY_UNROLL(4)
  for (Index done = 1; done < side; done *= 2) {
    hn::Vec<Tag> shuffled[side];
    for (Index i = 0; i < side / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(tag, rows[i], rows[side / 2 + i]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[side / 2 + i]);
    }
    for (Index i = 0; i < side; ++i) rows[i] = shuffled[i];
  }
  for (Index i = 0; i < side; ++i) hn::StoreU(rows[i], tag, to + i * to_pitch);
}
#endif

/// to[row * to_pitch + column] = from[column * from_pitch + row]
template <class T>
void transpose(T* to, Index to_pitch, const T* from, Index from_pitch, Index rows, Index columns) {
  Index whole_rows = 0;
  Index whole_columns = 0;
#if NDX_HAS_VECTORS
  if constexpr (sizeof(T) <= 8) {
    const hn::CappedTag<T, 32 / sizeof(T)> tag;
    constexpr Index height = 16 / sizeof(T);
    constexpr Index width = hn::MaxLanes(tag);
    whole_rows = rows / height * height;
    whole_columns = columns / width * width;
    for (Index column = 0; column < whole_columns; column += width) {
      for (Index row = 0; row < whole_rows; row += height) {
        transpose_squares(tag, to + row * to_pitch + column, to_pitch,
                          from + column * from_pitch + row, from_pitch);
      }
    }
  }
#endif
  const Steps to_steps{to_pitch, 1};
  const Steps from_steps{1, from_pitch};
  if (whole_columns < columns) {
    copy_by_element(to + whole_columns, to_steps, from + whole_columns * from_pitch, from_steps,
                    rows, columns - whole_columns);
  }
  if (whole_rows < rows) {
    copy_by_element(to + whole_rows * to_pitch, to_steps, from + whole_rows, from_steps,
                    rows - whole_rows, whole_columns);
  }
}

/// The same, with kernels of their own for rows of 2 to 4 elements.
template <class T>
void transpose_any(T* to, Index to_pitch, const T* from, Index from_pitch, Index rows,
                   Index columns) {
  if constexpr (sizeof(T) <= 8) {
    switch (to_pitch == columns ? columns : 0) {
      case 2: return interleave<2>(to, from, from_pitch, rows);
      case 3: return interleave<3>(to, from, from_pitch, rows);
      case 4: return interleave<4>(to, from, from_pitch, rows);
      default: break;
    }
    switch (from_pitch == rows ? rows : 0) {
      case 2: return deinterleave<2>(to, to_pitch, from, columns);
      case 3: return deinterleave<3>(to, to_pitch, from, columns);
      case 4: return deinterleave<4>(to, to_pitch, from, columns);
      default: break;
    }
  }
  transpose(to, to_pitch, from, from_pitch, rows, columns);
}

template <class T>
void copy_typed_tile(void* target, Steps to_steps, const void* source, Steps from_steps, Index rows,
                     Index columns) {
  auto* to = static_cast<T*>(target);
  const auto* from = static_cast<const T*>(source);
  if (columns == 1 || (rows > 1 && to_steps.column != 1 && to_steps.row == 1)) {
    std::swap(rows, columns);
    to_steps = to_steps.swapped();
    from_steps = from_steps.swapped();
  }
  if (to_steps.column == 1) {
    const Index pitch = to_steps.row;
    if (columns >= 8 || rows == 1) {
      switch (from_steps.column) {
        case 0: return gather_rows<0>(to, pitch, from, from_steps.row, rows, columns);
        case 1: return gather_rows<1>(to, pitch, from, from_steps.row, rows, columns);
        case -1: return gather_rows<-1>(to, pitch, from, from_steps.row, rows, columns);
        case 2: return gather_rows<2>(to, pitch, from, from_steps.row, rows, columns);
        default: break;
      }
    }
    if (from_steps.row == 1 && rows > 1)
      return transpose_any(to, pitch, from, from_steps.column, rows, columns);
  }
  copy_by_element(to, to_steps, from, from_steps, rows, columns);
}

TileCopy tile_copy_of_width(Index bytes) {
  return visit_width(bytes, []<class T>(T) -> TileCopy { return copy_typed_tile<T>; });
}

void stream(void* target, const void* source, Index bytes) {
  auto* to = static_cast<std::uint8_t*>(target);
  const auto* from = static_cast<const std::uint8_t*>(source);
  Index done = 0;
#if NDX_HAS_VECTORS
  constexpr Index line = 64;
  const hn::ScalableTag<std::uint8_t> tag;
  done = std::min<Index>(bytes, -reinterpret_cast<std::uintptr_t>(to) & (line - 1));
  if (done > 0) std::memcpy(to, from, done);
  for (const Index end = done + (bytes - done) / line * line; done < end;
       done += hn::MaxLanes(tag)) {
    hn::Stream(hn::LoadU(tag, from + done), tag, to + done);
  }
#endif
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

TileCopy tile_copy(Index element_bytes) { return NDX_BEST_COPY(tile_copy_of_width)(element_bytes); }

void stream_bytes(void* to, const void* from, Index bytes) {
  static const auto best = NDX_BEST_COPY(stream);
  best(to, from, bytes);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace ndx::kernels
#endif
