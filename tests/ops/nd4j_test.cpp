// ND4J's own operations, with the examples of docs/reference/from-nd4j.md.
#include <cmath>
#include <cstring>
#include <limits>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("tensors along dimensions count the other axes in C order") {
  static_assert(std::input_iterator<Tensors::iterator>);
  for_targets(counting({2, 2, 2}), [](const NDArray& a) {
    for (const Axes& kept : {Axes{0, 1}, Axes{1, 0}}) {
      const Tensors tensors(a, kept);
      const std::vector<NDArray> views(tensors.begin(), tensors.end());
      const std::vector<NDArray> copies = tear(a, kept);
      for (const std::vector<NDArray>& list : {views, copies}) {
        REQUIRE(list.size() == 2);
        check_values(list[0], {2, 2}, {1, 3, 5, 7});
        check_values(list[1], {2, 2}, {2, 4, 6, 8});
      }
      CHECK(!shares_memory(copies[0], a));
    }
    check_values(vector_along_dimension(a, 1, 1), {2}, {2, 4});
    for (NDArray line : Tensors(a, -1)) line -= line(0);
    check_values(a, {2, 2, 2}, {0, 1, 0, 1, 0, 1, 0, 1});
  });
  CHECK(tear(zeros({0, 2}), 1).empty());
  CHECK_ERROR(IndexError, tear(zeros({2}), 1), "tear", "axis 1");
}

TEST_CASE("reshape copies a permuted array, and creation has its corner cases") {
  const NDArray permuted = arange(60).reshape({3, 4, 5}).permute({2, 1, 0});
  CHECK(permuted.strides() == Shape{1, 5, 20});
  CHECK(permuted.reshape({-1, 12}).strides() == Shape{12, 1});
  CHECK(!shares_memory(permuted.reshape({-1, 12}), permuted));
  CHECK_ERROR(ShapeError, permuted.reshape_view({-1, 12}), "(5, 12)");
  check_values(linspace(3, 9, 1), {1}, {3});
  CHECK(zeros({0}).size() == 0);
  check_values(as_strided(counting({6}), {2, 2}, {1, 2}, 1), {2, 2}, {2, 4, 3, 5});
  CHECK_ERROR(ShapeError, as_strided(counting({6}), {2, 2}, {1, 2}, 3), "offset 3");
}

TEST_CASE("pull_rows copies rows or columns, in either order or into any view") {
  for_targets(counting({3, 2}), [](const NDArray& a) {
    check_values(pull_rows(a, 1, {2, 0, 2}), {3, 2}, {5, 6, 1, 2, 5, 6});
    const NDArray columns = pull_rows(a, 0, {1, 1, 0}, Order::f);
    check_values(columns, {3, 3}, {2, 2, 1, 4, 4, 3, 6, 6, 5});
    CHECK(columns.strides() == Shape{1, 3});
    check_values(pull_rows(a, 1, {}), {0, 2}, {});
    for (const DType dtype : {DType::float64, DType::float32}) {
      for_targets(zeros({2, 2}, dtype), [&](const NDArray& out) {
        pull_rows(a, 1, {2, 1}, out);
        check_values(out, {2, 2}, {5, 6, 3, 4});
      });
    }
    CHECK_ERROR(IndexError, pull_rows(a, 1, {1, 1, 3}, a), "pull_rows", "index 3");
    CHECK_ERROR(ShapeError, pull_rows(a, 1, {1}, a), "(1, 2)", "(3, 2)");
    pull_rows(a, 1, {1, 2, 0}, a);
    check_values(a, {3, 2}, {3, 4, 5, 6, 1, 2});
  });
  CHECK_ERROR(ShapeError, pull_rows(zeros({3}), 0, {0}), "(3,)");
  CHECK_ERROR(IndexError, pull_rows(zeros({3, 3}), 2, {0}), "axis 2");
}

TEST_CASE("scatter_update applies each operation in list order") {
  using Combine = double (*)(double, double);
  const std::pair<ScatterOp, Combine> operations[] = {
      {ScatterOp::add, [](double t, double u) { return t + u; }},
      {ScatterOp::subtract, [](double t, double u) { return t - u; }},
      {ScatterOp::multiply, [](double t, double u) { return t * u; }},
      {ScatterOp::divide, [](double t, double u) { return t / u; }},
      {ScatterOp::reverse_subtract, [](double t, double u) { return u - t; }},
      {ScatterOp::reverse_divide, [](double t, double u) { return u / t; }},
      {ScatterOp::assign, [](double, double u) { return u; }}};
  const std::vector<Index> indices{5, 0, 5, 3};
  const NDArray start = counting({2, 4, 3});
  for (const auto& operation : operations) {
    for_inputs({2, 4, 2}, [&](const NDArray& updates, Plain& u) {
      Plain expected(start);
      for (const Shape& i : ndindex({4, 4})) {
        double& t = expected[{indices[i[0]] / 3, i[1], indices[i[0]] % 3}];
        t = operation.second(t, u[{i[0] / 2, i[1], i[0] % 2}]);
      }
      for_targets(start, [&](const NDArray& target) {
        scatter_update(operation.first, target, array(indices), updates, 1);
        CHECK(values_of(target) == expected.values);
      });
    });
  }
}

TEST_CASE("scatter_update takes single elements, other dtypes, overlap and threads") {
  const NDArray counts = zeros({3}, DType::int32);
  scatter_update(ScatterOp::add, counts, array({2, 0, -1}), ones({3}, DType::int64), {});
  check_values(counts, {3}, {1, 0, 2});
  for (const DType dtype : {DType::float16, DType::float32}) {
    const NDArray a = counting({2, 2}, dtype);
    scatter_update(ScatterOp::add, a, array({1, 0}), a, 1);
    check_values(a, {2, 2}, {4, 6, 4, 6});
  }
  const NDArray rows = arange(4000) % 7;
  const NDArray updates = testing::seeded_values({4000, 64}, 1, DType::float32);
  const NDArray target = zeros({7, 64}, DType::float32);
  const NDArray expected = target.copy();
  for (Index k = 0; k < 4000; ++k) expected(k % 7) = updates(k) - expected(k % 7);
  scatter_update(ScatterOp::reverse_subtract, target, rows, updates, 1);
  CHECK(array_equal(target, expected));
}

TEST_CASE("a bad scatter_update changes nothing") {
  const NDArray a = counting({2, 2}, DType::int32);
  const auto update = [&](ScatterOp op, const NDArray& indices, const NDArray& updates) {
    scatter_update(op, a, indices, updates, 1);
  };
  CHECK_ERROR(IndexError, update(ScatterOp::add, array({0, 2}), a), "scatter_update", "index 2");
  CHECK_ERROR(IndexError, update(ScatterOp::assign, array({1, -3}), a), "index -3");
  CHECK_ERROR(ShapeError, update(ScatterOp::add, array({0}), a), "(2, 2)", "1 indices");
  CHECK_ERROR(ShapeError, update(ScatterOp::add, array({0}), ones({1, 3})), "(3,)", "(2,)");
  CHECK_ERROR(DTypeError, update(ScatterOp::divide, array({0, 1}), a), "float64", "int32");
  CHECK_ERROR(DTypeError, update(ScatterOp::add, array({0.0, 1.0}), a), "float64");
  check_values(a, {2, 2}, {1, 2, 3, 4});
}

TEST_CASE("average and accumulate take any number of arrays in any layouts") {
  for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{2, 3, 4}, Shape{3, 70, 130}}) {
    std::vector<NDArray> arrays;
    Values sums(ndindex(shape).size());
    for (std::uint64_t seed = 0; seed < 2; ++seed) {
      for (const testing::Layout& layout : testing::layouts(shape, seed, DType::int16)) {
        arrays.push_back(layout.array);
        const Values values = values_of(layout.array);
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i];
      }
    }
    const NDArray total = array(sums, shape);
    CHECK(array_equal(average(arrays), total / arrays.size()));
    for_targets(ones(shape), [&](const NDArray& out) {
      accumulate(out, arrays);
      CHECK(array_equal(out, total + 1));
      average(arrays, out);
      CHECK(array_equal(out, total / arrays.size()));
    });
  }
}

TEST_CASE("average leaves its inputs, and average_and_propagate overwrites them") {
  for_targets(counting({2, 2}, DType::float32), [](const NDArray& a) {
    const NDArray b = full({2, 2}, 3, DType::float32);
    CHECK(average({a, b}).dtype() == DType::float32);
    check_values(average({a}), {2, 2}, {1, 2, 3, 4});
    check_values(a, {2, 2}, {1, 2, 3, 4});
    for (const NDArray& each : {average_and_propagate({a, b}), a, b})
      check_values(each, {2, 2}, {2, 2.5, 3, 3.5});
    const NDArray out = zeros({2, 2});
    average_and_propagate({a, b - 2}, out);
    for (const NDArray& each : {out, a}) check_values(each, {2, 2}, {1, 1.5, 2, 2.5});
  });
}

TEST_CASE("average and accumulate read overlapping inputs first, and stay accurate") {
  const NDArray start = counting({300, 300});
  for_targets(start, [&](const NDArray& a) {
    accumulate(a, {a.transpose(), a, flip(a)});
    CHECK(array_equal(a, 2 * start + start.transpose() + flip(start)));
    a.assign(start);
    average({a.transpose(), a}, a);
    CHECK(array_equal(a, (start + start.transpose()) / 2));
  });
  CHECK(average(std::vector(20000, full({3}, 0.1, DType::float32))).at<float>(0) == 0.1F);
  check_values(average(std::vector(2, full({1}, 60000, DType::float16))), {1}, {60000});
}

TEST_CASE("average and accumulate do not overflow on the way, even into one of their arrays") {
  constexpr double large = 0x1p1023;
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  for (const Index rows : {1, 70'000}) {
    for (const int pairs : {2, 7, 8, 20}) {
      INFO(rows, " rows, ", pairs, " pairs");
      const auto tiled = [&](const Values& row) { return tile(array(row), {rows, 1}); };
      const NDArray target = tiled({large, large, 3, tiny});
      std::vector<NDArray> arrays(pairs, target.copy());
      arrays.insert(arrays.end(), pairs, tiled({-large, large, 1, tiny}));
      const NDArray mean = tiled({0, large, 2, tiny});
      CHECK(array_equal(average(arrays), mean));
      accumulate(target, arrays);
      CHECK(array_equal(target, tiled({large, HUGE_VAL, 3 + 4.0 * pairs, tiny * (1 + 2 * pairs)})));
      arrays.back() = arrays.back().copy();
      average(arrays, arrays.back());
      CHECK(array_equal(arrays.back(), mean));
    }
  }
  const NDArray z = full({1}, std::complex(1.0, large), DType::complex128);
  CHECK(average({z, z}).item<std::complex<double>>() == std::complex(1.0, large));
  check_values(average(std::vector(2, full({1}, 0x1p127, DType::bfloat16))), {1}, {0x1p127});
}

TEST_CASE("average_and_propagate writes its output last") {
  const NDArray a = counting({2});
  const NDArray b = a + 2;
  average_and_propagate({a, b}, flip(a));
  check_values(a, {2}, {3, 2});
  check_values(b, {2}, {2, 3});
}

TEST_CASE("a bad average changes nothing") {
  const NDArray a = counting({2});
  const NDArray whole = zeros({2}, DType::int32);
  CHECK_ERROR(ValueError, average({}), "average", "empty");
  CHECK_ERROR(ShapeError, average({a, zeros({3})}), "(2,)", "(3,)");
  CHECK_ERROR(ShapeError, accumulate(a, {a, zeros({1})}), "accumulate", "(1,)");
  CHECK_ERROR(DTypeError, accumulate(whole, {a}), "float64", "int32");
  CHECK_ERROR(DTypeError, average_and_propagate({a, whole}), "int32");
  CHECK_ERROR(ValueError, average_and_propagate({a, zeros({2}).read_only()}), "read-only");
  CHECK_ERROR(ShapeError, average_and_propagate({a, zeros({2})}, zeros({3})), "(3,)");
  accumulate(a, {});
  check_values(a, {2}, {1, 2});
}

TEST_CASE("bilinear_products gives x' T[i] x") {
  for_targets(counting({2, 2, 2}), [](const NDArray& tensor) {
    for_targets(counting({2}), [&](const NDArray& x) {
      check_values(bilinear_products(tensor, x), {2}, {27, 63});
      check_values(bilinear_products(tensor, x(all, new_axis)), {2, 1}, {27, 63});
    });
  });
  CHECK_ERROR(ShapeError, bilinear_products(zeros({2, 2, 3}), zeros({3})), "(2, 2, 3)", "(3,)");
  CHECK_ERROR(ShapeError, bilinear_products(zeros({2, 2, 2}), zeros({1, 2})), "(1, 2)");
}

TEST_CASE("convert_data_ex saturates and truncates") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for_targets(array({1005.0, -3.7, std::nan(""), -infinity}), [](const NDArray& a) {
    check_values(convert_data_ex(a, DType::int8), {4}, {127, -3, 0, -128});
  });
  for_targets(array({{1005, -1005}, {70000, 5}}), [](const NDArray& a) {
    check_values(convert_data_ex(a, DType::int8), {2, 2}, {127, -128, 127, 5});
    check_values(convert_data_ex(a, DType::uint64), {2, 2}, {1005, 0, 70000, 5});
    check_values(convert_data_ex(a, DType::float16), {2, 2}, {1005, -1005, 65504, 5});
    check_values(convert_data_ex(a, DType::boolean), {2, 2}, {1, 1, 1, 1});
    for_targets(zeros({2, 2}, DType::uint8), [&](const NDArray& out) {
      convert_data_ex(a, out);
      check_values(out, {2, 2}, {255, 0, 255, 5});
    });
  });
  CHECK(convert_data_ex(scalar(~std::uint64_t{0}), DType::int64).item<Index>() ==
        std::numeric_limits<Index>::max());
  check_values(convert_data_ex(array({-1e300, infinity}), DType::bfloat16), {2},
               {-0x1.FEp127, infinity});
  CHECK(convert_data_ex(scalar(std::complex(1.0, 1e300)), DType::complex64)
            .item<std::complex<float>>() == std::complex(1.0F, std::numeric_limits<float>::max()));
  CHECK(isnan(convert_data_ex(scalar(std::nan("")), DType::float32)).item<bool>());
  CHECK_ERROR(ShapeError, convert_data_ex(zeros({2}), zeros({3})), "(2,)", "(3,)");
}

TEST_CASE("convert_data_ex converts raw buffers, even in place") {
  std::int32_t buffer[] = {1005, -3, -200, 7};
  convert_data_ex(buffer, DType::int32, buffer, DType::int8, 4);
  std::vector<std::int8_t> bytes(4);
  std::memcpy(bytes.data(), buffer, 4);
  CHECK(bytes == std::vector<std::int8_t>{127, -3, -128, 7});
  CHECK_ERROR(ValueError, convert_data_ex(nullptr, DType::int8, buffer, DType::int8, 1), "null");
  CHECK_ERROR(ShapeError, convert_data_ex(buffer, DType::int8, buffer, DType::int8, -1), "-1");
}

TEST_CASE("ndindex visits every index in either order") {
  static_assert(std::input_iterator<IndexRange::iterator>);
  const auto listed = [](const IndexRange& indices) {
    return std::vector<Shape>(indices.begin(), indices.end());
  };
  CHECK(listed(ndindex({2, 3})) ==
        std::vector<Shape>{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}});
  CHECK(listed(ndindex({2, 3}, Order::f)) ==
        std::vector<Shape>{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 2}, {1, 2}});
  CHECK(listed(ndindex({})) == std::vector<Shape>(1));
  CHECK(listed(ndindex({2, 0})).empty());
  CHECK_ERROR(ShapeError, ndindex({2, -1}), "ndindex", "(2, -1)");
}
