#include "launch/axes.hpp"

#include <algorithm>

namespace ndx::cuda {

Axes::Axes(const Sizes& shape, Tensors arrays, AxisSet chosen) : count(arrays.size()) {
  const auto rank = static_cast<int>(shape.size());
  for (int axis = rank - 1; axis >= 0; --axis) {
    if ((chosen >> axis & 1) == 0) continue;
    Axis next{shape[axis], {}};
    for (const Tensor& array : arrays) next.strides.push_back(array.step_along(axis, rank));
    add(std::move(next));
  }
}

void Axes::add(Axis axis) {
  if (axis.size != 1) list.push_back(std::move(axis));
}

Axes& Axes::sort_by(std::size_t array) {
  if (list.size() < 2) return *this;
  const auto key = [&](const Axis& axis) {
    return static_cast<std::uint64_t>(std::abs(axis.strides[array]) - 1);
  };
  std::stable_sort(list.begin(), list.end(),
                   [&](const Axis& a, const Axis& b) { return key(a) < key(b); });
  return *this;
}

Axes& Axes::merge() {
  if (const Int all = size(); all <= 1) list.assign(1, {all, Sizes(count, 0)});
  for (auto slower = list.begin() + 1; slower != list.end();) {
    Axis& faster = slower[-1];
    if (std::equal(faster.strides.begin(), faster.strides.end(), slower->strides.begin(),
                   [&](Int own, Int next) { return own * faster.size == next; })) {
      faster.size *= slower->size;
      slower = list.erase(slower);
    } else {
      ++slower;
    }
  }
  return *this;
}

Int Axes::size() const {
  Int all = 1;
  for (const Axis& axis : list) all *= axis.size;
  return all;
}

bool Axes::fits_32_bits() const {
  constexpr Int limit = Int{1} << 30;
  for (std::size_t array = 0; array < count; ++array) {
    Int reach = 0;
    for (const Axis& axis : list) reach += (axis.size - 1) * std::abs(axis.strides[array]);
    if (reach >= limit) return false;
  }
  return size() <= limit;
}

int widest_pack(Tensors arrays) {
  Int widest = 2;
  for (const Tensor& array : arrays) widest = std::max(widest, itemsize(array.dtype));
  return static_cast<int>(16 / widest);
}

Packing pack(Axes& axes, Tensors arrays, int width, const Axes* others) {
  Axis& first = axes.list.front();
  const auto packs_well = [&](std::size_t k) {
    const auto keeps_packs_whole = [&](const Axis& axis) { return axis.strides[k] % width == 0; };
    return first.strides[k] == 0 ||
           (first.strides[k] == 1 && arrays[k].is_aligned(width * itemsize(arrays[k].dtype)) &&
            std::all_of(axes.list.begin() + 1, axes.list.end(), keeps_packs_whole) &&
            (others == nullptr ||
             std::all_of(others->list.begin(), others->list.end(), keeps_packs_whole)));
  };
  bool is_packed =
      width > 1 && first.size > 1 && (axes.list.size() == 1 || first.size % width == 0);
  for (std::size_t k = 0; k < arrays.size(); ++k) is_packed = is_packed && packs_well(k);
  if (!is_packed) {
    return {.is_aligned = std::all_of(arrays.begin(), arrays.end(), [](const Tensor& array) {
              return array.is_aligned(itemsize(array.dtype));
            })};
  }
  Packing packing{.width = width, .is_aligned = true, .tail = first.size % width};
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (first.strides[k] == 0) packing.repeats |= 1U << k;
    first.strides[k] *= width;
  }
  first.size /= width;
  return packing;
}

}  // namespace ndx::cuda
