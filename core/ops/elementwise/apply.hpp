// Runs one of the listed element-wise operations. `name` stands in errors.
#pragma once

#include <initializer_list>

#include "ops/operands.hpp"
#include "primitives/operations.hpp"

namespace ndx {

/// The result as a new array.
NDArray apply(std::string_view name, Operation, std::initializer_list<Operand>);
/// The out form.
void apply(std::string_view name, Operation, std::initializer_list<Operand>, Destination& out);

}  // namespace ndx
