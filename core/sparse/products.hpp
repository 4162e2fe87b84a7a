// What the products with dense and with sparse operands share.
#pragma once

#include "base/message.hpp"
#include "kernels/kinds.hpp"

namespace ndx::sparse {

template <class T>
[[gnu::always_inline]] inline T times(T a, T b) {
  if constexpr (ComplexElement<T>) {
    return kernels::complex_product(a, b);
  } else {
    return a * b;
  }
}

[[noreturn]] inline void fail_to_match(const Shape& left, const Shape& right) {
  fail<ShapeError>("matmul", "shapes ", left, " and ", right,
                   " do not match; give as many columns on the left as rows on the right");
}

}  // namespace ndx::sparse
