// Against one process. Where signs and phases are free, against the identities that define the
// result.
#include "mpi/helpers.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

constexpr DType scalapack_dtypes[] = {DType::float32, DType::float64, DType::complex64,
                                      DType::complex128};

NDArray adjoint_of(const NDArray& a) { return conj(a).transpose(); }

template <class Check>
void for_problems(std::initializer_list<Shape> shapes, Check check) {
  for_tilings([&](mpi::Tiling tiling) {
    for (const DType dtype : scalapack_dtypes) {
      for (const Shape& shape : shapes) {
        INFO(std::string(to_string(dtype)), " ", to_string(shape));
        check(values(shape, 5, dtype), [&](const NDArray& whole) { return spread(whole, tiling); });
      }
    }
  });
}

}  // namespace

TEST_CASE("products are those of one process") {
  for_problems({{13, 7}, {1, 70}, {5, 0}, {0, 5}}, [](const NDArray& a, auto put) {
    const NDArray b = values({a.size(1), 9}, 6, DType::float32),
                  x = values({a.size(0)}, 7, a.dtype());
    check_near(mpi::matmul(put(a), put(b)).gather(), matmul(a, b), 16);
    check_near(mpi::matmul(put(a), put(b(all, 0))).gather(), matmul(a, b(all, 0)), 64);
    check_near(mpi::matmul(put(x), put(a)).gather(), matmul(x, a), 16);
  });
  const NDArray halves = values({5, 5}, 1, DType::float16);
  check_near(mpi::matmul(spread(halves), spread(halves)).gather(), matmul(halves, halves), 1);
}

TEST_CASE("solutions and Cholesky factors are those of one process") {
  for_problems({{0, 0}, {1, 1}, {5, 5}, {17, 17}, {67, 67}}, [](const NDArray& noise, auto put) {
    const Index n = noise.size(0);
    // The large elements are off the diagonal, so that rows must be exchanged.
    const NDArray a = noise + flip(eye(n, noise.dtype()), 0) * (2 + n / 2),
                  b = values({n, 7}, 6, noise.dtype());
    const mpi::Matrix given = put(a);
    check_near(mpi::solve(given, put(b)).gather(), linalg::solve(a, b), 64);
    check_near(mpi::solve(given, put(b(all, 0))).gather(), linalg::solve(a, b(all, 0)), 64);
    check_same(given.gather(), a);
    const NDArray definite = matmul(a, adjoint_of(a));
    check_near(mpi::cholesky(put(definite + triu(noise, 1))).gather(), linalg::cholesky(definite),
               32);
    check_near(mpi::cholesky(put(definite), Uplo::upper).gather(),
               linalg::cholesky(definite, Uplo::upper), 32);
  });
  check_same(mpi::solve(spread(2 * eye(3, DType::int8)), spread(arange(3))).gather(),
             array({0.0, 0.5, 1.0}));
}

TEST_CASE("eigenvalues are those of one process, and the vectors fit them") {
  for_problems(
      {{0, 0}, {1, 1}, {2, 2}, {5, 5}, {17, 17}, {67, 67}}, [](const NDArray& noise, auto put) {
        const NDArray a = noise + adjoint_of(noise);
        for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
          const mpi::Eigh found = mpi::eigh(put(uplo == Uplo::lower ? tril(a) : triu(a)), uplo);
          const NDArray v = found.vectors.gather();
          check_near(found.values, linalg::eigvalsh(a), 64);
          check_near(matmul(v * found.values, adjoint_of(v)), a, 128);
          check_near(matmul(adjoint_of(v), v), eye(a.size(0), a.dtype()), 128);
        }
      });
  for_tilings([](mpi::Tiling tiling) {
    for (const NDArray& a : {zeros({9, 9}), eye(9), ones({9, 9}), full({9, 9}, 1e200),
                             full({9, 9}, 1e-200), diag(arange(9.0, 0, -1))}) {
      const mpi::Eigh found = mpi::eigh(spread(a, tiling));
      const NDArray v = found.vectors.gather();
      check_near(found.values, linalg::eigvalsh(a), 32);
      check_near(matmul(v * found.values, v.transpose()), a, 64);
    }
  });
}

TEST_CASE("singular values are those of one process, and the vectors fit them") {
  for_problems(
      {{0, 3}, {1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 6}, {6, 1}, {13, 7}, {7, 13}, {11, 11}, {70, 5}},
      [](const NDArray& a, auto put) {
        const mpi::Svd found = mpi::svd(put(a));
        const NDArray u = found.u.gather(), vt = found.vt.gather(),
                      identity = eye(found.s.size(), a.dtype());
        check_near(found.s, linalg::svdvals(a), 32);
        check_near(mpi::svdvals(put(a)), linalg::svdvals(a), 32);
        check_near(matmul(u * found.s, vt), a, 64);
        check_near(matmul(adjoint_of(u), u), identity, 64);
        check_near(matmul(vt, adjoint_of(vt)), identity, 64);
      });
}

TEST_CASE("least squares are those of one process, at any shape and rank") {
  for_problems({{0, 3}, {3, 0}, {1, 1}, {1, 2}, {2, 1}, {23, 7}, {7, 23}, {70, 5}},
               [](const NDArray& a, auto put) {
                 const auto check = [&](const NDArray& matrix, const NDArray& b) {
                   const mpi::Lstsq found = mpi::lstsq(put(matrix), put(b));
                   const linalg::Lstsq wanted = linalg::lstsq(matrix, b);
                   CHECK(found.rank == wanted.rank);
                   check_near(found.x.gather(), wanted.x, 256);
                 };
                 const NDArray b = values({a.size(0), 5}, 6, a.dtype());
                 check(a, b);
                 check(a, b(all, 0));
                 check(zeros_like(a), b);
                 // Repeated rows and columns, some of them doubled.
                 const NDArray doubled = concat({a, 2 * a}, 1);
                 check(concat({doubled, doubled}), concat({b, 2 * b}));
               });
  const NDArray time = arange(1000.0) + 1.7e9;
  const mpi::Lstsq line =
      mpi::lstsq(spread(stack({ones_like(time), time}, 1)), spread(2 * time + 5));
  CHECK(line.rank == 2);
  CHECK(line.x.gather()(1).item<double>() == doctest::Approx(2).epsilon(1e-9));
}

TEST_CASE("least squares hold in any units") {
  for_tilings([](mpi::Tiling tiling) {
    const auto check = [&](const NDArray& a, const NDArray& b, Index rank, const NDArray& x) {
      const mpi::Lstsq found = mpi::lstsq(spread(a, tiling), spread(b, tiling));
      CHECK(found.rank == rank);
      check_near(found.x.gather(), x, 64);
    };
    // The second column's length is past float16's range.
    const NDArray t = arange(100.0);
    check(stack({ones_like(t), 512 * t}, 1).astype(DType::float16),
          (3 + 2 * t).astype(DType::float16), 2, array({3.0F, 2.0F / 512}));
    check(array({{1.0, 2.0}, {3e-20, 1e-20}}), array({3.0, 4e-20}), 2, ones({2}));
    const NDArray gapped = values({6, 4}, 1), x = array({1.0, 0.0, 2.0, 3.0});
    gapped(all, 1) = 0;
    check(gapped * 1e-20, matmul(gapped, x), 3, x * 1e20);
    // The long columns meet each equation at no cost, but for the difference of the first two.
    check(array({{1.0, 2.0, 0.0, 1e20}, {3.0, 1.0, 0.0, 1e20}, {0.0, 0.0, 1e10, 0.0}}),
          array({3.0, 4.0, 1.0}), 3, array({0.4, -0.2, 1e-10, 3e-20}));
  });
}

TEST_CASE("a thin table needs no working memory as wide as its blocks") {
  const mpi::Tiling wide_blocks = {4096, ranks()};
  const NDArray t = arange(600'000.0);
  const mpi::Matrix table = spread(stack({ones_like(t), t}, 1), wide_blocks);
  check_near(mpi::lstsq(table, spread(1e5 + t, wide_blocks)).x.gather(), array({1e5, 1.0}), 4096);
  CHECK_ERROR(ShapeError, mpi::svd(table), "smaller block");
}
