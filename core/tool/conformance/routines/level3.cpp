// The cases of level 3 BLAS.
#include "base/message.hpp"
#include "tool/conformance/oracle/oracle.hpp"
#include "tool/conformance/oracle/samples.hpp"
#include "tool/conformance/routines/cases.hpp"

namespace ndx::conformance {
namespace {

/// The product of A and B, with A on that side.
Term on_side(abi::Side side, const Value& scale, const Factor& a, const Factor& b) {
  return side == abi::Side::left ? Term{scale, a, b} : Term{scale, b, a};
}

/// A or B of a batch, which may be one matrix that every product shares.
struct BatchInput {
  BatchInput(Case& c, std::string_view name, std::array<Int, 2> shape, Int count)
      : shape(shape),
        is_shared(c.one_in(4)),
        operand(c.batch(name, Access::input,
                        random_matrix(c, shape[0], shape[1] * (is_shared ? 1 : count)), shape[1])),
        stride(c.record(text("stride_", name), is_shared ? 0 : operand.batch_stride())) {}

  Matrix member(Int index) const {
    return block(operand.before(), shape[0], shape[1], is_shared ? 0 : index * shape[1]);
  }

  std::array<Int, 2> shape;
  bool is_shared;
  Operand& operand;
  const Int stride;
};

}  // namespace

void cases::gemm(Case& c) {
  const Transpose trans_a = c.trans("trans_a");
  const Transpose trans_b = c.trans("trans_b");
  const auto [m, n, k] = c.sizes("m", "n", "k");
  const Value alpha = c.scalar("alpha");
  const Value beta = c.scalar("beta");
  const bool has_nan = alpha == Value(0) && m * n * k > 0 && c.one_in(2);
  const auto shape = stored_shape(trans_a, m, k);
  Matrix values = random_matrix(c, shape[0], shape[1]);
  if (has_nan) values(0) = c.record("a[0]", Value(unwritten));
  Operand& a = c.matrix("a", Access::input, std::move(values));
  Operand& b = random_input(c, "b", trans_b, k, n);
  Operand& out = c.matrix("c", scaled_by(beta), random_matrix(c, m, n));
  c.call(abi::Gemm<>{trans_a, trans_b, m, n, k, to_abi(alpha), a.data(), a.leading(), b.data(),
                     b.leading(), to_abi(beta), out.data(), out.leading()});
  if (has_nan) {
    return c.note(std::isnan(out.after()(0).real()) ? "an alpha of 0 can let a NaN in A through"
                                                    : "an alpha of 0 can hide a NaN in A");
  }
  expect_sum(
      c, "C", out.after(),
      {{alpha, Factor(a.before(), trans_a), Factor(b.before(), trans_b)}, {beta, out.before()}},
      Tolerance::of_sums(k));
}

void cases::gemm_batched(Case& c) {
  const Transpose trans_a = c.trans("trans_a");
  const Transpose trans_b = c.trans("trans_b");
  const auto [m, n, k] = c.sizes("m", "n", "k");
  const Int count = c.record("batch", m * n * k < 100 ? c.integer(0, 20) : c.integer(1, 3));
  const Value alpha = c.scalar("alpha");
  const Value beta = c.scalar("beta");
  const BatchInput a(c, "a", stored_shape(trans_a, m, k), count);
  const BatchInput b(c, "b", stored_shape(trans_b, k, n), count);
  Operand& out = c.batch("c", scaled_by(beta), random_matrix(c, m, n * count), n);
  c.call(abi::GemmBatched<>{trans_a, trans_b, m, n, k, to_abi(alpha), a.operand.data(),
                            a.operand.leading(), a.stride, b.operand.data(), b.operand.leading(),
                            b.stride, to_abi(beta), out.data(), out.leading(),
                            c.record("stride_c", out.batch_stride()), count});
  const Matrix results = out.after();
  for (Int i = 0; i < count; ++i) {
    expect_sum(c, text("C of product ", i), block(results, m, n, i * n),
               {{alpha, Factor(a.member(i), trans_a), Factor(b.member(i), trans_b)},
                {beta, block(out.before(), m, n, i * n)}},
               Tolerance::of_sums(k));
  }
}

void cases::symm(Case& c) {
  const abi::Side side = c.side();
  const Uplo uplo = c.uplo();
  const auto [m, n] = c.sizes("m", "n");
  const Value alpha = c.scalar("alpha");
  const Value beta = c.scalar("beta");
  const Int order = side == abi::Side::left ? m : n;
  const auto mirror = c.is(Routine::hemm) ? Form::Mirror::hermitian : Form::Mirror::symmetric;
  Operand& a =
      c.matrix("a", Access::input, random_matrix(c, order, order), Form::triangle(uplo, mirror));
  Operand& b = c.matrix("b", Access::input, random_matrix(c, m, n));
  Operand& out = c.matrix("c", scaled_by(beta), random_matrix(c, m, n));
  c.call(abi::Symm<>{side, uplo, m, n, to_abi(alpha), a.data(), a.leading(), b.data(), b.leading(),
                     to_abi(beta), out.data(), out.leading()});
  expect_sum(c, "C", out.after(),
             {on_side(side, alpha, a.before(), b.before()), {beta, out.before()}},
             Tolerance::of_sums(order));
}

void cases::syrk(Case& c) {
  const bool hermitian = c.is(Routine::herk, Routine::her2k);
  const Uplo uplo = c.uplo();
  const Transpose trans = c.trans_or(hermitian ? Transpose::conjugate : Transpose::transpose);
  const auto [n, k] = c.sizes("n", "k");
  const Value alpha = c.scalar("alpha", c.is(Routine::herk));
  const Value beta = c.scalar("beta", hermitian);
  const auto mirror = hermitian ? Form::Mirror::hermitian : Form::Mirror::symmetric;
  const auto across = [&](const Factor& f) { return hermitian ? f.adjoint() : f.transposed(); };
  Operand& a = random_input(c, "a", trans, n, k);
  Operand& out =
      c.matrix("c", scaled_by(beta), random_matrix(c, n, n), Form::triangle(uplo, mirror));
  const Factor op_a(a.before(), trans);
  if (c.is(Routine::syrk, Routine::herk)) {
    c.call(abi::Syrk<>{uplo, trans, n, k, to_abi(alpha), a.data(), a.leading(), to_abi(beta),
                       out.data(), out.leading()});
    return expect_sum(c, "C", out.after(), {{alpha, op_a, across(op_a)}, {beta, out.before()}},
                      Tolerance::of_sums(k));
  }
  Operand& b = random_input(c, "b", trans, n, k);
  const Factor op_b(b.before(), trans);
  c.call(abi::Syr2k<>{uplo, trans, n, k, to_abi(alpha), a.data(), a.leading(), b.data(),
                      b.leading(), to_abi(beta), out.data(), out.leading()});
  expect_sum(c, "C", out.after(),
             {{alpha, op_a, across(op_b)},
              {hermitian ? std::conj(alpha) : alpha, op_b, across(op_a)},
              {beta, out.before()}},
             Tolerance::of_sums(2 * k));
}

void cases::trmm(Case& c) {
  const abi::Side side = c.side();
  const Uplo uplo = c.uplo();
  const Transpose trans = c.trans();
  const abi::Diagonal diag = c.diag();
  const bool solves = c.is(Routine::trsm);
  const Data data = solves ? c.pick("data", {Data::random, Data::ill_conditioned}) : Data::random;
  const auto [m, n] = c.sizes("m", "n");
  const Value alpha = c.scalar("alpha");
  const Int order = side == abi::Side::left ? m : n;
  Operand& a =
      c.matrix("a", Access::input, triangular_matrix(c, order, data), Form::triangular(uplo, diag));
  Operand& b = c.matrix("b", Access::update, random_matrix(c, m, n));
  c.call(abi::Trmm<>{side, uplo, trans, diag, m, n, to_abi(alpha), a.data(), a.leading(), b.data(),
                     b.leading()});

  const Factor op_a(a.before(), trans);
  const Matrix result = b.after();
  if (solves && alpha != Value(0)) {
    // Normwise, because tuned libraries multiply by the inverses of diagonal blocks.
    expect_sum(c, "B is not what the solution gives back", b.before(),
               {on_side(side, 1.0L / alpha, op_a, result)},
               Tolerance::of_sums(order, column_norm(result) / std::abs(alpha)));
  } else {
    expect_sum(c, "B", result, {on_side(side, alpha, op_a, b.before())}, Tolerance::of_sums(order));
  }
}

}  // namespace ndx::conformance
