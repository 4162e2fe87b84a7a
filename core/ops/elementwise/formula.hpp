// Builds a program out of several element-wise operations.
#pragma once

#include <initializer_list>
#include <optional>

#include "ops/elementwise/application.hpp"

namespace ndx {

/// It refers to the arrays that it is given. Its value is that of the last operation.
class Formula {
public:
  /// A number, which promotes as one, or what an input or an instruction gives.
  struct Term {
    Term(const Scalar& value) : number(value) {}
    Term(abi::Source value) : source(value) {}

    /// The number, or else an array of no elements in the term's dtype.
    Operand stand_in() const;

    Scalar number = false;
    std::optional<abi::Source> source;
  };

  /// `name` stands in errors.
  explicit Formula(std::string_view name) : name_(name) {}

  /// A ValueError past max_inputs arrays.
  Term read(const Operand&);
  /// The same, converted if it has another dtype.
  Term read_as(const NDArray& array, DType dtype) {
    const Term term = read(array);
    return array.dtype() == dtype ? term : convert(term, dtype);
  }
  /// As ndx::apply.
  Term apply(std::string_view name, Operation, std::span<const Term>);
  Term apply(Operation operation, std::initializer_list<Term> terms) {
    return apply(name_, operation, terms);
  }
  /// As astype.
  Term convert(const Term&, DType);

  abi::Program program() const;
  Arrays inputs() const { return inputs_; }
  Operands operands() const { return operands_; }
  DType result() const { return instructions_.back().result; }

  /// Writes its values to `out`, to which the inputs must broadcast.
  void map_into(const NDArray& out) const;

private:
  Term append(const abi::Instruction&);
  abi::Source append(const abi::Constant&);

  std::string_view name_;
  PooledVector<const NDArray*> inputs_;
  PooledVector<Operand> operands_;
  PooledVector<abi::Constant> constants_;
  PooledVector<abi::Instruction> instructions_;
};

}  // namespace ndx
