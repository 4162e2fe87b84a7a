// Takes a gradient back through the program of a map or a reduction, an instruction at a time.
#pragma once

#include <vector>

#include "gradients/step.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::gradients {

class KeptProgram {
public:
  /// It has at least one instruction. `has_output` says whether the task's output holds its values
  /// unconverted, and `needs_value` whether the caller asks for those.
  KeptProgram(const abi::Program&, Inputs followed, bool has_output, bool needs_value);

  /// What must be saved.
  /// \{
  Inputs inputs_read() const { return inputs_read_; }
  bool reads_output() const { return reads_output_; }
  /// \}

  /// Whether its values have a gradient by anything.
  bool is_followed() const { return instructions_.back().is_followed; }
  DType dtype() const { return instructions_.back().result; }

  /// One pass backward. It works out again the values that were never stored.
  class Pass {
  public:
    Pass(const KeptProgram&, const Step&);

    /// The program's.
    NDArray value() { return value_of(values_.size() - 1); }
    void pull(const NDArray& gradient);

  private:
    NDArray value_of(std::size_t instruction);
    NDArray source_of(const abi::Source&);

    const KeptProgram& program_;
    const Step& step_;
    PooledVector<std::optional<NDArray>> values_;
  };

private:
  struct Instruction : abi::Instruction {
    bool is_followed = false;
    bool is_read = false;
    /// Bit k is set if a gradient goes on to source k.
    std::uint8_t pulls = 0;
  };

  void mark_read(const abi::Source&);

  std::vector<Instruction> instructions_;
  std::vector<abi::Constant> constants_;
  Inputs inputs_read_ = 0;
  bool reads_output_ = false;
};

}  // namespace ndx::gradients
