#include "ndx/averaging.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/access.hpp"
#include "array/blocks.hpp"
#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/iterate/range_watch.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/wrap.hpp"
#include "ops/copying.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/shape/array_lists.hpp"

namespace ndx {
using namespace cpu;
namespace {

/// A running total of this size stays in the second-level cache while every array is added to it.
constexpr Index running_total_bytes = Index{64} << 10;
/// More arrays than this are added in double precision, so that the error does not grow with them.
constexpr std::size_t most_in_single_precision = 16;

/// Cuts a shape into blocks of a limited size that are as compact as can be under some strides.
class Slabs {
public:
  Slabs(const Shape& shape, const Shape& strides, Index most_elements)
      : shape_(shape), slab_(shape), axes_(resolve_axes("slabs", all, rank_of(shape))) {
    std::sort(axes_.begin(), axes_.end(),
              [&](Index a, Index b) { return std::abs(strides[a]) < std::abs(strides[b]); });
    dense_strides_ = shape;
    for (const Index axis : axes_) {
      slab_[axis] = std::min(shape[axis], most_elements / elements_);
      dense_strides_[axis] = elements_;
      elements_ *= slab_[axis];
      count_ *= divide_up(shape[axis], slab_[axis]);
    }
  }

  Index count() const { return count_; }
  /// The size of the largest slab, and the strides with which any of them fits into that many.
  Index elements() const { return elements_; }
  const Shape& dense_strides() const { return dense_strides_; }

  /// The nth slab of an array of the shape.
  NDArray of(const NDArray& array, Index n) const {
    Shape shape = slab_;
    Index offset = 0;
    for (const Index axis : axes_) {
      const Index across = divide_up(shape_[axis], slab_[axis]);
      const Index start = n % across * slab_[axis];
      n /= across;
      shape[axis] = std::min(slab_[axis], shape_[axis] - start);
      offset += start * array.strides()[axis];
    }
    return make_view(array, std::move(shape), array.strides(), offset);
  }

private:
  Shape shape_;
  Shape slab_;
  Shape axes_;  // densest first
  Shape dense_strides_;
  Index elements_ = 1;
  Index count_ = 1;
};

/// Writes the sum of the arrays, whose result dtype is `dtype`, or else their mean.
void add_up(std::vector<NDArray> arrays, DType dtype, bool is_mean, const NDArray& out) {
  if (out.size() == 0) return;
  for (NDArray& array : arrays) {
    const bool is_out = bytes_of(array) == bytes_of(out) && array.strides() == out.strides() &&
                        array.dtype() == out.dtype();
    if (!is_out && may_overlap(array, out)) array = copy_as(array, array.dtype());
  }
  const DType wide = is_inexact(dtype) && arrays.size() > most_in_single_precision
                         ? promote_types(dtype, DType::float64)
                         : working_dtype(dtype);
  const kernels::Kernel add = kernels::find_kernel(Operation::add, wide);
  const kernels::Kernel divide = kernels::find_kernel(Operation::divide, wide);
  const Slabs slabs(out.shape(), out.strides(), running_total_bytes / itemsize(wide));
  const Index cost = std::min(out.size(), Index{1} << 30) * itemsize(wide) * std::ssize(arrays);

  parallel_for(slabs.count(), threads_for(cost), [&](Index first, Index end) {
    Scratch scratch(slabs.elements() * itemsize(wide));
    void* memory = scratch.take(0);
    for (Index n = first; n < end; ++n) {
      const NDArray target = slabs.of(out, n);
      const NDArray total = wrap(memory, wide, target.shape(), slabs.dense_strides());
      NDArray so_far = slabs.of(arrays[0], n);
      RangeWatch watch(kernels::Hazard::overflow);
      watch.run([&] {
        for (std::size_t k = 1; k < arrays.size(); ++k) {
          const NDArray next = slabs.of(arrays[k], n);
          const Input inputs[] = {{so_far, wide}, {next, wide}};
          map_elements(add, inputs, wide, total, 0);
          if (k == 1) so_far = total;
        }
      });
      if (watch.has_left_range()) {
        // The reductions do not overflow on the way.
        std::vector<NDArray> terms;
        terms.reserve(arrays.size());
        for (const NDArray& array : arrays) terms.push_back(slabs.of(array, n).astype(wide));
        const NDArray again = is_mean ? mean(stack(terms), 0) : sum(stack(terms), 0);
        const NDArray plain = is_mean ? total / arrays.size() : total;
        copy_into(where(isfinite(total), plain, again), target);
        continue;
      }
      const Input inputs[] = {{so_far, wide}, {Scalar(arrays.size()), wide}};
      map_elements(is_mean ? divide : kernels::cast_kernel(wide, wide),
                   std::span(inputs, is_mean ? 2 : 1), wide, target, 0);
    }
  });
}

/// Checks the arrays, and gives the dtype of their mean.
DType checked_mean_dtype(std::string_view operation, const std::vector<NDArray>& arrays) {
  const DType dtype = promote_arrays(operation, arrays);
  require_shape(operation, arrays, arrays.front().shape());
  return is_inexact(dtype) ? dtype : DType::float64;
}

NDArray mean_of(std::string_view operation, const std::vector<NDArray>& arrays) {
  const DType dtype = checked_mean_dtype(operation, arrays);
  NDArray mean = allocate_like(operation, arrays[0].shape(), dtype, arrays[0].strides());
  add_up(arrays, dtype, true, mean);
  return mean;
}

}  // namespace

NDArray average(const std::vector<NDArray>& arrays) { return mean_of("average", arrays); }

void average(const std::vector<NDArray>& arrays, Destination out) {
  const DType dtype = checked_mean_dtype("average", arrays);
  require_output("average", out, arrays[0].shape(), dtype);
  add_up(arrays, dtype, true, out);
}

NDArray average_and_propagate(Destinations targets) {
  const std::vector<NDArray> arrays(targets.list.begin(), targets.list.end());
  constexpr std::string_view operation = "average_and_propagate";
  NDArray mean = mean_of(operation, arrays);
  for (Destination& target : targets.list)
    require_output(operation, target, mean.shape(), mean.dtype());
  for (const NDArray& array : arrays) copy_into(mean, array);
  return mean;
}

void average_and_propagate(Destinations targets, Destination out) {
  const std::vector<NDArray> arrays(targets.list.begin(), targets.list.end());
  const DType dtype = checked_mean_dtype("average_and_propagate", arrays);
  require_output("average_and_propagate", out, arrays[0].shape(), dtype);
  copy_into(average_and_propagate(std::move(targets)), out);
}

void accumulate(Destination target, const std::vector<NDArray>& arrays) {
  require_shape("accumulate", arrays, target->shape());
  std::vector<NDArray> terms{*target};
  terms.insert(terms.end(), arrays.begin(), arrays.end());
  const DType dtype = promote_arrays("accumulate", terms);
  require_output("accumulate", target, target->shape(), dtype);
  add_up(std::move(terms), dtype, false, target);
}

}  // namespace ndx
