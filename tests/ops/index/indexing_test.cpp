#include <algorithm>

#include "ops/expected.hpp"
#include "support/scoped_threads.hpp"
#include "support/seed.hpp"

using namespace ndx;
using namespace ndx::test;

namespace {

/// Indices from -size to size - 1, many of them repeated.
NDArray some_indices(const Shape& shape, Index size) {
  return floor(testing::seeded_values(shape, 3) * size).astype(DType::int64);
}

Index from_front(double index, Index size) { return (static_cast<Index>(index) + size) % size; }

}  // namespace

TEST_CASE("take reads every layout, with indices of every layout and integer dtype") {
  for (const DType dtype : widths) {
    for_inputs(
        {3, 4, 5},
        [](const NDArray& a, Plain& p) {
          const NDArray indices = array({{2, 0}, {-1, 1}});
          Plain at(indices);
          const auto pick = [&](Index i, Index j, Index size) {
            return from_front(at[{i, j}], size);
          };
          check_each(take(a, indices, 0), {2, 2, 4, 5}, [&](Shape i) {
            return p[{pick(i[0], i[1], 3), i[2], i[3]}];
          });
          check_each(take(a, indices, 1), {3, 2, 2, 5}, [&](Shape i) {
            return p[{i[0], pick(i[1], i[2], 4), i[3]}];
          });
          check_each(take(a, indices, -1), {3, 4, 2, 2}, [&](Shape i) {
            return p[{i[0], i[1], pick(i[2], i[3], 5)}];
          });
          check_values(take(a, array({59, 7, -60, 23})), {4},
                       {p.values[59], p.values[7], p.values[0], p.values[23]});
          check_values(take(a, scalar(1), 1), {3, 5}, values_of(a(all, 1)));
        },
        dtype);
  }
  for (const DType dtype : {DType::int8, DType::uint16, DType::int64, DType::uint64}) {
    for_inputs(
        {2, 3},
        [](const NDArray& indices, Plain& p) {
          check_each(take(counting({101}), indices), {2, 3},
                     [&](Shape i) { return static_cast<double>(from_front(p[i], 101) + 1); });
        },
        dtype);
  }
  check_values(take(zeros({0, 3}), zeros({0}, DType::int8), 0), {0, 3}, {});
  check_values(take(scalar(4), array({0, -1})), {2}, {4, 4});
}

TEST_CASE("gathers and scatters of every slice length agree with copying slice by slice") {
  const std::pair<Shape, DType> cases[] = {
      {{5000, 1}, DType::int64},  {{5000, 3}, DType::int8},     {{5000, 3}, DType::float32},
      {{900, 3}, DType::float64}, {{900, 4}, DType::float64},   {{700, 50}, DType::float32},
      {{300, 700}, DType::int16}, {{5, 40000}, DType::float32}, {{40, 33, 70}, DType::float32}};
  for (const auto& each : cases) {
    const Shape& shape = each.first;
    const DType dtype = each.second;
    const NDArray values = testing::seeded_values(shape, 1, dtype);
    for (int axis = 0; axis < values.rank(); ++axis) {
      INFO(shape, " along ", axis);
      const Index count = std::min<Index>(shape[axis] + 2, 4500);
      const NDArray indices = some_indices({count}, shape[axis]);
      Shape picked = shape;
      picked[axis] = count;
      const NDArray updates = testing::seeded_values(picked, 2, dtype);
      const NDArray read = empty(picked, dtype);
      const NDArray written = values.copy();
      for (Index k = 0; k < count; ++k) {
        read.slice(k, axis) = values.slice(indices.at<Index>(k), axis);
        written.slice(indices.at<Index>(k), axis) = updates.slice(k, axis);
      }
      std::vector<Selector> selectors(axis, all);
      selectors.emplace_back(indices);
      for_targets(values, [&](const NDArray& a) {
        CHECK(array_equal(take(a, indices, axis), read));
        assign_at(a, selectors, updates);
        CHECK(array_equal(a, written));
      });
    }
  }
}

TEST_CASE("a gather large enough to be streamed, and one from a source too large to copy") {
  const NDArray a = arange(2100 * 2001, DType::int32).reshape({2100, 2001});
  CHECK(array_equal(take(a, arange(2099, -1, -1), 0), flip(a, 0)));
  const NDArray vast = broadcast_to(counting({3}), {Index{1} << 40, 3});
  check_values(take(vast, array({Index{1} << 39}), 0), {1, 3}, {1, 2, 3});
  check_values(take(vast, array({(Index{3} << 39) + 1})), {1}, {2});
}

TEST_CASE("take_along_axis and put_along_axis work line by line") {
  for (int axis = 0; axis < 3; ++axis) {
    Shape shape{3, 4, 5};
    const Index size = shape[axis];
    shape[axis] = 6;
    const NDArray indices = some_indices(shape, size);
    Plain at(indices);
    const auto named = [&](Shape i) {
      i[axis] = from_front(at[i], size);
      return i;
    };
    for_inputs({3, 4, 5}, [&](const NDArray& a, Plain& p) {
      check_each(take_along_axis(a, indices, axis), shape, [&](Shape i) { return p[named(i)]; });
      if (!a.is_writable()) return;
      put_along_axis(a, indices, counting(shape), axis);
      double next = 0;
      for (const Shape& i : ndindex(shape)) p[named(i)] = ++next;
      CHECK(values_of(a) == p.values);
    });
  }
  check_values(take_along_axis(counting({2, 3}), array({2, 0}).reshape({1, 2})), {2, 2},
               {3, 1, 6, 4});
  check_values(take_along_axis(counting({1, 3}), array({2, 0}).reshape({2, 1})), {2, 1}, {3, 1});
}

TEST_CASE("nonzero and masks go in C order over every layout") {
  for (const Shape& shape : {Shape{7}, Shape{2, 3, 4}, Shape{70, 130}, Shape{2, 0}}) {
    for (const DType dtype : {DType::boolean, DType::uint8}) {
      for_inputs(
          shape,
          [&](const NDArray& a, Plain& p) {
            Values flat;
            Values rows;
            double position = 0;
            for (const Shape& i : ndindex(shape)) {
              if (p.values[static_cast<std::size_t>(position++)] == 0) continue;
              flat.push_back(position - 1);
              rows.insert(rows.end(), i.begin(), i.end());
            }
            check_values(flatnonzero(a), {std::ssize(flat)}, flat);
            check_values(argwhere(a), {std::ssize(flat), a.rank()}, rows);
            CHECK(values_of(stack(nonzero(a), 1)) == rows);
            CHECK(values_of((counting(shape) - 1).copy(Order::f)[a != 0]) == flat);
          },
          dtype);
    }
  }
  check_values(flatnonzero(array({0.0, -0.0, std::nan(""), 0.5})), {2}, {2, 3});
  check_values(flatnonzero(array({std::complex<float>(0, 1), {0, 0}})), {1}, {0});
  check_values(argwhere(scalar(2)), {1, 0}, {});
}

TEST_CASE("unravel_index undoes the counting of argmax and flatten") {
  for_targets(array({{0, 7}, {23, -2}}), [](const NDArray& positions) {
    const std::vector<NDArray> index = unravel_index(positions, {2, 3, 4});
    REQUIRE(index.size() == 3);
    check_values(index[0], {2, 2}, {0, 0, 1, 1});
    check_values(index[1], {2, 2}, {0, 1, 2, 2});
    check_values(index[2], {2, 2}, {0, 3, 3, 2});
  });
  for_inputs({3, 4}, [](const NDArray& a, Plain& p) {
    CHECK(a[{unravel_index(argmax(a), a.shape())}].item<double>() == std::ranges::max(p.values));
    CHECK(!shares_memory(a.flatten(), a));
    check_each(a.flatten(Order::f), {12}, [&](Shape i) { return p[{i[0] % 3, i[0] / 3}]; });
  });
  CHECK_ERROR(IndexError, unravel_index(scalar(6), {2, 3}), "unravel_index", "6", "(2, 3)");
}

TEST_CASE("unravel_index takes any integers, and shapes beyond all memory") {
  const std::vector<NDArray> index =
      unravel_index(array<std::int8_t>({-1, 100}), {Index{1} << 40, 1000});
  check_values(index[0], {2}, {0x1p40 - 1, 0});
  check_values(index[1], {2}, {999, 100});
}

TEST_CASE("indices that lie in the target are read before it is written") {
  const NDArray a = array<Index>({1, 2, 0});
  put(a, a, array({70, 80, 90}));
  check_values(a, {3}, {90, 70, 80});
  NDArray b = array<Index>({1, 2, 0});
  b[b] += 5;
  check_values(b, {3}, {6, 7, 5});
}

TEST_CASE("one negative or bad index is found anywhere in a long list") {
  constexpr Index size = 300'001;
  for (const Index place : {Index{0}, Index{4096}, size / 2 + 1, size - 1}) {
    const NDArray a = arange(size);
    const NDArray indices = a.copy();
    indices(place) = place - size;
    CHECK(array_equal(take(a, indices, 0), a));
    indices(place) = size;
    CHECK_ERROR(IndexError, put(a, indices, -1), "index 300001");
    CHECK(array_equal(a, arange(size)));
  }
  CHECK_ERROR(IndexError, take(zeros({2, 0}), array({2}), 0), "index 2");
}

TEST_CASE("masks of every density are counted and listed") {
  for (const Index size : {63, 64, 65, 4096, 9001}) {
    for (const Index step : {1, 2, 63, 5000}) {
      const NDArray mask = zeros({size}, DType::boolean);
      Values expected;
      for (Index i = (size - 1) % step; i < size; i += step) {
        mask.at<bool>(i) = true;
        expected.push_back(static_cast<double>(i));
      }
      CHECK(count_nonzero(mask).item<Index>() == std::ssize(expected));
      check_values(flatnonzero(mask), {std::ssize(expected)}, expected);
    }
  }
}

TEST_CASE("a large mask reads and writes on several threads") {
  const NDArray a = arange(1'000'003);
  const NDArray mask = a % 7 == 3;
  CHECK(array_equal(a[mask], arange(3, 1'000'003, 7)));
  const NDArray expected = where(mask, -a, a);
  a[mask] *= -1;
  CHECK(array_equal(a, expected));
}

TEST_CASE("bad indices are refused with their values") {
  const NDArray a = counting({2, 3});
  CHECK_ERROR(IndexError, take(a, array({0, 2}), 0), "take", "index 2", "axis 0", "size 2");
  CHECK_ERROR(IndexError, take(a, array({-7})), "index -7", "(2, 3)");
  CHECK_ERROR(IndexError, take(a, array({std::numeric_limits<Index>::min()}), 0), "take");
  CHECK_ERROR(IndexError, take(a, array({0}), 2), "axis 2");
  CHECK_ERROR(DTypeError, take(a, array({true}), 0), "bool");
  CHECK_ERROR(ShapeError, take_along_axis(a, array({0}), 0), "(1,)", "(2, 3)");
  CHECK_ERROR(ShapeError, take_along_axis(a, zeros({3, 1}, DType::int8), 1), "(3, 1)", "(2, 3)");
  CHECK_ERROR(IndexError, put_along_axis(a, array({0, 3}).reshape({2, 1}), 0, 1), "put_along_axis",
              "index 3");
  CHECK_ERROR(ShapeError, nonzero(scalar(1)), "nonzero");
  check_values(a, {2, 3}, {1, 2, 3, 4, 5, 6});
}

TEST_CASE("scatter_update combines short slices in list order, and integers wrap") {
  const NDArray indices = array({1, 0, 1});
  for (const DType dtype :
       {DType::int8, DType::int16, DType::int32, DType::int64, DType::float32, DType::float64}) {
    for (const Index length : {1, 3, 5}) {
      const auto updated = [&](ScatterOp op) {
        const NDArray target = full({2, length}, 8, dtype);
        const NDArray updates = repeat(array({{-2}, {4}, {1}}), length, 1).astype(dtype);
        scatter_update(op, target, indices, updates, 1);
        CHECK(array_equal(target(all, 0), target(all, -1)));
        return values_of(target(all, 0));
      };
      CHECK(updated(ScatterOp::add) == Values{12, 7});
      CHECK(updated(ScatterOp::subtract) == Values{4, 9});
      CHECK(updated(ScatterOp::multiply) == Values{32, -16});
      CHECK(updated(ScatterOp::reverse_subtract) == Values{-4, 11});
      if (is_integer(dtype)) continue;
      CHECK(updated(ScatterOp::divide) == Values{2, -4});
      CHECK(updated(ScatterOp::reverse_divide) == Values{0.5, -4});
    }
  }
  const NDArray most = full({1}, 65535, DType::uint16);
  scatter_update(ScatterOp::multiply, most, array({0}), most, {});
  check_values(most, {1}, {1});
}

TEST_CASE("threads share picks along an axis, and the last write to an element wins") {
  const test::ScopedThreads three(3);
  Random random(test::seed());
  for (const Shape& shape : {Shape{150, 130}, Shape{5, 70, 61}}) {
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      INFO(shape, " along ", axis);
      const NDArray indices = random.integers(shape, 0, shape[axis]);
      const NDArray values = counting(shape).copy(axis == 1 ? Order::f : Order::c);
      const NDArray target = zeros(shape);
      Plain places(indices), given(values), read(target), written(target);
      for (const Shape& index : ndindex(shape)) {
        Shape picked = index;
        picked[axis] = static_cast<Index>(places[index]);
        read[index] = given[picked];
        written[picked] = given[index];
      }
      check_values(take_along_axis(values, indices, axis), shape, read.values);
      put_along_axis(target, indices, values, axis);
      check_values(target, shape, written.values);

      indices.ravel()(-1) = shape[axis];
      CHECK_ERROR(IndexError, put_along_axis(target, indices, -1, axis), "out of range");
      check_values(target, shape, written.values);
    }
  }
  // Both lists repeat, so no thread can have elements of its own.
  const NDArray rows = arange(200).reshape({200, 1}) % 2;
  const NDArray target = zeros({2, 3});
  target[{rows, arange(300) % 3}] = counting({200, 300});
  check_values(target, {2, 3}, {59'698, 59'699, 59'700, 59'998, 59'999, 60'000});
}
