/// \file
/// The vector in which functions return several arrays.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// While the vector has no name its elements have none. So `split(a, 2)[0] = x` writes to `a` as
/// `a(0) = x` does, and `nonzero(mask)[0]` outlasts its list.
class ArrayList : public std::vector<NDArray> {
public:
  using vector::vector;
  /// Takes the arrays over.
  ArrayList(std::vector<NDArray> arrays) : vector(std::move(arrays)) {}

#define NDX_X(name, parameters, arguments)                                 \
  NDArray& name parameters& { return vector::name arguments; }             \
  const NDArray& name parameters const& { return vector::name arguments; } \
  NDArray name parameters&& { return std::move(vector::name arguments); }
  /// As std::vector's.
  /// \{
  NDX_X(operator[], (std::size_t i), (i))
  NDX_X(at, (std::size_t i), (i))
  NDX_X(front, (), ())
  NDX_X(back, (), ())
  /// \}
#undef NDX_X
};

}  // namespace ndx
