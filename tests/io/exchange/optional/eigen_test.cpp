// Arrays as Eigen's matrices, and back.
#include "ndx/eigen.hpp"

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

using namespace ndx;
using namespace ndx::test;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

TEST_CASE("Eigen sees the elements of any layout") {
  for (const auto& layout : testing::layouts_of(testing::seeded_values({3, 4}, 1))) {
    INFO(layout.recipe);
    const NDArray& a = layout.array;
    const Eigen::MatrixXd copy = as_eigen<const Eigen::MatrixXd>(a);
    for (Index i = 0; i < 3; ++i) {
      for (Index j = 0; j < 4; ++j) {
        const double expected = a.at<const double>(i, j);
        CHECK(copy(i, j) == expected);
        CHECK(as_eigen<const RowMajorMatrix>(a)(i, j) == expected);
        CHECK(as_eigen<const Eigen::RowVector4d>(a(i))(j) == expected);
        CHECK(as_eigen<const Eigen::VectorXd>(a(all, j))(i) == expected);
      }
    }
  }
}

TEST_CASE("a Ref and a product see every layout rightly, or it is refused") {
  using AnyMatrix =
      Eigen::Ref<const Eigen::MatrixXd, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
  int refused = 0;
  for (const Shape& shape : {Shape{3, 4}, Shape{1, 4}, Shape{3, 1}, Shape{20, 30}}) {
    for (const auto& layout : testing::layouts(shape, 1)) {
      INFO(layout.recipe);
      const NDArray& a = layout.array;
      if ((a.strides()[0] == 0 && shape[0] > 1) || (a.strides()[1] == 0 && shape[1] > 1)) {
        CHECK_ERROR(ValueError, as_eigen<const Eigen::MatrixXd>(a), "as_eigen", "copy()");
        ++refused;
        continue;
      }
      const auto map = as_eigen<const Eigen::MatrixXd>(a);
      CHECK(array_equal(from_eigen(Eigen::MatrixXd(AnyMatrix(map))), a));
      CHECK(array_equal(from_eigen(Eigen::MatrixXd(Eigen::Ref<const Eigen::MatrixXd>(map))), a));
      const auto row = as_eigen<const Eigen::VectorXd>(a(0));
      CHECK(allclose(from_eigen(Eigen::VectorXd(map * row)), sum(a * a(0), 1)));
      CHECK(allclose(from_eigen(Eigen::MatrixXd(map * map.transpose())),
                     sum(a(all, new_axis) * a, 2)));
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("a map keeps a temporary array alive, and so does an array of the map") {
  const auto memory = std::make_shared<std::vector<double>>(4, 2.0);
  const auto source = [&] { return wrap(memory->data(), {2, 2}, {2, 1}, memory); };
  const auto map = as_eigen<Eigen::MatrixXd>(source());
  CHECK(memory.use_count() == 2);
  const NDArray back = from_eigen(as_eigen<Eigen::MatrixXd>(source()));
  CHECK(memory.use_count() == 3);
  auto doubled = as_eigen<Eigen::MatrixXd>(back + back);
  CHECK(holds(zeros({2, 2}), {2, 2}, {0, 0, 0, 0}));
  CHECK(doubled.sum() == 16);
  as_eigen<Eigen::MatrixXd>(back) = doubled;
  CHECK(map.sum() == 16);
}

TEST_CASE("Eigen reads an unnamed copy, and its write to one is refused") {
  const NDArray a = eye(2);
  CHECK(as_eigen<Eigen::MatrixXd>(a[{{1}}]).sum() == 1);
  CHECK_ERROR(ValueError, as_eigen<Eigen::MatrixXd>(a[{{1}}]).setZero(), "as_eigen",
              "would be lost");
}

TEST_CASE("Eigen writes through to the array") {
  const NDArray a = zeros({2, 3});
  as_eigen<Eigen::MatrixXd>(a(all, range(none, none, -2))) << 1, 2, 3, 4;
  CHECK(holds(a, {2, 3}, {2, 0, 1, 4, 0, 3}));
}

TEST_CASE("an array that does not fit the Eigen type is refused") {
  CHECK_ERROR(ShapeError, as_eigen<Eigen::Matrix3d>(eye(2)), "as_eigen", "(2, 2)");
  CHECK_ERROR(ShapeError, as_eigen<Eigen::VectorXd>(eye(2)), "(2, 2)");
  CHECK_ERROR(ShapeError, as_eigen<Eigen::MatrixXd>(zeros({1, 2, 3})), "(1, 2, 3)");
  CHECK_ERROR(DTypeError, as_eigen<Eigen::MatrixXf>(eye(2)), "float64");
  CHECK_ERROR(ValueError, as_eigen<Eigen::MatrixXd>(eye(2).read_only()), "read-only");
}

TEST_CASE("Eigen's matrices and their parts are viewed in place") {
  Eigen::MatrixXd m(2, 3);
  m << 1, 2, 3, 4, 5, 6;
  CHECK(holds(from_eigen(m), {2, 3}, {1, 2, 3, 4, 5, 6}));
  CHECK(holds(from_eigen(m.transpose()), {3, 2}, {1, 4, 2, 5, 3, 6}));
  CHECK(holds(from_eigen(m.block(0, 1, 1, 2)), {1, 2}, {2, 3}));
  CHECK(holds(from_eigen(m.row(1)), {3}, {4, 5, 6}));
  CHECK(holds(from_eigen(m.diagonal()), {2}, {1, 5}));
  CHECK(holds(from_eigen(m.array()), {2, 3}, {1, 2, 3, 4, 5, 6}));
  from_eigen(m.col(2)).assign(0);
  CHECK(m.sum() == 12);
  CHECK(!from_eigen(std::as_const(m)).is_writable());
  CHECK(!from_eigen(std::as_const(m).row(0)).is_writable());
  CHECK(from_eigen(Eigen::MatrixXd(0, 3)).shape() == Shape{0, 3});
}

TEST_CASE("a temporary matrix is taken over without a copy") {
  RowMajorMatrix m(2, 2);
  m << 1, 2, 3, 4;
  const double* address = m.data();
  const NDArray taken = from_eigen(std::move(m));
  CHECK(taken.data<double>() == address);
  CHECK(holds(taken, {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(from_eigen(Eigen::Vector3i(7, 8, 9)), {3}, {7, 8, 9}));
}
