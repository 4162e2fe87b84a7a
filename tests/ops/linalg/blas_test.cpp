// Every routine against plain loops, in random layouts and with random options.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr int blas_rounds = 25;

/// What bounds the error of alpha A B + beta C, for coefficients up to 2.
double scale_of(const Exact& a, const Exact& b, const Exact& c, Complex beta = 1) {
  return 2 * a.norm() * b.norm() + (beta == 0.0 ? 0 : 2 * c.norm());
}

/// An output whose old values are NaN if beta is 0.
NDArray output(Trial& t, const Shape& shape, Complex beta) {
  return beta == 0.0 ? t.unset(shape) : t.values(shape);
}

Shape before(Transpose op, Index rows, Index columns) {
  return op == Transpose::none ? Shape{rows, columns} : Shape{columns, rows};
}

/// Zeroes what lies outside the band in `a`, and returns the band, with NaN in its unused corners.
NDArray cut_band(Trial& t, Exact& a, Index kl, Index ku) {
  Exact band(kl + ku + 1, a.columns);
  band.values.assign(band.values.size(), test::nan);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) {
      if (i - j > kl || j - i > ku) {
        a(i, j) = 0;
      } else {
        band(ku + i - j, j) = a(i, j);
      }
    }
  }
  return t.placed(band.rounded(t.dtype));
}

Exact pack(const Exact& a, Uplo uplo) {
  Exact packed(a.rows * (a.rows + 1) / 2, 1);
  Index next = 0;
  for (Index j = 0; j < a.rows; ++j) {
    for (Index i = uplo == Uplo::lower ? j : 0; i < (uplo == Uplo::lower ? a.rows : j + 1); ++i) {
      packed(next++) = a(i, j);
    }
  }
  return packed;
}

enum Storage { whole, band, packed };

/// One triangle of `a` as that storage holds it; a band cuts `a` down too.
NDArray store(Trial& t, Storage storage, Exact& a, Uplo uplo) {
  if (storage == whole) return t.only(a.rounded(t.dtype), uplo);
  if (storage == packed) return t.placed(pack(a, uplo).rounded(t.dtype)(all, 0));
  const Index k = t.below(4);
  return cut_band(t, a, uplo == Uplo::lower ? k : 0, uplo == Uplo::lower ? 0 : k);
}

/// Checks one triangle of `c`, and that the NaNs in the other are still there.
void check_triangle(Trial& t, const NDArray& c, Uplo uplo, const Exact& expected, double scale) {
  CHECK_NEAR(t, Exact(c).triangle(uplo), expected.triangle(uplo), scale);
  CHECK(count_nonzero(isnan(c)).item<Index>() == c.size(0) * (c.size(0) - 1) / 2);
}

}  // namespace

TEST_CASE("level 1 sums") {
  for_each_trial(blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const NDArray x = t.input({n});
    const NDArray y = t.input({n});
    const Exact u(x);
    const double scale = u.norm() * Exact(y).norm();
    CHECK_NEAR(t, scalar(t.blas.dot(x, y)), times(u.t(), y), scale);
    CHECK_NEAR(t, scalar(t.blas.dotc(x, y)), times(u.h(), y), scale);
    CHECK_NEAR(t, scalar(t.blas.nrm2(x)), scalar(u.norm()), u.norm());
    std::vector<double> sizes;
    double total = 0;
    for (const Wide& value : u.values) {
      total += sizes.emplace_back(std::abs(value.real()) + std::abs(value.imag()));
    }
    CHECK_NEAR(t, scalar(t.blas.asum(x)), scalar(total), total);
    if (n > 0)
      CHECK(t.blas.iamax(x) == std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
  });
}

TEST_CASE("dsdot and sdsdot accumulate in float64") {
  on_every_backend([] {
    const NDArray x = array({1e8F, 1.0F, -1e8F, 0.5F});
    const NDArray y = ones({8}, DType::float32)(range(none, none, -2));
    CHECK(backend().blas().dsdot(x, y) == 1.5);
    CHECK(backend().blas().sdsdot(2, x, y) == 3.5F);
    CHECK(backend().blas().sdsdot(2, x(range(0, 0)), y(range(0, 0))) == 2);
  });
}

TEST_CASE("level 1 updates") {
  for_each_trial(blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const Complex alpha = t.coefficient();
    const NDArray source = t.input({n});
    const NDArray x = t.values({n});
    const NDArray y = t.values({n});
    Exact u(x);
    Exact v(y);
    const double scale = 4 * (u.norm() + v.norm() + Exact(source).norm());
    t.blas.axpy(alpha, source, y);
    CHECK_NEAR(t, y, combine(alpha, source, 1, v), scale);
    t.blas.scal(alpha, x);
    CHECK_NEAR(t, x, combine(alpha, u, 0, u), scale);
    t.blas.copy(source, x);
    CHECK(array_equal(x, source));
    v = y;
    t.blas.swap(x, y);
    CHECK(array_equal(y, source));
    CHECK_NEAR(t, x, v, 0);
    t.blas.rot(x, y, 0.6, 0.8);
    CHECK_NEAR(t, x, combine(0.6, v, 0.8, source), scale);
    CHECK_NEAR(t, y, combine(-0.8, v, 0.6, source), scale);
    if (is_complex(t.dtype)) return;
    u = x;
    v = y;
    t.blas.rotm(x, y, {.h11 = 0.5, .h12 = -1, .h21 = 0.25, .h22 = 2});
    CHECK_NEAR(t, x, combine(0.5, u, -1, v), scale);
    CHECK_NEAR(t, y, combine(0.25, u, 2, v), scale);
  });
}

TEST_CASE("rotations zero the second coordinate") {
  for_each_trial(blas_rounds, [](Trial& t) {
    const NDArray pair = t.values({2});
    const std::vector<Complex> z = pair.to_vector<Complex>();
    const Rotation g = t.blas.rotg(z[0], z[1], t.dtype);
    const auto s = g.s.item<Complex>();
    const NDArray matrix = array<Complex>({{g.c, s}, {-std::conj(s), g.c}});
    CHECK_NEAR(t, times(matrix, pair), array<Complex>({g.r.item<Complex>(), 0}), 2);
    CHECK_NEAR(t, times(matrix, Exact(matrix).h()), Exact::identity(2), 1);
    if (is_complex(t.dtype)) return;
    const double x = z[0].real();
    const double y = t.below(4) == 0 ? 0 : z[1].real();
    const ModifiedRotation h = t.blas.rotmg(2, 3, x, y, t.dtype);
    CHECK_NEAR(t, array({h.h11 * x + h.h12 * y, h.h21 * x + h.h22 * y}), array({h.x1, 0.0}), 2);
    CHECK_NEAR(t, scalar(h.d1 * h.x1 * h.x1), scalar(2 * x * x + 3 * y * y), 5);
  });
}

TEST_CASE("gemv and gbmv") {
  for_each_trial(2 * blas_rounds, [](Trial& t) {
    const Index m = t.size();
    const Index n = t.size();
    const Transpose op = t.op();
    const Complex alpha = t.coefficient();
    const Complex beta = t.coefficient();
    const NDArray a = t.input(before(op, m, n));
    const NDArray x = t.input({n});
    const NDArray y = output(t, {m}, beta);
    const Exact old(y);
    Exact matrix(a);
    if (t.coin()) {
      t.blas.gemv(alpha, a, x, beta, y, op);
    } else {
      const Index kl = t.below(4);
      const Index ku = t.below(4);
      t.blas.gbmv(alpha, cut_band(t, matrix, kl, ku), kl, ku, x, beta, y, op);
    }
    CHECK_NEAR(t, y, combine(alpha, times(matrix.applying(op), x), beta, old),
               scale_of(a, x, old, beta));
  });
}

TEST_CASE("symmetric and Hermitian products with a vector") {
  for_each_trial(2 * blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const auto storage = static_cast<Storage>(t.below(3));
    const Uplo uplo = t.uplo();
    const Complex alpha = t.coefficient();
    const Complex beta = t.coefficient();
    Exact a(t.values({n, n}));
    const NDArray stored = store(t, storage, a, uplo);
    const NDArray x = t.input({n});
    const NDArray y = output(t, {n}, beta);
    const Exact old(y);
    const decltype(&Blas::symv) routines[][3] = {{&Blas::symv, &Blas::sbmv, &Blas::spmv},
                                                 {&Blas::hemv, &Blas::hbmv, &Blas::hpmv}};
    (t.blas.*routines[is_complex(t.dtype) || t.coin()][storage])(alpha, stored, x, beta, y, uplo);
    CHECK_NEAR(t, y, combine(alpha, times(a.mirrored(uplo, true), x), beta, old),
               scale_of(a, x, old, beta));
  });
}

TEST_CASE("triangular products and solves with a vector") {
  for_each_trial(3 * blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const auto storage = static_cast<Storage>(t.below(3));
    const Uplo uplo = t.uplo();
    const Transpose op = t.op();
    const Diagonal diagonal = t.diagonal();
    const bool solves = t.coin();
    Exact a(t.dominant(n));
    const NDArray stored = store(t, storage, a, uplo);
    const NDArray x = t.values({n});
    const Exact old(x);
    const decltype(&Blas::trmv) routines[][3] = {{&Blas::trmv, &Blas::tbmv, &Blas::tpmv},
                                                 {&Blas::trsv, &Blas::tbsv, &Blas::tpsv}};
    (t.blas.*routines[solves][storage])(stored, x, uplo, op, diagonal);
    const Exact matrix = a.triangle(uplo, diagonal).applying(op);
    CHECK_NEAR(t, times(matrix, solves ? x : old), solves ? old : x, 2 * old.norm());
  });
}

TEST_CASE("ger and gerc") {
  for_each_trial(blas_rounds, [](Trial& t) {
    const NDArray x = t.input({t.size()});
    const NDArray y = t.input({t.size()});
    const NDArray a = t.values({x.size(), y.size()});
    const Exact old(a);
    const Complex alpha = t.coefficient();
    const bool conjugates = t.coin();
    (t.blas.*(conjugates ? &Blas::gerc : &Blas::ger))(alpha, x, y, a);
    CHECK_NEAR(t, a, combine(alpha, times(x, conjugates ? Exact(y).h() : Exact(y).t()), 1, old),
               scale_of(x, y, old));
  });
}

TEST_CASE("symmetric and Hermitian updates of rank 1 and 2") {
  for_each_trial(2 * blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const bool is_packed = t.coin();
    const bool hermitian = is_complex(t.dtype) || t.coin();
    const Uplo uplo = t.uplo();
    const Complex alpha = t.coefficient();
    const NDArray x = t.input({n});
    const NDArray y = t.input({n});
    Exact a = Exact(t.values({n, n})).mirrored(uplo, true);
    const NDArray stored = store(t, is_packed ? packed : whole, a, uplo);
    const double scale = scale_of(x, x, a) + 2 * scale_of(x, y, a);
    if (t.coin()) {
      const decltype(&Blas::syr) routines[][2] = {{&Blas::syr, &Blas::spr},
                                                  {&Blas::her, &Blas::hpr}};
      (t.blas.*routines[hermitian][is_packed])(alpha.real(), x, stored, uplo);
      a = combine(alpha.real(), times(x, Exact(x).h()), 1, a);
    } else {
      const decltype(&Blas::syr2) routines[][2] = {{&Blas::syr2, &Blas::spr2},
                                                   {&Blas::her2, &Blas::hpr2}};
      (t.blas.*routines[hermitian][is_packed])(alpha, x, y, stored, uplo);
      const Exact half = times(x, Exact(y).h());
      a = combine(1, combine(alpha, half, std::conj(alpha), half.h()), 1, a);
    }
    if (!is_packed) return check_triangle(t, stored, uplo, a, scale);
    CHECK_NEAR(t, stored, pack(a, uplo), scale);
  });
}

TEST_CASE("gemm and gemm_batched") {
  for_each_trial(2 * blas_rounds, [](Trial& t) {
    const Index m = t.size();
    const Index n = t.size();
    const Index k = t.size();
    const Index batch = t.below(4);
    const Transpose op_a = t.op();
    const Transpose op_b = t.op();
    const Complex alpha = t.coefficient();
    const Complex beta = t.coefficient();
    const Shape a_shape = before(op_a, m, k);
    const Shape b_shape = before(op_b, k, n);
    const NDArray a = t.input({batch, a_shape[0], a_shape[1]});
    const NDArray b = t.input(t.coin() ? b_shape : Shape{batch, b_shape[0], b_shape[1]});
    const NDArray c = output(t, {batch, m, n}, beta);
    const NDArray old = c.copy();
    const bool at_once = t.coin();
    if (at_once) t.blas.gemm_batched(alpha, a, b, beta, c, op_a, op_b);
    for (Index i = 0; i < batch; ++i) {
      const NDArray right = b.rank() == 2 ? b : b(i);
      if (!at_once) t.blas.gemm(alpha, a(i), right, beta, c(i), op_a, op_b);
      const Exact product = times(Exact(a(i)).applying(op_a), Exact(right).applying(op_b));
      CHECK_NEAR(t, c(i), combine(alpha, product, beta, old(i)),
                 scale_of(a(i), right, old(i), beta));
    }
  });
}

TEST_CASE("symm and hemm") {
  for_each_trial(2 * blas_rounds, [](Trial& t) {
    const NDArray b = t.input({t.size(), t.size()});
    const Side side = t.side();
    const Uplo uplo = t.uplo();
    const Index order = b.size(side == Side::left ? 0 : 1);
    const bool hermitian = t.coin();
    const Complex alpha = t.coefficient();
    const Complex beta = t.coefficient();
    const NDArray a = t.only(t.values({order, order}), uplo);
    const NDArray c = output(t, b.shape(), beta);
    const Exact old(c);
    (t.blas.*(hermitian ? &Blas::hemm : &Blas::symm))(alpha, a, b, beta, c, uplo, side);
    const Exact full = Exact(a).mirrored(uplo, hermitian);
    CHECK_NEAR(t, c,
               combine(alpha, side == Side::left ? times(full, b) : times(b, full), beta, old),
               scale_of(full, b, old, beta));
  });
}

TEST_CASE("updates of rank k and 2k") {
  for_each_trial(3 * blas_rounds, [](Trial& t) {
    const Index n = t.size();
    const Transpose op = t.op();
    const Uplo uplo = t.uplo();
    const bool hermitian = t.coin();
    const bool twice = t.coin();
    const Complex alpha = hermitian && !twice ? t.coefficient().real() : t.coefficient();
    const Complex beta = hermitian ? t.coefficient().real() : t.coefficient();
    const NDArray a = t.input(before(op, n, t.size()));
    const NDArray b = twice ? t.input(a.shape()) : a;
    const Exact old = Exact(output(t, {n, n}, beta)).mirrored(uplo, hermitian);
    const NDArray c = t.only(old.rounded(t.dtype), uplo);
    if (hermitian && twice) t.blas.her2k(alpha, a, b, beta.real(), c, uplo, op);
    if (hermitian && !twice) t.blas.herk(alpha.real(), a, beta.real(), c, uplo, op);
    if (!hermitian && twice) t.blas.syr2k(alpha, a, b, beta, c, uplo, op);
    if (!hermitian && !twice) t.blas.syrk(alpha, a, beta, c, uplo, op);
    const Transpose flip = hermitian ? Transpose::conjugate : Transpose::transpose;
    const Exact half = times(Exact(a).applying(op), Exact(b).applying(op).applying(flip));
    const Complex second = !twice ? 0 : hermitian ? std::conj(alpha) : alpha;
    check_triangle(t, c, uplo,
                   combine(1, combine(alpha, half, second, half.applying(flip)), beta, old),
                   2 * scale_of(a, b, old, beta));
  });
}

TEST_CASE("trmm and trsm") {
  for_each_trial(3 * blas_rounds, [](Trial& t) {
    const NDArray b = t.values({t.size(), t.size()});
    const Side side = t.side();
    const Uplo uplo = t.uplo();
    const Transpose op = t.op();
    const Diagonal diagonal = t.diagonal();
    const Complex alpha = t.coefficient();
    const bool solves = t.coin();
    const NDArray a = t.only(t.dominant(b.size(side == Side::left ? 0 : 1)), uplo, diagonal);
    const Exact scaled = combine(alpha, b, 0, b);
    (t.blas.*(solves ? &Blas::trsm : &Blas::trmm))(alpha, a, b, uplo, side, op, diagonal);
    const Exact matrix = Exact(a).triangle(uplo, diagonal).applying(op);
    const Exact factor = solves ? b : scaled;
    CHECK_NEAR(t, side == Side::left ? times(matrix, factor) : times(factor, matrix),
               solves ? scaled : b, 2 * scaled.norm());
  });
}
