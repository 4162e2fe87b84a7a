#include "linalg/matrices.hpp"

#include <limits>

#include "primitives/elements.hpp"
#include "primitives/iota.hpp"
#include "primitives/reduce.hpp"

namespace ndx::cuda {
namespace {

void require_within(Gpu& gpu, Expression sizes, double least, double most, bool allows_zero) {
  const auto size = sizes.value();
  const auto raised =
      sizes.apply(Operation::clip, DType::float64, {size, sizes.number(least), sizes.number(most)});
  const auto is_outside = sizes.apply(Operation::not_equal, DType::float64, {raised, size});
  if (allows_zero) sizes.apply(Operation::logical_and, DType::boolean, {is_outside, size});
  if (is_any_true(gpu, sizes)) throw sdk::Declined("it has singular, extreme or bad values");
}

Expression magnitudes(const Tensor& array) {
  Expression sizes(array);
  sizes.apply(Operation::abs, array.dtype, {sizes.value()});
  return sizes;
}

}  // namespace

DType factoring_dtype(const Tensor& matrices) {
  if (std::max(matrices.length(-2), matrices.length(-1)) <= most_single_terms)
    return matrices.dtype;
  return is_complex(matrices.dtype) ? DType::complex128 : DType::float64;
}

Sizes batch_shape(const Tensor& matrices, std::initializer_list<Int> more) {
  Sizes shape(matrices.shape.begin(), matrices.shape.end() - 2);
  shape.insert(shape.end(), more);
  return shape;
}

Int batch_size(const Tensor& matrices) { return product_of(all_of(batch_shape(matrices))); }

Address item(const Tensor& batch, Int i, int item_rank) {
  Int offset = 0;
  for (int axis = batch.rank() - item_rank - 1; axis >= 0; i /= batch.shape[axis--])
    offset += i % batch.shape[axis] * batch.strides[axis];
  return {batch.data + offset * itemsize(batch.dtype)};
}

Tensor item_addresses(Gpu& gpu, const Tensor& matrices, const Sizes& batch) {
  const Int step = matrices.bytes() / batch_size(matrices);
  return contiguous(gpu,
                    counting(gpu, batch_shape(matrices), std::bit_cast<Int>(matrices.data), step)
                        .broadcast_to(batch));
}

Tensor new_matrices(Gpu& gpu, DType dtype, Sizes shape) {
  std::swap(shape.end()[-2], shape.end()[-1]);
  return Tensor(gpu, dtype, std::move(shape)).transposed();
}

Tensor packed(Gpu& gpu, const Tensor& matrices) {
  Tensor result = new_matrices(gpu, matrices.dtype, matrices.shape);
  copy(gpu, matrices, result);
  return result;
}

Expression triangle(Gpu& gpu, const Tensor& matrices, abi::Uplo uplo, OnDiagonal diagonal) {
  const DType dtype = matrices.dtype;
  Expression result(matrices);
  auto element = result.value();
  auto row = result.input(counting(gpu, {matrices.length(-2), 1}));
  auto column = result.input(counting(gpu, {matrices.length(-1)}));
  if (diagonal != OnDiagonal::elements) {
    const auto other = diagonal == OnDiagonal::ones
                           ? result.number(1)
                           : result.apply(Operation::convert, real_dtype(dtype), {element});
    element =
        result.apply(Operation::where, dtype,
                     {result.apply(Operation::equal, DType::int64, {row, column}), other, element});
  }
  if (uplo == abi::Uplo::upper) std::swap(row, column);
  result.apply(
      Operation::where, dtype,
      {result.apply(Operation::less, DType::int64, {row, column}), result.number(0), element});
  return result;
}

Expression permutation(Gpu& gpu, const Tensor& columns, Int width) {
  Expression result;
  result.apply(Operation::equal, DType::int64,
               {result.input(columns.with_axis(-1)), result.input(counting(gpu, {width}))});
  return result;
}

void require_ordinary(Gpu& gpu, const Tensor& matrices) {
  const DType real = real_dtype(matrices.dtype);
  const Tensor largest = reduced(gpu, abi::Reduction::max, magnitudes(matrices),
                                 AxisSet{3} << (matrices.rank() - 2), real);
  const double most = real == DType::float32 ? 0x1p48 : 0x1p480;
  require_within(gpu, Expression(largest), 1 / most, most, true);
}

void require_finite(Gpu& gpu, const Tensor& array) {
  require_within(gpu, magnitudes(array), 0, std::numeric_limits<double>::max(), false);
}

void require_ordinary_pivots(Gpu& gpu, const Tensor& matrices) {
  const double most = real_dtype(matrices.dtype) == DType::float32 ? 0x1p62 : 0x1p510;
  require_within(gpu, magnitudes(matrices.diagonal()), 1 / most, most, false);
}

void require_success(Gpu& gpu, const Tensor& infos) {
  if (is_any_true(gpu, Expression(infos)))
    throw sdk::Declined("the factorisation does not exist or did not converge");
}

void require_worthwhile(const Tensor& matrices, bool has_batched_routine) {
  if (matrices.size() == 0) throw sdk::Declined("it is empty");
  if (!has_batched_routine && batch_size(matrices) > 16 &&
      matrices.size() / batch_size(matrices) < 128 * 128)
    throw sdk::Declined("NVIDIA's libraries would take these small matrices one by one");
}

}  // namespace ndx::cuda
