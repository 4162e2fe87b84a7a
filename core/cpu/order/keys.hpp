// What sorts, searches and quantiles share. They work on contiguous rows of keys.
#pragma once

#include <cstring>
#include <span>

#include "array/slabs.hpp"
#include "base/elements.hpp"
#include "base/function_ref.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/sorting.hpp"

namespace ndx::cpu {

using kernels::KeyOf;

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
    return (int{!(a >= b)} & int{a == a}) != 0;
  }
}

/// Applies `convert` to `count` elements of one width, which may be in place.
template <class From, class Convert>
void recode(const void* source, void* target, Index count, Convert convert) {
  parallel_for(count, threads_for(count * 8), [=](Index first, Index end) {
    const Convert local = convert;
    const auto* from = static_cast<const std::byte*>(source);
    auto* to = static_cast<std::byte*>(target);
    for (Index i = first; i < end; ++i) {
      From value;
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      const auto result = local(value);
      std::memcpy(to + i * sizeof result, &result, sizeof result);
    }
  });
}

/// Calls `body(first, count)` over threads, on blocks of rows that fit the cache.
void for_row_blocks(Index rows, Index length, FunctionRef<void(Index, Index)> body);

/// Calls `body` on slabs of arrays whose first `outer` axes count the same rows. They are whole,
/// unless a copy of the first would expand it.
void for_row_slabs(Slab arrays, int outer, FunctionRef<void(Slab)> body);

/// Sorts each row; a long one takes several threads, unless the caller is one of several.
template <class Key>
void sort_keys(Key*, Index rows, Index length);

/// Puts the keys of these ascending ranks where sorting would.
template <class Key>
void select_keys(Key*, Index length, std::span<const Index> ranks);

}  // namespace ndx::cpu
