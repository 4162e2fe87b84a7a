// Several steps of float arithmetic in one loop, with the running value in the processor's
// registers. Each step rounds as its own kernel does.
#pragma once

#include <cstdint>
#include <span>

#include "ndx/dtype.hpp"
#include "ndx/shape.hpp"

namespace ndx::kernels {

/// What becomes of the running value v, with the next operands a and b.
enum class Link : std::uint8_t {
  square,
  root,
  plus,           ///< v + a
  minus,          ///< v - a
  taken_from,     ///< a - v
  times,          ///< v * a
  over,           ///< v / a
  under,          ///< a / v
  plus_product,   ///< v + a * b
  minus_product,  ///< v - a * b
};

/// As Kernel. The value starts as the first operand.
using ChainKernel = void (*)(std::span<const Link>, const void* const* operands, void* output,
                             Index count);

/// Null unless the dtype is float32 or float64, and the processor has vectors.
ChainKernel chain_kernel(DType);

}  // namespace ndx::kernels
