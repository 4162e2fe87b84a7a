// Making matrices, and element-wise work on them.
#include "ndx/mpi/matrix.hpp"

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "mpi/matrix/tiles.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"

namespace ndx::mpi {
namespace {

/// Collective. The ranks must agree on what `make` gives.
Matrix agreed(std::string_view operation, const Group& group, FunctionRef<Matrix()> make) {
  const Turn turn(operation);
  std::optional<Matrix> made;
  group.channel().agree(operation,
                        [&] { return Tiles(made.emplace(make())).terms(made->dtype()); });
  return *made;
}

NDArray own_indices(const Tiles& tiles, int axis) {
  const Cycle cycle = tiles.cycle(axis, tiles.group.rank());
  const Index block = tiles.tiling.block;
  const NDArray places = arange(tiles.local_shape()[axis]);
  return (floor_divide(places, block) * cycle.holders + cycle.own) * block + places % block;
}

Matrix with_parts(std::string_view operation, FunctionRef<NDArray()> function,
                  std::initializer_list<const Matrix*> operands) {
  const Matrix& first = **operands.begin();
  return agreed(operation, first.group(), [&] {
    for (const Matrix* other : operands) {
      require_alike(operation, first, *other);
      if (other->shape() != first.shape())
        fail<ShapeError>(operation, "the shapes are ", first.shape(), " and ", other->shape(),
                         "; give matrices of one shape");
    }
    NDArray part = function();
    const Tiles tiles(first);
    if (part.shape() != tiles.local_shape()) {
      fail<ShapeError>(operation, "the function made shape ", part.shape(), " of a local part of ",
                       tiles.local_shape(), "; give one that works element by element");
    }
    return tiles.adopt(operation, std::move(part));
  });
}

}  // namespace

Matrix::Matrix(const Shape& shape, DType dtype, const Group& group, Tiling tiling)
    : Matrix(agreed("Matrix", group, [&] {
        Matrix matrix = Tiles("Matrix", group, shape, tiling).allocate("Matrix", dtype);
        matrix.local().assign(0);
        return matrix;
      })) {}

NDArray Matrix::local_rows() const { return own_indices(Tiles(*this), 0); }
NDArray Matrix::local_columns() const { return own_indices(Tiles(*this), 1); }

Matrix Matrix::astype(DType dtype) const {
  return with_parts("astype", [&] { return local_.astype(dtype); }, {this});
}

Matrix from_function(const Shape& shape,
                     FunctionRef<NDArray(const NDArray&, const NDArray&)> function,
                     const Group& group, Tiling tiling) {
  constexpr std::string_view operation = "from_function";
  return agreed(operation, group, [&] {
    const Tiles tiles(operation, group, shape, tiling);
    NDArray part =
        function(own_indices(tiles, 0).reshape({-1, 1}), own_indices(tiles, 1).reshape({1, -1}));
    if (!broadcasts_to(part.shape(), tiles.local_shape())) {
      fail<ShapeError>(operation, "the function made shape ", part.shape(), " for a local part of ",
                       tiles.local_shape(), "; work element by element on the two indices");
    }
    return tiles.adopt(operation, std::move(part));
  });
}

Matrix map_parts(FunctionRef<NDArray()> function, std::initializer_list<const Matrix*> operands) {
  return with_parts("map", function, operands);
}

#define NDX_DEFINE_OPERATOR(symbol, name)                                           \
  Matrix operator symbol(const Matrix& a, const Matrix& b) {                        \
    return with_parts(#name, [&] { return name(a.local(), b.local()); }, {&a, &b}); \
  }                                                                                 \
  Matrix operator symbol(const Matrix& a, const Scalar& b) {                        \
    return with_parts(#name, [&] { return name(a.local(), b); }, {&a});             \
  }                                                                                 \
  Matrix operator symbol(const Scalar& a, const Matrix& b) {                        \
    return with_parts(#name, [&] { return name(a, b.local()); }, {&b});             \
  }
NDX_DEFINE_OPERATOR(+, add)
NDX_DEFINE_OPERATOR(-, subtract)
NDX_DEFINE_OPERATOR(*, multiply)
NDX_DEFINE_OPERATOR(/, divide)
#undef NDX_DEFINE_OPERATOR

Matrix operator-(const Matrix& a) {
  return with_parts("negative", [&] { return negative(a.local()); }, {&a});
}

}  // namespace ndx::mpi
