#include <limits>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"

using namespace ndx;
using test::holds;

TEST_CASE("constant arrays in every dtype and both orders") {
  for (const DType dtype : test::every_dtype) {
    CAPTURE(dtype);
    CHECK(holds(zeros({2, 2}, dtype), {2, 2}, {0, 0, 0, 0}));
    CHECK(holds(ones({3}, dtype), {3}, {1, 1, 1}));
    CHECK(holds(eye(2, dtype), {2, 2}, {1, 0, 0, 1}));
    CHECK(full({2, 3}, 1, dtype, Order::f).strides() == Shape{1, 2});
    CHECK(empty({2, 3}, dtype).dtype() == dtype);
  }
  CHECK(holds(full({2}, 9007199254740993, DType::int64), {2},
              {9007199254740993.0L, 9007199254740993.0L}));
  CHECK(holds(eye(2, 3, 1), {2, 3}, {0, 1, 0, 0, 0, 1}));
  CHECK(holds(eye(3, 1, -2), {3, 1}, {0, 0, 1}));
  CHECK(ones_like(zeros({2, 3}).transpose(), DType::int8).strides() == Shape{1, 3});
}

TEST_CASE("rank 0, empty arrays and rank 32") {
  CHECK(holds(zeros({}), {}, {0}));
  CHECK(holds(scalar(2.5), {}, {2.5}));
  CHECK(scalar(2).dtype() == DType::int64);
  CHECK(holds(NDArray(), {0}, {}));
  CHECK(holds(ones({3, 0, 2}) + 1, {3, 0, 2}, {}));

  std::vector<Index> sizes(max_rank, 1);
  sizes[0] = sizes[31] = 2;
  const NDArray deep = arange(4).reshape(sizes);
  CHECK(holds(deep + deep.transpose(), sizes, {0, 3, 3, 6}));
  CHECK(holds(sum(deep).reshape({1}), {1}, {6}));
  CHECK_ERROR(ShapeError, deep(new_axis), "32");
}

TEST_CASE("sizes that are negative or overflow are refused") {
  const Index huge = Index{1} << 32;
  CHECK_ERROR(ShapeError, zeros({2, -3}), "zeros", "(2, -3)");
  CHECK_ERROR(ShapeError, zeros({huge, huge}), "overflows");
  CHECK_ERROR(ShapeError, zeros({0, huge, huge}), "overflows");
  CHECK_ERROR(ShapeError, empty({Index{1} << 61}), "float64");
  CHECK_THROWS_AS(empty({Index{1} << 59}), std::bad_alloc);
  CHECK_ERROR(ValueError, full({2}, 300, DType::uint8), "300", "uint8");
  CHECK_ERROR(DTypeError, full({2}, std::complex(1.0, 2.0)), "1+2j", "float64");
}

TEST_CASE("arange") {
  CHECK(arange(3).dtype() == DType::int64);
  CHECK(arange(3.0).dtype() == DType::float64);
  CHECK(holds(arange(5, 0, -2), {3}, {5, 3, 1}));
  CHECK(holds(arange(5, 0), {0}, {}));
  CHECK(holds(arange(1, 2, 0.25), {4}, {1, 1.25, 1.5, 1.75}));
  CHECK(holds(arange(9007199254740992, 9007199254740994), {2},
              {9007199254740992.0L, 9007199254740993.0L}));
  const Index most = std::numeric_limits<Index>::max();
  CHECK(holds(arange(-most, most, most), {2}, {-static_cast<long double>(most), 0}));
  CHECK(arange(1'000'000, DType::int32).at<int>(-1) == 999'999);
  CHECK_ERROR(ValueError, arange(0, 1, 0), "step is 0");
  CHECK_ERROR(ValueError, arange(std::numeric_limits<double>::infinity()), "inf");
  CHECK_ERROR(ValueError, arange(300, DType::uint8), "299");
  CHECK_ERROR(ShapeError, arange(0, 1, 1e-300), "1e-300");
}

TEST_CASE("linspace") {
  CHECK(holds(linspace(0, 1, 5), {5}, {0, 0.25, 0.5, 0.75, 1}));
  CHECK(holds(linspace(0, 1, 4, DType::float32, false), {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(holds(linspace(3, 9, 1), {1}, {3}));
  CHECK(holds(linspace(-1, 1, 5, DType::int32), {5}, {-1, -1, 0, 0, 1}));
  CHECK(holds(linspace(-1e308, 1e308, 3), {3}, {-1e308, 0, 1e308}));
  CHECK(linspace(0.1, 0.7, 1001).at<double>(-1) == 0.7);
  CHECK_ERROR(ShapeError, linspace(0, 1, -1), "linspace", "-1");
}

TEST_CASE("arrays from C++ values") {
  CHECK(array({1, 2}).dtype() == DType::int32);
  CHECK(holds(array<double>({{1}, {2}}), {2, 1}, {1, 2}));
  CHECK(holds(array<float>({{{1, 2}}, {{3, 4}}}), {2, 1, 2}, {1, 2, 3, 4}));
  CHECK(holds(array(std::vector{1, 2, 3, 4}, {2, 2}, Order::f), {2, 2}, {1, 3, 2, 4}));
  CHECK(holds(array(std::vector<std::vector<int>>{{1, 2}, {3, 4}}), {2, 2}, {1, 2, 3, 4}));
  CHECK(array(std::vector{true, false}).to_vector<bool>() == std::vector{true, false});
  CHECK_ERROR(ShapeError, array({{1, 2}, {3}}), "2 items", "another 1");
  CHECK_ERROR(ShapeError, array(std::vector{1, 2, 3}, {2, 2}), "3 elements", "(2, 2)");
}

TEST_CASE("a factory is a value with its own defaults") {
  NDArrayFactory factory;
  factory.set_dtype(DType::float32);
  NDArrayFactory other = factory;
  other.set_order(Order::f);
  CHECK(factory.zeros({2, 3}).strides() == Shape{3, 1});
  CHECK(other.ones({2, 3}).strides() == Shape{1, 2});
  CHECK(other.eye(2).is_contiguous(Order::f));
  CHECK(other.arange(3).dtype() == DType::float32);
  CHECK(holds(other.array(std::vector{1, 2, 3, 4}, {2, 2}), {2, 2}, {1, 3, 2, 4}));
  CHECK(holds(factory.linspace(0, 1, 3), {3}, {0, 0.5, 1}));
  CHECK(holds(factory.scalar(4), {}, {4}));
  CHECK(zeros({1}).dtype() == DType::float64);
}

TEST_CASE("wrapped memory is shared, and its owner lives as long as any view") {
  auto values = std::make_shared<std::vector<int>>(std::vector{1, 2, 3, 4});
  const std::weak_ptr<void> watch = values;
  NDArray column = wrap(values->data(), {2, 2}, {1, 2}, values)(1);
  column.assign(7);
  CHECK(*values == std::vector{1, 7, 3, 7});
  values.reset();
  CHECK(holds(column, {2}, {7, 7}));
  column = NDArray();
  CHECK(watch.expired());
}

TEST_CASE("const and self-overlapping memory is read-only") {
  const double fixed[] = {1, 2};
  double open[] = {1, 2, 3};
  for (const NDArray& a :
       {wrap(fixed, {2}), wrap(open, {2, 2}, {1, 1})(0), ones({2}).read_only()}) {
    CHECK_ERROR(ValueError, a.assign(0), "read-only");
    CHECK_ERROR(ValueError, add(a, 1, a), "add", "read-only");
    CHECK_ERROR(ValueError, a.at<double>(0), "at<const T>");
    CHECK(a.at<const double>(0) == 1);
    CHECK(a.copy().is_writable());
  }
}

TEST_CASE("bad pointers, strides and offsets are refused") {
  double values[4] = {};
  CHECK_ERROR(ValueError, wrap(static_cast<float*>(nullptr), {2}), "null");
  CHECK_ERROR(ValueError, wrap(reinterpret_cast<char*>(values) + 1, DType::float64, {1}, {1}),
              "aligned");
  CHECK_ERROR(ShapeError, wrap(values, {2, 2}, {1}), "(1,)", "(2, 2)");
  CHECK_ERROR(ShapeError, wrap(values, {4}, {Index{1} << 62}), "beyond any memory");
  CHECK(holds(as_strided(arange(6), {2, 2}, {-3, 1}, 4), {2, 2}, {4, 5, 1, 2}));
  CHECK_ERROR(ShapeError, as_strided(arange(6), {2, 2}, {-3, 1}, 5), "offset 5", "6 elements");
  CHECK_ERROR(ShapeError, as_strided(arange(6), {2, 2}, {-3, 1}, 2), "outside");
}

TEST_CASE("full_like, contiguous_strides and rand") {
  const NDArray sevens = full_like(zeros({2, 3}, DType::int16), 7);
  CHECK(sevens.dtype() == DType::int16);
  CHECK(sevens.shape() == Shape{2, 3});
  CHECK(sevens.to_vector<int>() == std::vector<int>(6, 7));
  CHECK(full_like(sevens, 0.5, DType::float32).to_vector<float>() == std::vector<float>(6, 0.5F));

  CHECK(contiguous_strides({2, 3, 4}) == Shape{12, 4, 1});
  CHECK(contiguous_strides({2, 3, 4}, Order::f) == Shape{1, 2, 6});

  const NDArray draws = ndx::rand({1000}, DType::float32);
  CHECK(draws.dtype() == DType::float32);
  CHECK(all_of((draws >= 0) & (draws < 1)));
  CHECK(any_of(draws < 0.1));
  CHECK(any_of(draws > 0.9));
}
