// The reductions that are one primitive each.
#include "ndx/reductions.hpp"

#include <algorithm>

#include "base/elements.hpp"
#include "ndx/fuse.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/reduced_axes.hpp"

namespace ndx {
namespace {

enum class Reads { values, at_least_one, real_values, truths };

struct ReductionRow {
  std::string_view name;
  Reduction kind;
  DType (*result)(DType terms);
  Reads reads = Reads::values;
};

DType same_dtype(DType dtype) { return dtype; }
DType index_dtype(DType) { return DType::int64; }
DType truth_dtype(DType) { return DType::boolean; }

constexpr ReductionRow reduction_table[] = {
    {"sum", Reduction::sum, sum_dtype},
    {"prod", Reduction::product, sum_dtype},
    {"mean", Reduction::mean, mean_dtype},
    {"var", Reduction::variance, variance_dtype},
    {"stddev", Reduction::deviation, variance_dtype},
    {"min", Reduction::min, same_dtype, Reads::at_least_one},
    {"max", Reduction::max, same_dtype, Reads::at_least_one},
    {"argmin", Reduction::argmin, index_dtype, Reads::at_least_one},
    {"argmax", Reduction::argmax, index_dtype, Reads::at_least_one},
    {"all_of", Reduction::min, truth_dtype},
    {"any_of", Reduction::max, truth_dtype},
    {"count_nonzero", Reduction::sum, index_dtype, Reads::truths},
    {"logsumexp", Reduction::logsumexp, inexact_dtype, Reads::real_values},
};

consteval const ReductionRow& row_named(std::string_view name) {
  return *std::ranges::find(reduction_table, name, &ReductionRow::name);
}

/// Checks the terms, and calls `use` with them as the primitive reads them.
template <class Use>
auto with_terms(const ReductionRow& row, const ReducedAxes& axes, const Terms& x, Use use) {
  if (row.reads == Reads::at_least_one) axes.require_terms();
  if (row.reads == Reads::real_values) require_real(row.name, x.dtype);
  if (row.reads != Reads::truths || x.dtype == DType::boolean) return use(x);
  const abi::Instruction truth{
      abi::Operation::convert, DType::boolean, {{abi::Origin::input, 0, x.dtype}}};
  return use(Terms({nullptr, &truth, 0, 1}, x.inputs(), x.shape, DType::boolean));
}

VarOptions all_options(VarOptions options) { return options; }
VarOptions all_options(ReduceOptions options) { return {.keepdims = options.keepdims}; }

NDArray reduce(const ReductionRow& row, const Terms& x, const Axes& given, VarOptions options) {
  const ReducedAxes axes(row.name, x.shape, given);
  return with_terms(row, axes, x, [&](const Terms& terms) {
    return axes.finish(axes.reduce(row.kind, terms, row.result(x.dtype), options.ddof),
                       options.keepdims);
  });
}

void reduce(const ReductionRow& row, const Terms& x, const Axes& given, VarOptions options,
            Destination& out) {
  const ReducedAxes axes(row.name, x.shape, given);
  with_terms(row, axes, x, [&](const Terms& terms) {
    write_output(
        row.name, out, axes.final_shape(options.keepdims), row.result(x.dtype),
        [&](const NDArray& target) { axes.reduce_into(target, row.kind, terms, options.ddof); });
  });
}

}  // namespace

#define NDX_DEFINE_REDUCTION(name, Options)                                         \
  NDArray name(const NDArray& x, const Axes& axes, Options options) {               \
    return reduce(row_named(#name), x, axes, all_options(options));                 \
  }                                                                                 \
  void name(const NDArray& x, const Axes& axes, Destination out, Options options) { \
    reduce(row_named(#name), x, axes, all_options(options), out);                   \
  }
NDX_DEFINE_REDUCTION(sum, ReduceOptions)
NDX_DEFINE_REDUCTION(prod, ReduceOptions)
NDX_DEFINE_REDUCTION(mean, ReduceOptions)
NDX_DEFINE_REDUCTION(var, VarOptions)
NDX_DEFINE_REDUCTION(stddev, VarOptions)
NDX_DEFINE_REDUCTION(min, ReduceOptions)
NDX_DEFINE_REDUCTION(max, ReduceOptions)
NDX_DEFINE_REDUCTION(argmin, ReduceOptions)
NDX_DEFINE_REDUCTION(argmax, ReduceOptions)
NDX_DEFINE_REDUCTION(all_of, ReduceOptions)
NDX_DEFINE_REDUCTION(any_of, ReduceOptions)
NDX_DEFINE_REDUCTION(count_nonzero, ReduceOptions)
NDX_DEFINE_REDUCTION(logsumexp, ReduceOptions)

NDArray detail::reduce_as(DType dtype,
                          NDArray (*reduction)(const NDArray&, const Axes&, ReduceOptions),
                          const NDArray& x, const Axes& axes, ReduceOptions options) {
  // Fused, the converted elements are never stored.
  const auto converted = fuse([&] { return reduction(as_dtype(x, dtype), axes, options); });
  return as_dtype(converted(), dtype);
}

}  // namespace ndx
