// Cuts planes of rows by columns into tiles, and numbers those so that threads can share them.
#pragma once

#include <algorithm>

#include "base/shapes.hpp"

namespace ndx::cpu {

struct TileSize {
  Index rows;
  Index columns;
};

/// Where a tile starts, and its own size, which is smaller at the far edges.
struct TileArea {
  Index plane;
  Index row;
  Index column;
  Index rows;
  Index columns;
};

/// The numbers run along a band of rows, then down the plane, and then through the planes.
class TileGrid {
public:
  TileGrid() = default;
  /// No size may be 0.
  TileGrid(Index planes, TileSize plane, TileSize tile)
      : plane_(plane),
        tile_(tile),
        across_(divide_up(plane.columns, tile.columns)),
        down_(divide_up(plane.rows, tile.rows)),
        count_(across_ * down_ * planes) {}

  Index count() const { return count_; }
  /// The tiles in one band.
  Index across() const { return across_; }

  /// Calls `visit(area)` for the tiles from `first` up to `end`, in order.
  template <class Visit>
  void for_each(Index first, Index end, const Visit& visit) const {
    TileArea area{};
    if (first > 0) {
      const Index band = quotient(first, across_);
      area.plane = quotient(band, down_);
      area.row = (band - area.plane * down_) * tile_.rows;
      area.column = (first - band * across_) * tile_.columns;
    }
    for (Index number = first; number < end; ++number, area.column += tile_.columns) {
      if (area.column >= plane_.columns) {
        area.column = 0;
        area.row += tile_.rows;
      }
      if (area.row >= plane_.rows) {
        area.row = 0;
        ++area.plane;
      }
      area.rows = std::min(tile_.rows, plane_.rows - area.row);
      area.columns = std::min(tile_.columns, plane_.columns - area.column);
      visit(area);
    }
  }

private:
  TileSize plane_;
  TileSize tile_;
  Index across_;
  Index down_;
  Index count_;
};

}  // namespace ndx::cpu
