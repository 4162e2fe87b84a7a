#include "ndx/shape.hpp"

#include <utility>

#include "ndx/errors.hpp"
#include "support/errors.hpp"

using namespace ndx;

TEST_CASE("a shape keeps its values as it grows onto the heap, and through copies and moves") {
  Shape shape;
  std::vector<Index> expected;
  for (Index axis = 0; axis < max_rank; ++axis) {
    shape.push_back(axis * 3);
    expected.push_back(axis * 3);
    Shape copy = shape;
    const Shape moved = std::move(copy);
    copy = moved;
    CHECK(std::vector<Index>(copy.begin(), copy.end()) == expected);
  }
  CHECK_ERROR(ShapeError, shape.push_back(1), "more than 32 axes");
}

TEST_CASE("a negative axis of a shape counts from the end") {
  Shape shape{4, 5, 6};
  shape[-3] = 7;
  CHECK(shape == Shape{7, 5, 6});
  CHECK(std::as_const(shape)[-1] == 6);
}

TEST_CASE("shapes print as tuples") {
  CHECK(to_string(Shape{}) == "()");
  CHECK(to_string(Shape{4}) == "(4,)");
  CHECK(to_string(Shape{1200, 3}) == "(1200, 3)");
}

TEST_CASE("shapes broadcast from the last axis") {
  CHECK(broadcast_shapes({8, 1, 6, 1}, {7, 1, 5}) == Shape{8, 7, 6, 5});
  CHECK(broadcast_shapes({}, {0, 2}) == Shape{0, 2});
  CHECK(broadcast_shapes({1}, {0}) == Shape{0});
  CHECK_ERROR(ShapeError, broadcast_shapes({2, 3}, {2}), "(2, 3)", "(2,)");
}
