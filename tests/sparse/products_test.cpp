// Matrix products with a sparse operand.
#include <cmath>

#include "ndx/testing.hpp"
#include "samples.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;
using namespace ndx::test;
using sparse::Coo;
using sparse::Csr;

namespace {

/// The product of two matrices of whole numbers, by a plain loop.
NDArray plain_product(const NDArray& a, const NDArray& b) {
  const std::vector<Exact> left = plain_values(a);
  const std::vector<Exact> right = plain_values(b);
  const Index inner = a.size(1);
  const Index columns = b.size(1);
  std::vector<std::complex<double>> sums(a.size(0) * columns);
  for (Index at = 0; at < a.size(); ++at) {
    for (Index j = 0; left[at] != Exact() && j < columns; ++j) {
      sums[at / inner * columns + j] +=
          std::complex<double>(left[at] * right[at % inner * columns + j]);
    }
  }
  return array(sums, {a.size(0), columns}).astype(promote_types(a.dtype(), b.dtype()));
}

/// A square matrix with `count` entries anywhere, and values that round when summed.
Csr scattered(Index side, Index count) {
  Random random(seed());
  const NDArray places = random.uniform({count, 2}, 0, static_cast<double>(side));
  return Coo(random.normal({count}), places.astype(DType::int64), {side, side}).to_csr();
}

}  // namespace

TEST_CASE("products in every dtype and width") {
  SEEDED_GENERATOR(generator);
  for (const DType dtype : every_dtype) {
    for (const Index width : {0, 1, 2, 7, 63}) {
      INFO(dtype, " ", width);
      const NDArray a = mostly_zeros(generator, {6, 9}, dtype);
      const NDArray right = mostly_zeros(generator, {9, width}, dtype, 80);
      const NDArray left = mostly_zeros(generator, {width, 6}, DType::float32, 80);
      CHECK(is_exactly(matmul(Csr(a), right), plain_product(a, right)));
      CHECK(is_exactly(matmul(Csr(a), Csr(right)), plain_product(a, right)));
      CHECK(is_exactly(matmul(left, Csr(a)), plain_product(left, a)));
      CHECK(is_exactly(matmul(Coo(left), Coo(a)), plain_product(left, a)));
      CHECK(is_exactly(matmul(right.transpose(), Csr(a.transpose())),
                       plain_product(a, right).transpose()));
    }
  }
  CHECK(holds(matmul(Csr(array<std::uint8_t>({{200, 100}})), ones({2}, DType::uint8)), {1}, {44}));
  CHECK(holds(matmul(Csr(zeros({2, 0})), zeros({0, 3})), {2, 3}, {0, 0, 0, 0, 0, 0}));
}

TEST_CASE("vectors, batches and views follow the rules of the dense product") {
  SEEDED_GENERATOR(generator);
  const NDArray a = mostly_zeros(generator, {4, 4});
  for (const Shape& shape : {Shape{4}, Shape{4, 4}, Shape{2, 3, 4, 4}}) {
    for (const auto& layout : testing::layouts_of(mostly_zeros(generator, shape, a.dtype(), 90))) {
      INFO(layout.recipe);
      CHECK(is_exactly(matmul(Csr(a), layout.array), matmul(a, layout.array)));
      CHECK(is_exactly(matmul(layout.array, Coo(a)), matmul(layout.array, a)));
    }
  }
  CHECK_ERROR(ShapeError, matmul(Csr(a), ones({3})), "matmul", "(4, 4)", "(3,)");
  CHECK_ERROR(ShapeError, matmul(ones({4, 3}), Csr(a)), "(4, 3)", "(4, 4)");
  CHECK_ERROR(ShapeError, matmul(Csr(a), scalar(1)), "()");
  CHECK_ERROR(ShapeError, matmul(Csr(a), Csr(eye(3))), "(3, 3)");
}

TEST_CASE("the output of a product may be a view, or the operand itself") {
  const Csr a(array({{0.0, 2.0}, {1.0, 0.0}}));
  const NDArray x = array({{3.0, 9.0}, {5.0, 9.0}});
  matmul(a, x(all, 0), x(all, 0));
  CHECK(holds(x, {2, 2}, {10, 9, 3, 9}));
  matmul(x, a, x);
  CHECK(holds(x, {2, 2}, {9, 20, 9, 6}));
  CHECK_ERROR(ShapeError, matmul(a, x, x(0)), "matmul");
  CHECK_ERROR(DTypeError, matmul(a, x, zeros({2, 2}, DType::int32)), "matmul");
  CHECK_ERROR(ValueError, matmul(a, x, x.read_only()), "read-only");
}

TEST_CASE("what is not stored takes no part in a product") {
  const Csr a(array({{2.0, 0.0}, {0.0, 0.0}}));
  const NDArray x = array({1.0, double{NAN}});
  CHECK(holds(matmul(a, x), {2}, {2, 0}));
  CHECK(holds(matmul(x, a), {2}, {2, 0}));
}

TEST_CASE("a sparse product needs no memory for columns that are not used") {
  constexpr Index wide = Index{1} << 50;
  const Csr b(array({3.0, 4.0, 5.0}), array<Index>({7, wide - 1, 7}), array({0, 2, 3}), {2, wide});
  const Csr product = matmul(Csr(array({{1.0, 2.0}})), b);
  CHECK(product.shape() == Shape{1, wide});
  CHECK(holds(product.columns(), {2}, {7, wide - 1}));
  CHECK(holds(product.values(), {2}, {13, 4}));
}

TEST_CASE("a vector times rows that each reach only some columns") {
  const Index side = 20000;
  // Ones on a diagonal or the other, between columns that stay empty.
  for (const Index step : {1, -1}) {
    const NDArray columns = arange(5, side + 5)(range(none, none, step));
    const NDArray pointers = concat({arange(side + 1), full({side * 2}, side, DType::int64)});
    const Csr a(ones({side}), columns, pointers, {side * 3, side + 10});
    const Csr twice = a + Csr(ones({side}), columns - 1, pointers, a.shape());
    const NDArray x = arange(side * 3, DType::float64);
    const NDArray expected = zeros({side + 10});
    expected(range(5, -5)) = x(range(0, side))(range(none, none, step));
    CHECK(array_equal(matmul(x, a), expected));
    expected(range(4, -6)) += expected(range(5, -5)).copy();
    CHECK(array_equal(matmul(x, twice), expected));
  }
}

TEST_CASE("large products are right, and the same with any number of threads") {
  INFO("replay: NDX_TEST_SEED=", seed());
  const Csr a = scattered(3000, 60000);
  const NDArray x = testing::seeded_values({3000, 3}, seed());
  const NDArray v = x(all, 0);
  const auto products = [&](int threads) {
    const ScopedThreads limit(threads);
    return std::vector{matmul(a, v), matmul(v, a), matmul(a, x), matmul(x.transpose(), a),
                       matmul(matmul(a(range(0, 200)), a), v)};
  };
  const std::vector<NDArray> serial = products(1);
  for (const int threads : {2, 5}) {
    const std::vector<NDArray> threaded = products(threads);
    for (std::size_t i = 0; i < serial.size(); ++i) CHECK(is_exactly(threaded[i], serial[i]));
  }

  std::vector<double> by_rows(3000);
  std::vector<double> by_columns(3000);
  const std::vector<double> terms = v.to_vector<double>();
  const auto* pointers = a.pointers().data<const Index>();
  const auto* columns = a.columns().data<const Index>();
  const auto* values = a.values().data<const double>();
  for (Index row = 0; row < 3000; ++row) {
    for (Index at = pointers[row]; at < pointers[row + 1]; ++at) {
      by_rows[row] += values[at] * terms[columns[at]];
      by_columns[columns[at]] += values[at] * terms[row];
    }
  }
  CHECK(allclose(serial[0], array(by_rows), 0, 1e-13));
  CHECK(allclose(serial[1], array(by_columns), 0, 1e-13));
  CHECK(allclose(serial[2](all, 0), array(by_rows), 0, 1e-13));
  CHECK(allclose(serial[3](0), array(by_columns), 0, 1e-13));
  CHECK(allclose(serial[4], matmul(a, array(by_rows))(range(0, 200)), 0, 1e-12));
}
