/// \file
/// Running a function with fewer passes over memory, and no other difference.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ndx/ndarray.hpp"

namespace ndx {

namespace detail {

/// While one lasts, its thread puts off work until something needs the result.
class NDX_API Deferral {
public:
  Deferral();
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  /// As finish(), but it drops an exception.
  ~Deferral();

  /// Runs what is left, unless this lies inside another.
  void finish();

private:
  bool is_outermost_;
};

/// Checks `out` as an element-wise out form does, and writes the result to it.
NDX_API void deliver_fused(const Operand& result, Destination out);

}  // namespace detail

/// What fuse() returns. It may be copied, and called from several threads if its function may.
template <class Function>
class Fused {
public:
  /// As fuse(): keeps the function, without calling it yet.
  explicit Fused(Function function) : function_(std::move(function)) {}

  /// Calls the function, and returns what it returns. With one more array than the function takes,
  /// it writes the result to that instead.
  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    detail::Deferral deferral;
    if constexpr (!std::is_invocable_v<Function&, Arguments...>) {
      write(std::forward_as_tuple(std::forward<Arguments>(arguments)...),
            std::make_index_sequence<sizeof...(Arguments) - 1>());
      deferral.finish();
    } else if constexpr (std::is_void_v<std::invoke_result_t<Function&, Arguments...>>) {
      function_(std::forward<Arguments>(arguments)...);
      deferral.finish();
    } else {
      using Result = std::remove_const_t<std::invoke_result_t<Function&, Arguments...>>;
      Result result = function_(std::forward<Arguments>(arguments)...);
      deferral.finish();
      if constexpr (std::is_rvalue_reference_v<Result>) {
        return std::move(result);
      } else {
        return result;
      }
    }
  }

private:
  template <std::size_t k, class Given>
  static decltype(auto) forwarded(Given& given) {
    return std::forward<std::tuple_element_t<k, Given>>(std::get<k>(given));
  }

  template <class Given, std::size_t... k>
  void write(Given given, std::index_sequence<k...>) const {
    static_assert(std::is_invocable_v<Function&, std::tuple_element_t<k, Given>...>,
                  "give the arguments that the function takes, and perhaps an output array");
    detail::deliver_fused(function_(forwarded<k>(given)...), forwarded<sizeof...(k)>(given));
  }

  mutable Function function_;
};

/// A function that does just what the given one does, which may be any. Inside it, element-wise
/// operations and reductions wait until their values are needed, and then run together.
/// Element-wise results have the same bits; a sum may be added in another order.
///
///     auto f = fuse([](const NDArray& a, const NDArray& b) { return a * b + exp(a); });
///     NDArray r = f(x, y);
template <class Function>
Fused<Function> fuse(Function function) {
  return Fused<Function>(std::move(function));
}

}  // namespace ndx
