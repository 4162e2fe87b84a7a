#include "ops/linalg/matmul.hpp"

#include "array/access.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ndx/products.hpp"
#include "ops/copying.hpp"
#include "ops/repeats.hpp"
#include "primitives/matrices.hpp"

namespace ndx {

using namespace dense;

namespace {

Shape product_shape(std::string_view operation, const NDArray& a, const NDArray& b) {
  if (a.rank() == 0 || b.rank() == 0) {
    fail<ShapeError>(operation, "shapes ", a.shape(), " and ", b.shape(),
                     " include one of rank 0; use * to multiply by a number");
  }
  const Index columns = a.shape()[a.rank() - 1];
  const Index rows = b.shape()[b.rank() - core_rank_of(b)];
  if (columns != rows) {
    fail<ShapeError>(operation, "shapes ", a.shape(), " and ", b.shape(),
                     " do not multiply; the columns of the first, ", columns,
                     ", must equal the rows of the second, ", rows);
  }
  Shape shape;
  if (a.rank() > 2 || b.rank() > 2) {
    for (int back = 3; back <= std::min(a.rank(), b.rank()); ++back) {
      if (a.size(-back) != b.size(-back) && a.size(-back) != 1 && b.size(-back) != 1) {
        fail<ShapeError>(operation, "the batches of shapes ", a.shape(), " and ", b.shape(),
                         " do not broadcast; before the last two axes, sizes must be equal or 1");
      }
    }
    shape = broadcast_shapes(operation, batch_of(a, core_rank_of(a)), batch_of(b, core_rank_of(b)));
  }
  if (a.rank() > 1) shape.push_back(a.shape()[a.rank() - 2]);
  if (b.rank() > 1) shape.push_back(b.shape()[b.rank() - 1]);
  return shape;
}

/// A tiny product takes less time than working out a general shape does.
NDArray allocate_product(std::string_view operation, const NDArray& a, const NDArray& b,
                         DType dtype) {
  if (a.rank() != 2 || b.rank() != 2 || a.shape()[1] != b.shape()[0])
    return allocate(operation, product_shape(operation, a, b), dtype);
  const Index n = b.shape()[1];
  if (a.size() > 0 && a.shape()[1] == n && a.strides()[0] == n && a.strides()[1] == 1)
    return allocate_twin(a, dtype);
  return allocate(operation, {a.shape()[0], n}, dtype);
}

/// `out` has the shape and the dtype of the product.
[[gnu::always_inline]] inline void multiply_into(std::string_view operation, const NDArray& a,
                                                 const NDArray& b, const NDArray& out) {
  if (a.dtype() == b.dtype()) return run({operation, abi::Matmul{}, {&a, &b}, {&out}});
  const NDArray left = distinct_as(a, out.dtype());
  const NDArray right = distinct_as(b, out.dtype());
  run({operation, abi::Matmul{}, {&left, &right}, {&out}});
}

}  // namespace

NDArray dense::multiply_stacks(std::string_view operation, const NDArray& a, const NDArray& b) {
  const DType dtype = a.dtype() == b.dtype() ? a.dtype() : promote_types(a.dtype(), b.dtype());
  NDArray result = allocate_product(operation, a, b, dtype);
  multiply_into(operation, a, b, result);
  return result;
}

NDArray matmul(const NDArray& a, const NDArray& b) { return multiply_stacks("matmul", a, b); }

void matmul(const NDArray& a, const NDArray& b, Destination out) {
  write_output("matmul", out, product_shape("matmul", a, b), promote_types(a.dtype(), b.dtype()),
               [&](const NDArray& result) { multiply_into("matmul", a, b, result); });
}

}  // namespace ndx
