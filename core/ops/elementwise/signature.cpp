#include "ops/elementwise/signature.hpp"

#include "base/message.hpp"
#include "ops/operands.hpp"

namespace ndx {
namespace {

constexpr DType operand_dtype(abi::Rule rule, DType promoted) {
  using abi::Rule;
  switch (rule) {
    case Rule::numeric: return promoted == DType::boolean ? DType::int8 : promoted;
    case Rule::inexact:
    case Rule::phase:
    case Rule::real_test: return inexact_dtype(promoted);
    case Rule::quotient: return is_inexact(promoted) ? promoted : DType::float64;
    case Rule::logical: return DType::boolean;
    default: return promoted;
  }
}

}  // namespace

constinit const std::array<std::array<Signature, dtype_count>, operation_count> signature_table =
    [] {
      std::array<std::array<Signature, dtype_count>, operation_count> table{};
      for (int id = 0; id < operation_count; ++id) {
        const OperationRow& row = operation_table[id];
        for (int promoted = 0; promoted < dtype_count; ++promoted) {
          const DType operands = operand_dtype(row.rule, static_cast<DType>(promoted));
          table[id][promoted] = {operands, result_dtype(row.rule, operands), row.takes(operands)};
        }
      }
      return table;
    }();

void refuse_dtype(std::string_view name, DType promoted) {
  fail<DTypeError>(name, "not defined for ", promoted,
                   promoted == DType::boolean
                       ? "; use the logical functions, or convert with astype"
                   : is_complex(promoted) ? "; take real(), imag() or abs() first"
                                          : "; convert with astype to one integer dtype");
}

}  // namespace ndx
