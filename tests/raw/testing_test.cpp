#include "ndx/testing.hpp"

#include <set>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"

using namespace ndx;

TEST_CASE("every generated layout holds the values, in its own memory") {
  for (const Shape& shape : std::vector<Shape>{
           {}, {4}, {3, 4}, {2, 3, 4}, {2, 0, 3}, {1, 1}, {2, 1, 3, 2, 2}, {2, 3, 1, 2, 2, 3}}) {
    for (const DType dtype : {DType::boolean, DType::int8, DType::float32, DType::complex128}) {
      const NDArray values = testing::seeded_values(shape, 5, dtype);
      for (const testing::Layout& layout : testing::layouts_of(values)) {
        INFO(layout.recipe);
        CHECK(layout.array.shape() == shape);
        CHECK(layout.array.dtype() == dtype);
        CHECK(layout.array.is_writable());
        CHECK(!shares_memory(layout.array, values));
        CHECK(layout.array.to_vector<std::complex<double>>() ==
              values.to_vector<std::complex<double>>());
      }
      const std::vector<testing::Layout> list = testing::layouts(shape, 5, dtype);
      CHECK(list.back().array.shape() == shape);
      CHECK(!list.back().array.is_writable());
    }
  }
}

TEST_CASE("the layouts differ, and a recipe makes its layout again") {
  std::set<std::string> strides;
  std::set<std::string> recipes;
  for (const testing::Layout& layout : testing::layouts({2, 3, 4}, 7)) {
    strides.insert(to_string(layout.array.strides()));
    recipes.insert(layout.recipe);
  }
  CHECK(recipes.size() == 17);
  CHECK(
      recipes.contains("stepped: empty({2, 3, 8}, DType::float64)(all, all, range(none, none, 2)), "
                       "assigned seeded_values({2, 3, 4}, 7, DType::float64)"));
  for (const char* expected :
       {"(12, 4, 1)", "(1, 2, 6)", "(24, 8, 2)", "(-12, -4, -1)", "(3, 1, 6)", "(21, 7, 1)",
        "(36, 12, 3)", "(0, 4, 1)", "(0, 0, 0)"}) {
    CHECK_MESSAGE(strides.contains(expected), expected);
  }
}

TEST_CASE("seeded values follow the seed") {
  const auto values = [](int seed) { return testing::seeded_values({50}, seed); };
  CHECK(array_equal(values(1), values(1)));
  CHECK(!array_equal(values(1), values(2)));
  CHECK(max(abs(values(1))).item<double>() <= 1);
}

TEST_CASE("random shapes broadcast together, and often differ") {
  int differing = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const std::vector<Shape> shapes = testing::broadcastable_shapes(3, seed);
    CHECK(broadcast_shapes(broadcast_shapes(shapes[0], shapes[1]), shapes[2]).size() <= 4);
    differing += shapes[0] != shapes[1];
  }
  CHECK(differing > 80);
  CHECK_ERROR(ValueError, testing::broadcastable_shapes(2, 1, 40), "40");
}
