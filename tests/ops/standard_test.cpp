// What the array API standard asks for beyond NumPy's older forms. The values are NumPy's.
#include <algorithm>
#include <cerrno>
#include <cfloat>
#include <cmath>
#include <complex>
#include <cstdint>

#include "ndx/dlpack.hpp"
#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("finfo and iinfo give the limits of each dtype") {
  const auto limits = [](DType dtype) {
    const FloatInfo f = finfo(dtype);
    return Values{static_cast<double>(f.bits), f.eps, f.max, f.min, f.smallest_normal};
  };
  CHECK(limits(DType::float64) == Values{64, DBL_EPSILON, DBL_MAX, -DBL_MAX, DBL_MIN});
  CHECK(limits(DType::complex64) == Values{32, FLT_EPSILON, FLT_MAX, -FLT_MAX, FLT_MIN});
  CHECK(limits(DType::float16) == Values{16, 0x1p-10, 65504, -65504, 0x1p-14});
  CHECK(limits(DType::bfloat16) == Values{16, 0x1p-7, 0x1.fep127, -0x1.fep127, FLT_MIN});
  CHECK(finfo(DType::complex128).dtype == DType::float64);
  CHECK(iinfo(DType::int8).min == -128);
  CHECK(iinfo(DType::int64).min == INT64_MIN);
  CHECK(iinfo(DType::int64).max == INT64_MAX);
  CHECK(iinfo(DType::uint64).max == UINT64_MAX);
  CHECK(iinfo(DType::uint16).min == 0);
  CHECK_ERROR(DTypeError, finfo(DType::int8), "int8", "iinfo");
  CHECK_ERROR(DTypeError, iinfo(DType::boolean), "bool");
}

TEST_CASE("result_type gives numbers no width") {
  const NDArray bytes = zeros({1}, DType::int8), floats = zeros({1}, DType::float32);
  CHECK(result_type({bytes, 1}) == DType::int8);
  CHECK(result_type({bytes, 1.5}) == DType::float64);
  CHECK(result_type({floats, bytes, std::complex(0.0, 1.0)}) == DType::complex64);
  CHECK_ERROR(ValueError, result_type({}), "at least one");
}

TEST_CASE("totals take a dtype") {
  const NDArray bytes = array<std::int8_t>({100, 100, 100});
  CHECK(sum(bytes, all, DType::int8).dtype() == DType::int8);
  check_values(sum(bytes, all, DType::int8), {}, {44});
  check_values(prod(array({2.5, 3.5}), 0, DType::int32, {.keepdims = true}), {1}, {6});
  check_values(mean(array({1e8F, 1.0F}), all, DType::float64), {}, {50000000.5});
  check_values(sum(full({100'000}, 3e38, DType::float32), 0, DType::float64) / double{3e38F}, {},
               {100'000});
  // Empty braces are options, and no dtype.
  check_values(sum(bytes, 0, {}), {}, {300});
}

TEST_CASE("ddof may be a fraction") {
  const NDArray x = array({1.0, 2.0, 3.0, 6.0});
  CHECK(var(x, all, {.ddof = 0.5}).item<double>() == doctest::Approx(4).epsilon(1e-15));
  CHECK(stddev(x.astype(DType::int32), 0, {.ddof = 0.5}).item<double>() ==
        doctest::Approx(2).epsilon(1e-15));
  CHECK(var(x, all, {.ddof = 3.5}).item<double>() == doctest::Approx(28).epsilon(1e-15));
  CHECK(var(x, all, {.ddof = -3.0}).item<double>() == doctest::Approx(2).epsilon(1e-15));
  CHECK(nanvar(array({1.0, double{NAN}, 3.0}), all, {.ddof = 1.5}).item<double>() == 4);
  CHECK(std::isinf(var(x, all, {.ddof = 4.5}).item<double>()));
  CHECK_ERROR(ValueError, var(x, all, {.ddof = NAN}), "ddof");
  CHECK_ERROR(ValueError, nanstddev(x, all, {.ddof = INFINITY}), "ddof");
}

TEST_CASE("scans take a dtype and an initial value") {
  const NDArray x = counting({2, 2}, DType::int8);
  check_values(cumsum(x, 1, {.include_initial = true}), {2, 3}, {0, 1, 3, 0, 3, 7});
  check_values(cumprod(x, -2, {.include_initial = true}), {3, 2}, {1, 1, 1, 2, 3, 8});
  check_values(cumsum(zeros({0}), 0, {.include_initial = true}), {1}, {0});
  check_values(cumprod(array<std::uint8_t>({16, 17}), 0, {.dtype = DType::uint8}), {2}, {16, 16});
}

TEST_CASE("diff joins its ends first") {
  const NDArray x = array({{1, 4}, {2, 8}});
  check_values(diff(x, 1, 1, {.prepend = scalar(0)}), {2, 2}, {1, 3, 2, 6});
  check_values(diff(x, 2, 0, {.prepend = x, .append = scalar(0.5)}), {3, 2},
               {-2, -8, 2, 8, -2.5, -11.5});
  CHECK_ERROR(ShapeError, diff(x, 1, 0, {.append = zeros({1, 3})}), "(1, 3)");
}

TEST_CASE("searchsorted takes a sorter") {
  const NDArray x = array({30, 10, 20});
  check_values(searchsorted(x, array({20, 35}), SearchSide::right, array({1, 2, 0})), {2}, {2, 3});
  CHECK_ERROR(ShapeError, searchsorted(x, 1, SearchSide::left, array({0})), "sorter");
}

TEST_CASE("linspace takes complex ends") {
  using Z = std::complex<double>;
  CHECK(linspace(Z(0, 4), 2, 3, DType::complex64).to_vector<Z>() ==
        std::vector<Z>{{0, 4}, {1, 2}, {2, 0}});
  CHECK(linspace(1, Z(1, 1), 2, DType::complex128, false).to_vector<Z>() ==
        std::vector<Z>{{1, 0}, {1, 0.5}});
  CHECK_ERROR(ValueError, linspace(Z(0, 1), 2, 3), "complex dtype");
}

TEST_CASE("each matrix of a batch may have its own rank limit") {
  const NDArray a = broadcast_to(diag(array({4.0, 1.0})), {2, 2, 2});
  check_values(linalg::matrix_rank(a, {.rtols = array({0.1, 0.5})}), {2}, {2, 1});
  check_values(linalg::pinv(a, {.rtols = array({0.5, 0.1})}), {2, 2, 2},
               {0.25, 0, 0, 0, 0.25, 0, 0, 1});
  CHECK_ERROR(ShapeError, linalg::pinv(a, {.rtols = zeros({3})}), "(3,)", "(2,)");
  CHECK_ERROR(ValueError, linalg::matrix_rank(a, {.rtols = array({0.1, -1.0})}), "negative");
}

TEST_CASE("text takes a separator and a prefix") {
  CHECK(to_string(counting({2, 5}, DType::int32),
                  {.linewidth = 20, .separator = ", ", .prefix = "array("}) ==
        "[[ 1,  2,  3,\n         4,  5],\n       [ 6,  7,  8,\n         9, 10]]");
}

TEST_CASE("errors tell axes, ranges and the system's refusals apart") {
  CHECK_ERROR(AxisError, sum(zeros({2}), 1), "axis 1");
  CHECK_ERROR(OverflowError, full({1}, 300, DType::uint8), "300");
  const auto code_of = [](auto action) {
    try {
      action();
    } catch (const IoError& error) {
      return error.system_code;
    }
    return -1;
  };
  CHECK(code_of([] { load_npy("/no/such/folder/a.npy"); }) == ENOENT);
  CHECK(code_of([] { save_npy("/no/such/folder/a.npy", zeros({1})); }) == ENOENT);
  CHECK(code_of([] { parse_csv("1,2\n3"); }) == 0);
}

TEST_CASE("an array's device is among those that are listed") {
  const NDArray x = zeros({2});
  const std::vector<std::string> names = device_names();
  CHECK(names.front() == "cpu");
  CHECK(std::ranges::count(names, x.device()) == 1);
  CHECK(dlpack_device(x.to_host()) == std::pair(1, 0));
}

TEST_CASE("a generator is made again from its seed, stream and position") {
  Random child = Random(3).spawn();
  child.uniform({2});
  Random twin(child.initial_seed(), child.stream());
  twin.set_position(child.position());
  CHECK(array_equal(twin.bits({4}), child.bits({4})));
}

TEST_CASE("a mask's axis of size 0 picks nothing from an axis of any size") {
  const NDArray x = counting({2, 3, 4});
  CHECK(x[zeros({0}, DType::boolean)].shape() == Shape{0, 3, 4});
  CHECK(x[zeros({2, 0}, DType::boolean)].shape() == Shape{0, 4});
  x[zeros({0, 3}, DType::boolean)] = 0;
  CHECK(array_equal(x, counting({2, 3, 4})));
  CHECK_ERROR(ShapeError, x[zeros({0, 2}, DType::boolean)], "(0, 2)");
}

TEST_CASE("expm1 of either complex zero has the real part +0") {
  using Z = std::complex<double>;
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    const NDArray result = expm1(array({Z(-0.0, 0), Z(0, 0)}).astype(dtype));
    CHECK(!any_of(result));
    CHECK(!any_of(signbit(real(result))));
  }
}
