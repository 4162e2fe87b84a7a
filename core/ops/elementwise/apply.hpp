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

/// Whether a power is a square in the base's dtype, which a product gives exactly and far sooner.
bool is_squaring(const Operand& base, const Operand& exponent);

/// A bound of clip. One beyond an integer dtype clips nothing, so the dtype's own limit stands in.
Operand bound_for(const Operand& x, const Operand& bound, bool is_low);

}  // namespace ndx
