#include "base/message.hpp"
#include "ndx/products.hpp"
#include "ndx/tensors.hpp"

namespace ndx {

NDArray bilinear_products(const NDArray& tensor, const NDArray& x) {
  const Index n = x.size();
  if (tensor.rank() != 3 || tensor.size(1) != n || tensor.size(2) != n ||
      (x.shape() != Shape{n} && x.shape() != Shape{n, 1})) {
    fail<ShapeError>("bilinear_products", "shapes ", tensor.shape(), " and ", x.shape(),
                     " do not go together; give (k, n, n) with (n,) or (n, 1)");
  }
  return matmul(matmul(tensor, x.reshape_view({n})), x);
}

}  // namespace ndx
