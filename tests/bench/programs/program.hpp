// The list of whole programs. Each has a twin of the same name in the Python file beside its own.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "ndx/ndx.hpp"

namespace programs {

using namespace ndx;

using Arrays = std::vector<NDArray>;
using Program = std::function<Arrays(const Arrays&)>;
using Programs = std::map<std::string, Program>;

/// Python's `1:-1`, `:-2`, `2:`, `:-1` and `1:`.
inline constexpr Range mid = range(1, -1), before = range(none, -2), after = range(2, none),
                       head = range(none, -1), tail = range(1, none);

/// A function of arrays and counts, which returns one array or several. A count comes as an array
/// of rank 0.
template <class Result, class... Parameters>
Program program(Result (*function)(Parameters...)) {
  return [function](const Arrays& inputs) {
    std::size_t position = 0;
    const auto next = [&]<class T>(std::type_identity<T>) -> T {
      if constexpr (std::is_same_v<T, Index>) {
        return inputs.at(position++).item<Index>();
      } else {
        return inputs.at(position++);
      }
    };
    const std::tuple<Parameters...> arguments{next(std::type_identity<Parameters>())...};
    return Arrays{std::apply(function, arguments)};
  };
}

#define NDX_PROGRAM(name) \
  { #name, program(name) }

Programs algebra();
Programs grids();
Programs learning();
Programs sequences();
Programs simulations();

}  // namespace programs
