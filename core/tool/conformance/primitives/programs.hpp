// Programs for the cases of map and reduce, and how exact their operations are.
#pragma once

#include "ndx/abi/primitives/elements.hpp"
#include "primitives/operations.hpp"
#include "tool/conformance/primitives/sample.hpp"

namespace ndx::conformance {

/// Whether every backend must give the same number for operands of that dtype.
bool is_exact(Operation, DType);
/// Whether it is one of the roots, powers and transcendental functions.
bool is_mathematical(Operation);
/// Whether it may give either zero when it meets both.
bool picks_between_zeros(Operation);

/// A program with its inputs.
struct Expression {
  /// Adds an input, or the first element as a constant. The source converts it to `dtype`.
  abi::Source add(Sample, DType dtype, bool is_constant = false);
  abi::Program program() const;
  DType result() const { return instructions.back().result; }

  Samples inputs;
  std::vector<abi::Constant> constants;
  std::vector<abi::Instruction> instructions;
};

/// Several exact operations, mostly in the case's dtype, which is that of the result. The inputs
/// broadcast together to the shape.
Expression draw_expression(Case&, const Sizes& shape);

}  // namespace ndx::conformance
