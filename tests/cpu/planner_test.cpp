// Layouts, broadcasting, overlap and threads, which all element-wise operations share.
#include <algorithm>

#include "ndx/ndx.hpp"
#include "ndx/testing.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

using namespace ndx;
using test::holds;
using test::plain_values;

namespace {

/// Whole numbers whose differences every signed dtype holds exactly.
NDArray small_numbers(const Shape& shape, std::uint64_t seed, DType dtype) {
  return testing::seeded_values(shape, seed, DType::uint8).astype(dtype);
}

std::vector<test::Exact> plain_difference(const NDArray& a, const NDArray& b, const Shape& shape) {
  std::vector<test::Exact> result = plain_values(a, shape);
  const std::vector<test::Exact> subtrahend = plain_values(b, shape);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] -= subtrahend[i];
  return result;
}

}  // namespace

TEST_CASE("copies between all layouts, at sizes past the edges of vectors and tiles") {
  for (const DType dtype :
       {DType::uint8, DType::int16, DType::float32, DType::float64, DType::complex128}) {
    for (const Shape& shape : {Shape{70, 2}, Shape{3, 700}, Shape{130, 4}, Shape{37, 19},
                               Shape{133, 261}, Shape{3, 2, 41}}) {
      const NDArray values = testing::seeded_values(shape, test::seed(), dtype);
      const auto expected = plain_values(values);
      const auto sources = testing::layouts_of(values);
      for (const auto& target : testing::layouts_of(values)) {
        for (std::size_t i = 0; i<sources.size(); i += values.size()> 9999 ? 5 : 1) {
          target.array.assign(0);
          target.array.assign(sources[i].array);
          CHECK_MESSAGE((plain_values(target.array) == expected), sources[i].recipe, " to ",
                        target.recipe);
        }
      }
    }
  }
}

TEST_CASE("random shapes, layouts and dtypes broadcast into any output") {
  SEEDED_GENERATOR(random);
  const DType dtypes[] = {DType::int8,    DType::int16,   DType::int64,    DType::float16,
                          DType::float32, DType::float64, DType::complex64};
  const auto some_layout = [&](const Shape& shape, DType dtype) {
    const auto layouts = testing::layouts_of(small_numbers(shape, random(), dtype));
    return layouts[random() % layouts.size()];
  };
  for (int trial = 0; trial < 1500; ++trial) {
    const bool is_wide = trial % 5 == 0;
    const auto shapes =
        testing::broadcastable_shapes(2, random(), is_wide ? 2 : 5, is_wide ? 200 : 5);
    const auto a = some_layout(shapes[0], dtypes[random() % 7]);
    const auto b = some_layout(shapes[1], dtypes[random() % 7]);
    const Shape shape = broadcast_shapes(shapes[0], shapes[1]);
    const DType promoted = promote_types(a.array.dtype(), b.array.dtype());
    const auto out = some_layout(shape, random() % 2 == 0 ? promoted : DType::complex128);
    INFO(a.recipe, " - ", b.recipe, " into ", out.recipe);

    const auto expected = plain_difference(a.array, b.array, shape);
    subtract(a.array, b.array, out.array);
    CHECK((plain_values(out.array) == expected));
    CHECK((plain_values(a.array - b.array) == expected));
  }
}

TEST_CASE("numbers, elements and rows meet every layout, at sizes around that of one tile") {
  for (const Shape& shape : {Shape{}, Shape{1, 1}, Shape{512}, Shape{513}, Shape{16, 31},
                             Shape{16, 32}, Shape{17, 32}, Shape{3, 1, 7}, Shape{2, 3, 4}}) {
    const NDArray values = small_numbers(shape, test::seed(), DType::float64);
    const NDArray seven = array<std::int16_t>({1, 7})(1);
    const NDArray row =
        shape.empty() ? seven : small_numbers({shape[-1]}, test::seed() + 1, DType::float32);
    const auto less_seven = plain_difference(values, seven, shape);
    const auto less_row = plain_difference(values, row, shape);
    for (const auto& layout : testing::layouts_of(values)) {
      INFO(layout.recipe);
      NDArray x = layout.array;
      CHECK((plain_values(x - 7) == less_seven));
      CHECK((plain_values(x - seven) == less_seven));
      CHECK((plain_values(x - row) == less_row));
      x -= 7;
      CHECK((plain_values(x) == less_seven));
      x.assign(3);
      CHECK((plain_values(x) == std::vector<test::Exact>(less_row.size(), 3)));
    }
  }
}

TEST_CASE("subscripts give views that know whether they are contiguous") {
  const NDArray a = arange(24).reshape({2, 3, 4});
  CHECK(a(1).is_contiguous());
  CHECK(a(1, range(1, 3)).is_contiguous());
  CHECK_FALSE(a(all, 1).is_contiguous());
  CHECK_FALSE(a(0, all, range(0, 3)).is_contiguous());
  CHECK_FALSE(a(0, 0, range(none, none, -1)).is_contiguous());
  CHECK((a(1, new_axis) + 1).strides() == Shape{12, 4, 1});
  CHECK(holds(a(1, 2) - a(0, 1, range(none, none, -1)), {4}, {13, 15, 17, 19}));
  CHECK(holds(a(1, 2, 3) * 2 - a(0, -1, 1), {}, {37}));
}

TEST_CASE("a write touches nothing outside its view") {
  for (const Index columns : {1, 3, 15, 16, 17, 100}) {
    const NDArray frame = zeros({5, columns + 2}, DType::float32);
    exp(zeros({3, columns}, DType::float32), frame(range(1, -1), range(1, -1)));
    const auto values = plain_values(frame);
    CHECK(std::count(values.begin(), values.end(), 1.0L) == 3 * columns);
  }
}

TEST_CASE("results are as if every input were read first") {
  NDArray square = ones({100, 100});
  square += square.transpose();
  CHECK(holds(square, {100, 100}, std::vector<long double>(10'000, 2)));

  SEEDED_GENERATOR(random);
  for (int trial = 0; trial < 300; ++trial) {
    const NDArray base = small_numbers({50, 50}, random(), DType::float64);
    const auto some_window = [&] {
      const auto row = static_cast<Index>(random() % 3);
      const auto column = static_cast<Index>(random() % 3);
      const NDArray window = base(range(row, row + 48), range(column, column + 48));
      const NDArray forms[] = {window, window.transpose(), window(range(none, none, -1))};
      return forms[random() % 3];
    };
    const NDArray a = some_window();
    const NDArray b = trial % 4 == 0 ? some_window()(1) : some_window();
    const NDArray out = some_window();
    const auto expected = plain_difference(a, b, out.shape());
    subtract(a, b, out);
    CHECK((plain_values(out) == expected));
  }

  const NDArray z = array({std::complex(3.0, 4.0), std::complex(6.0, 8.0)});
  abs(z, real(z));
  CHECK(holds(real(z), {2}, {5, 10}));
}

TEST_CASE("large results, which are threaded and streamed, are right at any thread count") {
  const Index rows = 1499;
  const Index columns = 1531;
  const NDArray a = arange(rows * columns, DType::float64).reshape({rows, columns});
  const NDArray b = arange(rows * columns, DType::int32).reshape({columns, rows}).transpose();
  const int threads_before = num_threads();
  for (const int threads : {1, 3}) {
    set_num_threads(threads);
    const NDArray mixed = a - b;
    const NDArray shifted = empty({rows * columns + 1})(range(1, none)).reshape({rows, columns});
    add(a, a, shifted);
    const auto* differences = mixed.data<double>();
    const auto* sums = shifted.data<double>();
    Index wrong = 0;
    for (Index i = 0; i < rows * columns; ++i) {
      const Index transposed = i % columns * rows + i / columns;
      wrong += differences[i] != static_cast<double>(i - transposed) ||
               sums[i] != static_cast<double>(2 * i);
    }
    CHECK(wrong == 0);
  }
  set_num_threads(threads_before);
}

TEST_CASE("a result follows its operands' layout and takes over a temporary's memory") {
  const NDArray f = ones({3, 4}, DType::float64, Order::f);
  CHECK((f * 2).is_contiguous(Order::f));
  CHECK((f + ones({3, 4})).is_contiguous(Order::c));
  CHECK(exp(ones({2, 3, 4}).permute({1, 2, 0})).strides() == Shape{4, 1, 12});

  NDArray temporary = f * 2;
  const double* memory = temporary.data<double>();
  CHECK((std::move(temporary) + f).data<double>() == memory);
  CHECK_FALSE(shares_memory(NDArray(f) + 1, f));
  double foreign[] = {1, 2};
  CHECK(holds(wrap(foreign, {2}) + 1, {2}, {2, 3}));
  CHECK(foreign[0] == 1);
}

TEST_CASE("bad arguments throw and change nothing") {
  NDArray a = array({{1, 2, 3}, {4, 5, 6}});
  CHECK_ERROR(ShapeError, a + ones({2}), "add", "(2, 3)", "(2,)");
  CHECK_ERROR(ShapeError, a(0) += a, "(2, 3)", "(3,)");
  CHECK_ERROR(ShapeError, a.assign(ones({4})), "assign", "(4,)", "(2, 3)");
  CHECK_ERROR(DTypeError, a += 0.5, "float64", "int32");
  CHECK_ERROR(DTypeError, a /= 2, "divide");
  CHECK_ERROR(ValueError, a += 3'000'000'000, "3000000000", "int32");
  CHECK_ERROR(ValueError, power(a, a - 2, a), "power -1");
  CHECK_ERROR(DTypeError, (a > 1) - (a > 2), "subtract", "bool");
  CHECK_ERROR(DTypeError, ones({2}) & 1, "bitwise_and", "float64");
  CHECK_ERROR(DTypeError, erf(ones({2}, DType::complex64)), "erf", "complex64");
  CHECK(holds(a, {2, 3}, {1, 2, 3, 4, 5, 6}));
}

TEST_CASE("NDX_SIMD caps the instruction set") {
  const char* variable = std::getenv("NDX_SIMD");
  const std::string_view cap = variable != nullptr ? variable : "";
  if (cap == "baseline") CHECK(simd_name() == "baseline");
  if (cap == "avx2") CHECK(simd_name() != "avx512");
  CHECK_FALSE(simd_name().empty());
}
