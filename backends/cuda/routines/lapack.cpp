#include "routines/lapack.hpp"

#include <numeric>
#include <vector>

#include "ndx/abi/primitives/indexing.hpp"
#include "primitives/iota.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {

Tensor Lapack::ordinary(const HostMatrix& given) {
  Tensor a = given.upload(gpu_);
  require_ordinary(gpu_, a);
  return a;
}

Tensor Lapack::hermitian(const HostMatrix& given) {
  Tensor a = given.upload(gpu_);
  if (is_complex(a.dtype)) map(gpu_, triangle(gpu_, a, *given.half, OnDiagonal::real_parts), a);
  require_ordinary(gpu_, a);
  return a;
}

Tensor Lapack::factor(const HostMatrix& given) {
  Tensor a = given.upload(gpu_);
  if (given.diagonal == abi::Diagonal::non_unit) require_ordinary_pivots(gpu_, a);
  return a;
}

Tensor Lapack::identity(const HostMatrix& model) {
  Tensor result = new_matrices(gpu_, model.dtype, {model.rows, model.rows});
  map(gpu_, permutation(gpu_, counting(gpu_, {model.rows}), model.rows), result);
  return result;
}

void Lapack::solve_by_lu(const Tensor& factors, const Int* pivots, abi::Transpose op,
                         const HostMatrix& b, bool inverts) {
  std::vector<Int> sources(b.rows);
  std::iota(sources.begin(), sources.end(), 0);
  for (Int i = 0; i < b.rows; ++i) std::swap(sources[i], sources[pivots[i]]);
  const Tensor given[] = {inverts ? identity(b) : b.upload(gpu_),
                          upload_vector(sources.data(), b.rows)};
  const Tensor x = new_matrices(gpu_, b.dtype, given[0].shape);
  const abi::IndexedAxes rows{0, 1, -1, true};
  const TriangularSystem lower{abi::Uplo::lower, op, abi::Diagonal::unit},
      upper{abi::Uplo::upper, op};
  if (op == abi::Transpose::none) {
    run(gpu_, abi::Gather{{&rows, 1, 0}}, given, {&x, 1});
    for (const TriangularSystem& system : {lower, upper}) trsm(gpu_, system, factors, x);
  } else {
    for (const TriangularSystem& system : {upper, lower}) trsm(gpu_, system, factors, given[0]);
    run(gpu_, abi::Scatter{{&rows, 1, 0}, abi::Combiner::assign, true}, given, {&x, 1});
  }
  b.download(gpu_, x);
}

Tensor Lapack::solved_by_cholesky(const HostMatrix& given, const Tensor& b) {
  const Tensor a = factor(given);
  const bool is_lower = given.half == abi::Uplo::lower;
  for (const bool is_first : {true, false})
    trsm(gpu_,
         {*given.half, is_first == is_lower ? abi::Transpose::none : abi::Transpose::conjugate}, a,
         b);
  return b;
}

}  // namespace ndx::cuda
