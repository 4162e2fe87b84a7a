// A program as steps over the ordinary kernels. It runs a block of a line at a time, with the
// values between the steps in registers that stay in the first cache.
#pragma once

#include <optional>
#include <span>

#include "array/blocks.hpp"
#include "cpu/elements/chaining.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cpu {

class LineProgram {
public:
  /// It refers to the arrays.
  LineProgram(const abi::Program&, Arrays inputs);

  /// The arrays, each in its own dtype.
  std::span<const Input> inputs() const { return {inputs_, input_count_}; }
  DType result() const { return result_; }
  int weight() const { return weight_; }

  /// A LineFunction.
  void operator()(const void* const* inputs, void* output, Index count) const;

private:
  static constexpr Index register_bytes = 2048;

  /// Where a value is while a block runs.
  struct Place {
    enum class Kind { constant, input, reg, output } kind;
    DType dtype;
    int index;  // of the constant, input or register
  };
  /// It has a kernel of one kind or the other.
  struct Step {
    kernels::Kernel kernel = nullptr;
    kernels::ChainKernel chain = nullptr;
    std::span<const kernels::Link> links{};
    std::span<const Place> from{};
    Place to{};
  };

  template <class T>
  T* take(Index count) {
    return reinterpret_cast<T*>(memory_.take(count * Index{sizeof(T)}));
  }

  Place add_instruction(const abi::Program&, const abi::Instruction&);
  Place add_chain(const abi::Program&, const Chain&, DType);
  /// The value in the dtype `read`, for the caller to let go of.
  Place fetch(const abi::Program&, const abi::Source&, DType read);
  Place add_step(Step, std::span<const Place> from, DType result);
  /// It lets go of `from`.
  Place converted(Place from, DType);
  void release(Place);
  void make_room_for(DType);
  void spread_constants();

  Scratch memory_;
  Place* places_;  // of each instruction's value
  Step* steps_;
  Place* next_source_;  // room for those of further steps
  kernels::Link* next_link_;
  Input* constants_;
  int* holds_;  // how many uses of each register are still to come
  int* free_registers_;
  Input inputs_[max_inputs];
  std::size_t input_count_;
  int step_count_ = 0;
  int constant_count_ = 0;
  int free_count_ = 0;
  int register_count_ = 0;
  Index block_ = register_bytes;  // in elements
  std::optional<Scratch> constant_memory_;
  std::byte* constant_blocks_ = nullptr;  // a block of copies of each constant
  DType result_;
  int weight_ = 1;
};

}  // namespace ndx::cpu
