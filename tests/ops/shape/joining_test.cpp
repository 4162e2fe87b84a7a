#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("concat and stack join every layout along every axis") {
  const NDArray b = counting({2, 3, 4}, DType::int8);
  Plain q(b);
  for (const DType dtype : widths) {
    for_inputs(
        {2, 3, 4},
        [&](const NDArray& a, Plain& p) {
          for (int axis = 0; axis < 3; ++axis) {
            const Index n = a.size(axis);
            Shape shape = a.shape();
            shape[axis] = 0;
            const NDArray joined = concat({a, zeros(shape, dtype), b, a}, axis - 3);
            shape[axis] = 3 * n;
            CHECK(joined.dtype() == dtype);
            check_each(joined, shape, [&](Shape i) {
              Plain& piece = i[axis] / n == 1 ? q : p;
              i[axis] %= n;
              return piece[i];
            });
          }
          for (int axis = 0; axis < 4; ++axis) {
            check_each(moveaxis(stack({b, a}, axis), axis, 0), {2, 2, 3, 4}, [&](Shape i) {
              return (i[0] == 0 ? q : p)[{i[1], i[2], i[3]}];
            });
          }
        },
        dtype);
  }
}

TEST_CASE("large joins of wide, narrow, many and irregular pieces restore the whole") {
  // Large enough to be streamed; the widths cycle, so that pieces cross the edges of tiles.
  const NDArray whole = arange(2100 * 2001, DType::int32);
  const std::pair<Index, std::vector<Index>> cases[] = {
      {2100, {700, 1200}}, {2100, {1}}, {2100, {3, 0, 17, 90}}, {1400700, {1}},
      {1400700, {2, 1}},   {1, {999}},  {1, {100, 333}},        {3, {500000}}};
  for (const auto& [rows, piece_widths] : cases) {
    const NDArray matrix = whole.reshape({rows, -1});
    std::vector<NDArray> pieces;
    for (Index start = 0; start < matrix.size(1); start += pieces.back().size(1)) {
      const std::size_t k = pieces.size();
      const NDArray view = matrix(all, range(start, start + piece_widths[k % piece_widths.size()]));
      pieces.push_back(k % 3 == 0 ? view.copy() : k % 3 == 1 ? view : view.copy(Order::f));
    }
    CHECK_MESSAGE(array_equal(concat(pieces, 1), matrix), matrix.size(0), " rows, ", pieces.size(),
                  " pieces");
    pieces[1] = pieces[1].astype(DType::int64);
    CHECK(array_equal(concat(pieces, 1), matrix));
  }
}

TEST_CASE("several dtypes promote alike in any order") {
  const NDArray a = ones({1}, DType::int8);
  const NDArray b = ones({1}, DType::uint16);
  const NDArray c = ones({1}, DType::float32);
  CHECK(concat({a, b}).dtype() == DType::int32);
  for (const NDArray& mixed : {concat({a, b, c}), stack({c, a, b}), clip(a, b, c), clip(c, a, b)}) {
    CHECK(mixed.dtype() == DType::float32);
  }
}

TEST_CASE("the stacking shorthands treat vectors as NumPy does") {
  const NDArray u = array({1, 2});
  const NDArray v = array({3.5, 4.0});
  const NDArray m = counting({2, 2});
  check_values(hstack({u, scalar(9), v}), {5}, {1, 2, 9, 3.5, 4});
  check_values(hstack({m, m}), {2, 4}, {1, 2, 1, 2, 3, 4, 3, 4});
  check_values(vstack({v, m}), {3, 2}, {3.5, 4, 1, 2, 3, 4});
  check_values(vstack({scalar(1), scalar(2)}), {2, 1}, {1, 2});
  check_values(column_stack({v, m}), {2, 3}, {3.5, 1, 2, 4, 3, 4});
  check_values(stack({scalar(1), scalar(2)}), {2}, {1, 2});
  check_values(stack({zeros({0}), zeros({0})}, 1), {0, 2}, {});
  CHECK(!shares_memory(concat({m}), m));
}

TEST_CASE("to_flattened reads in logical order, whatever the storage") {
  for_targets(counting({2, 2}), [](const NDArray& a) {
    check_values(to_flattened({a}, Order::f), {4}, {1, 3, 2, 4});
    check_values(to_flattened({a, scalar(9), counting({1, 3})}), {8}, {1, 2, 3, 4, 9, 1, 2, 3});
    check_values(to_flattened({counting({2, 3}), zeros({0, 2}), a}, Order::f), {10},
                 {1, 4, 2, 5, 3, 6, 1, 3, 2, 4});
  });
}

TEST_CASE("append_bias keeps the vectors' orientation") {
  for (const Shape& form : {Shape{-1}, Shape{-1, 1}, Shape{1, -1}}) {
    for_targets(counting({2}, DType::float32).reshape(form), [&](const NDArray& a) {
      const NDArray result = append_bias({full({1}, 7, DType::float32).reshape(form), a});
      check_values(result, zeros({4}).reshape(form).shape(), {7, 1, 2, 1});
      CHECK(result.dtype() == DType::float32);
    });
  }
  CHECK(append_bias({ones({1, 1})}).shape() == Shape{2, 1});
  CHECK_ERROR(ShapeError, append_bias({ones({2, 1}), ones({1, 2})}), "(2, 1)", "(1, 2)");
  CHECK_ERROR(ShapeError, append_bias({ones({2}), ones({2, 1})}), "append_bias");
  CHECK_ERROR(ShapeError, append_bias({ones({2, 2})}), "(2, 2)");
}

TEST_CASE("splitting gives views") {
  for_targets(counting({2, 6}), [](const NDArray& a) {
    const auto widths_of = [](const std::vector<NDArray>& parts) {
      Shape sizes;
      for (const NDArray& part : parts) sizes.push_back(part.size(1));
      return sizes;
    };
    CHECK(widths_of(split(a, 3, 1)) == Shape{2, 2, 2});
    CHECK(widths_of(split(a, {3}, 1)) == Shape{3, 3});
    CHECK(widths_of(split(a, {4, 2, -1, 9}, -1)) == Shape{4, 0, 3, 1, 0});
    CHECK(widths_of(array_split(a, 4, 1)) == Shape{2, 2, 1, 1});
    CHECK(widths_of(array_split(a, 7, 1)) == Shape{1, 1, 1, 1, 1, 1, 0});
    check_values(array_split(a, 4, 1)[2], {2, 1}, {5, 11});
    check_values(split(a, {1, 3}, 1)[1], {2, 2}, {2, 3, 8, 9});
    REQUIRE(unstack(a, -1).size() == 6);
    unstack(a, -1)[1].assign(0);
    split(a, 2)[1].assign(-1);
    check_values(a, {2, 6}, {1, 0, 3, 4, 5, 6, -1, -1, -1, -1, -1, -1});
  });
}

TEST_CASE("bad joins and splits are refused with their values") {
  const NDArray a = zeros({2, 3});
  const NDArray vast = broadcast_to(zeros({}, DType::int8), {huge});
  CHECK_ERROR(ValueError, concat({}), "concat", "empty");
  CHECK_ERROR(ValueError, hstack({}), "hstack", "empty");
  CHECK_ERROR(ShapeError, concat({a, zeros({2, 4})}), "(2, 3)", "(2, 4)", "axis 0");
  CHECK_ERROR(ShapeError, concat({a, zeros({3})}, 1), "(2, 3)", "(3,)");
  CHECK_ERROR(ShapeError, concat({scalar(1), scalar(2)}), "stack");
  CHECK_ERROR(IndexError, concat({a, a}, 2), "axis 2");
  CHECK_ERROR(ShapeError, concat({vast, vast}), "overflows");
  CHECK_ERROR(ShapeError, to_flattened({vast, vast}), "overflows");
  CHECK_ERROR(ShapeError, stack({a, zeros({3, 2})}), "stack", "(2, 3)", "(3, 2)");
  CHECK_ERROR(IndexError, stack({a, a}, 3), "axis 3");
  CHECK_ERROR(ShapeError, split(a, 2, 1), "(2, 3)", "array_split");
  CHECK_ERROR(ValueError, split(a, 0), "0 parts");
  CHECK_ERROR(ShapeError, array_split(a, huge), "array_split");
  CHECK_ERROR(IndexError, unstack(scalar(1)), "unstack");
}
