// A trace, resolved for the dtypes of one call into steps over the ordinary kernels. It runs a
// block of a line at a time, with the values between the steps in registers that stay in the first
// cache.
#pragma once

#include <optional>
#include <span>

#include "array/blocks.hpp"
#include "ops/elementwise/apply.hpp"
#include "ops/elementwise/trace.hpp"

namespace ndx {

class LineProgram {
public:
  /// It refers to both arguments. Throws what the operations would, run one by one, for these
  /// dtypes.
  LineProgram(const Trace&, Operands arguments);

  /// The arrays that it reads, each in its own dtype, and the same as operands.
  std::span<const Input> inputs() const { return {inputs_, input_count_}; }
  Operands operands() const { return {operands_, input_count_}; }
  DType result() const { return result_; }
  int weight() const { return weight_; }
  /// Whether some elements can make it throw.
  bool may_throw() const { return may_throw_; }

  /// A LineFunction.
  void operator()(const void* const* inputs, void* output, Index count) const;

private:
  static constexpr Index register_bytes = 2048;

  /// Where a value is while a block runs.
  struct Place {
    enum class Kind { number, constant, input, reg, output } kind;
    DType dtype;
    int index;  // of the constant, input or register; for a number, of its value in the trace
  };
  struct Step {
    kernels::Kernel kernel;  // null for a step that calls `eager` on each block
    NDArray (*eager)(Operands);
    Place from[3];
    std::size_t count;
    Place to;
  };

  template <class T>
  T* take(std::size_t count) {
    return reinterpret_cast<T*>(memory_.take(static_cast<Index>(count * sizeof(T))));
  }

  Place place_value(int value);
  Place place_operand(int value, const Operand&);
  Place place_operation(int value);
  Place add_call(const Call&, const Place* operands);
  Place add_constant(const Input&);
  Place add_step(Step, DType result);
  Place converted(Place, DType);
  void spread_constants();
  void make_room_for(DType);
  void release(Place);
  Operand stand_in(Place) const;
  void run_eagerly(const Step&, const void* const* from, void* to, Index count) const;

  const Trace& trace_;
  Operands arguments_;
  Scratch memory_;
  Place* places_;    // of each value of the trace
  Scalar* numbers_;  // likewise, for those that are numbers
  Step* steps_;
  Input* constants_;
  int* free_registers_;
  Operand* operands_;
  Input inputs_[max_inputs];
  std::size_t input_count_ = 0;
  int step_count_ = 0;
  int constant_count_ = 0;
  int free_count_ = 0;
  int register_count_ = 0;
  Index block_ = register_bytes;  // in elements
  std::optional<Scratch> constant_memory_;
  std::byte* constant_blocks_ = nullptr;  // a block of copies of each constant
  DType result_;
  int weight_ = 1;
  bool may_throw_ = false;
};

}  // namespace ndx
