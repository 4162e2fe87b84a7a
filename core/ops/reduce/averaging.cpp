#include "ndx/averaging.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "array/access.hpp"
#include "array/residence.hpp"
#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "ndx/backend.hpp"
#include "ndx/indexing.hpp"
#include "ndx/joining.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ops/elementwise/formula.hpp"
#include "ops/operands.hpp"
#include "ops/own_gradient.hpp"
#include "ops/shape/array_lists.hpp"

namespace ndx {
namespace {

/// More arrays than this are added in double precision, so that the error does not grow with them.
constexpr std::size_t most_in_single_precision = 16;
/// Each thread's part of a running total stays in the cache from one pass to the next.
constexpr Index running_total_bytes = Index{256} << 10;
/// Memory serves more arrays than this more slowly if they are read side by side.
constexpr std::size_t most_streams = 5;

bool any_overlaps(std::span<const NDArray> arrays, const NDArray& out) {
  return std::ranges::any_of(arrays, [&](const NDArray& each) { return may_overlap(each, out); });
}

/// Adds the arrays one after another in the dtype `wide`, several to a map. Only
/// the last map writes `out`, so that may be among them.
void add_in_order(std::string_view operation, std::span<const NDArray> arrays, DType wide,
                  bool is_mean, const NDArray& out) {
  const bool is_distant = out.size() * itemsize(wide) >= running_total_bytes && is_on_host(out);
  const std::size_t per_map = is_distant ? most_streams : max_inputs;
  std::optional<NDArray> so_far;
  for (std::size_t next = 0;;) {
    Formula formula(operation);
    Formula::Term total = formula.read_as(so_far ? *so_far : arrays[next++], wide);
    const std::size_t end = std::min(arrays.size(), next + per_map - 1);
    for (; next < end; ++next)
      total = formula.apply(Operation::add, {total, formula.read_as(arrays[next], wide)});
    if (next == arrays.size()) {
      if (is_mean) formula.apply(Operation::divide, {total, Scalar(arrays.size())});
      return formula.map_into(out);
    }
    if (!so_far) so_far = allocate_like(operation, out.shape(), wide, out.strides());
    formula.map_into(*so_far);
  }
}

/// Whether a running total in `wide` can overflow although the result would not.
bool may_overflow_on_the_way(std::span<const NDArray> arrays, DType wide, bool is_mean) {
  const auto fills_range = [wide](const NDArray& array) {
    const DType own = real_dtype(array.dtype());
    return (own == DType::bfloat16 ? DType::float32 : own) == real_dtype(wide);
  };
  return is_inexact(wide) && arrays.size() > (is_mean ? 1 : 2) &&
         std::ranges::any_of(arrays, fills_range);
}

/// Works out again what is not finite in `result`, by reductions, which do not overflow on the way.
void redo_overflows(std::span<const NDArray> arrays, DType wide, bool is_mean,
                    const NDArray& result) {
  const auto total = number_in(as_constant("sum", sum(result))).item<std::complex<double>>();
  if (std::isfinite(total.real()) && std::isfinite(total.imag())) return;
  const NDArray positions = flatnonzero(!isfinite(result));
  std::vector<NDArray> terms;
  terms.reserve(arrays.size());
  for (const NDArray& array : arrays) terms.push_back(as_dtype(take(array, positions), wide));
  put(result, positions, is_mean ? mean(stack(terms), 0) : sum(stack(terms), 0));
}

void add_in_range(std::string_view operation, std::span<const NDArray> arrays, DType wide,
                  bool is_mean, const NDArray& out) {
  // The arrays may be needed a second time.
  const bool is_apart = !any_overlaps(arrays, out);
  const NDArray result =
      is_apart ? out : allocate_like(operation, out.shape(), out.dtype(), out.strides());
  add_in_order(operation, arrays, wide, is_mean, result);
  redo_overflows(arrays, wide, is_mean, result);
  if (!is_apart) copy_into(result, out);
}

/// Whether all is on the host, and no slab of `out` holds elements of the arrays' other slabs.
bool may_go_by_slabs(std::span<const NDArray> arrays, const NDArray& out) {
  return is_on_host(out) && std::ranges::all_of(arrays, [&](const NDArray& each) {
           return is_on_host(each) && (!may_overlap(each, out) || is_in_place(each, out));
         });
}

/// Writes the sum of two or more arrays, whose result dtype is `dtype`, or else the mean of any.
void add_up(std::string_view operation, std::span<const NDArray> arrays, DType dtype, bool is_mean,
            const NDArray& out) {
  const DType wide = is_inexact(dtype) && arrays.size() > most_in_single_precision
                         ? promote_types(dtype, DType::float64)
                         : working_dtype(dtype);
  const bool is_checked = may_overflow_on_the_way(arrays, wide, is_mean);
  const auto add = is_checked ? add_in_range : add_in_order;
  const bool has_temporary =
      arrays.size() > most_streams || (is_checked && any_overlaps(arrays, out));
  // The slabs decide the order in which a second try adds, which the threads must not.
  const Index most = running_total_bytes * (is_checked ? 4 : num_threads()) / itemsize(wide);
  if (!has_temporary || out.size() <= most || !may_go_by_slabs(arrays, out))
    return add(operation, arrays, wide, is_mean, out);

  Shape axes = first_axes(out.rank());
  std::sort(axes.begin(), axes.end(), [&](Index a, Index b) {
    return std::abs(out.strides()[a]) > std::abs(out.strides()[b]);
  });
  std::vector<NDArray> operands{out};
  operands.insert(operands.end(), arrays.begin(), arrays.end());
  for_slabs(operands, axes, most,
            [&](Slab slab) { add(operation, slab.subspan(1), wide, is_mean, slab[0]); });
}

/// Checks the arrays, and gives the dtype of their mean.
DType checked_mean_dtype(std::string_view operation, const std::vector<NDArray>& arrays) {
  const DType dtype = promote_arrays(operation, arrays);
  require_shape(operation, arrays, arrays.front().shape());
  return is_inexact(dtype) ? dtype : DType::float64;
}

/// Gives the mean, which is `out` itself if that is not null and can hold it while it is passed on.
NDArray propagate_mean(Destinations& targets, Destination* out) {
  constexpr std::string_view operation = "average_and_propagate";
  const std::vector<NDArray> arrays(targets.list.begin(), targets.list.end());
  const DType dtype = checked_mean_dtype(operation, arrays);
  if (out != nullptr) require_output(operation, *out, arrays[0].shape(), dtype);
  for (Destination& target : targets.list)
    require_output(operation, target, arrays[0].shape(), dtype);
  const bool is_direct = out != nullptr && (*out)->dtype() == dtype && !any_overlaps(arrays, *out);
  NDArray mean =
      is_direct ? **out : allocate_like(operation, arrays[0].shape(), dtype, arrays[0].strides());
  add_up(operation, arrays, dtype, true, mean);
  for (const NDArray& array : arrays) copy_into(mean, array);
  if (out != nullptr && !is_direct) copy_into(mean, *out);
  return mean;
}

}  // namespace

NDArray average(const std::vector<NDArray>& arrays) {
  const DType dtype = checked_mean_dtype("average", arrays);
  NDArray mean = allocate_like("average", arrays[0].shape(), dtype, arrays[0].strides());
  add_up("average", arrays, dtype, true, mean);
  return mean;
}

void average(const std::vector<NDArray>& arrays, Destination out) {
  const DType dtype = checked_mean_dtype("average", arrays);
  require_output("average", out, arrays[0].shape(), dtype);
  add_up("average", arrays, dtype, true, out);
}

NDArray average_and_propagate(Destinations targets) { return propagate_mean(targets, nullptr); }

void average_and_propagate(Destinations targets, Destination out) { propagate_mean(targets, &out); }

void accumulate(Destination target, const std::vector<NDArray>& arrays) {
  require_shape("accumulate", arrays, target->shape());
  std::vector<NDArray> terms{*target};
  terms.insert(terms.end(), arrays.begin(), arrays.end());
  const DType dtype = promote_arrays("accumulate", terms);
  require_output("accumulate", target, target->shape(), dtype);
  if (!arrays.empty()) add_up("accumulate", terms, dtype, false, target);
}

}  // namespace ndx
