/// \file
/// The values that a function given to fuse() computes with, and all that can be done to them.
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <type_traits>

#include "ndx/ndarray.hpp"
#include "ndx/reductions.hpp"

namespace ndx {

namespace detail {
struct TraceNode;
}

/// Stands for an argument, or for a value computed from the arguments. It takes the operators and
/// functions that are listed below, alone or with numbers and arrays; nothing that works in place.
/// A chain of more than 1000 operations is a ValueError.
class NDX_API Traced {
public:
  /// A constant: a number, or an array whose elements are read at each call.
  explicit Traced(const Operand& constant);
  /// For ndx's own use.
  explicit Traced(std::shared_ptr<const detail::TraceNode> node) : node_(std::move(node)) {}

  /// As NDArray::astype.
  Traced astype(DType) const;
  /// For ndx's own use.
  const std::shared_ptr<const detail::TraceNode>& node() const { return node_; }

private:
  std::shared_ptr<const detail::TraceNode> node_;
};

namespace detail {

/// A reduction of a traced value. Nothing can follow it: the fused function must return it.
struct TracedReduction {
  const char* name;    ///< Which reduction.
  Traced value;        ///< What is reduced.
  Axes axes;           ///< Over which axes.
  VarOptions options;  ///< Its options.
};

NDX_API Traced trace(const char* operation, std::initializer_list<Traced> operands);

template <class... Types>
concept Tracing = (std::same_as<Types, Traced> || ...) &&
                  (std::constructible_from<Traced, const Types&> && ...);

}  // namespace detail

/// \cond
#define NDX_TRACE_1(function, name) \
  inline Traced function(const Traced& x) { return detail::trace(#name, {x}); }
#define NDX_TRACE_2(function, name)                                        \
  template <class A, class B>                                              \
  requires detail::Tracing<A, B> Traced function(const A& a, const B& b) { \
    return detail::trace(#name, {Traced(a), Traced(b)});                   \
  }
#define NDX_TRACE_3(name)                                                             \
  template <class A, class B, class C>                                                \
  requires detail::Tracing<A, B, C> Traced name(const A& a, const B& b, const C& c) { \
    return detail::trace(#name, {Traced(a), Traced(b), Traced(c)});                   \
  }
#define NDX_UNARY(name) NDX_TRACE_1(name, name)
#define NDX_BINARY(name) NDX_TRACE_2(name, name)
#define NDX_OPERATOR(symbol, name) NDX_BINARY(name) NDX_TRACE_2(operator symbol, name)
#define NDX_REDUCTION(name, Options, ddof)                                     \
  inline detail::TracedReduction name(const Traced& x, const Axes& axes = all, \
                                      Options options = {}) {                  \
    return {#name, x, axes, {ddof, options.keepdims}};                         \
  }

// clang-format off
NDX_UNARY(negative) NDX_UNARY(positive) NDX_UNARY(abs) NDX_UNARY(sign)
NDX_UNARY(square) NDX_UNARY(reciprocal) NDX_UNARY(floor) NDX_UNARY(ceil)
NDX_UNARY(trunc) NDX_UNARY(real) NDX_UNARY(imag) NDX_UNARY(conj)
NDX_UNARY(angle) NDX_UNARY(logical_not) NDX_UNARY(invert) NDX_UNARY(isnan)
NDX_UNARY(isinf) NDX_UNARY(isfinite) NDX_UNARY(isposinf) NDX_UNARY(isneginf)
NDX_UNARY(signbit) NDX_UNARY(nan_to_num) NDX_UNARY(sqrt) NDX_UNARY(cbrt)
NDX_UNARY(exp) NDX_UNARY(exp2) NDX_UNARY(expm1) NDX_UNARY(log)
NDX_UNARY(log2) NDX_UNARY(log10) NDX_UNARY(log1p) NDX_UNARY(sin)
NDX_UNARY(cos) NDX_UNARY(tan) NDX_UNARY(arcsin) NDX_UNARY(arccos)
NDX_UNARY(arctan) NDX_UNARY(sinh) NDX_UNARY(cosh) NDX_UNARY(tanh)
NDX_UNARY(arcsinh) NDX_UNARY(arccosh) NDX_UNARY(arctanh) NDX_UNARY(erf)
NDX_UNARY(erfc) NDX_UNARY(sigmoid) NDX_UNARY(relu)
NDX_TRACE_1(operator-, negative) NDX_TRACE_1(operator+, positive)
NDX_TRACE_1(operator~, invert) NDX_TRACE_1(operator!, logical_not)

NDX_OPERATOR(+, add) NDX_OPERATOR(-, subtract) NDX_OPERATOR(*, multiply) NDX_OPERATOR(/, divide)
NDX_OPERATOR(%, remainder) NDX_OPERATOR(==, equal) NDX_OPERATOR(!=, not_equal)
NDX_OPERATOR(<, less) NDX_OPERATOR(<=, less_equal) NDX_OPERATOR(>, greater)
NDX_OPERATOR(>=, greater_equal) NDX_OPERATOR(&, bitwise_and) NDX_OPERATOR(|, bitwise_or)
NDX_OPERATOR(^, bitwise_xor) NDX_OPERATOR(<<, left_shift) NDX_OPERATOR(>>, right_shift)
NDX_BINARY(floor_divide) NDX_BINARY(fmod) NDX_BINARY(power) NDX_BINARY(maximum) NDX_BINARY(minimum)
NDX_BINARY(fmax) NDX_BINARY(fmin) NDX_BINARY(copysign) NDX_BINARY(nextafter) NDX_BINARY(hypot)
NDX_BINARY(logaddexp) NDX_BINARY(arctan2) NDX_BINARY(logical_and) NDX_BINARY(logical_or)
NDX_BINARY(logical_xor) NDX_TRACE_3(where) NDX_TRACE_3(clip)

NDX_REDUCTION(sum, ReduceOptions, 0) NDX_REDUCTION(prod, ReduceOptions, 0)
NDX_REDUCTION(mean, ReduceOptions, 0) NDX_REDUCTION(count_nonzero, ReduceOptions, 0)
NDX_REDUCTION(min, ReduceOptions, 0) NDX_REDUCTION(max, ReduceOptions, 0)
NDX_REDUCTION(argmin, ReduceOptions, 0) NDX_REDUCTION(argmax, ReduceOptions, 0)
NDX_REDUCTION(all_of, ReduceOptions, 0) NDX_REDUCTION(any_of, ReduceOptions, 0)
NDX_REDUCTION(var, VarOptions, options.ddof) NDX_REDUCTION(stddev, VarOptions, options.ddof)

inline Traced round(const Traced& x, int decimals = 0) {
  return detail::trace("round", {x, Traced(decimals)});
}
// clang-format on

#undef NDX_TRACE_1
#undef NDX_TRACE_2
#undef NDX_TRACE_3
#undef NDX_UNARY
#undef NDX_BINARY
#undef NDX_OPERATOR
#undef NDX_REDUCTION
/// \endcond

}  // namespace ndx
