#include "calls.hpp"

namespace ndx::test {
namespace {

constexpr PadMode pad_modes[] = {PadMode::constant, PadMode::edge, PadMode::reflect,
                                 PadMode::symmetric, PadMode::wrap};

}  // namespace

#define WITH_OUT(name, ...) \
  AS(name, c.out ? (name(__VA_ARGS__, *c.out), *c.out) : name(__VA_ARGS__))
#define WITH_OPTIONS(name, options, ...) \
  AS(name, c.out ? (name(__VA_ARGS__, *c.out, options), *c.out) : name(__VA_ARGS__, options))
#define UNARY(name) WITH_OUT(name, c.array(0))
#define BINARY(name) WITH_OUT(name, c.operand(0), c.operand(1))
#define ALONG(name) WITH_OUT(name, c.array(0), c.integer(1))
#define REDUCTION(name) WITH_OPTIONS(name, ReduceOptions{c.flag(2)}, c.array(0), c.axes(1))
#define MOMENT(name) \
  WITH_OPTIONS(name, (VarOptions{c.integer(3), c.flag(2)}), c.array(0), c.axes(1))
#define QUANTILE(name)                                                                        \
  WITH_OPTIONS(name, (QuantileOptions{static_cast<QuantileMethod>(c.integer(3)), c.flag(4)}), \
               c.array(0), c.array(1), c.axes(2))

Functions array_functions() {
  // clang-format off
  return {
    BINARY(add), BINARY(subtract), BINARY(multiply), BINARY(divide), BINARY(floor_divide),
    BINARY(remainder), BINARY(fmod), BINARY(maximum), BINARY(minimum), BINARY(fmax), BINARY(fmin),
    BINARY(copysign), BINARY(nextafter), BINARY(equal), BINARY(not_equal), BINARY(less),
    BINARY(less_equal), BINARY(greater), BINARY(greater_equal), BINARY(logical_and),
    BINARY(logical_or), BINARY(logical_xor), BINARY(bitwise_and), BINARY(bitwise_or),
    BINARY(bitwise_xor), BINARY(left_shift), BINARY(right_shift), BINARY(power), BINARY(hypot),
    BINARY(logaddexp), BINARY(arctan2),
    UNARY(negative), UNARY(positive), UNARY(abs), UNARY(sign), UNARY(square), UNARY(reciprocal),
    UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(conj), UNARY(logical_not), UNARY(invert),
    UNARY(isnan), UNARY(isinf), UNARY(isfinite), UNARY(signbit), UNARY(sqrt), UNARY(cbrt),
    UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(arcsin), UNARY(arccos), UNARY(arctan), UNARY(sinh),
    UNARY(cosh), UNARY(tanh), UNARY(arcsinh), UNARY(arccosh), UNARY(arctanh), UNARY(angle),
    UNARY(relu), UNARY(sigmoid), UNARY(erf), UNARY(erfc), UNARY(real), UNARY(imag),
    UNARY(nan_to_num), UNARY(isposinf), UNARY(isneginf),
    REDUCTION(sum), REDUCTION(prod), REDUCTION(mean), REDUCTION(min), REDUCTION(max),
    REDUCTION(argmin), REDUCTION(argmax), REDUCTION(nansum), REDUCTION(nanprod),
    REDUCTION(nanmean), REDUCTION(nanmin), REDUCTION(nanmax), REDUCTION(nanargmin),
    REDUCTION(nanargmax), REDUCTION(all_of), REDUCTION(any_of), REDUCTION(count_nonzero),
    REDUCTION(logsumexp), REDUCTION(median), REDUCTION(nanmedian),
    MOMENT(var), MOMENT(stddev), MOMENT(nanvar), MOMENT(nanstddev),
    QUANTILE(quantile), QUANTILE(nanquantile),
    ALONG(round), ALONG(cumsum), ALONG(cumprod), ALONG(nancumsum), ALONG(nancumprod),
    ALONG(softmax), ALONG(log_softmax),
    WITH_OUT(where, c.array(0), c.operand(1), c.operand(2)),
    WITH_OUT(clip, c.operand(0), c.operand(1), c.operand(2)),
    AS(clip_below, c.out ? (clip(c.array(0), c.operand(1), none, *c.out), *c.out)
                         : clip(c.array(0), c.operand(1), none)),
    AS(clip_above, c.out ? (clip(c.array(0), none, c.operand(1), *c.out), *c.out)
                         : clip(c.array(0), none, c.operand(1))),
    WITH_OUT(isclose, c.operand(0), c.operand(1), 1e-5, 1e-8, false),
    WITH_OUT(diff, c.array(0), c.integer(1), c.integer(2)),
    AS(astype, c.array(0).astype(c.array(1).dtype())),
    AS(assign, c.array(0).assign(c.array(1)), c.array(0)),
    PLAIN(sort, c.array(0), c.integer(1), {c.flag(2)}),
    PLAIN(argsort, c.array(0), c.integer(1), {c.flag(2)}),
    PLAIN(top_k, c.array(0), c.integer(1), c.integer(2), {c.flag(3)}),
    PLAIN(searchsorted, c.array(0), c.array(1), static_cast<SearchSide>(c.integer(2))),
    PLAIN(isin, c.array(0), c.array(1)),
    PLAIN(unique, c.array(0)), PLAIN(unique_counts, c.array(0)), PLAIN(unique_all, c.array(0)),
    PLAIN(histogram, c.array(0), c.integer(1)),
    AS(histogram_edges, histogram(c.array(0), c.array(1))),
    AS(histogram_weights, histogram(c.array(0), c.array(1), {.weights = c.array(2)})),
    AS(sort_in_place, sort_in_place(c.array(0), c.integer(1)), c.array(0)),
    PLAIN(bincount, c.array(0), {.minlength = c.integer(1)}),
    PLAIN(cov, c.array(0), {.rowvar = c.flag(1)}),
    PLAIN(corrcoef, c.array(0), {.rowvar = c.flag(1)}),
    AS(reshape, c.array(0).reshape(c.list(1), c.flag(2) ? Order::f : Order::c)),
    AS(permute, c.array(0).permute(c.axes(1))),
    AS(range, c.array(0)(ellipsis, range(c.list(1)[0], c.list(1)[1], c.list(1)[2]))),
    PLAIN(squeeze, c.array(0)), PLAIN(nonzero, c.array(0)), PLAIN(argwhere, c.array(0)),
    PLAIN(expand_dims, c.array(0), c.axes(1)), PLAIN(flip, c.array(0), c.axes(1)),
    PLAIN(swapaxes, c.array(0), c.integer(1), c.integer(2)),
    PLAIN(moveaxis, c.array(0), c.integer(1), c.integer(2)),
    PLAIN(rot90, c.array(0), c.integer(1)), PLAIN(diag, c.array(0), c.integer(1)),
    PLAIN(tril, c.array(0), c.integer(1)), PLAIN(triu, c.array(0), c.integer(1)),
    PLAIN(diagonal, c.array(0), c.integer(1), c.integer(2), c.integer(3)),
    PLAIN(broadcast_to, c.array(0), c.list(1)), PLAIN(tile, c.array(0), c.list(1)),
    PLAIN(sliding_window_view, c.array(0), c.list(1), c.axes(2)),
    PLAIN(repeat, c.array(0), c.integer(1), c.integer(2)),
    PLAIN(roll, c.array(0), c.list(1), c.axes(2)),
    PLAIN(pad, c.array(0), PadWidths(c.integer(1), c.integer(2)), pad_modes[c.integer(3)]),
    PLAIN(concat, {c.array(0), c.array(1)}, c.integer(2)),
    PLAIN(stack, {c.array(0), c.array(1)}, c.integer(2)),
    PLAIN(hstack, {c.array(0), c.array(1)}), PLAIN(vstack, {c.array(0), c.array(1)}),
    PLAIN(meshgrid, {c.array(0), c.array(1)}),
    PLAIN(split, c.array(0), c.integer(1), c.integer(2)),
    PLAIN(array_split, c.array(0), c.integer(1), c.integer(2)),
    PLAIN(take, c.array(0), c.array(1), c.integer(2)),
    PLAIN(take_along_axis, c.array(0), c.array(1), c.integer(2)),
    AS(take_flat, take(c.array(0), c.array(1))),
    AS(put_along_axis, put_along_axis(c.array(0), c.array(1), c.array(2), -1), c.array(0)),
    PLAIN(unravel_index, c.array(0), c.list(1)), PLAIN(flatnonzero, c.array(0)),
    AS(flatten, c.array(0).flatten(c.flag(1) ? Order::f : Order::c)),
    AS(repeat_each, repeat(c.array(0), c.array(1), c.integer(2))),
    PLAIN(column_stack, {c.array(0), c.array(1)}), PLAIN(unstack, c.array(0), c.integer(1)),
    PLAIN(arange, c.number(0), c.number(1), c.number(2)),
    PLAIN(linspace, c.number(0).item<double>(), c.number(1).item<double>(), c.integer(2),
          DType::float64, c.flag(3)),
    PLAIN(eye, c.integer(0), c.integer(1), c.integer(2)),
    AS(select, c.array(0)[c.array(1)]),
    AS(select_ends, c.array(0)[{c.array(1), ellipsis, c.array(2)}]),
    AS(put, c.array(0)[c.array(1)] = c.array(2), c.array(0)),
  };
  // clang-format on
}

}  // namespace ndx::test
