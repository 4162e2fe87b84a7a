/// \file
/// The primitives that work element by element. To convert is to do as NDArray::astype does.
#pragma once

#include "ndx/abi/operations.hpp"
#include "ndx/abi/primitives.hpp"

namespace ndx::abi {

/// Converts the only input, which broadcasts as in NumPy, into the only output.
struct CopyElements {
  const Constant* value;  ///< if not null there is no input, and this fills the output
};

/// Where a value comes from.
enum class Origin : std::int32_t { input, constant, instruction };

/// An operand of an instruction.
struct Source {
  Origin origin;       ///< the task's inputs, or one of the program's lists
  std::int32_t index;  ///< in that list
  DType dtype;         ///< to which the value is converted first
};

/// One operation on earlier values.
struct Instruction {
  Operation operation;  ///< which says how many of the sources count
  DType result;         ///< to which the operation's own result is converted
  Source sources[3];    ///< of a kind that the operation takes
};

/// A formula for one element, from one element of each of up to 16 inputs. Its value is that of
/// the last instruction.
struct Program {
  const Constant* constants;        ///< its numbers
  const Instruction* instructions;  ///< in an order in which they can run
  std::int32_t constant_count;      ///< the length of `constants`
  std::int32_t instruction_count;   ///< the length of `instructions`
};

/// Converts the program's values into the only output, to which the inputs broadcast.
struct Map {
  Program program;  ///< of at least one instruction
};

}  // namespace ndx::abi
