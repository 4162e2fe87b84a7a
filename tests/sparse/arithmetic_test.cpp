// Element-wise operations, sums and diagonals give what the dense ones do.
#include <cmath>

#include "samples.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;
using namespace ndx::test;
using sparse::Coo;
using sparse::Csr;

TEST_CASE("sums, differences and products of sparse arrays store no zeros") {
  SEEDED_GENERATOR(generator);
  for (const DType dtype : every_dtype) {
    for (const Shape& shape : {Shape{}, Shape{3, 0}, Shape{9, 8}, Shape{3, 4, 2}}) {
      INFO(dtype, " ", shape);
      const NDArray a = mostly_zeros(generator, shape, dtype);
      const NDArray b = mostly_zeros(generator, shape, DType::int8, 60);
      CHECK(is_exactly(Coo(a) + Coo(a), a + a));
      CHECK(is_exactly(Coo(a) + Coo(b), a + b));
      CHECK(is_exactly(Coo(a) - Coo(b), a - b));
      CHECK(is_exactly(Coo(a) * Coo(b), a * b));
      if (shape.size() != 2) continue;
      CHECK(is_exactly(Csr(a) + Csr(b), a + b));
      CHECK(is_exactly(Csr(b) - Csr(a), b - a));
      CHECK(is_exactly(Csr(a) * Csr(b), a * b));
      CHECK(is_exactly(Csr(a) * Csr(a), a * a));
      CHECK(is_exactly(Csr(a) * Coo(zeros_like(a)), zeros_like(a)));
    }
  }
  CHECK_ERROR(ShapeError, Csr(eye(2)) + Csr(eye(3)), "add", "(2, 2)", "(3, 3)");
  CHECK_ERROR(ShapeError, Coo(eye(2)) * Coo(ones({2})), "multiply", "do not broadcast");
}

TEST_CASE("numbers and dense arrays scale the stored entries") {
  const NDArray dense = array({{2.0F, 0.0F, 4.0F}, {0.0F, 6.0F, 0.0F}});
  const NDArray row = array({8.0, 4.0, 2.0})(range(none, none, -1));
  const NDArray column = array({{1}, {-1}});
  const auto check = [&](const auto& a) {
    CHECK(is_exactly(a * 2.5, dense * 2.5));
    CHECK(is_exactly(3 * a, dense * 3));
    CHECK(is_exactly(a / row, dense / row));
    CHECK(is_exactly(column * a, dense * column));
    CHECK(is_exactly(-a, -dense));
    CHECK(is_exactly(a + row, dense + row));
    CHECK(is_exactly(column - a, column - dense));
    CHECK(holds((a / 0).to_dense(), {2, 3}, {INFINITY, 0, INFINITY, 0, INFINITY, 0}));
    CHECK(is_exactly(a, dense));
    CHECK_ERROR(ShapeError, a * ones({2}), "multiply", "(2,)", "(2, 3)");
  };
  check(Coo(dense));
  check(Csr(dense));
}

TEST_CASE("sums over any axes") {
  SEEDED_GENERATOR(generator);
  for (const DType dtype : every_dtype) {
    const NDArray dense = mostly_zeros(generator, {3, 4, 5}, dtype);
    for (const Axes& axes : {Axes(all), Axes(0), Axes(1), Axes(-1), Axes{2, 0}, Axes{1, 2}}) {
      INFO(dtype, " ", axes.listed());
      CHECK(is_exactly(sum(Coo(dense), axes), sum(dense, axes)));
      CHECK(is_exactly(sum(Coo(dense), axes, {true}), sum(dense, axes, {true})));
    }
    for (const Axes& axes : {Axes(all), Axes(0), Axes(1), Axes{}})
      CHECK(is_exactly(sum(Csr(dense(1)), axes), sum(dense(1), axes)));
  }
  CHECK(holds(sum(Csr(zeros({0, 3})), 0), {3}, {0, 0, 0}));
  CHECK(holds(sum(Csr(array<std::uint8_t>({{200, 100}})), 1), {1}, {300}));
  CHECK_ERROR(IndexError, sum(Csr(eye(2)), 2), "sum");
  CHECK_ERROR(ValueError, sum(Csr(eye(2)), {0, 0}), "sum");
}

TEST_CASE("a long sum is as accurate on either axis") {
  const Csr tall(full({100000, 2}, 0.1, DType::float32));
  const double exact = 100000 * double{0.1F};
  // One after another, the terms would be off by 1.4.
  CHECK(std::abs(sum(tall, 0).at<float>(1) - exact) < 0.01);
  CHECK(std::abs(sum(tall.transpose(), 1).at<float>(1) - exact) < 0.01);
  const Csr cancelling(array({{1e16, double{INFINITY}}, {1.0, 1.0}, {-1e16, 0.0}}));
  CHECK(holds(sum(cancelling, 0), {2}, {1, INFINITY}));
}

TEST_CASE("threads share a large sum of matrices") {
  SEEDED_GENERATOR(generator);
  const ScopedThreads threads(3);
  const NDArray a = mostly_zeros(generator, {300, 200});
  const NDArray b = mostly_zeros(generator, {300, 200});
  CHECK(is_exactly(Csr(a) - Csr(b), a - b));
  CHECK(is_exactly(Coo(a) * Coo(b), a * b));
}

TEST_CASE("diagonals") {
  SEEDED_GENERATOR(generator);
  const NDArray dense = mostly_zeros(generator, {4, 6}, DType::complex64, 70);
  for (Index offset = -5; offset <= 7; ++offset) {
    CHECK(is_exactly(diagonal(Csr(dense), offset), diagonal(dense, offset)));
  }
  CHECK(diagonal(Csr(dense), INT64_MIN).size() == 0);
  CHECK(diagonal(Csr(dense), INT64_MAX).size() == 0);
  CHECK_ERROR(ShapeError, diagonal(Coo(ones({2}))), "diagonal", "(2,)");
}

TEST_CASE("threads share a large transposition") {
  SEEDED_GENERATOR(generator);
  const NDArray a = mostly_zeros(generator, {400, 300});
  for (const int count : {1, 3}) {
    const ScopedThreads threads(count);
    CHECK(is_exactly(Csr(a).transpose(), a.transpose()));
    CHECK(is_exactly(Coo(a).transpose(), a.transpose()));
  }
}

TEST_CASE("the columns of a wide product come out in order") {
  SEEDED_GENERATOR(generator);
  const NDArray a = mostly_zeros(generator, {4, 30});
  const NDArray b = mostly_zeros(generator, {30, 13'000}, DType::float64, 1);
  CHECK(is_exactly(matmul(Csr(a), Csr(b)), matmul(a, b)));
}

TEST_CASE("threads share large slices, sums, diagonals and lists of entries") {
  SEEDED_GENERATOR(generator);
  const NDArray a = mostly_zeros(generator, {500, 400});
  a(range(100, 200)) = 0;
  const Csr rows(a);
  const Coo entries(a);
  const NDArray order = Random(generator()).permutation(entries.nnz());
  for (const int count : {1, 3}) {
    const ScopedThreads threads(count);
    CHECK(is_exactly(rows(range(7, 450)), a(range(7, 450))));
    CHECK(is_exactly(rows(all, range(33, 390)), a(all, range(33, 390))));
    CHECK(is_exactly(rows(range(none, none, -3), range(390, 5, -2)),
                     a(range(none, none, -3), range(390, 5, -2))));
    CHECK(is_exactly(entries(range(1, none, 2), range(33, 390)),
                     a(range(1, none, 2), range(33, 390))));
    for (const int axis : {0, 1}) {
      CHECK(is_exactly(sum(rows, axis), sum(a, axis)));
      CHECK(is_exactly(sum(entries, axis), sum(a, axis)));
    }
    CHECK(is_exactly(diagonal(rows, -9), diagonal(a, -9)));
    CHECK(is_exactly(diagonal(entries, 9), diagonal(a, 9)));
    const NDArray values = take(entries.values(), order, 0);
    const NDArray indices = take(entries.indices(), order, 0);
    CHECK(is_exactly(Coo(values, indices, a.shape()), a));
    CHECK(is_exactly(Coo(concat({values, values}), concat({indices, indices}), a.shape()), 2 * a));
  }
}

TEST_CASE("entries are ordered by all their axes where no integer can number the elements") {
  constexpr Index side = Index{1} << 40;
  const NDArray indices =
      array<Index>({{side - 1, 0, 1}, {2, side - 1, 0}, {2, 5, 7}, {2, 5, 6}, {2, side - 1, 0}});
  const Coo sorted(array({1, 2, 3, 4, 5}), indices, {side, side, side});
  CHECK(sorted.values().to_vector<int>() == std::vector{4, 3, 7, 1});
}
