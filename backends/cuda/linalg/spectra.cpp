// The primitives for singular values and eigenvalues, and least squares by the former.
#include <limits>

#include "linalg/matmul.hpp"
#include "linalg/matrices.hpp"
#include "linalg/solver.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "primitives/elements.hpp"
#include "primitives/reduce.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

Tensor converted(Gpu& gpu, const Tensor& array, DType dtype) {
  if (array.dtype == dtype) return array;
  Tensor result(gpu, dtype, array.shape);
  copy(gpu, array, result);
  return result;
}

Expression conjugates(const Tensor& array) {
  Expression result(array);
  result.apply(Operation::conj, array.dtype, {result.value()});
  return result;
}

/// A^H B, in a new array.
Tensor adjoint_times(Gpu& gpu, const Tensor& a, const Tensor& b, const Tensor& model) {
  Tensor product(gpu, a.dtype, batch_shape(model, {a.length(-1), b.length(-1)}));
  matmul(gpu, (is_complex(a.dtype) ? evaluated(gpu, conjugates(a)) : a).transposed(), b, product);
  return product;
}

}  // namespace

void run(Gpu& gpu, const abi::Svd& attributes, Tensors inputs, Tensors outputs) {
  require_worthwhile(inputs[0], false);
  require_ordinary(gpu, inputs[0]);
  const SingularFactors factors = gesvd(gpu, attributes.job, attributes.job,
                                        converted(gpu, inputs[0], factoring_dtype(inputs[0])));
  copy(gpu, factors.s, outputs[0]);
  if (attributes.job == abi::SvdJob::none) return;
  copy(gpu, factors.u, outputs[1]);
  copy(gpu, factors.vt, outputs[2]);
}

void run(Gpu& gpu, const abi::Eigh& attributes, Tensors inputs, Tensors outputs) {
  require_worthwhile(inputs[0], is_batched(inputs[0]));
  const bool is_upper = attributes.uplo == abi::Uplo::upper;
  Expression upper = triangle(gpu, is_upper ? inputs[0] : inputs[0].transposed(), abi::Uplo::upper,
                              OnDiagonal::real_parts);
  if (!is_upper) upper.apply(Operation::conj, inputs[0].dtype, {upper.value()});
  const Tensor a = new_matrices(gpu, inputs[0].dtype, inputs[0].shape);
  map(gpu, upper, a);
  require_ordinary(gpu, a);
  copy(gpu, syevd(gpu, attributes.job, a), outputs[0]);
  if (attributes.job == abi::EigenJob::vectors) copy(gpu, a, outputs[1]);
}

void run(Gpu& gpu, const abi::Eig& attributes, Tensors inputs, Tensors outputs) {
  require_worthwhile(inputs[0], false);
  require_ordinary(gpu, inputs[0]);
  const Eigenpairs pairs = geev(gpu, attributes.job, packed(gpu, inputs[0]));
  copy(gpu, pairs.values, outputs[0]);
  if (attributes.job == abi::EigenJob::vectors) copy(gpu, pairs.vectors, outputs[1]);
}

void run(Gpu& gpu, const abi::Lstsq& attributes, Tensors inputs, Tensors outputs) {
  const DType dtype = factoring_dtype(inputs[0]);
  const Tensor a = converted(gpu, inputs[0], dtype), b = converted(gpu, inputs[1], dtype),
               &x = outputs[0];
  require_worthwhile(a, false);
  require_worthwhile(x, true);
  require_ordinary(gpu, a);
  require_finite(gpu, b);
  const SingularFactors factors = gesvd(gpu, abi::SvdJob::thin, abi::SvdJob::thin, a);
  copy(gpu, factors.s, outputs[1]);

  const double precision = outputs[1].dtype == DType::float32 ? 0x1p-24 : 0x1p-53;
  const Tensor s = factors.s.with_axis(-1).broadcast_to(batch_shape(x, {factors.s.length(-1), 1}));
  Expression kept(s);
  const auto value = kept.value();
  const auto limit = kept.apply(Operation::multiply, DType::float64,
                                {kept.input(s.sliced(-2, 0, 1)),
                                 kept.number(attributes.rcond < 0 ? precision : attributes.rcond)});
  const auto is_kept = kept.apply(Operation::less, DType::float64, {limit, value});
  reduce(gpu, abi::Reduction::sum, kept, AxisSet{1} << (s.rank() - 2),
         outputs[2].with_axis(-1).with_axis(-1));

  const Tensor along_u = adjoint_times(gpu, factors.u, b, x);
  const auto quotient = kept.apply(Operation::divide, dtype, {kept.input(along_u), value});
  kept.apply(Operation::where, dtype, {is_kept, quotient, kept.number(0)});
  map(gpu, kept, along_u);
  copy(gpu, adjoint_times(gpu, factors.vt, along_u, x), x);
}

}  // namespace ndx::cuda
