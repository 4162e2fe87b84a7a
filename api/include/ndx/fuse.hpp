/// \file
/// A formula run in one pass, with no temporaries the size of its arrays.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "ndx/function_ref.hpp"
#include "ndx/traced.hpp"

namespace ndx {

namespace detail {

/// The traces of one function. Copies share them.
class NDX_API FusedProgram {
public:
  using Tracer = FunctionRef<TracedReduction(std::span<const Traced> arguments)>;

  FusedProgram();
  /// Traces on the first call with this many arguments. Without `out` it returns a new array.
  NDArray run(Tracer, std::span<const Operand> arguments, Destination* out) const;

private:
  struct Traces;
  std::shared_ptr<Traces> traces_;
};

inline TracedReduction as_ending(const Traced& value) { return {nullptr, value, all, {}}; }
inline TracedReduction as_ending(const TracedReduction& reduction) { return reduction; }

template <class>
using TracedFor = const Traced&;

}  // namespace detail

/// What fuse() returns. It may be copied, and called from several threads.
template <class Function>
class Fused {
public:
  /// As fuse(): keeps the function, without calling it yet.
  explicit Fused(Function function) : function_(std::move(function)) {}

  /// Takes an array or a number for each parameter of the function and returns the result. With one
  /// more array it is the out form, and returns nothing.
  template <std::convertible_to<Operand>... Arguments>
  auto operator()(Arguments&&... arguments) const {
    constexpr std::size_t count = sizeof...(Arguments);
    const Operand operands[] = {Operand(std::forward<Arguments>(arguments))...};
    if constexpr (std::is_invocable_v<const Function&, detail::TracedFor<Arguments>...>) {
      return run(std::make_index_sequence<count>{}, operands, nullptr);
    } else {
      constexpr bool is_array[] = {std::is_convertible_v<Arguments, const NDArray&>...};
      static_assert(is_array[count - 1],
                    "the argument after the function's own is the output array");
      Destination out =
          std::get<count - 1>(std::forward_as_tuple(std::forward<Arguments>(arguments)...));
      run(std::make_index_sequence<count - 1>{}, operands, &out);
    }
  }

private:
  template <std::size_t... parameter>
  NDArray run(std::index_sequence<parameter...>, const Operand* operands, Destination* out) const {
    const auto tracer = [this](std::span<const Traced> traced) {
      return detail::as_ending(function_(traced[parameter]...));
    };
    return program_.run(tracer, {operands, sizeof...(parameter)}, out);
  }

  Function function_;
  detail::FusedProgram program_;
};

/// Turns a function of Traced values into one of arrays and numbers, which broadcasts and gives the
/// same bits as running the element-wise operations one by one. It may end in a reduction, which
/// may add in another order, and read up to 16 arrays. The function is called once, at the first
/// use, so numbers that it captures are fixed then.
///
///     auto f = fuse([](auto a, auto b) { return a * b + exp(a); });
///     NDArray r = f(x, y);
template <class Function>
Fused<Function> fuse(Function function) {
  return Fused<Function>(std::move(function));
}

}  // namespace ndx
