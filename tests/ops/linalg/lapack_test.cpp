// Every routine by its residual, in random layouts and with random options.
#include "harness.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr int lapack_rounds = 12;

DType real_of(DType dtype) { return epsilon(dtype) > 1e-10 ? DType::float32 : DType::float64; }

Shape right_side(Trial& t, Index rows) { return t.coin() ? Shape{rows} : Shape{rows, t.size()}; }

void check_orthonormal(const Trial& t, const Exact& q) {
  CHECK_NEAR(t, times(q.h(), q), Exact::identity(q.columns), static_cast<double>(q.rows));
}

double one_norm(const Exact& a) {
  long double largest = 0;
  for (Index j = 0; j < a.columns; ++j) {
    long double total = 0;
    for (Index i = 0; i < a.rows; ++i) total += std::abs(a(i, j));
    largest = std::max(largest, total);
  }
  return static_cast<double>(largest);
}

/// An estimate of the inverse's norm is never too large, and seldom far too small.
void check_rcond(double rcond, const Exact& a, const Exact& inverse) {
  const double truth = a.rows == 0 ? 1 : 1 / (one_norm(a) * one_norm(inverse));
  CHECK(rcond >= truth * (1 - 1e-4));
  CHECK(rcond <= truth * 3);
}

}  // namespace

TEST_CASE("getrf of any shape") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const NDArray a = t.values({t.size(), t.size()});
    if (a.size() > 0 && t.coin()) a(all, 0) = 0;
    const Exact original(a);
    const NDArray pivots = t.lapack.getrf(a);
    CHECK(pivots.dtype() == DType::int64);
    const linalg::Lu parts = t.lapack.unpack_lu(a, pivots);
    CHECK_NEAR(t, times(parts.p, times(parts.l, parts.u)), original, original.norm());
    CHECK_NEAR(t, parts.l, Exact(parts.l).triangle(Uplo::lower, Diagonal::unit), 0);
    CHECK_NEAR(t, parts.u, Exact(parts.u).triangle(Uplo::upper), 0);
  });
}

TEST_CASE("pivots are zero-based row swaps") {
  on_every_backend([] {
    const NDArray a = array({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}, {7.0, 8.0, 10.0}});
    CHECK_VALUES(backend().lapack().getrf(a), {3}, {2, 2, 2});
    CHECK_VALUES(a, {3, 3}, {7, 8, 10, 1.0 / 7, 6.0 / 7, 11.0 / 7, 4.0 / 7, 0.5, -0.5});
  });
}

TEST_CASE("getrs, getri and gecon") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const Index n = t.size();
    const NDArray a = t.regular(n);
    const Exact original(a);
    const NDArray pivots = t.placed(t.lapack.getrf(a).astype(DType::int32));
    const NDArray b = t.values(right_side(t, n));
    const Exact side(b);
    const Transpose op = t.op();
    t.lapack.getrs(a.read_only(), pivots, b, op);
    CHECK_NEAR(t, times(original.applying(op), b), side, side.norm());
    const double by_columns = t.lapack.gecon(a, one_norm(original));
    const double by_rows = t.lapack.gecon(a, one_norm(original.t()), ConditionNorm::infinity);
    t.lapack.getri(a, pivots);
    CHECK_NEAR(t, times(original, a), Exact::identity(n), original.norm());
    check_rcond(by_columns, original, a);
    check_rcond(by_rows, original.t(), Exact(a).t());
  });
}

TEST_CASE("potrf, potrs, potri and pocon") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const Index n = t.size();
    const Uplo uplo = t.uplo();
    const Exact original(t.definite(n));
    const NDArray a = t.only(original.rounded(t.dtype), uplo);
    t.lapack.potrf(a, uplo);
    const Exact factor(a);
    CHECK_NEAR(t, factor, factor.triangle(uplo), 0);
    CHECK_NEAR(t, uplo == Uplo::lower ? times(factor, factor.h()) : times(factor.h(), factor),
               original, original.norm());
    const NDArray half = t.only(a, uplo);
    const NDArray b = t.values(right_side(t, n));
    const Exact side(b);
    t.lapack.potrs(half, b, uplo);
    CHECK_NEAR(t, times(original, b), side, side.norm());
    const double rcond = t.lapack.pocon(half, one_norm(original), uplo);
    t.lapack.potri(half, uplo);
    CHECK_NEAR(t, times(original, half), Exact::identity(n), original.norm());
    check_rcond(rcond, original, half);
  });
}

TEST_CASE("trtrs, trtri and trcon") {
  for_each_trial(2 * lapack_rounds, [](Trial& t) {
    const Index n = t.size();
    const Uplo uplo = t.uplo();
    const Diagonal diagonal = t.diagonal();
    const Transpose op = t.op();
    const NDArray a = t.only(t.dominant(n), uplo, diagonal);
    const Exact original = Exact(a).triangle(uplo, diagonal);
    const NDArray b = t.values(right_side(t, n));
    const Exact side(b);
    t.lapack.trtrs(a, b, uplo, op, diagonal);
    CHECK_NEAR(t, times(original.applying(op), b), side, side.norm());
    t.lapack.trtri(a, uplo, diagonal);
    CHECK_NEAR(t, times(original, Exact(a).triangle(uplo, diagonal)), Exact::identity(n),
               original.norm());
    // The condition numbers are 121 in the 1-norm and 36 in the other.
    const NDArray skewed = t.placed(array({{1, 0, 0}, {5, 1, 0}, {5, 0, 1}}).astype(t.dtype));
    CHECK(1 / t.lapack.trcon(skewed, Uplo::lower) == doctest::Approx(121));
    CHECK(1 / t.lapack.trcon(skewed, Uplo::lower, ConditionNorm::infinity) <= 36.001);
  });
}

TEST_CASE("geqrf and geqp3 leave Q in A") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const NDArray a = t.values({t.size(), t.size()});
    const Index k = std::min(a.size(0), a.size(1));
    const NDArray r = t.unset({k, a.size(1)});
    NDArray original = a.copy();
    if (t.coin()) {
      t.lapack.geqrf(a, r);
    } else {
      original = take(original, t.lapack.geqp3(a, r), 1);
      const Exact triangle(r);
      for (Index i = 1; i < k; ++i) {
        CHECK(std::abs(triangle(i, i)) <= std::abs(triangle(i - 1, i - 1)) * 1.001L);
      }
    }
    const Exact q(a(all, range(0, k)));
    check_orthonormal(t, q);
    CHECK_NEAR(t, times(q, r), original, Exact(original).norm());
    CHECK_NEAR(t, r, Exact(r).triangle(Uplo::upper), 0);
    CHECK(count_nonzero(a(all, range(k, none))).item<Index>() == 0);
  });
}

TEST_CASE("orgqr and ormqr use the reflectors") {
  for_each_trial(2 * lapack_rounds, [](Trial& t) {
    const Index m = t.size();
    const NDArray a = t.values({m, t.size()});
    const Exact original(a);
    const NDArray tau = t.placed(t.lapack.geqrf_reflectors(a));
    const NDArray q = t.values({m, m});
    q(all, range(0, tau.size())) = a(all, range(0, tau.size()));
    t.lapack.orgqr(q, tau);
    check_orthonormal(t, q);
    CHECK_NEAR(t, times(q, Exact(a).triangle(Uplo::upper)), original, original.norm());

    const Side side = t.side();
    const Transpose op = t.op();
    const NDArray c = t.values(side == Side::left ? right_side(t, m) : Shape{t.size(), m});
    const Exact old(c);
    t.lapack.ormqr(a.read_only(), tau, c, side, op);
    const Exact applied = Exact(q).applying(op);
    CHECK_NEAR(t, c, side == Side::left ? times(applied, old) : times(old, applied), old.norm());
  });
}

TEST_CASE("gels and gelsd") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const Index m = t.size();
    const Index n = t.size();
    const Index k = std::min(m, n);
    const NDArray a = t.placed(t.dominant(std::max(m, n))(range(0, m), range(0, n))).read_only();
    const NDArray b = t.input(right_side(t, m));
    const NDArray x = t.unset(b.rank() == 1 ? Shape{n} : Shape{n, b.size(1)});
    const NDArray by_svd = t.unset(x.shape());
    const NDArray s = t.unset({k}, real_of(t.dtype));
    t.lapack.gels(a, b, x);
    CHECK(t.lapack.gelsd(a, b, by_svd, s) == k);
    const double scale = 4 * Exact(b).norm();
    CHECK_NEAR(t, times(Exact(a).h(), times(a, x)), times(Exact(a).h(), b), scale);
    CHECK_NEAR(t, by_svd, x, scale);
    CHECK_NEAR(t, scalar(Exact(s).norm()), scalar(Exact(a).norm()), Exact(a).norm());
  });
}

TEST_CASE("gesvd and gesdd fill what they are given") {
  for_each_trial(2 * lapack_rounds, [](Trial& t) {
    const Index m = t.size();
    const Index n = t.size();
    const Index k = std::min(m, n);
    const NDArray a = t.values({m, n}).read_only();
    const NDArray s = t.unset({k}, real_of(t.dtype));
    std::optional<NDArray> u;
    std::optional<NDArray> vt;
    if (t.below(3) > 0) u = t.unset({m, t.coin() ? m : k});
    if (t.below(3) > 0) vt = t.unset({t.coin() ? n : k, n});
    (t.lapack.*(t.coin() ? &Lapack::gesvd : &Lapack::gesdd))(a, s, u, vt);
    const double scale = Exact(a).norm();
    const Exact values = Exact(s).diagonal();
    CHECK_NEAR(t, scalar(values.norm()), scalar(scale), scale);
    CHECK(all_of(s(range(1, none)) <= s(range(0, -1))).item<bool>());
    if (u) {
      check_orthonormal(t, *u);
      const Exact rows = times(Exact((*u)(all, range(0, k))).h(), a);
      CHECK_NEAR(t, times(rows, rows.h()), times(values, values), scale * scale);
    }
    if (vt) check_orthonormal(t, Exact(*vt).h());
    if (u && vt) {
      CHECK_NEAR(t, times(times((*u)(all, range(0, k)), values), (*vt)(range(0, k))), a, scale);
    }
  });
}

TEST_CASE("syev and sygv") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const Index n = t.size();
    const Uplo uplo = t.uplo();
    const NDArray a = t.only(t.values({n, n}), uplo);
    const Exact full = Exact(a).mirrored(uplo, true);
    const Index kind = t.below(4);
    const Exact metric = kind == 3 ? Exact::identity(n) : Exact(t.definite(n));
    const auto run = [&](const NDArray& matrix, EigenJob job) {
      NDArray w = t.unset({n}, real_of(t.dtype));
      if (kind == 3) {
        t.lapack.syev(matrix, w, uplo, job);
      } else {
        t.lapack.sygv(matrix, t.only(metric.rounded(t.dtype), uplo).read_only(), w, uplo, job,
                      static_cast<EigenProblem>(kind));
      }
      return w;
    };
    const NDArray alone = run(a.read_only(), EigenJob::values);
    const NDArray w = run(a, EigenJob::vectors);
    const double scale = 4 * full.norm();
    CHECK_NEAR(t, alone, w, scale);
    CHECK(all_of(w(range(1, none)) >= w(range(0, -1))).item<bool>());
    CHECK(Exact(a).norm() >= 0.5 * std::sqrt(n));
    const Exact scaled = times(a, Exact(w).diagonal());
    const Exact left = kind == 1 ? times(full, metric) : kind == 2 ? times(metric, full) : full;
    CHECK_NEAR(t, times(left, a), kind == 0 ? times(metric, scaled) : scaled, scale);
  });
}

TEST_CASE("geev") {
  for_each_trial(lapack_rounds, [](Trial& t) {
    const Index n = t.size();
    const DType dtype = promote_types(t.dtype, DType::complex64);
    const NDArray a = t.values({n, n}).read_only();
    const NDArray w = t.unset({n}, dtype);
    std::optional<NDArray> left;
    std::optional<NDArray> right;
    if (t.coin()) left = t.unset({n, n}, dtype);
    if (t.coin()) right = t.unset({n, n}, dtype);
    t.lapack.geev(a, w, left, right);
    const double scale = 2 * Exact(a).norm();
    const Exact values = Exact(w).diagonal();
    CHECK_NEAR(t, sum(w), trace(a), scale * std::sqrt(n));
    if (left) CHECK_NEAR(t, times(Exact(*left).h(), a), times(values, Exact(*left).h()), scale);
    if (right) CHECK_NEAR(t, times(a, *right), times(*right, values), scale);
    if (right) CHECK_NEAR(t, scalar(Exact(*right).norm()), scalar(std::sqrt(n)), std::sqrt(n));
  });
}

TEST_CASE("a refused matrix is left as it was") {
  for_each_trial(4, [](Trial& t) {
    const NDArray values = array({{4, 2, 2}, {2, 5, 1}, {2, 1, 0}}).astype(t.dtype);
    const NDArray a = t.placed(values);
    const NDArray b = t.placed(ones({3}, t.dtype));
    const NDArray w = ones({3}, real_of(t.dtype));
    const NDArray pivots = arange(3);
    const Lapack lapack = t.lapack;
    CHECK_ERROR(LinAlgError, lapack.potrf(a, t.uplo()), "potrf", "positive definite", "order 3");
    CHECK_ERROR(LinAlgError, lapack.sygv(a, values, w), "b is not positive definite", "order 3");
    CHECK_ERROR(LinAlgError, lapack.getrs(a, pivots, b), "singular", "pivot 2");
    CHECK_ERROR(LinAlgError, lapack.getri(a, pivots), "singular");
    CHECK_ERROR(LinAlgError, lapack.potrs(a, b, Uplo::lower), "singular");
    CHECK_ERROR(LinAlgError, lapack.potri(a, Uplo::lower), "singular");
    CHECK_ERROR(LinAlgError, lapack.trtrs(a, b, Uplo::lower), "singular");
    CHECK_ERROR(LinAlgError, lapack.trtri(a, Uplo::lower), "singular");
    CHECK_ERROR(LinAlgError, lapack.gels(a * 0, b, b), "singular");
    CHECK(lapack.gecon(a, 1) == 0);
    CHECK(array_equal(a, values));

    a(1, 1) = t.coin() ? inf : test::nan;
    const NDArray spoilt = a.copy();
    const Spy spy;
    CHECK_ERROR(LinAlgError, lapack.getrf(a), "getrf", "NaN or an infinity");
    CHECK_ERROR(LinAlgError, lapack.potrf(a, t.uplo()), "NaN");
    CHECK_ERROR(LinAlgError, lapack.geqrf(a, values), "NaN");
    CHECK_ERROR(LinAlgError, lapack.geqrf_reflectors(a), "NaN");
    CHECK_ERROR(LinAlgError, lapack.gecon(a, 1), "NaN");
    CHECK_ERROR(LinAlgError, lapack.trtrs(eye(3, t.dtype), a, Uplo::lower), "b holds a NaN");
    CHECK_ERROR(LinAlgError, lapack.gelsd(a, b, b), "NaN");
    CHECK_ERROR(LinAlgError, lapack.gesvd(a, w), "NaN");
    CHECK_ERROR(LinAlgError, lapack.syev(a, w), "NaN");
    CHECK_ERROR(LinAlgError, lapack.geev(a, empty({3}, promote_types(t.dtype, DType::complex64))),
                "NaN");
    CHECK(spy.routines().empty());
    CHECK(array_equal(a, spoilt, true));
    CHECK_VALUES(b * w, {3}, {1, 1, 1});
  });
}
