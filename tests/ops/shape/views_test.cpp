#include <limits>

#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("views move, add, drop and reverse axes") {
  for_inputs({2, 1, 3, 4}, [](const NDArray& a, Plain& p) {
    check_values(squeeze(a), {2, 3, 4}, p.values);
    check_values(squeeze(a, -3), {2, 3, 4}, p.values);
    check_values(expand_dims(a, {-1, 1}), {2, 1, 1, 3, 4, 1}, p.values);
    check_each(swapaxes(a, 0, -1), {4, 1, 3, 2}, [&](Shape i) { return p[{i[3], 0, i[2], i[0]}]; });
    check_each(moveaxis(a, 0, -1), {1, 3, 4, 2}, [&](Shape i) { return p[{i[3], 0, i[1], i[2]}]; });
    check_each(moveaxis(a, {3, 0}, {0, 2}), {4, 1, 2, 3}, [&](Shape i) {
      return p[{i[2], 0, i[3], i[0]}];
    });
    check_each(flip(a, {0, -1}), a.shape(), [&](Shape i) {
      return p[{1 - i[0], 0, i[2], 3 - i[3]}];
    });
    check_values(flip(a), a.shape(), Values(p.values.rbegin(), p.values.rend()));
    check_each(rot90(a, 1, {2, 3}), {2, 1, 4, 3}, [&](Shape i) {
      return p[{i[0], 0, i[3], 3 - i[2]}];
    });
    check_each(diagonal(a, 2, 2, 3), {2, 1, 2}, [&](Shape i) {
      return p[{i[0], 0, i[2], i[2] + 2}];
    });
    check_each(diagonal(a, -1, -1, 0), {1, 3, 2}, [&](Shape i) {
      return p[{i[2], 0, i[1], i[2] + 1}];
    });
    for (const NDArray& view : {squeeze(a), expand_dims(a, 0), swapaxes(a, 0, 2), moveaxis(a, 0, 2),
                                flip(a), rot90(a, 0), rot90(a), diagonal(a)}) {
      CHECK(shares_memory(view, a));
      CHECK(view.is_view());
      CHECK(view.is_writable() == a.is_writable());
    }
  });
}

TEST_CASE("rot90 turns anticlockwise") {
  const NDArray a = counting({2, 3});
  for (const int turns : {1, 5, -3}) check_values(rot90(a, turns), {3, 2}, {3, 6, 2, 5, 1, 4});
  check_values(rot90(a, 2), {2, 3}, {6, 5, 4, 3, 2, 1});
  check_values(rot90(a, -1), {3, 2}, {4, 1, 5, 2, 6, 3});
  check_values(rot90(a, 1, {1, 0}), {3, 2}, {4, 1, 5, 2, 6, 3});
  check_values(rot90(a, std::numeric_limits<int>::min()), {2, 3}, {1, 2, 3, 4, 5, 6});
}

TEST_CASE("views can be written through") {
  for_targets(zeros({2, 3}), [](const NDArray& a) {
    flip(a, 1) = counting({2, 3});
    diagonal(a, 1) += 10;
    check_values(a, {2, 3}, {3, 12, 1, 6, 5, 14});
    flip(a) = a;
    check_values(a, {2, 3}, {14, 5, 6, 1, 12, 3});
  });
}

TEST_CASE("a diagonal beyond the matrix is empty") {
  for (const Index offset : {Index{3}, Index{-2}, huge, std::numeric_limits<Index>::min()})
    CHECK(diagonal(counting({2, 3}), offset).shape() == Shape{0});
  CHECK(flip(zeros({0, 3})).shape() == Shape{0, 3});
}

TEST_CASE("broadcast views and windows are read-only") {
  static_assert(!std::is_assignable_v<decltype(broadcast_to(NDArray(), {})), int>);
  for_inputs({3, 1, 4}, [](const NDArray& a, Plain& p) {
    const NDArray wide = broadcast_to(a, {2, 3, 5, 4});
    check_each(wide, {2, 3, 5, 4}, [&](Shape i) { return p[{i[1], 0, i[3]}]; });
    CHECK_ERROR(ValueError, wide.assign(0), "read-only");

    const std::vector<NDArray> both = broadcast_arrays({a, counting({2, 1})});
    check_each(both[0], {3, 2, 4}, [&](Shape i) { return p[{i[0], 0, i[2]}]; });
    check_each(both[1], {3, 2, 4}, [](Shape i) { return static_cast<double>(i[1] + 1); });
    CHECK(!both[1].is_writable());

    const NDArray windows = sliding_window_view(a, {2, 1, 3});
    check_each(windows, {2, 1, 2, 2, 1, 3}, [&](Shape i) {
      return p[{i[0] + i[3], 0, i[2] + i[5]}];
    });
    CHECK(!windows.is_writable());
    check_each(sliding_window_view(a, {2, 2}, {-1, 2}), {3, 1, 2, 2, 2}, [&](Shape i) {
      return p[{i[0], 0, i[2] + i[3] + i[4]}];
    });
  });
}

TEST_CASE("align puts the axes of y on those of x") {
  const NDArray x = ones({2, 3, 4});
  for_inputs({2, 4}, [&](const NDArray& y, Plain& p) {
    const auto expected = [&](Shape i) { return p[{i[0], i[2]}]; };
    CHECK(align(y, x, {0, 2}).shape() == Shape{2, 1, 4});
    check_each(x * align(y, x, {0, 2}), x.shape(), expected);
    check_each(x * align(y.transpose(), x, {-1, 0}), x.shape(), expected);
  });
}

TEST_CASE("bad views are refused with their values") {
  const NDArray a = zeros({2, 3});
  CHECK_ERROR(ShapeError, squeeze(a, 1), "squeeze", "(2, 3)", "axis 1");
  CHECK_ERROR(IndexError, expand_dims(a, 3), "expand_dims", "axis 3");
  CHECK_ERROR(ValueError, expand_dims(a, {0, -4}), "twice");
  CHECK_ERROR(ShapeError, expand_dims(zeros(std::vector<Index>(32, 1)), 0), "32");
  CHECK_ERROR(IndexError, swapaxes(a, 0, -3), "swapaxes", "-3");
  CHECK_ERROR(ValueError, moveaxis(a, {0, 1}, 0), "moveaxis", "(0, 1)");
  CHECK_ERROR(ValueError, flip(a, {1, -1}), "flip", "twice");
  CHECK_ERROR(IndexError, rot90(zeros({3})), "rot90", "rank 1");
  CHECK_ERROR(ValueError, rot90(a, 1, 0), "rot90", "(0,)");
  CHECK_ERROR(ValueError, diagonal(a, 0, 1, 1), "diagonal", "twice");
  CHECK_ERROR(ShapeError, broadcast_to(a, {3, 3}), "(2, 3)", "(3, 3)");
  CHECK_ERROR(ShapeError, broadcast_to(a, {-1, 2, 3}), "negative");
  CHECK_ERROR(ShapeError, broadcast_to(a, {huge, 2, 3}), "overflows");
  CHECK_ERROR(ShapeError, broadcast_arrays({a, zeros({2})}), "(2, 3)", "(2,)");
  CHECK_ERROR(ShapeError, sliding_window_view(a, 4, 1), "(4,)", "(2, 3)");
  CHECK_ERROR(ShapeError, sliding_window_view(a, 2), "(2,)", "(0, 1)");
  CHECK_ERROR(ShapeError, align(zeros({3}), a, 0), "align", "(3,)", "(2, 3)");
  CHECK_ERROR(ShapeError, align(zeros({2}), a, {0, 1}), "align");
}
