#include "primitives/elements.hpp"

#include "kernels/families/map.hpp"
#include "launch/launch.hpp"
#include "primitives/run.hpp"
#include "runtime/library.hpp"

namespace ndx::cuda {
namespace {

/// Takes the arrays in square tiles if an input is contiguous across the output's lines.
bool map_tiles(Gpu& gpu, const Expression& formula, const Tensor& out, const Axes& axes) {
  using kernels::tile_side;
  const Axis& x = axes.list.front();
  const auto turned_by = [&](const Axis& y) {
    unsigned turned = 0;
    Int room = 40;  // in a block's 48 KiB of shared memory, for each place of a tile
    for (std::size_t k = 0; k < formula.inputs().size(); ++k) {
      if (std::abs(y.strides[k]) == 1 && std::abs(x.strides[k]) > 1 &&
          (room -= itemsize(formula.inputs()[k].dtype)) >= 0) {
        turned |= 1U << k;
      }
    }
    return std::min(x.size, y.size) >= tile_side / 2 ? turned : 0;
  };
  const auto y = std::find_if(axes.list.begin() + 1, axes.list.end(), turned_by);
  if (y == axes.list.end()) return false;
  Axes tiles(axes.count + 2);
  for (Axis axis : axes.list) {
    const auto position = static_cast<Int>(tiles.list.size());
    const bool is_x = position == 0, is_y = position == y - axes.list.begin();
    axis.strides.insert(axis.strides.end(), {Int{is_x}, Int{is_y}});
    if (is_x || is_y) {
      axis.size = divide_up(axis.size, tile_side);
      for (Int& stride : axis.strides) stride *= tile_side;
    }
    tiles.list.push_back(std::move(axis));
  }
  tiles.is_narrow = axes.is_narrow;
  Launch(gpu, "map", "MapTiles")
      .of(formula, out.dtype, turned_by(*y), tiles)
      .with(formula, formula.inputs(), out, tiles, x.size, y->size, x.strides, y->strides)
      .in_blocks(tiles.size());
  return true;
}

}  // namespace

void map(Gpu& gpu, const Expression& formula, const Tensor& out) {
  if (out.size() == 0) return;
  boost::container::small_vector<Tensor, 4> all(formula.inputs().begin(), formula.inputs().end());
  all.push_back(out);
  const Tensors arrays(all.data(), all.size());
  Axes axes(out.shape, arrays);
  axes.sort_by(all.size() - 1).merge();
  axes.is_narrow = axes.fits_32_bits();
  if (map_tiles(gpu, formula, out, axes)) return;
  Packing packing = pack(axes, arrays, std::min(widest_pack(arrays), formula.is_heavy() ? 4 : 8));
  packing.depth = formula.is_heavy() ? 1 : packing.width > 1 ? 2 : 4;
  Launch(gpu, "map", "Map")
      .of(formula, out.dtype, packing, axes)
      .with(formula, formula.inputs(), out, axes, packing.tail)
      .in_threads(std::max<Int>(divide_up(axes.size(), packing.depth), 1));
}

void copy(Gpu& gpu, const Tensor& from, const Tensor& to) {
  if (from.dtype != to.dtype) return map(gpu, Expression(from), to);
  if (from.size() != to.size() || !from.is_contiguous() || !to.is_contiguous())
    return map(gpu, Expression(from.as_bits()), to.as_bits());
  if (to.size() > 0 && from.data != to.data) NDX_CUDA(cuMemcpyDtoDAsync)
  (Address{to.data}, Address{from.data}, to.bytes(), gpu.stream.handle());
}

void clear(Gpu& gpu, const Tensor& out) {
  if (!out.is_contiguous()) {
    Expression zero;
    zero.number(false);
    map(gpu, zero, out.as_bits());
  } else if (out.size() > 0) {
    NDX_CUDA(cuMemsetD8Async)(Address{out.data}, 0, out.bytes(), gpu.stream.handle());
  }
}

Tensor evaluated(Gpu& gpu, const Expression& formula) {
  int rank = 0;
  for (const Tensor& input : formula.inputs()) rank = std::max(rank, input.rank());
  Tensor result(gpu, formula.value().dtype, common_shape(formula.inputs(), rank));
  map(gpu, formula, result);
  return result;
}

Tensor contiguous(Gpu& gpu, const Tensor& array) {
  if (array.is_contiguous()) return array;
  Tensor result(gpu, array.dtype, array.shape);
  copy(gpu, array, result);
  return result;
}

void run(Gpu& gpu, const abi::CopyElements& attributes, Tensors inputs, Tensors outputs) {
  const abi::Constant* const value = attributes.value;
  if (value == nullptr) return copy(gpu, inputs[0], outputs[0]);
  Expression filling;
  filling.constant(*value);
  if (filling.constants() == Words(filling.constants().size(), 0)) return clear(gpu, outputs[0]);
  map(gpu, filling, outputs[0]);
}

void run(Gpu& gpu, const abi::Map& attributes, Tensors inputs, Tensors outputs) {
  map(gpu, Expression(attributes.program, inputs), outputs[0]);
}

}  // namespace ndx::cuda
