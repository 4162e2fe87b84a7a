// Arrays as Eigen's matrices, and back.
#include "ndx/eigen.hpp"

#include "ndx/creation.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

using namespace ndx;
using namespace ndx::test;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

TEST_CASE("Eigen sees the elements of any layout") {
  for (const auto& layout : testing::layouts({3, 4}, 1)) {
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
