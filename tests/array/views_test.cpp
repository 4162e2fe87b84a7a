#include <limits>
#include <set>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;
using test::plain_values;

TEST_CASE("ranges follow Python's slices") {
  const NDArray a = arange(6);
  const Index most = std::numeric_limits<Index>::max();
  CHECK(holds(a(range(1, 4)), {3}, {1, 2, 3}));
  CHECK(holds(a(range(-2, none)), {2}, {4, 5}));
  CHECK(holds(a(range(none, none, -2)), {3}, {5, 3, 1}));
  CHECK(holds(a(range(4, -100, -3)), {2}, {4, 1}));
  CHECK(holds(a(range(100, 3, -1)), {2}, {5, 4}));
  CHECK(holds(a(range(4, 2)), {0}, {}));
  CHECK(holds(a(range(-most - 1, most, most)), {1}, {0}));
  CHECK(holds(a(range(none, none, -most - 1)), {1}, {5}));
  CHECK_ERROR(ValueError, a(range(0, 1, 0)), "step 0");
}

TEST_CASE("subscripts give views") {
  const NDArray a = arange(24).reshape({2, 3, 4});
  CHECK(holds(a(1, -1), {4}, {20, 21, 22, 23}));
  CHECK(holds(a(ellipsis, 1), {2, 3}, {1, 5, 9, 13, 17, 21}));
  CHECK(holds(a(all, new_axis, 2, ellipsis, 0), {2, 1}, {8, 20}));
  CHECK(holds(a(1, 2, 3), {}, {23}));
  CHECK(holds(a(std::vector<Subscript>{0, all, 0}), {3}, {0, 4, 8}));
  CHECK(holds(a.slice(-1, 2)(0), {3}, {3, 7, 11}));
  CHECK(a(0).is_view());
  CHECK_FALSE(sum(a, 0).is_view());
  CHECK_ERROR(IndexError, a(0, 3), "index 3", "axis 1", "size 3");
  CHECK_ERROR(IndexError, a(~std::size_t{0}), "out of range");
  CHECK_ERROR(IndexError, a(0, 0, 0, 0), "4 subscripts", "(2, 3, 4)");
  CHECK_ERROR(IndexError, a(ellipsis, ellipsis), "2 ellipses");
}

TEST_CASE("an unnamed view is written, and a named handle is pointed elsewhere") {
  const NDArray a = zeros({2, 2});
  a(0) = array({1, 2});
  a(1) = a(0);
  a(all, 1) += 10;
  a(1, 0) = 5;
  NDArray handle = a;
  handle = ones({3});
  CHECK(holds(a, {2, 2}, {1, 12, 5, 12}));
  static_assert(!std::is_assignable_v<NDArray&, double>);

  a.reshape({4}) = 1;
  CHECK_ERROR(ValueError, a.transpose().reshape({4}) = 2, "would be lost");
  CHECK_ERROR(ValueError, a.transpose().ravel() += 2, "would be lost");
  CHECK(holds(a, {2, 2}, {1, 1, 1, 1}));
}

TEST_CASE("a view keeps its buffer alive, and a moved-from array is empty") {
  NDArray a = arange(100'000);
  const NDArray tail = a(range(-1, none));
  const NDArray taken = std::move(a);
  CHECK(a.shape() == Shape{0});  // NOLINT(bugprone-use-after-move)
  CHECK(holds(zeros({100'000})(0) + tail, {1}, {99'999}));
}

TEST_CASE("single elements are checked") {
  const NDArray a = arange(6.0).reshape({2, 3});
  a.at<double>(-1, 0) = 9;
  CHECK(a.data<double>()[3] == 9);
  CHECK(a(0, 2).item<int>() == 2);
  CHECK(a.transpose().to_vector<int>() == std::vector{0, 9, 1, 4, 2, 5});
  CHECK_ERROR(DTypeError, a.at<float>(0, 0), "float32", "float64");
  CHECK_ERROR(DTypeError, a.data<int>(), "int32");
  CHECK_ERROR(IndexError, a.at<double>(0), "1 indices", "(2, 3)");
  CHECK_ERROR(IndexError, a.at<double>(2, 0), "index 2");
  CHECK_ERROR(IndexError, a.size(2), "axis 2");
  CHECK_ERROR(ShapeError, a.item<double>(), "6 elements");
  CHECK_ERROR(ShapeError, static_cast<bool>(a > 1), "any_of");
}

TEST_CASE("permute and reshape") {
  const NDArray turned = arange(60).reshape({3, 4, 5}).permute({2, 1, 0});
  CHECK(turned.strides() == Shape{1, 5, 20});
  CHECK(turned.reshape({-1, 12}).strides() == Shape{12, 1});
  CHECK_FALSE(shares_memory(turned, turned.reshape({-1, 12})));
  CHECK(shares_memory(turned, turned.reshape({-1, 12}, Order::f)));
  CHECK(turned.reshape_view({5, 2, 2, 3}).strides() == Shape{1, 10, 5, 20});
  CHECK(holds(arange(8).reshape({2, 4})(all, range(0, 2)).ravel(), {4}, {0, 1, 4, 5}));
  CHECK(zeros({0, 3}).reshape({-1, 2}).shape() == Shape{0, 2});
  CHECK_ERROR(ShapeError, turned.reshape_view({60}), "(1, 5, 20)");
  CHECK_ERROR(ShapeError, turned.reshape({7, -1}), "60 elements", "(7, -1)");
  CHECK_ERROR(ShapeError, turned.reshape({-1, -1}), "only one");
  CHECK_ERROR(ShapeError, turned.permute({0, 1}), "(0, 1)");
  CHECK_ERROR(ValueError, turned.permute({0, 1, -3}), "twice");
}

TEST_CASE("reshape keeps the order of the elements in every layout") {
  for (const auto& layout : testing::layouts({4, 1, 6, 2}, test::seed())) {
    INFO(layout.recipe);
    const NDArray& a = layout.array;
    for (const Shape& shape :
         {Shape{48}, Shape{2, 2, 12}, Shape{24, 2, 1}, Shape{4, 3, 2, 2}, Shape{3, 16}}) {
      CHECK(plain_values(a.reshape(shape)) == plain_values(a));
      CHECK(plain_values(a.reshape(shape, Order::f).transpose()) == plain_values(a.transpose()));
    }
  }
}

TEST_CASE("tensors along dimensions count the other axes in C order") {
  for (const auto& layout : testing::layouts_of(arange(1, 9).reshape({2, 2, 2}))) {
    CHECK(layout.array.tensors_along_dimension({0, 1}) == 2);
    CHECK(holds(layout.array.tensor_along_dimension(0, {0, 1}), {2, 2}, {1, 3, 5, 7}));
    CHECK(holds(layout.array.tensor_along_dimension(1, {1, 0}), {2, 2}, {2, 4, 6, 8}));
    CHECK(holds(layout.array.tensor_along_dimension(1, 1), {2}, {2, 4}));
  }
  CHECK_ERROR(IndexError, zeros({2, 3}).tensor_along_dimension(2, 1), "index 2", "2 tensors");
}

TEST_CASE("shares_memory agrees with comparing every element") {
  SEEDED_GENERATOR(random);
  const NDArray base = arange(6 * 7 * 8).reshape({6, 7, 8});
  const auto some_range = [&] {
    const auto step = static_cast<Index>(random() % 3 + 1);
    const auto start = static_cast<Index>(random() % 6);
    return range(start, none, random() % 2 == 0 ? step : -step);
  };
  int shared = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const NDArray a = base(some_range(), some_range(), some_range());
    const NDArray b = base.reshape({8, 6, 7})(some_range(), some_range(), some_range());
    std::set<long double> seen;
    for (const test::Exact value : plain_values(a)) seen.insert(value.real());
    bool expected = false;
    for (const test::Exact value : plain_values(b))
      expected = expected || seen.contains(value.real());
    CHECK(shares_memory(a, b) == expected);
    shared += expected;
  }
  CHECK((shared > 50 && shared < 450));
  const NDArray z = zeros({4}, DType::complex64);
  CHECK_FALSE(shares_memory(real(z), imag(z)));
  CHECK(shares_memory(z, imag(z)));
}
