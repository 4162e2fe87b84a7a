/// \file
/// Mapping your own function of numbers over arrays.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "ndx/function_ref.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The options of vectorize().
struct VectorizeOptions {
  /// Whether large arrays are shared among threads, which then call the function at the same time.
  bool parallel = true;
};

namespace detail {

using LineLoop = FunctionRef<void(const void* const* inputs, void* output, Index count)>;

NDX_API NDArray map_lines(LineLoop, std::initializer_list<Operand>,
                          std::initializer_list<DType> parameters, DType result, Destination* out,
                          VectorizeOptions);

template <class>
using OperandFor = const Operand&;

}  // namespace detail

/// A function of numbers that takes arrays; see vectorize().
template <class Function, Element... Parameters>
class Vectorized {
  using Result = std::remove_cvref_t<std::invoke_result_t<const Function&, const Parameters&...>>;
  static_assert(Element<Result>, "the function must return a number that an array can hold");
  static_assert(sizeof...(Parameters) >= 1 && sizeof...(Parameters) <= 16,
                "the function must take 1 to 16 numbers");

public:
  /// As vectorize(), with the types of the parameters given.
  Vectorized(Function function, VectorizeOptions options)
      : function_(std::move(function)), options_(options) {}

  /// The results as a new array, whose dtype is that of the function's return type.
  NDArray operator()(detail::OperandFor<Parameters>... operands) const {
    return run({operands...}, nullptr, std::index_sequence_for<Parameters...>());
  }
  /// The out form. If the function throws, `out` may be partly written.
  void operator()(detail::OperandFor<Parameters>... operands, Destination out) const {
    run({operands...}, &out, std::index_sequence_for<Parameters...>());
  }

private:
  template <std::size_t... k>
  NDArray run(std::initializer_list<Operand> operands, Destination* out,
              std::index_sequence<k...>) const {
    const auto loop = [this](const void* const* inputs, void* output, Index count) {
      run_line(static_cast<Result*>(output), count, static_cast<const Parameters*>(inputs[k])...);
    };
    return detail::map_lines(loop, operands, {dtype_of<Parameters>...}, dtype_of<Result>, out,
                             options_);
  }

  void run_line(Result* results, Index count, const Parameters*... lines) const {
    for (Index i = 0; i < count; ++i) results[i] = function_(lines[i]...);
  }

  Function function_;
  VectorizeOptions options_;
};

namespace detail {

template <class Function, class Result, class... Parameters>
Vectorized<Function, std::remove_cvref_t<Parameters>...> vectorized_for(Result (*)(Parameters...));
template <class Function, class Result, class Class, class... Parameters>
Vectorized<Function, std::remove_cvref_t<Parameters>...> vectorized_for(
    Result (Class::*)(Parameters...) const);

}  // namespace detail

/// Makes an element-wise operation of a function: `vectorize([](float x, float y) { ... })(a, b)`.
/// Operands broadcast, and convert to the parameters' types within their kind. The function is
/// called once for each result, in any order. A generic lambda needs the types spelt out:
/// `vectorize<float, float>(f)`.
template <Element... Parameters, class Function>
auto vectorize(Function function, VectorizeOptions options = {}) {
  if constexpr (sizeof...(Parameters) > 0) {
    return Vectorized<Function, Parameters...>(std::move(function), options);
  } else if constexpr (std::is_pointer_v<Function>) {
    return decltype(detail::vectorized_for<Function>(function))(function, options);
  } else {
    return decltype(detail::vectorized_for<Function>(&Function::operator()))(std::move(function),
                                                                             options);
  }
}

}  // namespace ndx
