#include "ops/apply.hpp"

#include "base/elements.hpp"
#include "base/message.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"

namespace ndx {
namespace {

using kernels::Operation;
using kernels::Rule;

#define NDX_RULE(name, inputs, rule) Rule::rule,
constexpr Rule rules[] = {NDX_OPERATIONS(NDX_RULE, NDX_RULE)};

DType operand_dtype(Rule rule, DType promoted) {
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

DType result_dtype(Rule rule, DType operands) {
  switch (rule) {
    case Rule::magnitude:
    case Rule::phase: return real_dtype(operands);
    case Rule::test:
    case Rule::real_test: return DType::boolean;
    default: return operands;
  }
}

/// A call whose arguments have been checked, all but the output.
class Call {
public:
  Call(std::string_view name, Operation operation, Operands operands)
      : signature(name, operation, promoted_for(operation, operands)), count_(operands.size()) {
    for (std::size_t k = 0; k < count_; ++k) {
      inputs_[k] = input_of(name, operands[k], signature.operands, signature.read);
    }
  }

  void run(const NDArray& out) const {
    map_elements(signature.kernel, {inputs_, count_}, signature.written, out, signature.weight);
  }

  const Signature signature;

private:
  /// The integer operands of a float function become floats one by one, so int8 with uint8 gives
  /// float16 although together they would be int16.
  static DType promoted_for(Operation operation, Operands operands) {
    const DType promoted = promote_operands(operands);
    if (rules[static_cast<int>(operation)] != Rule::inexact || !is_integer(promoted))
      return promoted;
    DType smallest = DType::float16;
    for (const Operand& operand : operands) {
      smallest =
          promote_types(smallest, operand.array() != nullptr ? operand.array()->dtype() : promoted);
    }
    return smallest;
  }

  Input inputs_[3];
  std::size_t count_;
};

}  // namespace

Signature::Signature(std::string_view name, Operation operation, DType promoted) {
  const Rule rule = rules[static_cast<int>(operation)];
  operands = operand_dtype(rule, promoted);
  read = operands;
  kernel = kernels::find_kernel(operation, read);
  if (kernel == nullptr) {
    read = working_dtype(operands);
    kernel = kernels::find_kernel(operation, read);
  }
  if (kernel == nullptr) {
    fail<DTypeError>(name, "not defined for ", promoted,
                     promoted == DType::boolean
                         ? "; use the logical functions, or convert with astype"
                     : is_complex(promoted) ? "; take real(), imag() or abs() first"
                                            : "; convert with astype to one integer dtype");
  }
  written = result_dtype(rule, read);
  result = result_dtype(rule, operands);
  weight = operation >= Operation::sqrt ? 8 : 1;
}

NDArray apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands) {
  const Call call(name, operation, operands);
  NDArray result = result_for(name, operands, call.signature.result);
  call.run(result);
  return result;
}

void apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands,
           const NDArray& out) {
  const Call call(name, operation, operands);
  require_broadcast_output(name, operands, call.signature.result, out);
  if (call.signature.written != call.signature.result && out.dtype() != call.signature.result) {
    // A half result is rounded as such even on its way to a wider output.
    return copy_elements(apply(name, operation, operands), out);
  }
  call.run(out);
}

#define NDX_DEFINE_1(name)                                                      \
  NDArray name(const NDArray& x) { return apply(#name, Operation::name, {x}); } \
  void name(const NDArray& x, const NDArray& out) { apply(#name, Operation::name, {x}, out); }
#define NDX_DEFINE_2(name)                                            \
  NDArray name(const Operand& a, const Operand& b) {                  \
    return apply(#name, Operation::name, {a, b});                     \
  }                                                                   \
  void name(const Operand& a, const Operand& b, const NDArray& out) { \
    apply(#name, Operation::name, {a, b}, out);                       \
  }
#define NDX_DEFINE(name, inputs, rule) NDX_DEFINE_##inputs(name)
#define NDX_SKIP(name, inputs, rule)
NDX_OPERATIONS(NDX_DEFINE, NDX_SKIP)

}  // namespace ndx
