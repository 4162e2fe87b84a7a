// The derivative of each element-wise operation.
#pragma once

#include <optional>
#include <string_view>

#include "base/function_ref.hpp"
#include "ndx/ndarray.hpp"
#include "primitives/operations.hpp"

namespace ndx::gradients {

/// The operation y = f(a, b, c), when the gradient by operand `k` is wanted.
struct Point {
  NDArray a() const { return array(0); }
  NDArray b() const { return array(1); }
  NDArray c() const { return array(2); }
  NDArray y() const { return array(3); }
  /// Operand k, and the other of two.
  /// \{
  NDArray own() const { return array(k); }
  NDArray other() const { return array(1 - k); }
  /// \}

  const NDArray& g;  ///< the gradient by y
  int k;
  DType dtype;  ///< of the operands
  FunctionRef<NDArray(int)> array;
  /// An operand's value, if it is a constant.
  FunctionRef<std::optional<Scalar>(int)> number;
};

struct Derivative {
  Operation operation;
  /// For each operand, the letters of the values that its gradient reads; "0" if that is always 0.
  std::string_view reads[3];
  NDArray (*gradient)(const Point&);
};

/// For an operation that can give floats.
const Derivative& derivative_of(Operation);

}  // namespace ndx::gradients
