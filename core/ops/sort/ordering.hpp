// What sorts, searches and quantiles share. They work on contiguous rows of keys.
#pragma once

#include <span>
#include <string_view>

#include "base/elements.hpp"
#include "base/function_ref.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/sorting.hpp"
#include "ndx/ndarray.hpp"

namespace ndx {

/// The narrowest dtype of at least 32 bits that holds every value.
constexpr DType keyed_dtype(DType dtype) {
  return itemsize(dtype) >= 4 ? dtype : is_half(dtype) ? DType::float32 : DType::int32;
}

/// Calls `function(T{})` for a real keyed_dtype.
template <class Function>
void visit_keyed(DType dtype, Function&& function) {
  visit_dtype(dtype, [&]<class T>(T zero) {
    if constexpr (sizeof(T) >= 4 && !ComplexElement<T>) function(zero);
  });
}

/// The order of every sort. Complex numbers with NaN come last, in NumPy's order.
template <class T>
bool sorts_before(T a, T b) {
  if constexpr (requires { a.imag(); }) {
    const auto rank = [](T z) { return 2 * (z.real() != z.real()) + (z.imag() != z.imag()); };
    if (rank(a) != rank(b)) return rank(a) < rank(b);
    return sorts_before(a.real(), b.real()) ||
           (!sorts_before(b.real(), a.real()) && sorts_before(a.imag(), b.imag()));
  } else {
    return a < b || (b != b && a == a);
  }
}

/// The axes of an array, with the chosen ones moved to the end.
class RowLayout {
public:
  RowLayout(std::string_view operation, const NDArray&, const Axes& chosen);

  /// The array with its axes in that order.
  const NDArray& view() const { return view_; }
  /// The sizes of the other axes.
  const Shape& outer() const { return outer_; }
  /// The elements along the chosen axes.
  Index length() const { return length_; }

  /// The elements as a contiguous matrix in `dtype`, which may share the array's memory.
  NDArray rows(DType dtype) const;
  /// For one chosen axis: new rows of any length, as a C-order array with the axis back in place.
  NDArray restore(const NDArray& rows, DType dtype) const;

private:
  std::string_view operation_;
  NDArray view_;
  Shape outer_;
  Index length_ = 1;
  int axis_ = 0;
};

/// Calls `body(first, count)` over threads, on blocks of rows that fit the cache.
void for_row_blocks(Index rows, Index length, FunctionRef<void(Index, Index)> body);

/// Sorts each row; a long one takes several threads, unless the caller is one of several.
template <class Key>
void sort_keys(Key*, Index rows, Index length);

/// Puts the keys of these ascending ranks where sorting would.
template <class Key>
void select_keys(Key*, Index length, std::span<const Index> ranks);

}  // namespace ndx
