// What the products with dense and with sparse operands share.
#pragma once

#include "base/message.hpp"
#include "cpu/kernels/kinds.hpp"
#include "cpu/kernels/products.hpp"

namespace ndx::sparse {

using kernels::product_of;

/// Whether a sum of so many terms of a computing dtype must be made in double precision.
constexpr bool needs_wide_sum(DType dtype, Index terms) {
  return real_dtype(dtype) == DType::float32 && terms > kernels::longest_float32_sum;
}

[[noreturn]] inline void fail_to_match(const Shape& left, const Shape& right) {
  fail<ShapeError>("matmul", "shapes ", left, " and ", right,
                   " do not match; give as many columns on the left as rows on the right");
}

}  // namespace ndx::sparse
