// A row-major matrix is handed over as its transpose. Where that leaves a conjugate that BLAS has
// no flag for, the whole equation is conjugated instead.
#include "cpu/linalg/multiply.hpp"

#include "cpu/linalg/long_sums.hpp"
#include "cpu/linalg/pieces.hpp"

namespace ndx::dense {
namespace {

/// An operand that must be packed is packed in blocks of so many elements, as it may be a view of
/// far less memory than a copy would take.
constexpr Index most_packed = Index{1} << 18;

bool needs_blocks(const Call& call, const Matrix& m) {
  return !call.fits(m) || (m.rows * m.columns > most_packed && call.leading_dimension(m) == 0 &&
                           call.leading_dimension(m.transposed()) == 0);
}

void gemm_in_blocks(const Call& call, Coefficient alpha, const Matrix& a, const Matrix& b,
                    Coefficient beta, const Matrix& c) {
  const Index most_terms = std::min({a.columns, call.limit(), Index{512}});
  const auto step_for = [&](const Matrix& m) {
    return std::min(call.limit(), needs_blocks(call, m) ? most_packed / most_terms : unlimited);
  };
  const Index height = step_for(a), width = step_for(b);
  for (Index j = 0; j < c.columns; j += std::min(width, c.columns)) {
    const Index n = std::min(width, c.columns - j);
    for (Index i = 0; i < c.rows; i += std::min(height, c.rows)) {
      const Index m = std::min(height, c.rows - i);
      for (Index p = 0; p < a.columns; p += most_terms) {
        const Index k = std::min(most_terms, a.columns - p);
        gemm(call, alpha, a.block(i, p, m, k), b.block(p, j, k, n), p == 0 ? beta : 1.0,
             c.block(i, j, m, n));
      }
    }
  }
}

void gemm_in_pieces(const Call& call, Coefficient alpha, const Matrix& a, const Matrix& b,
                    Coefficient beta, const Matrix& c) {
  // The totals take thrice the room of C, so a large one is made a block at a time.
  constexpr Index most_elements = Index{1} << 23;
  if (c.rows * c.columns > most_elements) {
    if (c.rows < c.columns)
      return gemm_in_pieces(call, alpha, b.transposed(), a.transposed(), beta, c.transposed());
    const Index top = c.rows / 2;
    gemm_in_pieces(call, alpha, a.row_range(0, top), b, beta, c.row_range(0, top));
    return gemm_in_pieces(call, alpha, a.row_range(top, c.rows - top), b, beta,
                          c.row_range(top, c.rows - top));
  }
  const auto piece = [&](Index first, Index count, const Matrix& partial) {
    gemm(call, alpha, a.column_range(first, count), b.row_range(first, count), 0, partial);
  };
  add_pieces(call, a.columns, piece, beta, c);
}

}  // namespace

Coefficient dot(const Call& call, const Matrix& x, const Matrix& y) {
  const Index longest = longest_sum(call.dtype);
  const auto sum_of = [&](const Matrix& left, const Matrix& right) {
    Coefficient total;
    for_each_pair(call, left, right, longest, [&](Index n, const auto& u, const auto& v) {
      abi::Number sum{};
      call(abi::Dot<>{n, u.data(), u.step(), v.data(), v.step(), &sum});
      total += sum.as<Coefficient>();
    });
    return total;
  };
  // A whole vector is long enough for the vendor's threads.
  if (longest == unlimited) return sum_of(x, y);
  const Runs runs(call, x.rows);
  return runs.fold([&](Index run) { return sum_of(runs.of(x, run), runs.of(y, run)); },
                   std::plus());
}

void gemv(const Call& call, Coefficient alpha, const Matrix& a, const Matrix& x, Coefficient beta,
          const Matrix& y) {
  if (alpha == 0.0 || a.empty()) return apply_beta(y, beta);
  if (is_long_sum(y.dtype, a.columns)) {
    const auto piece = [&](Index first, Index count, const Matrix& partial) {
      gemv(call, alpha, a.column_range(first, count), x.row_range(first, count), 0, partial);
    };
    return add_pieces(call, a.columns, piece, beta, y);
  }
  if (needs_blocks(call, a)) return gemm(Call(call, Routine::gemm), alpha, a, x, beta, y);
  const bool conjugate_all = a.is_conjugated && !call.is_by_rows(a);
  const Staged sa(call, a.conjugated(conjugate_all), Form::either);
  const Staged sx(call, x.conjugated(conjugate_all), Form::vector);
  const Staged sy(call, y.conjugated(conjugate_all), Form::vector, values_for(beta));
  call(abi::Gemv<>{sa.op(), sa.stored().rows, sa.stored().columns,
                   to_abi(conjugated(alpha, conjugate_all)), sa.data(), sa.step(), sx.data(),
                   sx.step(), to_abi(conjugated(beta, conjugate_all)), sy.data(), sy.step()});
  sy.commit();
}

void gemm(const Call& call, Coefficient alpha, const Matrix& a, const Matrix& b, Coefficient beta,
          const Matrix& c) {
  if (alpha == 0.0 || a.empty() || b.empty()) return apply_beta(c, beta);
  if (is_long_sum(c.dtype, a.columns)) return gemm_in_pieces(call, alpha, a, b, beta, c);
  if (needs_blocks(call, a) || needs_blocks(call, b))
    return gemm_in_blocks(call, alpha, a, b, beta, c);
  const bool swapped = call.is_by_rows(c);
  const Staged sa(call, swapped ? b.transposed() : a, Form::either);
  const Staged sb(call, swapped ? a.transposed() : b, Form::either);
  const Staged sc(call, swapped ? c.transposed() : c, Form::columns, values_for(beta));
  call(abi::Gemm<>{sa.op(), sb.op(), sc.stored().rows, sc.stored().columns, a.columns,
                   to_abi(alpha), sa.data(), sa.step(), sb.data(), sb.step(), to_abi(beta),
                   sc.data(), sc.step()});
  sc.commit();
}

void update_triangle(const Call& call, bool hermitian, Coefficient alpha, Matrix a,
                     std::optional<Matrix> b, Coefficient beta, Matrix c, Uplo uplo) {
  if (c.empty()) return;
  const Index k = alpha == 0.0 ? 0 : a.columns;
  if (is_long_sum(c.dtype, k)) {
    const auto piece = [&](Index first, Index count, const Matrix& partial) {
      update_triangle(call, hermitian, alpha, a.column_range(first, count),
                      b ? std::optional(b->column_range(first, count)) : b, 0, partial, uplo);
    };
    call.require_fit(c);
    // BLAS takes the diagonal of a Hermitian matrix for real, whatever it holds.
    for (Index i = 0; hermitian && i < c.rows; ++i) c.at<std::complex<float>>(i, i).imag(0);
    return add_pieces(call, k, piece, beta, c, part_of(uplo));
  }
  const bool swapped = call.is_by_rows(c);
  // The transpose of a Hermitian matrix is its conjugate.
  const bool conjugate_all = swapped && hermitian;
  const bool across = call.is_by_rows(a) && a.conjugated(conjugate_all).is_conjugated == hermitian;
  const auto stage = [&](const Matrix& operand) {
    const Matrix m = operand.column_range(0, k).conjugated(conjugate_all);
    return Staged(call, across ? m.transposed().conjugated(hermitian) : m, Form::columns);
  };
  const abi::Uplo half = to_abi(flipped(uplo, swapped));
  const abi::Transpose op = to_abi(!across     ? Transpose::none
                                   : hermitian ? Transpose::conjugate
                                               : Transpose::transpose);
  const abi::Number al = to_abi(conjugate_all ? std::conj(alpha) : alpha);
  const Staged sa = stage(a);
  const Staged sc(call, swapped ? c.transposed() : c, Form::columns);
  if (b) {
    const Staged sb = stage(*b);
    call(abi::Syr2k<>{half, op, c.rows, k, al, sa.data(), sa.step(), sb.data(), sb.step(),
                      to_abi(beta), sc.data(), sc.step()});
  } else {
    call(abi::Syrk<>{half, op, c.rows, k, al, sa.data(), sa.step(), to_abi(beta), sc.data(),
                     sc.step()});
  }
  sc.commit();
}

void apply_triangle(const Call& call, Coefficient alpha, Matrix a, Matrix b, Uplo uplo, Side side,
                    Diagonal diagonal) {
  if (alpha == 0.0 || b.empty()) return set_zero(b);

  if (call.is_by_rows(b)) {
    a = a.transposed();
    b = b.transposed();
    uplo = flipped(uplo);
    side = opposite(side);
  }
  const Staged sa(call, a, Form::either);
  const Staged sb(call, b, Form::columns);
  call(abi::Trmm<>{to_abi(side), to_abi(flipped(uplo, sa.is_transposed())), sa.op(),
                   to_abi(diagonal), b.rows, b.columns, to_abi(alpha), sa.data(), sa.step(),
                   sb.data(), sb.step()});
  sb.commit();
}

}  // namespace ndx::dense
