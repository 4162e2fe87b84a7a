#include "ops/elementwise/apply.hpp"

#include "dispatch/run.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ops/elementwise/application.hpp"

namespace ndx {

namespace {

/// With the count known, the loops over the operands unroll.
template <std::size_t count>
NDArray apply_to(std::string_view name, Operation operation, const Operand* first) {
  const Operands operands(first, count);
  const Application application(name, operation, operands);
  NDArray out = result_for(name, operands, application.result());
  run({name, abi::Map{application.program()}, application.inputs(), {&out}});
  return out;
}

}  // namespace

NDArray apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands) {
  switch (operands.size()) {
    case 1: return apply_to<1>(name, operation, operands.begin());
    case 2: return apply_to<2>(name, operation, operands.begin());
    default: return apply_to<3>(name, operation, operands.begin());
  }
}

void apply(std::string_view name, Operation operation, std::initializer_list<Operand> operands,
           Destination& out) {
  const Application application(name, operation, operands);
  require_broadcast_output(name, operands, application.result(), out);
  run({name, abi::Map{application.program()}, application.inputs(), {&*out}});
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
#define NDX_DEFINE(id, name, inputs, ...) NDX_DEFINE_##inputs(name)
#define NDX_SKIP(...)
NDX_OPERATIONS(NDX_DEFINE, NDX_SKIP)

}  // namespace ndx
