#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// NumPy's shape for the selection from arange(120) as (2, 3, 4, 5), and the sum of its kth value
/// times (k + 1)^2.
struct Case {
  std::vector<Selector> selectors;
  Shape shape;
  Index checksum;
};

std::vector<Case> numpy_cases() {
  const NDArray i = array({1, 0, -1});
  const NDArray column = array({0, 1}).reshape({2, 1});
  const NDArray m = array({true, false, true});
  const NDArray grid = arange(12).reshape({3, 4}) % 5 == 0;
  const NDArray yes = scalar(true);
  const NDArray no = scalar(false);
  const NDArray one = scalar(1);
  const NDArray nothing = zeros({0}, DType::int64);
  return {
      {{i}, {3, 3, 4, 5}, 154647270},
      {{all, i}, {2, 3, 4, 5}, 50508380},
      {{ellipsis, i}, {2, 3, 4, 3}, 11298396},
      {{i, i}, {3, 4, 5}, 6219490},
      {{i, all, i}, {3, 3, 5}, 2558930},
      {{all, i, i}, {2, 3, 5}, 818970},
      {{all, i, all, i}, {3, 2, 4}, 377560},
      {{column, i}, {2, 3, 4, 5}, 50508380},
      {{all, column, i, range(1, 4)}, {2, 2, 3, 3}, 1223200},
      {{0, all, i}, {3, 3, 5}, 1168130},
      {{all, 0, i}, {2, 3, 5}, 593870},
      {{all, i, -1}, {2, 3, 5}, 880595},
      {{all, i, all, 0}, {3, 2, 4}, 363740},
      {{all, i, ellipsis, i, all}, {3, 2, 5}, 745970},
      {{all, i, new_axis, i}, {3, 2, 1, 5}, 745970},
      {{new_axis, i, new_axis}, {1, 3, 1, 3, 4, 5}, 154647270},
      {{range(none, none, -1), m}, {2, 2, 4, 5}, 7969320},
      {{all, m, column}, {2, 2, 2, 5}, 1804410},
      {{all, grid}, {2, 3, 5}, 827545},
      {{1, grid, i}, {3}, 1427},
      {{all, grid, range(none, none, 2)}, {2, 3, 3}, 183939},
      {{ellipsis, grid, 1}, {2, 3}, 7686},
      {{column, grid}, {2, 3, 5}, 827545},
      {{yes}, {1, 2, 3, 4, 5}, 52124380},
      {{all, no}, {2, 0, 3, 4, 5}, 0},
      {{all, yes, i}, {2, 3, 4, 5}, 50508380},
      {{yes, all, i}, {3, 2, 4, 5}, 44692380},
      {{all, all, one}, {2, 3, 5}, 812045},
      {{one, all, i}, {3, 3, 5}, 3051830},
      {{all, nothing}, {2, 0, 4, 5}, 0},
      {{nothing, all, 0}, {0, 3, 5}, 0},
      {{1, 2, 3, i}, {3}, 1647},
      {{1, range(none, none, 2)}, {2, 4, 5}, 2364060},
      {{1, 2, 3, 4}, {}, 119},
  };
}

template <class Function>
constexpr bool takes_two_arrays(Function) {
  return std::is_invocable_v<Function, NDArray&, NDArray&>;
}

/// Whether an expression in an array `a` and an index array `m` compiles.
#define COMPILES(...) \
  takes_two_arrays(   \
      []([[maybe_unused]] auto& a, [[maybe_unused]] auto& m) -> decltype(void(__VA_ARGS__)) {})

}  // namespace

TEST_CASE("selections read and write what NumPy's do, in every layout") {
  const NDArray places = arange(120).reshape({2, 3, 4, 5});
  int number = 0;
  for (const Case& each : numpy_cases()) {
    INFO("case ", number);
    ++number;
    const Selection selected(places, each.selectors);
    REQUIRE(selected.shape() == each.shape);
    const std::vector<Index> positions = selected.to_vector<Index>();
    Index checksum = 0;
    for (Index k = 0; k < selected.size(); ++k) checksum += positions[k] * (k + 1) * (k + 1);
    REQUIRE(checksum == each.checksum);

    for_inputs(places.shape(), [&](const NDArray& a, Plain& p) {
      Values expected;
      for (const Index position : positions) expected.push_back(p.values[position]);
      const Selection read(a, each.selectors);
      check_values(read, each.shape, expected);
      CHECK(!shares_memory(read, a));
      if (!a.is_writable()) return;

      const std::vector<testing::Layout> sources = testing::layouts(each.shape, 2);
      for (const NDArray& values : {sources[number % sources.size()].array, sources.back().array}) {
        assign_at(a, each.selectors, values);
        const Values written = values_of(values);
        for (std::size_t k = 0; k < positions.size(); ++k) p.values[positions[k]] = written[k];
        CHECK(values_of(a) == p.values);
      }
    });
  }
}

TEST_CASE("an unnamed selection writes to its source") {
  for_targets(counting({2, 3}), [](const NDArray& a) {
    a[a > 4] = 0;
    check_values(a, {2, 3}, {1, 2, 3, 4, 0, 0});
    a[{all, {2, 2, 0}}] += 10;
    check_values(a, {2, 3}, {11, 2, 13, 14, 0, 10});
    a[{{0, 0, 1}, {1, 1, 1}}] = array({5, 6, 7});
    check_values(a, {2, 3}, {11, 6, 13, 14, 7, 10});
    a[a < 10] = a[a > 12];
    check_values(a, {2, 3}, {11, 13, 13, 14, 14, 10});
    a[array({1})].assign(counting({1, 1, 3}));
    a[{nonzero(a == 13)}] *= -1;
    a[{0, std::vector<int>{0}}] /= 2;
    check_values(a, {2, 3}, {5.5, -13, -13, 1, 2, 3});
    a(1)[{{true, false, true}}] -= 1;
    check_values(a, {2, 3}, {5.5, -13, -13, 0, 2, 2});
  });
}

TEST_CASE("a named selection is an ordinary copy") {
  const NDArray a = counting({4});
  auto x = a[a > 1];
  x += 1;
  x(0) = 0;
  x[x == 4] = 9;
  x.at<double>(2) = 7;
  check_values(x, {3}, {0, 9, 7});
  x.assign(2);
  x = x * 2;
  check_values(x, {3}, {4, 4, 4});
  x = a[a > 3];
  NDArray y = a[a > 0];
  y -= x;
  auto z = a[a > 0].reshape({2, 2})(1);
  z += 1;
  check_values(y, {4}, {-3, -2, -1, 0});
  check_values(z, {2}, {4, 5});
  check_values(a, {4}, {1, 2, 3, 4});
}

TEST_CASE("a named selection lets go of its source") {
  const auto memory = std::make_shared<std::vector<double>>(std::vector<double>{1, 2, 3, 4});
  const auto source = [&] { return wrap(memory->data(), {4}, {1}, memory); };
  const NDArray rows = array({3, 0});
  const std::vector<Selector> listed{rows};
  auto by_array = source()[rows];
  const auto by_list = source()[{{3, 0}}];
  const Selection by_selectors(source(), listed);
  CHECK(memory.use_count() == 1);
  check_values(by_array + by_list + by_selectors, {2}, {12, 3});
  CHECK_ERROR(ValueError, std::move(by_array) = 0, "would be lost");
  Selection(source(), listed) = 0;
  CHECK(*memory == std::vector<double>{0, 2, 3, 0});
}

TEST_CASE("an assignment to what take gives does not compile") {
  static_assert(COMPILES(a[m] = 1) && COMPILES(a[m] <<= 1) && COMPILES(a[m].assign(1)));
  static_assert(COMPILES(a(0)[m] = 1) && COMPILES(a[m] = a[m]) && COMPILES(a[m][m](0) + 1));
  static_assert(!COMPILES(take(a, m, 0) = 1) && !COMPILES(take_along_axis(a, m, 0) += 1));
  static_assert(!COMPILES(pull_rows(a, 1, {0}) = 1) && !COMPILES(a[0]));
  CHECK(counting({3})[{{2, 1}}][{{0}}].at<double>(0) == 3);
}

TEST_CASE("a write into an unnamed copy that may pass for a view is refused") {
  const NDArray a = counting({2, 2});
  const NDArray first = array({0});
  CHECK_ERROR(ValueError, a.transpose().ravel()(0) = 0, "would be lost");
  CHECK_ERROR(ValueError, a.transpose().ravel()(range(0, 2))(1) += 1, "would be lost");
  CHECK_ERROR(ValueError, a.transpose().reshape({4}).assign(0), "would be lost");
  CHECK_ERROR(ValueError, a.transpose().ravel()[first] = 0, "would be lost");
  CHECK_ERROR(ValueError, a.transpose().ravel()(all)[{first}] *= 2, "would be lost");
  CHECK_ERROR(ValueError, a.flatten()(0) = 0, "would be lost");
  CHECK_ERROR(ValueError, take(a, first, 0)(0) = 0, "would be lost");
  CHECK_ERROR(ValueError, take(a, first).assign(0), "would be lost");
  CHECK_ERROR(ValueError, pull_rows(a, 1, {0})[first] = 0, "would be lost");
  check_values(a, {2, 2}, {1, 2, 3, 4});

  // Such a copy can be read without a name and written with one, and a true view needs none.
  check_values(a.transpose().ravel()[first], {1}, {1});
  NDArray named = a.transpose().ravel();
  named(1) = 0;
  named[first] += 4;
  NDArray part = take(a, first, 0)(0);
  part(1).assign(9);
  a.ravel()(range(none, none, 3)) = 0;
  a.ravel()[first] -= 1;
  check_values(named, {4}, {5, 0, 2, 4});
  check_values(part, {2}, {1, 9});
  check_values(a, {2, 2}, {-1, 2, 3, 0});
}

TEST_CASE("values and indices may overlap the target") {
  for_targets(counting({4, 2}), [](const NDArray& a) {
    a[{{3, 2, 1, 0}}] = a;
    check_values(a, {4, 2}, {7, 8, 5, 6, 3, 4, 1, 2});
  });
  for_targets(array({1, 2, 3, 0}), [](const NDArray& a) {
    assign_at(a, {a}, a(range(none, none, -1)));
    check_values(a, {4}, {1, 0, 3, 2});
  });
  const NDArray flags = array({true, false, true});
  flags[flags] = false;
  check_values(flags, {3}, {0, 0, 0});
}

TEST_CASE("ix_ selects an outer product") {
  for_targets(counting({3, 4}), [](const NDArray& a) {
    check_values(a[{ix_({{2, 0}, {1, 3, 3}})}], {2, 3}, {10, 12, 12, 2, 4, 4});
    a[{ix_({array({true, false, true}), array({0, -1})})}] = 0;
    check_values(a, {3, 4}, {0, 2, 3, 0, 5, 6, 7, 8, 0, 10, 11, 0});
  });
  CHECK_ERROR(ShapeError, ix_({zeros({2, 2}, DType::int8)}), "ix_", "(2, 2)");
  CHECK_ERROR(ValueError, ix_({{0, 1}, all}), "ix_", "argument 1");
}

TEST_CASE("a bad selection or value changes nothing") {
  const NDArray a = counting({2, 3}, DType::uint8);
  CHECK_ERROR(IndexError, (a[{all, {0, 3}}] = 0), "index 3", "axis 1", "size 3");
  CHECK_ERROR(IndexError, assign_at(a, {0, {0, -4}}, 0), "assign_at", "index -4", "axis 1");
  CHECK_ERROR(IndexError, a[array({~std::uint64_t{0}})], "18446744073709551615");
  CHECK_ERROR(IndexError, (a[{{0}, {0}, {0}}]), "3 subscripts", "(2, 3)");
  CHECK_ERROR(IndexError, (zeros({0, 3})[{{0}}]), "size 0");
  CHECK_ERROR(DTypeError, a[array({0.0})], "float64");
  CHECK_ERROR(ShapeError, a[array({true, true, true})] = 0, "(3,)", "(2,)");
  CHECK_ERROR(ShapeError, (a[{{0, 1}, {0, 1, 2}}]), "(2,)", "(3,)");
  CHECK_ERROR(ShapeError, a[a > 2] = array({1, 2}), "(2,)", "(4,)");
  CHECK_ERROR(ValueError, a[a > 2] = 300, "300", "uint8");
  CHECK_ERROR(DTypeError, a[a > 2] += 0.5, "float64", "uint8");
  CHECK_ERROR(ValueError, a.read_only()[a > 2] += 1, "read-only");
  check_values(a, {2, 3}, {1, 2, 3, 4, 5, 6});
}
