// Literal values are NumPy's.
#include <fstream>
#include <sstream>

#include "harness.hpp"
#include "support/files.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr int linalg_rounds = 8;

/// Up to three matrices, in a random layout and read-only.
NDArray batch_of(Trial& t, Index m, Index n, FunctionRef<NDArray()> make) {
  const NDArray batch = empty({t.below(4), m, n}, t.dtype);
  for (Index i = 0; i < batch.size(0); ++i) batch(i) = make();
  return t.placed(batch).read_only();
}

NDArray sample() { return array({{1, -2, 3}, {4, 5, -6}, {7, 8, 10}}); }

/// A NIST regression file: its certified coefficients, and its table with y first.
struct Regression {
  Regression(const char* name, Index columns) {
    std::ifstream file(data_file(name));
    std::vector<double> numbers;
    std::string line;
    for (int count = 1; std::getline(file, line); ++count) {
      std::istringstream words(line);
      std::string first;
      if (count <= 60 && !(words >> first && first == "B" + std::to_string(certified.size()))) {
        continue;
      }
      double value = 0;
      if (count <= 60 && words >> value) certified.emplace_back(value);
      while (count > 60 && words >> value) numbers.push_back(value);
    }
    table = array(numbers, {-1, columns});
  }

  std::vector<Complex> certified;
  NDArray table;
};

}  // namespace

TEST_CASE("solve, inv and solve_triangular over batches") {
  for_each_trial(linalg_rounds, [](Trial& t) {
    const Index n = t.size();
    const Uplo uplo = t.uplo();
    const Transpose op = t.op();
    const Diagonal diagonal = t.diagonal();
    const NDArray a = batch_of(t, n, n, [&] { return t.regular(n); });
    const NDArray b = t.input(t.coin() ? Shape{n} : Shape{n, t.size()});
    const NDArray x = linalg::solve(a, b);
    const NDArray inverse = linalg::inv(a);
    CHECK(x.dtype() == t.dtype);
    REQUIRE(x.size(0) == a.size(0));
    for (Index i = 0; i < a.size(0); ++i) {
      CHECK_NEAR(t, times(a(i), x(i)), b, Exact(b).norm());
      CHECK_NEAR(t, times(a(i), inverse(i)), Exact::identity(n), Exact(a(i)).norm());
    }
    const NDArray half = t.only(t.dominant(n), uplo, diagonal);
    const NDArray sides = t.input({2, n, t.size()});
    const NDArray y = linalg::solve_triangular(half, sides, uplo, op, diagonal);
    const NDArray z = linalg::solve(a(all, new_axis), sides);
    for (Index j = 0; j < 2; ++j) {
      const Exact side(sides(j));
      CHECK_NEAR(t, times(Exact(half).triangle(uplo, diagonal).applying(op), y(j)), side,
                 side.norm());
      for (Index i = 0; i < a.size(0); ++i) CHECK_NEAR(t, times(a(i), z(i, j)), side, side.norm());
    }
  });
}

TEST_CASE("lu, qr and svd over batches") {
  for_each_trial(linalg_rounds, [](Trial& t) {
    const Index count = t.below(4);
    const Index m = t.size();
    const Index n = t.size();
    const Index k = std::min(m, n);
    const bool square = t.coin();
    const NDArray a = t.input({count, m, n});
    const linalg::Lu lu = linalg::lu(a);
    const linalg::Qr qr = square ? linalg::qr(a, linalg::QrMode::complete) : linalg::qr(a);
    const linalg::Svd svd = square ? linalg::svd(a, {.full_matrices = true}) : linalg::svd(a);
    const NDArray r = linalg::qr(a, linalg::QrMode::r).r;
    const NDArray s = linalg::svdvals(a);
    REQUIRE(qr.q.shape() == Shape{count, m, square ? m : k});
    REQUIRE(svd.u.shape() == qr.q.shape());
    REQUIRE(svd.vt.shape() == Shape{count, square ? n : k, n});
    CHECK(is_floating(s.dtype()));
    for (Index i = 0; i < count; ++i) {
      const double scale = Exact(a(i)).norm();
      CHECK_NEAR(t, times(lu.p(i), times(lu.l(i), lu.u(i))), a(i), scale);
      CHECK_NEAR(t, times(qr.q(i), Exact(qr.r(i)).triangle(Uplo::upper)), a(i), scale);
      CHECK_NEAR(t, r(i), qr.r(i, range(0, k)), scale);
      const Exact scaled = times(svd.u(i, all, range(0, k)), Exact(svd.s(i)).diagonal());
      CHECK_NEAR(t, times(scaled, svd.vt(i, range(0, k))), a(i), scale);
      CHECK_NEAR(t, s(i), svd.s(i), scale);
      for (const Exact& q : {Exact(qr.q(i)), Exact(svd.u(i)), Exact(svd.vt(i)).h()}) {
        CHECK_NEAR(t, times(q.h(), q), Exact::identity(q.columns), static_cast<double>(q.rows));
      }
    }
  });
}

TEST_CASE("cholesky and the eigenproblems over batches") {
  for_each_trial(linalg_rounds, [](Trial& t) {
    const Index n = t.size();
    const Uplo uplo = t.uplo();
    const NDArray a = batch_of(t, n, n, [&] { return t.only(t.definite(n), uplo); });
    const NDArray factors = linalg::cholesky(a, uplo);
    const linalg::Eigh eigh = linalg::eigh(a, uplo);
    const NDArray values = linalg::eigvalsh(a, uplo);
    const NDArray general = t.input(a.shape());
    const linalg::Eig eig = linalg::eig(general);
    const NDArray eigenvalues = linalg::eigvals(general);
    CHECK(is_complex(eigenvalues.dtype()));
    for (Index i = 0; i < a.size(0); ++i) {
      const Exact full = Exact(a(i)).mirrored(uplo, true);
      const Exact l = uplo == Uplo::lower ? Exact(factors(i)) : Exact(factors(i)).h();
      CHECK_NEAR(t, times(l, l.h()), full, full.norm());
      CHECK_NEAR(t, l, l.triangle(Uplo::lower), 0);
      const Exact v(eigh.vectors(i));
      CHECK_NEAR(t, times(times(v, Exact(eigh.values(i)).diagonal()), v.h()), full, full.norm());
      CHECK_NEAR(t, values(i), eigh.values(i), full.norm());
      const Exact w(eig.vectors(i));
      const double scale = Exact(general(i)).norm() * std::sqrt(n);
      CHECK_NEAR(t, times(general(i), w), times(w, Exact(eig.values(i)).diagonal()), scale);
      CHECK_NEAR(t, scalar(w.norm()), scalar(std::sqrt(n)), std::sqrt(n));
      CHECK_NEAR(t, sum(eigenvalues(i)), trace(general(i)), scale);
    }
  });
}

TEST_CASE("pinv, lstsq and matrix_rank of a matrix that lacks rank") {
  for_each_trial(linalg_rounds, [](Trial& t) {
    const Index rank = t.below(4);
    const Index m = rank + t.size();
    const Index n = rank + t.size();
    const Exact left(t.dominant(m)(all, range(0, rank)));
    const Exact exact = times(left, t.dominant(n)(range(0, rank)));
    const NDArray a = t.placed(exact.rounded(t.dtype));
    CHECK(linalg::matrix_rank(a).item<Index>() == rank);
    const Exact p(linalg::pinv(a));
    const double scale = 4 * exact.norm();
    CHECK_NEAR(t, times(times(a, p), a), a, scale);
    CHECK_NEAR(t, times(times(p, a), p), p, scale);
    CHECK_NEAR(t, times(a, p), times(a, p).h(), scale);
    CHECK_NEAR(t, times(p, a), times(p, a).h(), scale);

    const NDArray b = t.input({2, m, t.size()});
    const linalg::Lstsq fit = linalg::lstsq(a, b);
    CHECK(fit.rank == rank);
    CHECK_NEAR(t, fit.x(1), times(p, b(1)), scale * Exact(b(1)).norm());
    CHECK_NEAR(t, fit.singular_values(1), linalg::svdvals(a), scale);

    const NDArray whole = -times(left, left.h()).rounded(t.dtype);
    const NDArray half = t.only(whole, Uplo::lower);
    CHECK(linalg::matrix_rank(half, {.hermitian = true}).item<Index>() == rank);
    CHECK_NEAR(t, linalg::pinv(half, {.hermitian = true}), linalg::pinv(whole), scale);
  });
}

TEST_CASE("cut-offs") {
  on_every_backend([] {
    const NDArray a = eye(3) * array({4.0, 1e-3, 1e-20});
    CHECK_VALUES(linalg::pinv(array({{3, 4}})), {2, 1}, {0.12, 0.16});
    CHECK_VALUES(linalg::matrix_rank(a), {}, {3});
    CHECK_VALUES(linalg::matrix_rank(a, {.rtol = 1e-15}), {}, {2});
    CHECK_VALUES(linalg::matrix_rank(a, {.rtol = 5e-4}), {}, {1});
    CHECK_VALUES(linalg::matrix_rank(a, 5e-4), {}, {2});
    CHECK_VALUES(linalg::matrix_rank(a, {.tol = 0}), {}, {3});
    CHECK_VALUES(linalg::matrix_rank(array({0, 3})), {}, {1});
    CHECK_VALUES(linalg::pinv(a, 0.01)(1), {3}, {0, 0, 0});
    CHECK_VALUES(linalg::lstsq(a, ones({3})).x, {3}, {0.25, 1e3, 1e20});
    CHECK_VALUES(linalg::lstsq(a, ones({3}), 1e-15).x, {3}, {0.25, 1e3, 0});
    CHECK_VALUES(linalg::lstsq(a, ones({3}), 0.01).x, {3}, {0.25, 0, 0});
    CHECK_VALUES(linalg::lstsq(a, ones({3}), 0).x, {3}, {0.25, 1e3, 1e20});
    CHECK(linalg::lstsq(a, ones({3}), 1).rank == 0);
  });
}

TEST_CASE("determinants and powers") {
  on_every_backend([] {
    const NDArray z = array<Complex>({{{1, 2}, 3}, {{0, 4}, 5}});
    CHECK_VALUES(linalg::det(sample()), {}, {253});
    CHECK_VALUES(linalg::det(z), {}, {Complex(5, -2)});
    CHECK_VALUES(linalg::slogdet(z).sign, {}, {Complex(5, -2) / std::sqrt(29.0)});
    CHECK_VALUES(linalg::det(ones({0, 0})), {}, {1});
    const NDArray batch = array({{{0, 2}, {3, 0}}, {{1, 2}, {2, 4}}});
    CHECK_VALUES(linalg::det(batch), {2}, {-6, 0});
    CHECK_VALUES(linalg::slogdet(batch).sign, {2}, {-1, 0});
    CHECK_VALUES(linalg::slogdet(batch).logabsdet, {2}, {std::log(6.0), -inf});
    CHECK_VALUES(linalg::det(eye(4) * array({1e200, 1e200, 1e-300, 1e-100})), {}, {1});
    CHECK_VALUES(linalg::det(eye(4) * -1e200), {}, {inf});
    CHECK_VALUES(linalg::slogdet(eye(4) * 1e200).logabsdet, {}, {800 * std::log(10.0)});

    const NDArray step = array({{1, 1}, {1, 0}});
    CHECK(linalg::matrix_power(step.astype(DType::int64), 90).at<Index>(0, 1) ==
          2880067194370816120);
    CHECK_VALUES(linalg::matrix_power(step, -3), {2, 2}, {-1, 2, 2, -3});
    CHECK_VALUES(linalg::matrix_power(batch, 0), {2, 2, 2}, {1, 0, 0, 1, 1, 0, 0, 1});
    CHECK_VALUES(linalg::matrix_power(eye(1), INT64_MIN), {1, 1}, {1});
    CHECK_FALSE(shares_memory(linalg::matrix_power(step, 1), step));
  });
}

TEST_CASE("matrix norms and condition numbers") {
  struct Row {
    linalg::NormOrder order;
    double norm, cond;
  };
  const Row rows[] = {{none, 17.435595774162696, 7.854235175072504},
                      {"fro", 17.435595774162696, 9.593855147217548},
                      {"nuc", 25.770330052932632, 18.340219886873182},
                      {1, 19, 13.743083003952568},
                      {-1, 12, 1.612648221343874},
                      {2, 14.676937961680071, 7.854235175072504},
                      {-2, 1.8686654568558403, 0.12731984435273405},
                      {inf, 25, 14.32806324110672},
                      {-inf, 6, 0.901185770750988}};
  on_every_backend([&] {
    const NDArray batch = sample() * array({1.0, 1e200, 0.0}).reshape({3, 1, 1});
    for (const Row& row : rows) {
      CHECK_VALUES(linalg::norm(sample(), row.order), {}, {row.norm});
      CHECK_VALUES(linalg::matrix_norm(batch, row.order), {3}, {row.norm, row.norm * 1e200, 0});
      CHECK_VALUES(linalg::norm(batch.permute({2, 0, 1}), row.order, {2, 0}, {.keepdims = true}),
                   {1, 3, 1}, {row.norm, row.norm * 1e200, 0});
      CHECK_VALUES(linalg::cond(batch, row.order), {3}, {row.cond, row.cond, inf});
    }
  });
}

TEST_CASE("vector norms") {
  const NDArray v = array({3, -4, 0, 12});
  const double rows[][2] = {
      {1, 19},   {2, 13}, {3, 12.207054953820636}, {0.5, 51.78460969082653}, {inf, 12},
      {-inf, 0}, {-1, 0}};
  for (const auto& row : rows) {
    const NDArray scaled = v * array({{1.0}, {1e300}, {1e-300}});
    const std::vector<Complex> expected{row[1], row[1] * 1e300, row[1] * 1e-300};
    CHECK_VALUES(linalg::norm(scaled, row[0], 1), {3}, expected);
    CHECK_VALUES(linalg::norm(scaled.transpose().copy(), row[0], 0), {3}, expected);
    CHECK_VALUES(linalg::vector_norm(scaled.reshape({3, 2, 2}) * Complex(0.6, 0.8), {1, 2}, row[0]),
                 {3}, expected);
  }
  CHECK_VALUES(linalg::norm(v, 0), {}, {3});
  CHECK_VALUES(linalg::norm(array({1, 2, 4}), -1), {}, {4.0 / 7});
  CHECK_VALUES(linalg::norm(array({3e200, 4e200})), {}, {5e200});
  CHECK_VALUES(linalg::norm(array({1.0, inf})), {}, {inf});
  CHECK_VALUES(linalg::norm(ones({0, 2}), inf, 0), {2}, {0, 0});
  CHECK_VALUES(linalg::norm(scalar(-2)), {}, {2});
  CHECK(std::isnan(linalg::norm(array({test::nan, inf})).item<double>()));
  CHECK(allclose(linalg::norm(full({4, 3}, 1e30, DType::float32), none, 0), 2e30, 1e-6));
  CHECK(linalg::norm(full({4}, 1000, DType::float16)).item<float>() == 2000);
  CHECK_VALUES(linalg::norm(full({3, 90000}, 2), none, 1), {3}, {600, 600, 600});
  for_each_trial(linalg_rounds, [](Trial& t) {
    const NDArray a = t.input({2, t.size(), t.size()});
    const double first = Exact(a(0)).norm();
    const double both = std::hypot(first, Exact(a(1)).norm());
    CHECK_NEAR(t, linalg::norm(a), scalar(both), both);
    CHECK_NEAR(t, linalg::matrix_norm(a)(0), scalar(first), first);
  });
}

TEST_CASE("result dtypes") {
  const auto solved = [](DType a, DType b) { return linalg::solve(eye(2, a), eye(2, b)).dtype(); };
  CHECK(solved(DType::boolean, DType::int8) == DType::float64);
  CHECK(solved(DType::float32, DType::int8) == DType::float64);
  CHECK(solved(DType::float16, DType::bfloat16) == DType::float32);
  CHECK(solved(DType::float64, DType::complex64) == DType::complex128);
  const NDArray z = eye(2, DType::complex64);
  for (const NDArray& result : {linalg::norm(z), linalg::cond(z), linalg::cond(z, 1),
                                linalg::slogdet(z).logabsdet, linalg::eigvalsh(z)}) {
    CHECK(result.dtype() == DType::float32);
  }
  CHECK(linalg::pinv(z).dtype() == DType::complex64);
  CHECK(linalg::matrix_rank(z).dtype() == DType::int64);
}

TEST_CASE("a batch that threads share gives the same results and errors") {
  for_each_trial(1, [](Trial& t) {
    const NDArray a = t.values({2, 400, 3, 3}) + 4 * eye(3, t.dtype);
    const int threads = num_threads();
    set_num_threads(1);
    const NDArray alone = matmul(linalg::inv(a), a);
    set_num_threads(2);
    CHECK(array_equal(matmul(linalg::inv(a), a), alone));
    CHECK(allclose(alone, eye(3), 0, 16 * epsilon(t.dtype)));
    a(1, 7) = 0;
    CHECK_ERROR(LinAlgError, linalg::inv(a), "a(1, 7) is singular");
    set_num_threads(threads);
  });
}

TEST_CASE("bad numbers are a LinAlgError") {
  on_every_backend([] {
    const NDArray singular = array({{1, 2}, {2, 4}});
    CHECK_ERROR(LinAlgError, linalg::solve(singular, ones({2})), "solve", "singular", "lstsq");
    CHECK_ERROR(LinAlgError, linalg::matrix_power(singular, -1), "matrix_power", "singular");
    CHECK_ERROR(LinAlgError, linalg::solve_triangular(singular - 4, ones({2}), Uplo::upper),
                "singular");
    CHECK_ERROR(LinAlgError, linalg::cholesky(singular), "positive definite");
    for (const double bad : {inf, test::nan}) {
      const NDArray a = array({{1.0, 0.0}, {bad, 1.0}});
      const NDArray z = eye(2, DType::complex64);
      imag(z) = a;
      for (const NDArray& m : {a, z}) {
        CHECK_ERROR(LinAlgError, linalg::solve(m, eye(2)), "a holds a NaN or an infinity");
        CHECK_ERROR(LinAlgError, linalg::solve(eye(2), m), "b holds a NaN");
        CHECK_ERROR(LinAlgError, linalg::solve_triangular(m, eye(2), Uplo::lower), "NaN");
        CHECK_ERROR(LinAlgError, linalg::lstsq(m, eye(2)), "lstsq", "NaN");
        CHECK_ERROR(LinAlgError, linalg::lstsq(eye(2), m), "b holds a NaN");
        CHECK_ERROR(LinAlgError, linalg::pinv(m), "pinv", "NaN");
        CHECK_ERROR(LinAlgError, linalg::det(m), "NaN");
        CHECK_ERROR(LinAlgError, linalg::cond(m, 1), "cond", "NaN");
        CHECK_ERROR(LinAlgError, linalg::norm(m, 2), "norm", "NaN");
        CHECK_ERROR(LinAlgError, linalg::qr(m), "NaN");
        CHECK_ERROR(LinAlgError, linalg::cholesky(m), "NaN");
        CHECK_ERROR(LinAlgError, linalg::svd(m), "NaN");
        CHECK_ERROR(LinAlgError, linalg::eigh(m), "NaN");
        CHECK_ERROR(LinAlgError, linalg::eig(m), "NaN");
      }
    }
  });
}

TEST_CASE("bad shapes and orders") {
  const NDArray wide = ones({2, 3});
  CHECK_ERROR(ShapeError, linalg::inv(wide), "inv", "(2, 3)", "square");
  CHECK_ERROR(ShapeError, linalg::svd(ones({3})), "svd", "(3,)");
  CHECK_ERROR(ShapeError, linalg::solve(eye(2), ones({3})), "(2, 2)", "(3,)");
  CHECK_ERROR(ShapeError, linalg::solve(ones({2, 1, 1}), ones({3, 1, 1})), "broadcast");
  CHECK_ERROR(ShapeError, linalg::matrix_power(wide, 2), "square");
  CHECK_ERROR(ShapeError, linalg::cond(wide, 1), "square");
  CHECK_ERROR(ValueError, linalg::norm(wide, 3), "order 3");
  CHECK_ERROR(ValueError, linalg::norm(wide, "max"), "\"max\"");
  CHECK_ERROR(ValueError, linalg::norm(wide, "fro", 0), "two axes");
  CHECK_ERROR(ValueError, linalg::norm(ones({2, 2, 2}), 1), "vector_norm");
  CHECK_ERROR(ValueError, linalg::norm(ones({0}), -inf), "no smallest");
  CHECK_ERROR(ValueError, linalg::pinv(wide, {.rtol = -1}), "rtol is -1");
  CHECK_ERROR(IndexError, linalg::norm(wide, 2, 2), "axis 2");
}

TEST_CASE("Longley has 10 correct digits" * doctest::skip(!has_data("Longley.dat"))) {
  const Regression data("Longley.dat", 7);
  const NDArray design = data.table.copy();
  design(all, 0) = 1;
  on_every_backend([&] {
    const linalg::Lstsq fit = linalg::lstsq(design, data.table(all, 0));
    CHECK(fit.rank == 7);
    check_values(fit.x, {7}, data.certified, 1e-10, __LINE__);
  });
}

TEST_CASE("Filip has 7 correct digits by QR and by lstsq" * doctest::skip(!has_data("Filip.dat"))) {
  const Regression data("Filip.dat", 2);
  const NDArray y = data.table(all, 0);
  const NDArray design = power(data.table(all, 1, new_axis), arange(11));
  on_every_backend([&] {
    const linalg::Qr qr = linalg::qr(design);
    const NDArray x = linalg::solve_triangular(qr.r, matmul(y, qr.q), Uplo::upper);
    check_values(x, {11}, data.certified, 1e-7, __LINE__);
    const linalg::Lstsq fit = linalg::lstsq(design, y);
    CHECK(fit.rank == 11);
    check_values(fit.x, {11}, data.certified, 1e-7, __LINE__);
  });
}

TEST_CASE("the determinant of west0067" * doctest::skip(!has_data("west0067.mtx"))) {
  std::ifstream file(data_file("west0067.mtx"));
  while (file.peek() == '%') file.ignore(1000, '\n');
  Index row = 0;
  Index column = 0;
  double value = 0;
  file >> row >> column >> value;
  const NDArray a = zeros({row, column});
  while (file >> row >> column >> value) a.at<double>(row - 1, column - 1) += value;
  on_every_backend([&] {
    const linalg::Slogdet determinant = linalg::slogdet(a);
    CHECK(determinant.sign.item<double>() == -1);
    check_values(determinant.logabsdet, {}, {-10.1081695801}, 1e-11, __LINE__);
  });
}
