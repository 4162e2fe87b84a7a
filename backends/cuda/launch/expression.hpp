// A formula for one element, written as the class that kernels/formula.hpp describes. Its constants
// are arguments of the kernel, so that other values need no other kernel.
#pragma once

#include <cstring>

#include "launch/tensor.hpp"
#include "launch/text.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx::cuda {

using abi::Operation;
using Words = boost::container::small_vector<std::uint64_t, 32>;

/// The name of a dtype's elements in kernels.
std::string_view type_name(DType dtype);

/// Its value is the one that was made last.
class Expression {
public:
  struct Value {
    int number;
    DType dtype;
  };

  Expression() = default;
  explicit Expression(const Tensor& elements) { input(elements); }
  /// With no instructions, the only input's elements. Declines an unknown operation.
  Expression(const abi::Program& program, Tensors inputs);

  Value input(const Tensor& array);
  Value constant(const abi::Constant& constant);
  template <class T>
  Value number(T value) {
    abi::Constant held{dtype_of<T>, {}};
    std::memcpy(held.value, &value, sizeof value);
    return constant(held);
  }
  /// The operands are converted to `dtype` first, but for the condition of `where`.
  Value apply(Operation operation, DType dtype, std::initializer_list<Value> operands);

  Value value() const { return last_; }
  Tensors inputs() const { return {inputs_.data(), inputs_.size()}; }
  const Words& constants() const { return constants_; }
  /// Whether it is long enough that a thread should compute only a few elements.
  bool is_heavy() const { return weight_ > 24; }

  /// Appends the class `Formula` and the headers that it needs.
  void write(Text& source) const;

private:
  struct Operand {
    Value value;
    DType dtype;
  };
  Value begin_statement(DType dtype);
  Value add(Operation operation, DType result, std::span<const Operand> operands);

  boost::container::small_vector<Tensor, 3> inputs_;
  Words constants_;
  Text statements_;
  Value last_{-1, DType::boolean};
  int weight_ = 0;
  const char* header_ = nullptr;  // of the most that it needs beyond arithmetic
};

}  // namespace ndx::cuda
