#include "cpu/kernels/operations.hpp"

#include <array>

#include "base/elements.hpp"

namespace ndx::kernels {

Kernel find_kernel(Operation operation, DType dtype) {
  static const auto table = [] {
    std::array<std::array<Kernel, dtype_count>, operation_count> kernels{};
    for (const auto group : {arithmetic_kernel, order_kernel, logic_kernel, math_kernel}) {
      for (std::size_t row = 0; row < kernels.size(); ++row) {
        for (int column = 0; column < dtype_count; ++column) {
          const Kernel kernel = group(static_cast<Operation>(row), static_cast<DType>(column));
          if (kernel != nullptr) kernels[row][column] = kernel;
        }
      }
    }
    return kernels;
  }();
  return table[static_cast<int>(operation)][static_cast<int>(dtype)];
}

}  // namespace ndx::kernels
