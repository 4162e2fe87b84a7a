// The primitives of linear algebra, on outputs of layouts that no public function gives them.
#include "dispatch/run.hpp"
#include "harness.hpp"
#include "ndx/abi/primitives/linalg.hpp"
#include "primitives/table.hpp"
#include "spy/spy.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

DType real_dtype_of(DType dtype) { return real(zeros({}, dtype)).dtype(); }

/// The primitives that the work runs, in the order of their ids.
std::vector<abi::Primitive> primitives_of(FunctionRef<void()> work) {
  std::vector<long> before;
  for (const PrimitiveRow& row : primitive_table) before.push_back(primitives_run(row.id));
  work();
  std::vector<abi::Primitive> found;
  for (const PrimitiveRow& row : primitive_table)
    found.insert(found.end(), primitives_run(row.id) - before[static_cast<int>(row.id)], row.id);
  return found;
}

}  // namespace

TEST_CASE("the solvers write outputs of any layout") {
  for_each_trial(6, [](Trial& t) {
    const Index n = t.size(), columns = t.size();
    const NDArray a = t.regular(n);
    const NDArray triangular = t.dominant(n);
    const NDArray b = t.input({2, n, columns});
    const NDArray x = t.unset({2, n, columns});
    const NDArray y = t.unset({2, n, columns});
    const NDArray inverse = t.unset({n, n});
    run({"test", abi::Solve{}, {&a, &b}, {&x}});
    run({"test", abi::Solve{}, {&a}, {&inverse}});
    const abi::TriangularSolve upper{abi::Uplo::upper, abi::Transpose::conjugate,
                                     abi::Diagonal::non_unit};
    run({"test", upper, {&triangular, &b}, {&y}});
    CHECK_NEAR(t, times(a, inverse), Exact::identity(n), 8);
    for (const Index i : {0, 1}) {
      CHECK_NEAR(t, times(a, x(i)), b(i), 8);
      CHECK_NEAR(t, times(Exact(triangular).triangle(Uplo::upper).h(), y(i)), b(i), 8);
    }
  });
}

TEST_CASE("the factorisations write outputs of any layout") {
  for_each_trial(6, [](Trial& t) {
    const Index m = t.size(), n = t.size(), k = std::min(m, n);
    const NDArray a = t.input({m, n});
    const double scale = 4 * Exact(a).norm();

    const NDArray p = t.unset({m, m}), l = t.unset({m, k}), u = t.unset({k, n});
    run({"test", abi::Lu{abi::LuJob::factors}, {&a}, {&p, &l, &u}});
    CHECK_NEAR(t, times(p, times(l, u)), a, scale);

    const NDArray q = t.unset({m, m}), r = t.unset({m, n});
    run({"test", abi::Qr{abi::QrJob::full}, {&a}, {&r, &q}});
    CHECK_NEAR(t, times(q, r), a, scale);

    const NDArray s = t.unset({k}, real_dtype_of(t.dtype));
    const NDArray left = t.unset({m, k}), right = t.unset({k, n});
    run({"test", abi::Svd{abi::SvdJob::thin}, {&a}, {&s, &left, &right}});
    CHECK_NEAR(t, times(left, times(Exact(s).diagonal(), right)), a, scale);

    const NDArray definite = t.definite(n);
    const NDArray half = t.only(definite, Uplo::lower);
    const double size = 4 * Exact(definite).norm();
    const NDArray factor = t.unset({n, n});
    run({"test", abi::Cholesky{abi::Uplo::lower}, {&half}, {&factor}});
    CHECK_NEAR(t, times(factor, Exact(factor).h()), definite, size);

    const NDArray w = t.unset({n}, real_dtype_of(t.dtype)), v = t.unset({n, n});
    run({"test", abi::Eigh{abi::Uplo::lower, abi::EigenJob::vectors}, {&half}, {&w, &v}});
    CHECK_NEAR(t, times(v, times(Exact(w).diagonal(), Exact(v).h())), definite, size);
  });
}

TEST_CASE("the signed pivots carry the exchanges, and are all 0 for a singular matrix") {
  const NDArray a = array({{{0.0, 2.0}, {3.0, 1.0}}, {{1.0, 2.0}, {2.0, 4.0}}});
  on_every_backend([&] {
    const NDArray pivots = ones({2, 2}).transpose();
    run({"test", abi::Lu{abi::LuJob::pivots}, {&a}, {&pivots}});
    CHECK_VALUES(pivots, {2, 2}, {-3, 2, 0, 0});
    CHECK_FALSE(signbit(linalg::det(a)(1)).item<bool>());
  });
}

TEST_CASE("a slogdet out of range leaves its neighbours as they are") {
  const NDArray near_one = diag(array({1e100, 1e-100 * (1 + 0x1p-20)}));
  const NDArray vast = diag(array({Complex(0, 1e200), Complex(-1e200, 0)}));
  const linalg::Slogdet both = linalg::slogdet(stack({near_one, vast}));
  CHECK_VALUES(both.sign, {2}, {1, Complex(0, -1)});
  CHECK(allclose(both.logabsdet, array({std::log1p(0x1p-20), 400 * std::log(10.0)}), 1e-9, 0));
}

TEST_CASE("a product into an output is one primitive, whatever the dtype") {
  for (const DType dtype : {DType::int16, DType::float16, DType::bfloat16, DType::float64}) {
    const NDArray a = array({{1, 2}, {3, 4}}).astype(dtype);
    const NDArray out = zeros({2, 4}, dtype)(all, range(0, 4, 2));
    {
      CHECK(primitives_of([&] { matmul(a, a, out); }) == std::vector{abi::Primitive::matmul});
    }
    CHECK_VALUES(out, {2, 2}, {7, 10, 15, 22});
  }
}

TEST_CASE("plainly deficient matrices of a batch cost no primitives of their own") {
  const auto primitives_for = [](Index count) {
    const NDArray batch = ones({count, 3, 3});
    const auto check = [&] {
      CHECK(linalg::matrix_rank(batch).to_vector<Index>() == std::vector<Index>(count, 1));
    };
    return primitives_of(check).size();
  };
  CHECK(primitives_for(50) == primitives_for(2));
}
