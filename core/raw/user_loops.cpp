// The checked, type-erased halves of TypedView and vectorize.
#include "array/residence.hpp"
#include "base/message.hpp"
#include "cpu/iterate/map.hpp"
#include "dispatch/touch.hpp"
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
  cpu::Input inputs[max_inputs];
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& operand = operands.begin()[k];
    const DType wanted = parameters.begin()[k];
    const DType given = dtype_of_operand(operand);
    // An integer number has no sign of its own; checked_constant checks that its value fits.
    const bool is_integer_number = operand.array() == nullptr && is_integer(given);
    if (!(is_integer_number && is_integer(wanted)) &&
        !can_cast(given, wanted, Casting::same_kind)) {
      fail<DTypeError>(operation, "operand ", k, " is ", given, " but the function takes ", wanted,
                       "; change the parameter's type, or convert on purpose with astype");
    }
    inputs[k] =
        operand.array() != nullptr
            ? cpu::Input(*operand.array(), wanted)
            : cpu::Input(checked_constant(operation, operand.number(), wanted), wanted, wanted);
  }
  if (out != nullptr) require_broadcast_output(operation, operands, result, *out);
  NDArray target = out != nullptr ? **out : result_for(operation, operands, result);

  // The function runs on the host, on copies of what lies elsewhere or would be overwritten.
  std::vector<NDArray> copies;
  for (cpu::Input& input : std::span(inputs, operands.size())) {
    const NDArray* array = input.array;
    if (array != nullptr) touch(operation, *array, Use::read);
    if (array == nullptr ||
        (is_on_host(*array) && (is_in_place(*array, target) || !may_overlap(*array, target))))
      continue;
    if (out == nullptr && !is_on_host(*array)) place(target, residence_of(*array).device);
    copies.reserve(operands.size());
    input.array = &copies.emplace_back(is_on_host(*array) ? cpu::copy_like(*array, array->dtype())
                                                          : array->to_host());
    host_bytes(operation, copies.back());
  }
  touch(operation, target, Use::write);
  const bool is_direct = is_on_host(placed(target));
  const NDArray written =
      is_direct ? target
                : allocate_like(operation, target.shape(), target.dtype(), target.strides());
  // The function's cost is unknown; a few additions is a guess that errs little either way.
  cpu::map_elements(loop, {inputs, operands.size()}, result, written, options.parallel ? 4 : 0);
  if (!is_direct) copy_into(written, target);
  return target;
}

}  // namespace ndx
