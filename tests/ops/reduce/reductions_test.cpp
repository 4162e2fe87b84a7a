#include <algorithm>
#include <cmath>
#include <limits>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;
using test::plain_values;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The results of plain loops in long double, one for each position of the kept axes.
struct Expected {
  Expected(const NDArray& x, const std::vector<int>& reduced) {
    std::vector<int> order;
    std::size_t count = 1;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (std::find(reduced.begin(), reduced.end(), axis) == reduced.end()) {
        order.push_back(axis);
        shape.push_back(x.size(axis));
      } else {
        count *= x.size(axis);
      }
    }
    order.insert(order.end(), reduced.begin(), reduced.end());
    const auto values = plain_values(x.permute(order));
    for (std::size_t first = 0; first < values.size(); first += count) add(&values[first], count);
  }

  void add(const test::Exact* values, std::size_t count) {
    long double total = 0;
    long double squares = 0;
    std::size_t least = 0;
    std::size_t greatest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      total += values[i].real();
      if (values[i].real() < values[least].real()) least = i;
      if (values[i].real() > values[greatest].real()) greatest = i;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const long double deviation = values[i].real() - total / count;
      squares += deviation * deviation;
    }
    sums.push_back(total);
    variances.push_back(squares / count);
    minima.push_back(values[least].real());
    maxima.push_back(values[greatest].real());
    argminima.push_back(least);
    argmaxima.push_back(greatest);
  }

  Shape shape;
  std::vector<long double> sums, variances, minima, maxima, argminima, argmaxima;
};

/// The values are whole numbers, so every sum is exact, and there are many ties.
void check_against_loops(const NDArray& values, const std::vector<int>& axes) {
  const Expected expected(values, axes);
  const NDArray variances = array(
      std::vector<double>(expected.variances.begin(), expected.variances.end()), expected.shape);
  for (const auto& layout : testing::layouts_of(values)) {
    INFO(layout.recipe, " over ", Axes(axes).listed());
    const NDArray& x = layout.array;
    CHECK(holds(sum(x, axes), expected.shape, expected.sums));
    CHECK(holds(min(x, axes), expected.shape, expected.minima));
    CHECK(holds(max(x, axes), expected.shape, expected.maxima));
    CHECK(holds(argmin(x, axes), expected.shape, expected.argminima));
    CHECK(holds(argmax(x, axes), expected.shape, expected.argmaxima));
    CHECK(allclose(var(x, axes), variances, x.dtype() == DType::float32 ? 1.2e-7 : 1e-14, 0));
  }
}

}  // namespace

TEST_CASE("reductions over every set of axes, in every layout") {
  SEEDED_GENERATOR(random);
  for (const Shape& shape : {Shape{}, Shape{5000}, Shape{700, 3}, Shape{2, 900}, Shape{67, 45},
                             Shape{3, 20, 17}, Shape{40, 2, 1, 2}}) {
    for (const DType dtype : {DType::int8, DType::int64, DType::float32, DType::float64}) {
      const NDArray values = testing::seeded_values(shape, random(), DType::int8).astype(dtype);
      for (unsigned set = 0; set < 1U << shape.size(); ++set) {
        std::vector<int> axes;
        for (int axis = 0; axis < values.rank(); ++axis) {
          if ((set >> axis) % 2 != 0) axes.push_back(axis);
        }
        check_against_loops(values, axes);
      }
    }
  }
}

TEST_CASE("reductions long enough to be cut into segments") {
  for (const Shape& shape : {Shape{50'001, 3}, Shape{601, 300}}) {
    const NDArray values =
        testing::seeded_values(shape, test::seed(), DType::int8).astype(DType::float32);
    values(-2, 1) = 101;
    check_against_loops(values, {0});
    check_against_loops(values, {0, 1});
  }
}

TEST_CASE("short rows of every length, with any number left over when they are joined") {
  for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::float64}) {
    for (const Index length : {2, 3, 4, 5, 6, 7, 8, 9, 17, 127}) {
      const Index rows = length < 16 ? 1024 + 5 * length : 131;
      const NDArray x =
          abs(testing::seeded_values({2, rows, length}, test::seed(), DType::int8) % 2)
              .astype(dtype);
      INFO(std::string(to_string(dtype)), x.shape());
      for (const int axis : {1, 2}) {
        const Expected expected(x, {axis});
        CHECK(holds(sum(x, axis), expected.shape, expected.sums));
        if (itemsize(dtype) < 4) continue;
        std::vector<long double> means = expected.sums;
        for (long double& each : means) {
          const double rounded = static_cast<double>(each) / static_cast<double>(x.size(axis));
          each = dtype == DType::float32 ? static_cast<float>(rounded) : rounded;
        }
        CHECK(holds(mean(x, axis), expected.shape, means));
      }
    }
  }
  for (const Index rows : {1024, 1025, 1039, 1032})
    check_against_loops((arange(2 * rows) * 7 % 1000).reshape({rows, 2}).astype(DType::float64),
                        {0});
}

TEST_CASE("joined rows of wide elements, of a formula and of close floats") {
  using Complex = std::complex<double>;
  const NDArray counts = arange(3 * 1029, DType::float64).reshape({1029, 3});
  const NDArray z = counts * Complex(1, -1);
  CHECK(max(z, 0).to_vector<Complex>() ==
        std::vector<Complex>{{3084, -3084}, {3085, -3085}, {3086, -3086}});
  CHECK(holds(prod(full({1029, 3}, -1, DType::int32), 0), {3}, {-1, -1, -1}));
  const auto doubled = fuse([](auto a, auto b) { return sum(a + b, 0); });
  CHECK(holds(doubled(counts, counts), {3}, {3173436, 3175494, 3177552}));
  CHECK(holds(var(full({1029, 3}, 0.1, DType::float32), 0), {3}, {0, 0, 0}));
  const NDArray close =
      (arange(1024 * 3).reshape({1024, 3}) % 2 + 16'000'000).astype(DType::float32);
  CHECK(holds(var(close, 0), {3}, {0.25, 0.25, 0.25}));
}

TEST_CASE("a product that has met a zero stays zero, however large the later factors") {
  for (const Index rows : {4000, 100'000}) {
    for (const Order order : {Order::c, Order::f}) {
      const NDArray x = arange(2 * rows, DType::float64).reshape({rows, 2}).copy(order);
      CHECK(holds(prod(x, 0), {2}, {0, inf}));
      CHECK(holds(prod(x), {}, {0}));
    }
  }
  CHECK(holds(prod(flip(array({1e300, 1e300, 0.0}))), {}, {0}));
  const NDArray frame = full({40, 3}, 1e300);
  frame(0, 1) = 0;
  CHECK(holds(prod(frame(all, range(0, 2))), {}, {0}));
  CHECK(holds(prod(flip(flip(frame, 0).copy(), 0), 0), {3}, {inf, 0, inf}));
}

TEST_CASE("reductions of an input that is too large for the cache") {
  for (const Shape& shape : {Shape{200'003, 3}, Shape{531, 1021}, Shape{5, 120'011}}) {
    const NDArray x =
        testing::seeded_values(shape, test::seed(), DType::int8).astype(DType::float32);
    for (const int axis : {0, 1}) {
      const Expected expected(x, {axis});
      CHECK(holds(sum(x, axis), expected.shape, expected.sums));
      CHECK(holds(argmax(x, axis), expected.shape, expected.argmaxima));
      const std::vector<double> variances(expected.variances.begin(), expected.variances.end());
      CHECK(allclose(var(x, axis), array(variances), 1.2e-7, 0));
    }
  }
}

TEST_CASE("columns of an input so large that its tiles grow") {
  constexpr Index rows = 30'011;
  const NDArray columns = arange(201).astype(DType::float32);
  const NDArray x = arange(rows).astype(DType::float32).reshape({rows, 1}) + columns;
  const NDArray means = columns.astype(DType::float64) + (rows - 1) / 2;
  CHECK(array_equal(sum(x, 0), (means * rows).astype(DType::float32)));
  CHECK(allclose(var(x, 0), (rows * rows - 1) / 12.0, 1.2e-7, 0));
  CHECK(all_of(argmax(x, 0) == rows - 1));
}

TEST_CASE("no bit of a result depends on the number of threads") {
  const NDArray x = testing::seeded_values({1201, 1003}, test::seed());
  const int threads_before = num_threads();
  for (const Axes& axes : {Axes(0), Axes(1), Axes(all)}) {
    set_num_threads(1);
    const NDArray expected[] = {sum(x, axes), var(x, axes), prod(x * 1e-3 + 1, axes), softmax(x)};
    for (const int threads : {2, 7}) {
      set_num_threads(threads);
      const NDArray found[] = {sum(x, axes), var(x, axes), prod(x * 1e-3 + 1, axes), softmax(x)};
      for (int i = 0; i < 4; ++i) CHECK(array_equal(found[i], expected[i]));
    }
  }
  set_num_threads(threads_before);
}

TEST_CASE("accuracy does not depend on the axis") {
  CHECK(holds(mean(ones({20'000'000, 2}, DType::float32), 0), {2}, {1, 1}));
  for (const Order order : {Order::c, Order::f}) {
    // 0.1 times a power of two is exact, so any drift shows.
    const NDArray tenths = full({1 << 16, 32}, 0.1, DType::float64, order);
    CHECK(allclose(sum(tenths, 0), 0.1 * (1 << 16), 1e-15, 0));
    CHECK(allclose(sum(tenths.astype(DType::float32), 0), 0.1F * (1 << 16), 1.2e-7, 0));
    CHECK(holds(sum(ones({4096, 2}, DType::float16, order), 0), {2}, {4096, 4096}));
    CHECK(holds(mean(full({999, 2}, 60000, DType::float16, order), 0), {2}, {60000, 60000}));
  }
  CHECK(holds(var(array({1e9 + 1, 1e9 + 2, 1e9 + 3}), all, {.ddof = 1}), {}, {1}));
  CHECK(holds(stddev(array({-3e30F, 3e30F})), {}, {3e30F}));
}

TEST_CASE("NIST's NumAcc4" * doctest::skip(!test::has_data("NumAcc4.dat"))) {
  const NDArray x = load_csv(test::data_file("NumAcc4.dat"), {.skip_rows = 44});
  REQUIRE(x.size() == 1001);
  CHECK(allclose(mean(x), 10000000.2, 1e-15, 0));
  CHECK(allclose(stddev(x, all, {.ddof = 1}), 0.1, 1e-8, 0));
}

TEST_CASE("result dtypes") {
  const NDArray bytes = array<std::uint8_t>({200, 100});
  CHECK(holds(sum(bytes), {}, {300}));
  CHECK(sum(bytes).dtype() == DType::uint64);
  CHECK(holds(prod(array<std::int8_t>({-100, 100})), {}, {-10000}));
  CHECK(sum(bytes > 0).dtype() == DType::int64);
  CHECK(mean(bytes).dtype() == DType::float64);
  CHECK(holds(mean(array<std::int64_t>({1LL << 62, 1LL << 62})), {}, {0x1p62}));
  CHECK(max(bytes).dtype() == DType::uint8);
  CHECK(var(ones({2}, DType::bfloat16)).dtype() == DType::bfloat16);

  using Complex = std::complex<float>;
  const NDArray z = array({Complex(1, 2), Complex(3, -2)});
  CHECK(sum(z).item<Complex>() == Complex(4, 0));
  CHECK(prod(z).item<Complex>() == Complex(7, 4));
  CHECK(max(z).item<Complex>() == Complex(3, -2));
  CHECK(holds(var(z), {}, {5}));
  CHECK(var(z).dtype() == DType::float32);
}

TEST_CASE("NaN and infinities") {
  const NDArray x = array({2.0, not_a_number, 7.0, not_a_number});
  CHECK(holds(max(x), {}, {not_a_number}));
  CHECK(holds(argmax(x, 0), {}, {1}));
  CHECK(holds(sum(array({inf, 1.0, 1.0})), {}, {inf}));
  CHECK(holds(argmax(array({-inf, -inf})), {}, {0}));
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Order order : {Order::c, Order::f}) {
      const NDArray long_ones = ones({700, 20}, dtype, order);
      long_ones(300) = not_a_number;
      long_ones(600) = not_a_number;
      CHECK(all_of(isnan(min(long_ones, 0))));
      CHECK(all_of(argmin(long_ones, 0) == 300));
      CHECK(all_of(argmax(long_ones, 0) == 300));
    }
  }
}

TEST_CASE("a NaN or an extreme shows in its own row alone, wherever it stands") {
  constexpr Index rows = 9;
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Index length : {21, 100, 1030}) {
      const Index step = length > 100 ? 49 : 1;
      for (Index at = 0; at < length; at += step) {
        INFO(at, " of ", length);
        const Index row = at % rows;
        const NDArray x = zeros({rows, length}, dtype);
        std::vector<long double> places(rows, 0);
        std::vector<long double> maxima(rows, 0);
        places[row] = at;
        for (const double odd_one : {5.0, not_a_number}) {
          x(row, at) = odd_one;
          maxima[row] = odd_one;
          CHECK(holds(max(x, 1), {rows}, maxima));
          CHECK(holds(argmax(x, 1), {rows}, places));
          CHECK(holds(argmin(-x, 1), {rows}, places));
        }
      }
    }
  }
}

TEST_CASE("the forms that skip NaN") {
  const NDArray x = array({{2.0, not_a_number, 8.0}, {not_a_number, not_a_number, not_a_number}});
  CHECK(holds(nansum(x, 1), {2}, {10, 0}));
  CHECK(holds(nanprod(x, 1), {2}, {16, 1}));
  CHECK(holds(nanmean(x, 1), {2}, {5, not_a_number}));
  CHECK(holds(nanvar(x, 1, {.ddof = 1}), {2}, {18, not_a_number}));
  CHECK(holds(nanstddev(x, 1), {2}, {3, not_a_number}));
  CHECK(holds(nanmin(x, 1), {2}, {2, not_a_number}));
  CHECK(holds(nanmax(x), {}, {8}));
  CHECK(holds(nanargmax(x), {}, {2}));
  CHECK(holds(nanargmin(array({not_a_number, inf})), {}, {1}));
  CHECK_ERROR(ValueError, nanargmin(x, 1), "nanargmin", "nothing but NaN");
}

TEST_CASE("lists of axes, keepdims and empty axes") {
  const NDArray x = arange(24).reshape({2, 3, 4});
  CHECK(holds(max(x, {-1, 0}), {3}, {15, 19, 23}));
  CHECK(holds(sum(x, all, {.keepdims = true}), {1, 1, 1}, {276}));
  CHECK(sum(x, {}).shape() == x.shape());
  CHECK(holds(count_nonzero(x % 3, {0, 2}), {3}, {4, 6, 6}));
  CHECK(holds(all_of(x, {1, 2}), {2}, {0, 1}));
  CHECK(holds(any_of(x > 11, {1, 2}), {2}, {0, 1}));
  CHECK_ERROR(ValueError, max(x, {0, 0}), "max", "twice");
  CHECK_ERROR(IndexError, sum(x, 3), "sum", "axis 3", "rank 3");

  const NDArray nothing = zeros({0, 3});
  CHECK(holds(sum(nothing, 0), {3}, {0, 0, 0}));
  CHECK(holds(prod(nothing), {}, {1}));
  CHECK(holds(mean(nothing, 0), {3}, {not_a_number, not_a_number, not_a_number}));
  CHECK(holds(var(nothing), {}, {not_a_number}));
  CHECK(holds(all_of(nothing), {}, {1}));
  CHECK(holds(any_of(nothing), {}, {0}));
  CHECK(holds(max(nothing, 1), {0}, {}));
  CHECK_ERROR(ValueError, max(nothing, 0), "max", "(0, 3)");
  CHECK_ERROR(ValueError, argmin(nothing), "argmin");
}

TEST_CASE("every reduction writes to any layout, and may overlap its input") {
  struct Reduction {
    NDArray (*fresh)(const NDArray&, const Axes&, ReduceOptions);
    void (*into)(const NDArray&, const Axes&, Destination, ReduceOptions);
  };
  struct Spread {
    NDArray (*fresh)(const NDArray&, const Axes&, VarOptions);
    void (*into)(const NDArray&, const Axes&, Destination, VarOptions);
  };
  const NDArray values = testing::seeded_values({3, 4, 5}, test::seed());
  const auto check = [&](auto reduction) {
    const NDArray expected = reduction.fresh(values, 1, {});
    for (const auto& out : testing::layouts_of(zeros({3, 5}))) {
      reduction.into(values, 1, out.array, {});
      CHECK(array_equal(out.array, expected));
    }
    for (const auto& input : testing::layouts_of(values)) {
      reduction.into(input.array, 1, input.array(all, 0), {});
      CHECK_MESSAGE(allclose(input.array(all, 0), expected, 0, 1e-15), input.recipe);
    }
    CHECK_ERROR(ShapeError, reduction.into(values, 1, zeros({3, 4}), {}), "(3, 5)", "(3, 4)");
  };
#define ROW(name) \
  { name, name }
  const Reduction reductions[] = {
      ROW(sum),     ROW(prod),    ROW(mean),   ROW(min),           ROW(max),       ROW(argmin),
      ROW(argmax),  ROW(all_of),  ROW(any_of), ROW(count_nonzero), ROW(logsumexp), ROW(nansum),
      ROW(nanprod), ROW(nanmean), ROW(nanmin), ROW(nanmax),        ROW(nanargmin), ROW(nanargmax)};
  const Spread spreads[] = {ROW(var), ROW(stddev), ROW(nanvar), ROW(nanstddev)};
#undef ROW
  for (const Reduction& reduction : reductions) check(reduction);
  for (const Spread& spread : spreads) check(spread);
  CHECK_ERROR(DTypeError, mean(values, all, zeros({}, DType::int32)), "mean", "float64", "int32");
}

TEST_CASE("softmax and its relatives, against a plain loop") {
  const NDArray values = testing::seeded_values({150, 230}, test::seed()) * 20 + 1000;
  const auto flat = plain_values(values);
  std::vector<double> shares;
  std::vector<double> logarithms;
  for (std::size_t first = 0; first < flat.size(); first += 230) {
    long double total = 0;
    for (std::size_t i = first; i < first + 230; ++i) total += expl(flat[i].real());
    for (std::size_t i = first; i < first + 230; ++i)
      shares.push_back(static_cast<double>(expl(flat[i].real()) / total));
    logarithms.push_back(static_cast<double>(logl(total)));
  }
  const NDArray expected = array(shares, values.shape());
  for (const auto& layout : testing::layouts_of(values)) {
    INFO(layout.recipe);
    const NDArray& x = layout.array;
    CHECK(allclose(softmax(x), expected, 1e-14, 0));
    CHECK(allclose(log_softmax(x.transpose(), 0).transpose(), log(expected), 1e-14, 0));
    CHECK(allclose(logsumexp(x, 1), array(logarithms), 1e-15, 0));
    softmax(x, 1, x);
    CHECK(allclose(x, expected, 1e-14, 0));
  }
  CHECK(holds(softmax(array({-inf, 3.0, 3.0})), {3}, {0, 0.5, 0.5}));
  CHECK(holds(logsumexp(array({{-inf, -inf}, {inf, 0.0}}), 1), {2}, {-inf, inf}));
  CHECK(holds(logsumexp(zeros({0})), {}, {-inf}));
  CHECK(softmax(zeros({2, 0})).shape() == Shape{2, 0});
  CHECK_ERROR(IndexError, softmax(values, 2), "softmax", "axis 2");
}

TEST_CASE("a variance that overflows is infinite, wherever the large element stands") {
  CHECK(isposinf(var(array({1e308, -1e308}))).item<bool>());
  const NDArray x = zeros({10'000});
  x(0) = 1e305;
  CHECK(isposinf(var(x)).item<bool>());
  CHECK(isposinf(var(flip(x))).item<bool>());
  x(1) = INFINITY;
  CHECK(isnan(var(x)).item<bool>());
}
