// The primitives that solve linear systems, and the factorisations behind them.
#include "launch/launch.hpp"
#include "linalg/matrices.hpp"
#include "linalg/solver.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "primitives/elements.hpp"
#include "primitives/iota.hpp"
#include "primitives/run.hpp"

namespace ndx::cuda {
namespace {

using abi::Uplo;

/// A checked and packed copy of one triangle.
Tensor packed_triangle(Gpu& gpu, const Tensor& given, Uplo uplo, OnDiagonal diagonal) {
  Tensor a = new_matrices(gpu, given.dtype, given.shape);
  map(gpu, triangle(gpu, given, uplo, diagonal), a);
  require_ordinary(gpu, a);
  return a;
}

struct LuFactors {
  LuFactors(Gpu& gpu, const Tensor& given) {
    require_worthwhile(given, is_batched(given));
    require_ordinary(gpu, given);
    both = packed(gpu, given);
    pivots = getrf(gpu, both);
  }

  /// Where each row of A ends up.
  Tensor places(Gpu& gpu) const {
    Tensor result(gpu, DType::int64, batch_shape(both, {both.length(-2)}));
    Launch(gpu, "matrices", "FollowRows")
        .of(pivots.dtype)
        .with(pivots, result, result.size(), both.length(-2), pivots.length(-1))
        .in_threads(result.size());
    return result;
  }

  Tensor both, pivots;
};

}  // namespace

void run(Gpu& gpu, const abi::TriangularSolve& attributes, Tensors inputs, Tensors outputs) {
  const Tensor& out = outputs[0];
  require_worthwhile(out, true);
  const Tensor a = packed_triangle(
      gpu, inputs[0], attributes.uplo,
      attributes.diagonal == abi::Diagonal::unit ? OnDiagonal::ones : OnDiagonal::elements);
  require_ordinary_pivots(gpu, a);
  require_finite(gpu, inputs[1]);
  const Tensor x = packed(gpu, inputs[1].broadcast_to(out.shape));
  trsm(gpu, {attributes.uplo, attributes.transpose, attributes.diagonal}, a, x);
  copy(gpu, x, out);
}

void run(Gpu& gpu, const abi::Solve&, Tensors inputs, Tensors outputs) {
  const Tensor& out = outputs[0];
  require_worthwhile(out, true);
  if (inputs.size() > 1) require_finite(gpu, inputs[1]);
  const LuFactors lu(gpu, inputs[0]);
  const Tensor x = new_matrices(gpu, out.dtype, out.shape);
  if (inputs.size() > 1) {
    const int batch_rank = out.rank() - 2;
    const abi::IndexedAxes axes[] = {{0, batch_rank, -1, true}, {batch_rank, 1, -1, true}};
    const Tensor given[] = {inputs[1], counting(gpu, batch_shape(out, {1})), lu.places(gpu)};
    run(gpu, abi::Scatter{{axes, 2, 0}, abi::Combiner::assign, true}, given, {&x, 1});
  } else {
    map(gpu, permutation(gpu, lu.places(gpu), out.length(-1)), x.transposed());
  }
  trsm(gpu, {.uplo = Uplo::lower, .diagonal = abi::Diagonal::unit}, lu.both, x);
  trsm(gpu, {Uplo::upper}, lu.both, x);
  copy(gpu, x, out);
}

void run(Gpu& gpu, const abi::Lu& attributes, Tensors inputs, Tensors outputs) {
  require_among(attributes.job, {abi::LuJob::factors, abi::LuJob::pivots});
  const LuFactors lu(gpu, inputs[0]);
  const Int k = lu.pivots.length(-1);
  if (attributes.job == abi::LuJob::factors) {
    map(gpu, permutation(gpu, lu.places(gpu), lu.both.length(-2)), outputs[0]);
    map(gpu, triangle(gpu, lu.both.sliced(-1, 0, k), Uplo::lower, OnDiagonal::ones), outputs[1]);
    return map(gpu, triangle(gpu, lu.both.sliced(-2, 0, k), Uplo::upper), outputs[2]);
  }
  Expression signed_pivots(lu.both.diagonal());
  const auto pivot = signed_pivots.value();
  const auto stays = signed_pivots.apply(
      Operation::equal, DType::int64,
      {signed_pivots.input(lu.pivots), signed_pivots.input(counting(gpu, {k}, 1))});
  signed_pivots.apply(
      Operation::where, pivot.dtype,
      {stays, pivot, signed_pivots.apply(Operation::negative, pivot.dtype, {pivot})});
  map(gpu, signed_pivots, outputs[0]);
}

void run(Gpu& gpu, const abi::Cholesky& attributes, Tensors inputs, Tensors outputs) {
  require_worthwhile(inputs[0], true);
  // U is the transpose of the L that belongs to A's transpose.
  const auto lower = [&](const Tensor& x) {
    return attributes.uplo == Uplo::lower ? x : x.transposed();
  };
  const Tensor a = packed_triangle(gpu, lower(inputs[0]), Uplo::lower, OnDiagonal::real_parts);
  potrf(gpu, Uplo::lower, a);
  map(gpu, triangle(gpu, a, Uplo::lower, OnDiagonal::real_parts), lower(outputs[0]));
}

void run(Gpu& gpu, const abi::Qr& attributes, Tensors inputs, Tensors outputs) {
  require_among(attributes.job, {abi::QrJob::r_only, abi::QrJob::thin, abi::QrJob::full});
  const Tensor &given = inputs[0], &r = outputs[0];
  require_worthwhile(given, false);
  require_ordinary(gpu, given);
  const Int n = given.length(-1), q_columns = r.length(-2);
  const Tensor room = new_matrices(gpu, factoring_dtype(given),
                                   batch_shape(given, {given.length(-2), std::max(n, q_columns)}));
  const Tensor a = room.sliced(-1, 0, n), q = room.sliced(-1, 0, q_columns);
  copy(gpu, given, a);
  clear(gpu, room.sliced(-1, n, room.length(-1) - n));
  const Tensor tau = geqrf(gpu, a);
  map(gpu, triangle(gpu, a.sliced(-2, 0, q_columns), Uplo::upper), r);
  if (attributes.job == abi::QrJob::r_only) return;
  orgqr(gpu, q, tau);
  copy(gpu, q, outputs[1]);
}

}  // namespace ndx::cuda
