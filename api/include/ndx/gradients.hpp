/// \file
/// Derivatives of any function of arrays. Each is taken by the function's first argument, which is
/// an array, or a vector or a map of arrays, and has that form. The function is given a copy of it;
/// all else that the function reads is a constant. They nest to any order.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "ndx/function_ref.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

namespace detail {

/// The arrays of an argument or a result, in order.
using Leaves = std::vector<NDArray>;
using LeafFunction = FunctionRef<Leaves(const Leaves&)>;
template <class T>
using Named = std::map<std::string, T>;

inline Leaves leaves_of(const NDArray& array) { return {array}; }
inline Leaves leaves_of(const Leaves& arrays) { return arrays; }
inline Leaves leaves_of(const Named<NDArray>& arrays) {
  Leaves leaves;
  for (const auto& entry : arrays) leaves.push_back(entry.second);
  return leaves;
}

/// One item in the place of each array of a model.
/// \{
template <class T>
T in_form_of(const NDArray&, std::vector<T> items) {
  return std::move(items[0]);
}
template <class T>
std::vector<T> in_form_of(const Leaves&, std::vector<T> items) {
  return items;
}
template <class T>
Named<T> in_form_of(const Named<NDArray>& model, std::vector<T> items) {
  Named<T> named;
  auto item = items.begin();
  for (const auto& entry : model) named.emplace_hint(named.end(), entry.first, std::move(*item++));
  return named;
}
/// \}

template <class Model>
using Form = decltype(in_form_of(std::declval<const Model&>(), Leaves()));

/// A function that is called as it was given, even if that changes it.
template <class Function>
struct Kept {
  mutable Function function;
};

/// Calls the function on leaves in the form of `x`.
template <class Function, class X, class... Rest>
auto call_on(Function& function, const X& x, const Leaves& leaves, Rest&... rest) {
  Form<X> argument = in_form_of(x, leaves);
  return Form<std::remove_cvref_t<decltype(function(argument, rest...))>>(
      function(argument, rest...));
}

/// The value, and then the gradients.
NDX_API Leaves value_and_gradients(LeafFunction, const Leaves& at);
NDX_API std::function<Leaves(const Leaves&)> pullback_at(LeafFunction, const Leaves& at);
/// By the result, and then by the argument.
NDX_API std::vector<Leaves> jacobians(LeafFunction, const Leaves& at);
NDX_API NDArray call_with_gradient(
    FunctionRef<NDArray(const Leaves&)>,
    std::function<Leaves(const NDArray&, const NDArray&, const Leaves&)>, const Leaves& arguments);
/// A ValueError unless the two have the same keys.
NDX_API void require_form(const Named<NDArray>& given, const Named<NDArray>& result);
inline void require_form(const Leaves&, const Leaves&) {}
inline void require_form(const NDArray&, const NDArray&) {}

}  // namespace detail

/// Makes a function with the same parameters as `f`, which returns a pair: the value of `f`, which
/// must be one real element, and its gradient. By a complex argument that is the derivative by the
/// real part plus i times that by the imaginary part.
///
///     auto [loss, gradient] = value_and_grad(f)(weights, inputs);
template <class Function>
auto value_and_grad(Function f) {
  return [kept = detail::Kept<Function>{std::move(f)}](const auto& x, auto&&... rest) {
    const auto call = [&](const detail::Leaves& leaves) {
      const NDArray value = detail::call_on(kept.function, x, leaves, rest...);
      return detail::leaves_of(value);
    };
    detail::Leaves found = detail::value_and_gradients(call, detail::leaves_of(x));
    NDArray value = std::move(found.front());
    found.erase(found.begin());
    return std::pair(std::move(value), detail::in_form_of(x, std::move(found)));
  };
}

/// The same, for the gradient alone.
template <class Function>
auto grad(Function f) {
  return [both = value_and_grad(std::move(f))](const auto& x, auto&&... rest) {
    return both(x, rest...).second;
  };
}

/// Calls `f(x, rest...)`, which returns an array, a vector or a map. It gives a pair: that result,
/// and a function that takes a gradient by the result to the gradient by `x`. That function may be
/// called often, from any thread, and no later write changes what it gives.
template <class Function, class X, class... Rest>
auto vjp(Function f, const X& x, Rest&&... rest) {
  decltype(detail::call_on(f, x, {}, rest...)) result;
  const auto call = [&](const detail::Leaves& leaves) {
    result = detail::call_on(f, x, leaves, rest...);
    return detail::leaves_of(result);
  };
  auto pull = detail::pullback_at(call, detail::leaves_of(x));
  const auto blank = [](const auto& form) {
    return detail::in_form_of(form, detail::Leaves(detail::leaves_of(form).size()));
  };
  auto pullback = [pull = std::move(pull), from = blank(result),
                   to = blank(x)](const decltype(result)& gradient) {
    detail::require_form(gradient, from);
    return detail::in_form_of(to, pull(detail::leaves_of(gradient)));
  };
  return std::pair(std::move(result), std::move(pullback));
}

/// Makes a function that gives the derivative of each element of the real result of `f` by each of
/// the argument: an array with the result's axes, and then the argument's. Vectors and maps nest in
/// that order too. It takes one pass backward for each element of the result.
template <class Function>
auto jacobian(Function f) {
  return [kept = detail::Kept<Function>{std::move(f)}](const auto& x, auto&&... rest) {
    decltype(detail::call_on(kept.function, x, {}, rest...)) result;
    const auto call = [&](const detail::Leaves& leaves) {
      result = detail::call_on(kept.function, x, leaves, rest...);
      return detail::leaves_of(result);
    };
    std::vector<detail::Form<std::remove_cvref_t<decltype(x)>>> rows;
    for (detail::Leaves& row : detail::jacobians(call, detail::leaves_of(x)))
      rows.push_back(detail::in_form_of(x, std::move(row)));
    return detail::in_form_of(result, std::move(rows));
  };
}

/// The jacobian of the gradient, by real arguments.
template <class Function>
auto hessian(Function f) {
  return jacobian(grad(std::move(f)));
}

/// A copy that every gradient takes for a constant.
NDX_API NDArray stop_gradient(const NDArray&);

/// Gives a function of arrays, which returns one, a gradient of its own. No gradient looks inside
/// `f`, so it may use pointers, vectorize() and Blas, but only to read its arguments.
/// `pullback(gradient, result, arguments...)` takes the gradient by the result to those by the
/// arguments: an array for one, or else a vector. It is differentiated in turn for higher orders.
template <class Function, class Pullback>
auto custom_gradient(Function f, Pullback pullback) {
  return [kept = detail::Kept<Function>{std::move(f)},
          pullback = std::move(pullback)](const auto&... arguments) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return detail::call_with_gradient(
          [&](const detail::Leaves& given) -> NDArray { return kept.function(given[k]...); },
          [pullback](const NDArray& gradient, const NDArray& result, const detail::Leaves& given) {
            return detail::leaves_of(pullback(gradient, result, given[k]...));
          },
          {NDArray(arguments)...});
    }
    (std::make_index_sequence<sizeof...(arguments)>());
  };
}

}  // namespace ndx
