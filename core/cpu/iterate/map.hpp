// The planner of element-wise loops: it broadcasts, orders and merges axes,
// tiles, converts, and splits the work over threads.
#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "base/threads.hpp"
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

/// As map_elements, for any operands.
void map_in_tiles(LineFunction, std::span<const Input>, DType result, const NDArray& out,
                  int weight);

/// Fills `out` with the results of a LineFunction, which are of dtype `result`. The inputs must
/// broadcast to `out`, and be apart from it or in place. `weight` is how many times longer than an
/// addition the function takes, which decides how soon threads pay.
template <class Function>
[[gnu::always_inline]] inline void map_elements(const Function& function,
                                                std::span<const Input> inputs, DType result,
                                                const NDArray& out, int weight = 1) {
  // Operands that are dense and alike, and too few for threads, are one line and need no plan.
  using detail::Access;
  const Index count = out.size();
  const bool is_plain = Access::was_made_in_c_order(out);
  bool is_one_line = count > 0 && count < least_shared_cost && result == out.dtype() &&
                     (is_plain || out.is_contiguous() || out.is_contiguous(Order::f));
  Index element_bytes = itemsize(result);
  for (const Input& input : inputs) {
    const NDArray* array = input.array;
    is_one_line =
        is_one_line && array != nullptr && array->dtype() == input.dtype &&
        array->size() == count &&
        ((is_plain && Access::was_made_in_c_order(*array)) || array->strides() == out.strides());
    element_bytes += itemsize(input.dtype);
  }
  if (!is_one_line || count * element_bytes * weight >= least_shared_cost)
    return map_in_tiles(function, inputs, result, out, weight);
  const void* lines[max_inputs];
  for (std::size_t k = 0; k < inputs.size(); ++k) lines[k] = bytes_of(*inputs[k].array);
  function(lines, bytes_of(out), count);
}

/// Converts an input that is read in its own dtype, and must broadcast to `out`.
void copy_input(const Input&, const NDArray& out);

/// The same for an array.
inline void copy_elements(const NDArray& source, const NDArray& out) {
  copy_input({source, source.dtype()}, out);
}

/// Writes the converted number to every element.
inline void fill_elements(const Scalar& number, const NDArray& out) {
  copy_input({number, out.dtype()}, out);
}

/// A copy in `dtype` whose axes lie in memory as the source's do.
NDArray copy_like(const NDArray& source, DType dtype);

}  // namespace ndx::cpu
