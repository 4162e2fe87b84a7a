#include "ops/copying.hpp"

#include "array/access.hpp"
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/elements.hpp"

namespace ndx {

void copy_into(const NDArray& source, const NDArray& out) {
  run({"copy", abi::CopyElements{}, {&source}, {&out}});
}

void fill_with(const Scalar& number, const NDArray& out) {
  const abi::Constant value = constant_of(number, out.dtype());
  run({"fill", abi::CopyElements{&value}, {}, {&out}});
}

NDArray copy_as(const NDArray& source, DType dtype) {
  NDArray copy = allocate_like("copy", source.shape(), dtype, source.strides());
  copy_into(source, copy);
  return copy;
}

void write_output(std::string_view operation, Destination& out, const Shape& shape, DType dtype,
                  FunctionRef<void(const NDArray&)> write) {
  require_output(operation, out, shape, dtype);
  if (out->dtype() == dtype) return write(out);
  const NDArray result = allocate_like(operation, shape, dtype, out->strides());
  write(result);
  copy_into(result, out);
}

void deliver_exactly(std::string_view operation, const NDArray& result, Destination& out) {
  require_output(operation, out, result.shape(), result.dtype());
  copy_into(result, out);
}

}  // namespace ndx
