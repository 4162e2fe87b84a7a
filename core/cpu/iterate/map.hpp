// The planner of element-wise loops: it broadcasts, orders and merges axes,
// tiles, converts, and splits the work over threads.
#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "cpu/iterate/loop_nest.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::cpu {

/// An array or a constant, and the dtype in which the kernel reads it.
struct Input {
  Input() = default;
  Input(const NDArray& source, DType as) : array(&source), dtype(as) {}
  Input(const Scalar& number, DType as) : array(nullptr), dtype(as) { number.store(constant, as); }
  /// The constant is converted to `via` first.
  Input(const abi::Constant&, DType via, DType as);

  const NDArray* array;
  DType dtype;
  alignas(16) std::byte constant[16];
};

/// As kernels::Kernel. It is called from several threads at once, on the elements in any order.
using LineFunction = FunctionRef<void(const void* const* inputs, void* output, Index count)>;

/// Fills `out` with the function's results, which are of dtype `result`. The inputs must broadcast
/// to `out`, and be apart from it or in place. `weight` is how many times longer than an
/// addition the function takes, which decides how soon threads pay.
void map_elements(LineFunction, std::span<const Input>, DType result, const NDArray& out,
                  int weight = 1);

/// Copies and converts `source`, which must broadcast to `out`.
void copy_elements(const NDArray& source, const NDArray& out);

/// Writes the converted number to every element.
void fill_elements(const Scalar&, const NDArray& out);

/// A copy in `dtype` whose axes lie in memory as the source's do.
NDArray copy_like(const NDArray& source, DType dtype);

}  // namespace ndx::cpu
