// Element-wise steps for the core's form of other primitives, which cannot call the front end. The
// inputs broadcast to the output, and are apart from it or in place.
#pragma once

#include <initializer_list>
#include <utility>

#include "cpu/elements/kernel_choice.hpp"
#include "cpu/iterate/map.hpp"

namespace ndx::cpu {

/// One operation on inputs that are read in one dtype, which is no half type.
inline void apply_kernel(Operation operation, std::initializer_list<Input> inputs,
                         const NDArray& out) {
  const KernelChoice choice = choose_kernel(operation, inputs.begin()->dtype);
  map_elements(choice.kernel, {inputs.begin(), inputs.size()}, choice.writes, out, choice.weight);
}

/// Writes `function` of one element of each array. It takes and gives T, to and from which they
/// are converted.
template <class T, class Function, std::same_as<NDArray>... Sources>
void transform(const NDArray& out, Function function, const Sources&... arrays) {
  const Input inputs[] = {{arrays, dtype_of<T>}...};
  const auto loop = [&]<std::size_t... k>(std::index_sequence<k...>) {
    return [&](const void* const* lines, void* output, Index count) {
      const T* const from[] = {static_cast<const T*>(lines[k])...};
#pragma omp simd
      for (Index i = 0; i < count; ++i) static_cast<T*>(output)[i] = function(from[k][i]...);
    };
  }
  (std::index_sequence_for<Sources...>());
  map_elements(loop, inputs, dtype_of<T>, out);
}

}  // namespace ndx::cpu
