#include "ops/elementwise/apply.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "array/access.hpp"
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

/// The integer operands of a float function become floats one by one, so int8 with uint8 gives
/// float16 although together they would be int16.
DType promoted_for(Rule rule, Operands operands) {
  const DType promoted = promote_operands(operands);
  if (rule != Rule::inexact || !is_integer(promoted)) return promoted;
  DType smallest = DType::float16;
  for (const Operand& operand : operands) {
    smallest =
        promote_types(smallest, operand.array() != nullptr ? operand.array()->dtype() : promoted);
  }
  return smallest;
}

Signature where_signature(const Operand& a, const Operand& b) {
  const Operand choices[] = {a, b};
  const DType dtype = promote_operands(choices);
  return {kernels::where_kernel(dtype), dtype};
}

/// Whether the operand is a finite number that became infinite as an input of that dtype.
bool has_overflowed(const Input& input, const Operand& operand, DType dtype) {
  if (operand.array() != nullptr || !is_inexact(dtype) || dtype == DType::float64) return false;
  if (input.dtype == DType::float32) {
    float value;
    std::memcpy(&value, input.constant, sizeof value);
    if (!std::isinf(value)) return false;
  }
  return !number_fits(operand.number(), dtype);
}

/// Whether the operands are a few floats laid out alike, and the result will be so too. Planning
/// such a call would take longer than the work.
[[gnu::always_inline]] inline bool is_small_and_plain(Operation operation, Operands operands) {
  const NDArray* first = operands[0].array();
  if (first == nullptr || first->size() > 256 || first->dtype() < DType::float32) return false;
  for (const Operand& operand : operands.subspan(1)) {
    const NDArray* array = operand.array();
    if (array == nullptr || array->dtype() != first->dtype() || array->shape() != first->shape() ||
        array->strides() != first->strides())
      return false;
  }
  return rules[static_cast<int>(operation)] <= Rule::quotient && first->is_contiguous();
}

/// The kernel for such a call, or else null.
[[gnu::always_inline]] inline kernels::Kernel plain_kernel(Operation operation, Operands operands) {
  if (!is_small_and_plain(operation, operands)) return nullptr;
  return kernels::find_kernel(operation, operands[0].array()->dtype());
}

/// Whether the output of such a call is laid out as each operand is, and is that one or apart.
bool is_plain_output(Operands operands, const NDArray& out) {
  const NDArray& first = *operands[0].array();
  if (out.dtype() != first.dtype() || out.shape() != first.shape() ||
      out.strides() != first.strides())
    return false;
  return std::ranges::all_of(operands, [&](const Operand& x) {
    return bytes_of(*x.array()) == bytes_of(out) || !may_overlap(*x.array(), out);
  });
}

[[gnu::always_inline]] inline void run_plainly(kernels::Kernel kernel, Operands operands,
                                               const NDArray& out) {
  const void* lines[3];
  for (std::size_t k = 0; k < operands.size(); ++k) lines[k] = bytes_of(*operands[k].array());
  kernel(lines, bytes_of(out), out.size());
}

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
  weight = operation >= Operation::sqrt ? 4 : 1;
}

Signature::Signature(kernels::Kernel of_dtype, DType dtype)
    : kernel(of_dtype), operands(dtype), read(dtype), written(dtype), result(dtype), weight(1) {}

Call::Call(std::string_view name, Operation operation, Operands given)
    : Signature(name, operation, promoted_for(rules[static_cast<int>(operation)], given)),
      count(given.size()) {
  bool overflows = false;
  for (std::size_t k = 0; k < count; ++k) {
    inputs[k] = input_of(name, given[k], operands, read);
    overflows = overflows || has_overflowed(inputs[k], given[k], operands);
  }
  // float16 / 70000 is not 0: the work is done in double precision, and only its result is rounded.
  // nextafter takes no more than a direction from the number.
  if (!overflows || operation == Operation::nextafter) return;
  const DType narrow_result = result;
  Signature::operator=({name, operation, promote_types(operands, DType::float64)});
  result = narrow_result;
  for (std::size_t k = 0; k < count; ++k) inputs[k] = input_of(name, given[k], operands, read);
}

Call::Call(const Operand& condition, const Operand& a, const Operand& b)
    : Signature(where_signature(a, b)), count(3) {
  inputs[0] = input_of("where", condition, DType::boolean, DType::boolean);
  inputs[1] = input_of("where", a, result, result);
  inputs[2] = input_of("where", b, result, result);
}

NDArray Call::run(std::string_view name, Operands given) const {
  NDArray out = result_for(name, given, result);
  map_elements(kernel, {inputs, count}, written, out, weight);
  return out;
}

void Call::run(std::string_view name, Operands given, Destination& out) const {
  require_broadcast_output(name, given, result, out);
  // A narrow result is rounded as such even on its way to a wider output.
  if (written != result && out->dtype() != result) return copy_elements(run(name, given), out);
  map_elements(kernel, {inputs, count}, written, out, weight);
}

NDArray apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands) {
  const kernels::Kernel kernel = plain_kernel(operation, operands);
  NDArray out = kernel != nullptr ? allocate_twin(*operands.begin()->array())
                                  : Call(name, operation, operands).run(name, operands);
  if (kernel != nullptr) run_plainly(kernel, operands, out);
  return out;
}

void apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands,
           Destination& out) {
  const kernels::Kernel kernel = plain_kernel(operation, operands);
  if (kernel == nullptr || !is_plain_output(operands, out))
    return Call(name, operation, operands).run(name, operands, out);
  require_writable(name, out);
  run_plainly(kernel, operands, out);
}

#define NDX_DEFINE_1(name)                                                      \
  NDArray name(const NDArray& x) { return apply(#name, Operation::name, {x}); } \
  void name(const NDArray& x, Destination out) { apply(#name, Operation::name, {x}, out); }
#define NDX_DEFINE_2(name)                                         \
  NDArray name(const Operand& a, const Operand& b) {               \
    return apply(#name, Operation::name, {a, b});                  \
  }                                                                \
  void name(const Operand& a, const Operand& b, Destination out) { \
    apply(#name, Operation::name, {a, b}, out);                    \
  }
#define NDX_DEFINE(name, inputs, rule) NDX_DEFINE_##inputs(name)
#define NDX_SKIP(name, inputs, rule)
NDX_OPERATIONS(NDX_DEFINE, NDX_SKIP)

}  // namespace ndx
