/// \file
/// How the templates in these headers hand a caller's function to the library.
#pragma once

#include <type_traits>
#include <utility>

namespace ndx::detail {

template <class Signature>
class FunctionRef;

/// Refers to a function object, which must outlive it. It never allocates.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
  /// Keeps the address of the function object, and copies nothing.
  template <class Function>
  requires std::is_invocable_r_v<Result, const Function&, Arguments...> FunctionRef(
      const Function& function)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  /// Calls the function.
  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace ndx::detail
