#include "mpi/matrix/tiles.hpp"

#include <algorithm>
#include <climits>

#include "array/access.hpp"
#include "base/message.hpp"

namespace ndx::mpi {
namespace {

int squarest_rows(int ranks) {
  int rows = 1;
  while (ranks % rows != 0 || rows < ranks / rows) ++rows;
  return rows;
}

std::string tiling_text(Tiling tiling) {
  return text("blocks of ", tiling.block, " on a grid of ", tiling.grid_rows, " rows");
}

}  // namespace

void copy_runs(const NDArray& source, Index Run::*from, const NDArray& target, Index Run::*to,
               const Runs& rows, const Runs& columns) {
  const auto block = [](const NDArray& matrix, Index Run::*place, const Run& row,
                        const Run& column) {
    return matrix(range(row.*place, row.*place + row.length),
                  range(column.*place, column.*place + column.length));
  };
  for (const Run& column : columns) {
    for (const Run& row : rows)
      block(target, to, row, column).assign(block(source, from, row, column));
  }
}

Tiles::Tiles(std::string_view operation, const Group& ranks, const Shape& sizes, Tiling given)
    : group(ranks), shape(sizes), tiling(given) {
  if (shape.empty() || shape.size() > 2 ||
      std::ranges::any_of(shape, [](Index size) { return size < 0 || size > INT_MAX; }))
    fail<ShapeError>(operation, "the shape is ", shape,
                     "; give a matrix or a vector, with sizes from 0 to ", INT_MAX);
  if (tiling.grid_rows == 0) tiling.grid_rows = squarest_rows(group.size());
  if (tiling.block < 1 || tiling.block > 4096 || tiling.grid_rows < 0 ||
      group.size() % tiling.grid_rows != 0) {
    fail<ValueError>(operation, "the tiling has ", tiling_text(tiling),
                     "; give a block from 1 to 4096, and rows that divide the ", group.size(),
                     " ranks");
  }
}

Cycle Tiles::cycle(int axis, int rank) const {
  const int columns = group.size() / tiling.grid_rows;
  return axis == 0 ? Cycle{tiling.grid_rows, rank / columns} : Cycle{columns, rank % columns};
}

Runs Tiles::runs(int axis, Cycle first, Cycle second) const {
  const Index block = tiling.block, total = size(axis);
  Runs all;
  for (Index k = second.own; k * block < total; k += second.holders) {
    if (k % first.holders != first.own) continue;
    const Run run{k / first.holders * block, k / second.holders * block, length_of(all),
                  std::min(block, total - k * block)};
    if (!all.empty() && all.back().first + all.back().length == run.first &&
        all.back().second + all.back().length == run.second) {
      all.back().length += run.length;
    } else {
      all.push_back(run);
    }
  }
  return all;
}

Shape Tiles::local_shape(int rank) const {
  const auto held = [&](int axis) {
    const Cycle own = cycle(axis, rank);
    const Index round = own.holders * tiling.block;
    return size(axis) / round * tiling.block +
           std::clamp<Index>(size(axis) % round - own.own * tiling.block, 0, tiling.block);
  };
  return {held(0), held(1)};
}

Matrix Tiles::allocate(std::string_view operation, DType dtype) const {
  return {group, shape, tiling, host_array(operation, local_shape(), dtype, Order::f)};
}

Matrix Tiles::adopt(std::string_view operation, NDArray local) const {
  if (local.shape() == local_shape() && local.is_contiguous(Order::f) && local.is_writable() &&
      local.device() == "cpu" && is_sole_owner(local))
    return {group, shape, tiling, local};
  Matrix matrix = allocate(operation, local.dtype());
  matrix.local().assign(local);
  return matrix;
}

Terms Tiles::terms(DType dtype, const std::string& options) const {
  return {text(dtype), text(shape),
          text(tiling_text(tiling), options.empty() ? "" : ", and ", options)};
}

void require_alike(std::string_view operation, const Matrix& a, const Matrix& b) {
  if (a.group() != b.group())
    fail<ValueError>(operation, "the matrices belong to different groups; make them on one");
  if (a.tiling() != b.tiling()) {
    fail<ValueError>(operation, "one matrix has ", tiling_text(a.tiling()), ", and another ",
                     tiling_text(b.tiling()), "; make them with one tiling");
  }
}

}  // namespace ndx::mpi
