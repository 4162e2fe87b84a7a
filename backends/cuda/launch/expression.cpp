#include "launch/expression.hpp"

#include <cstring>

namespace ndx::cuda {
namespace {

struct OperationRow {
  std::string_view name;
  std::size_t inputs;
  abi::Rule rule;
};

OperationRow row_of(Operation operation) {
  switch (operation) {
#define NDX_X(id, name, inputs, rule, kinds) \
  case Operation::name: return {#name, inputs, abi::Rule::rule};
    NDX_OPERATIONS(NDX_X, NDX_X)
#undef NDX_X
  }
  throw sdk::Declined("an unknown operation");
}

bool is_math(Operation operation) {
#define NDX_X(id, name, ...) operation == Operation::name ||
  return NDX_MATH_OPERATIONS(NDX_X, NDX_X) false;
#undef NDX_X
}

/// The others compute the half types as float32.
bool takes_halves(Operation operation) {
  return operation == Operation::nextafter || operation == Operation::nan_to_num ||
         operation == Operation::where || operation == Operation::convert ||
         operation == Operation::positive;
}

}  // namespace

std::string_view type_name(DType dtype) {
  static constexpr std::string_view names[] = {
      "boolean", "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",    "uint32",
      "uint64",  "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
  if (static_cast<std::size_t>(dtype) >= std::size(names)) throw sdk::Declined("an unknown dtype");
  return names[static_cast<int>(dtype)];
}

Expression::Expression(const abi::Program& program, Tensors inputs) {
  for (const Tensor& array : inputs) input(array);
  boost::container::small_vector<Value, 8> constants, results;
  for (const abi::Constant& given : std::span(program.constants, program.constant_count))
    constants.push_back(constant(given));
  const auto value_of = [&](const abi::Source& source) -> Value {
    switch (source.origin) {
      case abi::Origin::input: return {source.index, inputs[source.index].dtype};
      case abi::Origin::constant: return constants[source.index];
      case abi::Origin::instruction: return results[source.index];
    }
    throw sdk::Declined("an unknown origin");
  };
  for (const abi::Instruction& next : std::span(program.instructions, program.instruction_count)) {
    Operand operands[3];
    const std::size_t count = row_of(next.operation).inputs;
    for (std::size_t k = 0; k < count; ++k)
      operands[k] = {value_of(next.sources[k]), next.sources[k].dtype};
    results.push_back(add(next.operation, next.result, {operands, count}));
  }
}

Expression::Value Expression::begin_statement(DType dtype) {
  last_ = {last_.number + 1, dtype};
  statements_.append("const auto v", last_.number, " = ");
  return last_;
}

Expression::Value Expression::input(const Tensor& array) {
  begin_statement(array.dtype);
  statements_.append("convert<", type_name(array.dtype), ">(x", inputs_.size(), ");\n");
  inputs_.push_back(array);
  return last_;
}

Expression::Value Expression::constant(const abi::Constant& constant) {
  begin_statement(constant.dtype);
  const std::size_t first = constants_.size();
  statements_.append("from_words<", type_name(constant.dtype), ">(words + ", first, ");\n");
  constants_.resize(first + divide_up(itemsize(constant.dtype), 8));
  std::memcpy(&constants_[first], constant.value, itemsize(constant.dtype));
  return last_;
}

Expression::Value Expression::apply(Operation operation, DType dtype,
                                    std::initializer_list<Value> operands) {
  Operand converted[3];
  std::transform(operands.begin(), operands.end(), converted, [&](Value value) {
    return Operand{value, dtype};
  });
  if (operation == Operation::where) converted[0].dtype = DType::boolean;
  const abi::Rule rule = row_of(operation).rule;
  const DType result = rule == abi::Rule::test || rule == abi::Rule::real_test ? DType::boolean
                       : rule == abi::Rule::magnitude                          ? real_dtype(dtype)
                                                                               : dtype;
  return add(operation, result, {converted, operands.size()});
}

Expression::Value Expression::add(Operation operation, DType result,
                                  std::span<const Operand> operands) {
  const DType dtype = operands.back().dtype;
  begin_statement(result);
  statements_.append("convert<", type_name(result), ">(rounded<", type_name(dtype),
                     ">(op::", row_of(operation).name, "(");
  for (const Operand& operand : operands) {
    statements_.append(takes_halves(operation) ? "convert<" : "operand<", type_name(operand.dtype),
                       ">(v", operand.value.number,
                       &operand == &operands.back() ? "))));\n" : "), ");
  }
  if (is_math(operation) && is_complex(dtype)) header_ = "complex_functions";
  if (is_math(operation) && header_ == nullptr) header_ = "real_functions";
  weight_ += (is_math(operation) ? 8 : 1) * (is_complex(dtype) || dtype == DType::float64 ? 4 : 1);
  return last_;
}

void Expression::write(Text& source) const {
  source.append("#include \"kernels/elements/", header_ != nullptr ? header_ : "arithmetic",
                ".hpp\"\nnamespace ndx::cuda::kernels {\nstruct Formula {\nusing Result = ",
                type_name(last_.dtype), ";\nusing Inputs = InputList<");
  for (std::size_t k = 0; k < inputs_.size(); ++k)
    source.append(k > 0 ? ", " : "", "Input<", k, ", ", type_name(inputs_[k].dtype), ">");
  source.append(">;\nResult operator()(");
  for (std::size_t k = 0; k < inputs_.size(); ++k)
    source.append(k > 0 ? ", " : "", "Stored<", type_name(inputs_[k].dtype), "> x", k);
  source.append(") const {\n", statements_.view(), "return v", last_.number, ";\n}\nWord words[",
                constants_.size() + 1, "];\n};\n}\n");
}

}  // namespace ndx::cuda
