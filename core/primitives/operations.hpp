// The table of element-wise operations, from the rows of the ABI.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/elements.hpp"
#include "ndx/abi/operations.hpp"

namespace ndx {

using abi::Operation;

#define NDX_X(...) +1  // NOLINT(bugprone-macro-parentheses)
inline constexpr int operation_count = 0 NDX_OPERATIONS(NDX_X, NDX_X);
#undef NDX_X

struct OperationRow {
  constexpr OperationRow() = default;
  constexpr OperationRow(const char* its_name, int its_inputs, abi::Rule its_rule,
                         std::string_view kinds)
      : name(its_name), inputs(its_inputs), rule(its_rule) {
    for (int i = 0; i < dtype_count; ++i) {
      const auto dtype = static_cast<DType>(i);
      const char kind = is_complex(dtype)    ? 'c'
                        : is_floating(dtype) ? 'f'
                        : is_integer(dtype)  ? 'i'
                                             : 'b';
      if (kinds.find(kind) != std::string_view::npos) dtypes |= 1U << i;
    }
  }

  /// Whether its operands may have the dtype.
  constexpr bool takes(DType dtype) const {
    return ((dtypes >> static_cast<int>(dtype)) & 1U) != 0;
  }

  const char* name = nullptr;
  int inputs = 0;
  abi::Rule rule = abi::Rule::same;
  unsigned dtypes = 0;
};

/// By id.
inline constexpr auto operation_table = [] {
  std::array<OperationRow, operation_count> rows;
#define NDX_X(id, name, inputs, rule, kinds) rows.at(id) = {#name, inputs, abi::Rule::rule, kinds};
  NDX_OPERATIONS(NDX_X, NDX_X)
#undef NDX_X
  return rows;
}();

constexpr const OperationRow& row_of(Operation operation) {
  return operation_table[static_cast<int>(operation)];
}

/// Those that its operation takes.
template <class Instruction>
constexpr auto sources_of(Instruction& instruction) {
  return std::span(instruction.sources, row_of(instruction.operation).inputs);
}

/// The dtype of an operation's own result, for operands of this one.
constexpr DType result_dtype(abi::Rule rule, DType operands) {
  switch (rule) {
    case abi::Rule::magnitude:
    case abi::Rule::phase: return real_dtype(operands);
    case abi::Rule::test:
    case abi::Rule::real_test: return DType::boolean;
    default: return operands;
  }
}

}  // namespace ndx
