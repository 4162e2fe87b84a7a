// The checked, type-erased halves of TypedView and vectorize.
#include "array/access.hpp"
#include "array/buffer.hpp"
#include "base/message.hpp"
#include "ndx/typed_view.hpp"
#include "ndx/vectorize.hpp"
#include "ops/operands.hpp"

namespace ndx {

void detail::check_typed_view(Destination array, DType dtype, int rank, bool writing) {
  if (dtype != array->dtype()) {
    fail<DTypeError>("TypedView", "asked for ", dtype, " but the array holds ", array->dtype(),
                     "; name the matching C++ type, or convert with astype");
  }
  if (rank != any_rank && rank != array->rank()) {
    fail<ShapeError>("TypedView", "asked for rank ", rank, " but the shape is ", array->shape(),
                     "; name rank ", array->rank(), ", or reshape");
  }
  if (writing && !array->is_writable()) {
    fail<ValueError>("TypedView", "the array of shape ", array->shape(),
                     " is read-only; view it as const elements, or write to a copy()");
  }
  if (writing && array.is_unnamed_copy() && !has_new_values(array)) {
    fail<ValueError>("TypedView", "the array of shape ", array->shape(),
                     " lies in an unnamed copy, as a[...], take and ravel make, so a write would "
                     "be lost; view it as const elements, or give the copy a name");
  }
}

NDArray detail::map_lines(LineLoop loop, std::initializer_list<Operand> operands,
                          std::initializer_list<DType> parameters, DType result, Destination* out,
                          VectorizeOptions options) {
  constexpr std::string_view operation = "vectorize";
  Input inputs[max_inputs];
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& operand = operands.begin()[k];
    const DType wanted = parameters.begin()[k];
    const DType given =
        operand.array() != nullptr ? operand.array()->dtype() : operand.number().dtype();
    // An integer number has no sign of its own; input_of checks that its value fits.
    const bool is_integer_number = operand.array() == nullptr && is_integer(given);
    if (!(is_integer_number && is_integer(wanted)) &&
        !can_cast(given, wanted, Casting::same_kind)) {
      fail<DTypeError>(operation, "operand ", k, " is ", given, " but the function takes ", wanted,
                       "; change the parameter's type, or convert on purpose with astype");
    }
    inputs[k] = input_of(operation, operand, wanted, wanted);
  }
  if (out != nullptr) require_broadcast_output(operation, operands, result, *out);
  NDArray target = out != nullptr ? **out : result_for(operation, operands, result);
  // The function's cost is unknown; a few additions is a guess that errs little either way.
  map_elements(loop, {inputs, operands.size()}, result, target, options.parallel ? 4 : 0);
  return target;
}

}  // namespace ndx
