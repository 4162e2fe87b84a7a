#include <limits>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

Index modulo(Index value, Index size) { return (value % size + size) % size; }

/// The index that a mode reads for position i of an axis of size n, or -1 for the constant.
Index padded_index(Index i, Index n, PadMode mode) {
  const auto mirrored = [&](Index period, Index top) {
    return modulo(i, period) < n ? modulo(i, period) : top - modulo(i, period);
  };
  switch (mode) {
    case PadMode::constant: return i >= 0 && i < n ? i : -1;
    case PadMode::edge: return std::clamp<Index>(i, 0, n - 1);
    case PadMode::reflect: return n == 1 ? 0 : mirrored(2 * n - 2, 2 * n - 2);
    case PadMode::symmetric: return mirrored(2 * n, 2 * n - 1);
    default: return modulo(i, n);
  }
}

}  // namespace

TEST_CASE("repeat, tile and roll read every layout") {
  for (const DType dtype : widths) {
    for_inputs(
        {2, 3, 4},
        [](const NDArray& a, Plain& p) {
          check_each(repeat(a, 3, 0), {6, 3, 4}, [&](Shape i) {
            return p[{i[0] / 3, i[1], i[2]}];
          });
          check_each(repeat(a, 2, -1), {2, 3, 8}, [&](Shape i) {
            return p[{i[0], i[1], i[2] / 2}];
          });
          check_each(repeat(a, 2), {48}, [&](Shape i) { return p.values[i[0] / 2]; });
          check_each(repeat(a, array({2, 0, 1}), 1), {2, 3, 4}, [&](Shape i) {
            return p[{i[0], i[1] < 2 ? 0 : 2, i[2]}];
          });
          check_each(tile(a, {2, 3}), {2, 6, 12}, [&](Shape i) {
            return p[{i[0], i[1] % 3, i[2] % 4}];
          });
          check_each(tile(a, {2, 2, 1, 1}), {2, 4, 3, 4}, [&](Shape i) {
            return p[{i[1] % 2, i[2], i[3]}];
          });
          check_each(roll(a, {1, -7}, {1, 2}), a.shape(), [&](Shape i) {
            return p[{i[0], modulo(i[1] - 1, 3), (i[2] + 7) % 4}];
          });
          check_each(roll(a, 1, all), a.shape(), [&](Shape i) {
            return p[{1 - i[0], (i[1] + 2) % 3, (i[2] + 3) % 4}];
          });
          check_each(roll(a, {1, 2}, -1), a.shape(), [&](Shape i) {
            return p[{i[0], i[1], (i[2] + 1) % 4}];
          });
          check_each(roll(a, 5), a.shape(), [&](Shape i) {
            return p.values[modulo(i[0] * 12 + i[1] * 4 + i[2] - 5, 24)];
          });
          for (const NDArray& copy :
               {repeat(a, 1, 0), tile(a, 1), roll(a, 0), roll(a, 0, 0), pad(a, 0)}) {
            CHECK(!shares_memory(copy, a));
            CHECK(copy.is_writable());
            CHECK(copy.dtype() == a.dtype());
          }
        },
        dtype);
  }
}

TEST_CASE("repeat, tile and roll take scalars, empty arrays and extreme counts") {
  check_values(repeat(scalar(7), 3), {3}, {7, 7, 7});
  check_values(repeat(counting({2, 2}), array({1, 0, 2, 1})), {4}, {1, 3, 3, 4});
  check_values(repeat(counting({6}), array<std::uint8_t>({0, 0, 2, 0, 1, 0})), {3}, {3, 3, 5});
  check_values(repeat(counting({2}), array({false, false})), {0}, {});
  check_values(repeat(zeros({0, 2}), zeros({0}, DType::int32), 0), {0, 2}, {});
  check_values(repeat(counting({2}), array({2}), 0), {4}, {1, 1, 2, 2});
  check_values(repeat(counting({2, 2}), 0, 1), {2, 0}, {});
  check_values(tile(scalar(7), {1, 2}), {1, 2}, {7, 7});
  check_values(tile(counting({2}), {0, 2}), {0, 4}, {});
  check_values(roll(zeros({0, 2}), 1, 0), {0, 2}, {});
  check_values(roll(scalar(7), 1), {}, {7});
  check_values(roll(counting({3}), std::numeric_limits<Index>::min()), {3}, {3, 1, 2});
}

TEST_CASE("pad follows each mode, also past a whole period") {
  for (const PadMode mode :
       {PadMode::constant, PadMode::edge, PadMode::reflect, PadMode::symmetric, PadMode::wrap}) {
    for (const Shape& shape : {Shape{3, 4}, Shape{1, 2}}) {
      for_inputs(shape, [&](const NDArray& a, Plain& p) {
        check_each(pad(a, {{1, 14}, {17, 0}}, mode, 9), {shape[0] + 15, shape[1] + 17},
                   [&](Shape i) {
                     const Shape from{padded_index(i[0] - 1, shape[0], mode),
                                      padded_index(i[1] - 17, shape[1], mode)};
                     return from[0] < 0 || from[1] < 0 ? 9 : p[from];
                   });
      });
    }
  }
  // From NumPy.
  check_values(pad(counting({3}), {5, 1}, PadMode::reflect), {9}, {2, 1, 2, 3, 2, 1, 2, 3, 2});
  check_values(pad(counting({3}), {1, 4}, PadMode::symmetric), {8}, {1, 1, 2, 3, 3, 2, 1, 1});
  check_values(pad(counting({1, 1}), 1), {3, 3}, {0, 0, 0, 0, 1, 0, 0, 0, 0});
  check_values(pad(zeros({0}), {{1, 2}}, PadMode::constant, 4), {3}, {4, 4, 4});
  check_values(pad(scalar(3), 2), {}, {3});
}

TEST_CASE("tril, triu and diag keep the right diagonals") {
  static_assert(!std::is_assignable_v<decltype(tril(NDArray())), int>);
  for (const DType dtype : {DType::boolean, DType::float16, DType::complex64}) {
    for_inputs(
        {2, 3, 4},
        [](const NDArray& a, Plain& p) {
          for (const Index k :
               {Index{0}, Index{2}, Index{-1}, huge, std::numeric_limits<Index>::min()}) {
            check_each(tril(a, k), a.shape(), [&](Shape i) { return i[2] - i[1] <= k ? p[i] : 0; });
            check_each(triu(a, k), a.shape(), [&](Shape i) { return i[2] - i[1] >= k ? p[i] : 0; });
          }
          CHECK(tril(a).dtype() == a.dtype());
        },
        dtype);
  }
  check_values(triu(full({2, 2}, std::numeric_limits<double>::quiet_NaN()), 2), {2, 2},
               {0, 0, 0, 0});
  for_targets(counting({2}), [](const NDArray& v) {
    check_values(tril(v), {2, 2}, {1, 0, 1, 2});
    check_values(diag(v), {2, 2}, {1, 0, 0, 2});
    check_values(diag(v, -1), {3, 3}, {0, 0, 0, 1, 0, 0, 0, 2, 0});
  });
  check_values(diag(counting({2, 3}), 1), {2}, {2, 6});
}

TEST_CASE("meshgrid spans the grid in either convention") {
  for_targets(counting({3}, DType::int8), [](const NDArray& x) {
    const std::vector<NDArray> xy = meshgrid({x, array({7.0, 8.0})});
    check_values(xy[0], {2, 3}, {1, 2, 3, 1, 2, 3});
    check_values(xy[1], {2, 3}, {7, 7, 7, 8, 8, 8});
    CHECK(xy[0].dtype() == DType::int8);
    check_values(meshgrid({x, array({7, 8})}, GridIndexing::ij)[0], {3, 2}, {1, 1, 2, 2, 3, 3});
    check_values(meshgrid({zeros({1}), zeros({2}), x})[2], {2, 1, 3}, {1, 2, 3, 1, 2, 3});
    check_values(meshgrid({x})[0], {3}, {1, 2, 3});
  });
}

TEST_CASE("moving_windows cuts consecutive runs") {
  for_targets(counting({2, 7}), [](const NDArray& a) {
    const std::vector<NDArray> windows = moving_windows(a, 2, 3);
    REQUIRE(windows.size() == 2);
    check_values(windows[1], {2, 3}, {7, 8, 9, 10, 11, 12});
    CHECK(!shares_memory(windows[0], a));
    const std::vector<NDArray> turned = moving_windows(a, 2, 3, {.rotations = true});
    REQUIRE(turned.size() == 8);
    check_values(turned[0], {3, 2}, {4, 1, 5, 2, 6, 3});
    check_values(turned[1], {2, 3}, {6, 5, 4, 3, 2, 1});
    check_values(turned[2], {3, 2}, {3, 6, 2, 5, 1, 4});
    check_values(turned[3], {2, 3}, {1, 2, 3, 4, 5, 6});
    check_values(moving_windows(a, 2, 2, {.flat = true, .rotations = true})[4], {4}, {7, 5, 8, 6});
    CHECK(moving_windows(a, 4, 4).empty());
  });
}

TEST_CASE("bad arrangements are refused with their values") {
  const NDArray a = zeros({2, 3}, DType::uint8);
  CHECK_ERROR(ValueError, repeat(a, -2, 0), "repeat", "-2");
  CHECK_ERROR(ValueError, repeat(a, array({1, -4}), 0), "-4");
  CHECK_ERROR(ShapeError, repeat(a, array({1, 2}), 1), "(2,)", "3 slices");
  CHECK_ERROR(DTypeError, repeat(a, array({1.0, 2.0}), 0), "float64");
  CHECK_ERROR(ShapeError, repeat(a, huge, 1), "overflows");
  CHECK_ERROR(ShapeError, repeat(a, array({huge, huge}), 0), "overflows");
  CHECK_ERROR(ShapeError, repeat(zeros({4}), full({4}, huge, DType::int64)), "overflows");
  CHECK_ERROR(ValueError, tile(a, {1, -1}), "tile", "-1");
  CHECK_ERROR(ShapeError, tile(a, {huge, 1, 1}), "overflows");
  CHECK_ERROR(ShapeError, roll(a, {1, 2, 3}, {0, 1}), "(1, 2, 3)", "(0, 1)");
  CHECK_ERROR(IndexError, roll(a, 1, 2), "roll", "axis 2");
  CHECK_ERROR(ValueError, pad(a, {1, -1}), "pad", "-1");
  CHECK_ERROR(ShapeError, pad(a, {{1, 1}, {1, 1}, {1, 1}}), "3 pairs", "(2, 3)");
  CHECK_ERROR(ShapeError, pad(a, huge), "overflows");
  CHECK_ERROR(ValueError, pad(a, 1, PadMode::constant, 300), "300", "uint8");
  CHECK_ERROR(ValueError, pad(zeros({0}), 1, PadMode::wrap), "(0,)");
  CHECK_ERROR(ShapeError, diag(zeros({2, 2, 2})), "(2, 2, 2)");
  CHECK_ERROR(ShapeError, diag(zeros({2}), std::numeric_limits<Index>::min()), "overflows");
  CHECK_ERROR(ShapeError, tril(scalar(1)), "tril");
  CHECK_ERROR(ShapeError, moving_windows(a, 0, 2), "0 x 2");
}
