/// \file
/// New arrays that hold another's elements repeated, shifted, bordered or in part.
#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "ndx/array_list.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// Each slice along an axis, `count` times in a row.
NDX_API NDArray repeat(const NDArray&, Index count, int axis);
/// The same with one count for each slice, or one for all.
NDX_API NDArray repeat(const NDArray&, const NDArray& counts, int axis);
/// The same for the elements in C order, giving a vector.
/// \{
NDX_API NDArray repeat(const NDArray&, Index count);
NDX_API NDArray repeat(const NDArray&, const NDArray& counts);
/// \}

/// The whole array, repeated along each axis. The shorter of its shape and `repeats` gains leading
/// ones.
NDX_API NDArray tile(const NDArray&, const Shape& repeats);

/// The elements moved `shifts` places along `axes`; those that leave at one end return at the
/// other. One shift or one axis serves for all, and shifts along the same axis add up.
NDX_API NDArray roll(const NDArray&, const Shape& shifts, const Axes& axes);
/// The elements moved `shift` places in C order, in the same shape.
NDX_API NDArray roll(const NDArray&, Index shift);

/// What pad() puts beside 1 2 3.
enum class PadMode {
  constant,   ///< 0 0 | 1 2 3 | 0 0
  edge,       ///< 1 1 | 1 2 3 | 3 3
  reflect,    ///< 3 2 | 1 2 3 | 2 1
  symmetric,  ///< 2 1 | 1 2 3 | 3 2
  wrap        ///< 2 3 | 1 2 3 | 1 2
};

/// How much pad() adds: `1` on every side, `{1, 2}` before and after on every axis, or
/// `{{1, 2}, {0, 3}}` axis by axis, where `{1}` stands for `{1, 1}`.
struct PadWidths {
  /// The same on every axis: one width for both sides, or one for each.
  PadWidths(Index width) : PadWidths(width, width) {}
  PadWidths(Index before, Index after) : pairs(1, std::pair(before, after)) {}
  /// Axis by axis. A list of other than one or two widths is a ValueError.
  NDX_API PadWidths(std::initializer_list<std::initializer_list<Index>> each);
  /// Axis by axis, from a list built at run time.
  PadWidths(std::vector<std::pair<Index, Index>> each) : pairs(std::move(each)) {}

  std::vector<std::pair<Index, Index>> pairs;  ///< One for each axis, or one for all.
};

/// The array with borders. `value` is for PadMode::constant.
NDX_API NDArray pad(const NDArray&, const PadWidths&, PadMode = PadMode::constant,
                    const Scalar& value = 0);

/// From a vector, the matrix that has it on diagonal `k` and zeros elsewhere. From a matrix,
/// diagonal(matrix, k), which is a view.
NDX_API NDArray diag(Viewed, Index k = 0);
/// A copy with zeros above diagonal `k` of the last two axes. A vector stands for every row.
NDX_API const NDArray tril(const NDArray&, Index k = 0);
/// The same with zeros below diagonal `k`.
NDX_API const NDArray triu(const NDArray&, Index k = 0);

/// Whether the first vector of a meshgrid runs along the columns (xy) or down the rows (ij).
enum class GridIndexing { xy, ij };
/// For each vector, its value at every point of the grid that the vectors span.
NDX_API ArrayList meshgrid(const std::vector<NDArray>&, GridIndexing = GridIndexing::xy);

/// The options of moving_windows().
struct MovingWindowOptions {
  bool flat = false;       ///< Makes each window a vector.
  bool rotations = false;  ///< Puts before each window its three successive clockwise turns.
};
/// Copies of the consecutive runs of `rows` x `columns` elements in C order, each of that shape.
/// A shorter run at the end is left out.
NDX_API ArrayList moving_windows(const NDArray&, Index rows, Index columns,
                                 MovingWindowOptions = {});

}  // namespace ndx
