// Which blocks of a matrix each rank holds.
#pragma once

#include <vector>

#include "mpi/exchange/channel.hpp"
#include "ndx/mpi/matrix.hpp"

namespace ndx::mpi {

/// The blocks of an axis that fall to one of several holders. By default, all of them.
struct Cycle {
  int holders = 1, own = 0;
};

/// Consecutive positions that two cycles have in common: where they stand in each, and among all
/// such.
struct Run {
  Index first, second, packed, length;
};
using Runs = std::vector<Run>;
/// The positions in them all.
inline Index length_of(const Runs& runs) {
  return runs.empty() ? 0 : runs.back().packed + runs.back().length;
}

/// Copies each block that a run of rows and one of columns make. `from` and `to` say which of a
/// run's places counts in each matrix.
void copy_runs(const NDArray& source, Index Run::*from, const NDArray& target, Index Run::*to,
               const Runs& rows, const Runs& columns);

/// A matrix without its elements.
struct Tiles {
  /// Checks the arguments, and fills in the tiling's default.
  Tiles(std::string_view operation, const Group&, const Shape&, Tiling);
  explicit Tiles(const Matrix& matrix)
      : group(matrix.group_), shape(matrix.shape_), tiling(matrix.tiling_) {}
  Tiles with_shape(const Shape& other) const {
    Tiles tiles = *this;
    tiles.shape = other;
    return tiles;
  }

  Channel& channel() const { return group.channel(); }
  /// Of axis 0 or 1, a vector being a column.
  Index size(int axis) const { return axis < std::ssize(shape) ? shape[axis] : 1; }
  Cycle cycle(int axis, int rank) const;
  /// Neighbouring blocks make one run where they can.
  Runs runs(int axis, Cycle first, Cycle second) const;
  /// Between the whole, first, and a rank's part.
  Runs runs(int axis, int rank) const { return runs(axis, {}, cycle(axis, rank)); }
  Shape local_shape(int rank) const;
  Shape local_shape() const { return local_shape(channel().rank); }

  /// A matrix whose elements are not initialised.
  Matrix allocate(std::string_view operation, DType) const;
  /// The matrix with this local part, which is copied unless it is new and lies as ScaLAPACK needs.
  Matrix adopt(std::string_view operation, NDArray local) const;
  Terms terms(DType, const std::string& options = {}) const;

  Group group;
  Shape shape;
  Tiling tiling;
};

/// A ValueError unless the two have one group and one tiling.
void require_alike(std::string_view operation, const Matrix&, const Matrix&);

}  // namespace ndx::mpi
