#include <algorithm>

#include "base/threads.hpp"
#include "cpu/elements/kernel_choice.hpp"
#include "cpu/indexing/slice_list.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/kinds.hpp"
#include "cpu/run.hpp"

namespace ndx::cpu {
namespace {

using abi::Combiner;

/// The target's place among the two operands.
int target_operand(Combiner combiner) {
  return combiner == Combiner::reverse_subtract || combiner == Combiner::reverse_divide ? 1 : 0;
}

/// For slices so short that the call of a kernel would cost more than they do. T is unsigned or a
/// float.
template <class T>
void combine_elements(Combiner combiner, const SliceList& slices, const T* values,
                      Index pick_stride) {
  const auto each = [&](auto combine) {
    const Index* offsets = elements_of<Index>(slices.offsets);
    const Index picks = slices.offsets.size();
    const Index length = element_count(slices.shape);
    const Index scale = slices.scale;
    std::byte* target = bytes_of(slices.indexed);
    const auto update = [=](Index k, Index i) {
      T& element = reinterpret_cast<T*>(target + offsets[k] * scale)[i];
      element = static_cast<T>(combine(element, values[k * pick_stride + i]));
    };
    for (Index k = 0; length == 1 && k < picks; ++k) update(k, 0);
    for (Index k = 0; length > 1 && k < picks; ++k) {
      for (Index i = 0; i < length; ++i) update(k, i);
    }
  };
  // Narrow integers would be promoted to int, whose products can overflow.
  using Wide = std::common_type_t<T, unsigned>;
  if (combiner == Combiner::add) return each([](Wide a, Wide b) { return a + b; });
  if (combiner == Combiner::subtract) return each([](Wide a, Wide b) { return a - b; });
  if (combiner == Combiner::multiply) return each([](Wide a, Wide b) { return a * b; });
  if (combiner == Combiner::reverse_subtract) return each([](Wide a, Wide b) { return b - a; });
  if constexpr (kernels::Float<T>) {
    if (combiner == Combiner::divide) return each([](T a, T b) { return a / b; });
    each([](T a, T b) { return b / a; });
  }
}

/// Returns whether combine_elements has served.
bool combine_short_runs(Combiner combiner, const SliceList& slices, const NDArray& values,
                        Index pick_stride) {
  const DType dtype = values.dtype();
  if (element_count(slices.shape) > 4) return false;
  const auto combine = [&]<class T>(T) {
    if constexpr (!ComplexElement<T>)
      combine_elements(combiner, slices, reinterpret_cast<const T*>(bytes_of(values)), pick_stride);
    return true;
  };
  if (dtype == DType::float32) return combine(float{});
  if (dtype == DType::float64) return combine(double{});
  return is_integer(dtype) && operation_of(combiner) != Operation::divide &&
         kernels::visit_width(itemsize(dtype), combine);
}

/// For slices that are contiguous on both sides, and in the kernel's dtype.
void combine_runs(Combiner combiner, kernels::Kernel kernel, const SliceList& slices,
                  const NDArray& values, Index pick_stride) {
  const Index picks = slices.offsets.size();
  const Index length = element_count(slices.shape);
  const Index bytes = itemsize(values.dtype());
  // Each slice belongs to one thread, which therefore meets its values in order.
  const int owners =
      length * bytes >= 128 ? threads_for(std::min(picks * length, Index{1} << 40) * bytes * 3) : 1;
  const auto owner_of = [owners](Index offset) {
    const std::uint64_t scrambled = static_cast<std::uint64_t>(offset) * 0x9E3779B97F4A7C15 >> 32;
    return static_cast<Index>(scrambled * owners >> 32);
  };
  parallel_for(owners, owners, [&](Index first, Index end) {
    const Index* offsets = elements_of<Index>(slices.offsets);
    std::byte* target = bytes_of(slices.indexed);
    const std::byte* from = bytes_of(values);
    const int operand = target_operand(combiner);
    for (Index k = 0; k < picks; ++k) {
      if (owner_of(offsets[k]) < first || owner_of(offsets[k]) >= end) continue;
      std::byte* slice = target + offsets[k] * slices.scale;
      const void* inputs[2];
      inputs[operand] = slice;
      inputs[1 - operand] = from + k * pick_stride * bytes;
      kernel(inputs, slice, length);
    }
  });
}

/// For any layouts and dtypes: one map for each pick.
void combine_by_maps(Combiner combiner, const SliceList& slices, const NDArray& values,
                     const Packing& packing) {
  const DType dtype = values.dtype();
  const int operand = target_operand(combiner);
  const abi::Instruction instruction{
      operation_of(combiner),
      dtype,
      {{abi::Origin::input, operand, dtype}, {abi::Origin::input, 1 - operand, dtype}}};
  const abi::Map map{{nullptr, &instruction, 0, 1}};
  const Index* offsets = elements_of<Index>(slices.offsets);
  for (Index k = 0; k < slices.offsets.size(); ++k) {
    const NDArray slice = make_view(slices.indexed, slices.shape, slices.strides,
                                    offsets[k] * slices.scale / itemsize(slices.indexed.dtype()));
    const NDArray update =
        make_view(values, slices.shape, packing.strides, k * packing.pick_stride);
    run(map, {"scatter", map, {&slice, &update}, {&slice}});
  }
}

/// Each slice of the values is contiguous.
void combine_slices(Combiner combiner, const SliceList& slices, const NDArray& values,
                    const Packing& packing) {
  const DType dtype = values.dtype();
  const KernelChoice choice = choose_kernel(operation_of(combiner), dtype);
  if (choice.reads[0] == dtype && slices.indexed.dtype() == dtype &&
      is_dense(slices.shape, slices.strides, Order::c)) {
    if (combine_short_runs(combiner, slices, values, packing.pick_stride)) return;
    return combine_runs(combiner, choice.kernel, slices, values, packing.pick_stride);
  }
  combine_by_maps(combiner, slices, values, packing);
}

void scatter_slices(const abi::Scatter& scatter, const SliceList& slices, const NDArray& values) {
  const DType dtype = values.dtype();
  const std::optional<Packing> packing = packing_of(values, slices);
  if (!packing) {
    const NDArray in_c_order = allocate("scatter", slices.picked_shape(), dtype);
    copy_elements(values, in_c_order);
    return scatter_slices(scatter, slices, in_c_order);
  }
  if (scatter.combiner == Combiner::assign)
    return move_slices(Direction::scatter, slices, values, *packing, scatter.are_distinct);

  if (is_dense(slices.shape, packing->strides, Order::c))
    return combine_slices(scatter.combiner, slices, values, *packing);
  const Shape shape = with_inserted(slices.shape, 0, slices.offsets.size());
  const NDArray runs = allocate("scatter", shape, dtype);
  copy_elements(make_view(values, shape, with_inserted(packing->strides, 0, packing->pick_stride)),
                runs);
  combine_slices(scatter.combiner, slices, runs,
                 {element_count(slices.shape), dense_strides(slices.shape, Order::c)});
}

}  // namespace

void run(const abi::Scatter& scatter, const Task& task) {
  if (scatter.combiner == Combiner::assign) {
    if (const std::optional<ElementList> list =
            list_elements(scatter.indexing, task, task.output()))
      return move_elements(Direction::scatter, *list, task.input());
  }
  const SliceList slices(scatter.indexing, task, task.output());
  if (slices.has_elements()) scatter_slices(scatter, slices, task.input());
}

}  // namespace ndx::cpu
