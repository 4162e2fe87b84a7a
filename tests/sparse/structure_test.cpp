// Making sparse arrays, and moving their entries.
#include "samples.hpp"

using namespace ndx;
using namespace ndx::test;
using sparse::Coo;
using sparse::Csr;

TEST_CASE("coordinates are sorted with the first axis most significant, and duplicates sum") {
  NDArray values = array({1.0, 2.0, 4.0, 8.0});
  NDArray indices = array({{1, 0, 2}, {0, 2, 1}, {1, 0, 2}, {0, 1, 3}});
  const Coo a(values, indices, {2, 3, 4});
  values.assign(0);
  indices.assign(0);
  CHECK(holds(a.values(), {3}, {8, 2, 5}));
  CHECK(holds(a.indices(), {3, 3}, {0, 1, 3, 0, 2, 1, 1, 0, 2}));
  CHECK(a.indices().dtype() == DType::int64);
  CHECK(a.at<double>(1, 0, -2) == 5);
  CHECK(a.at<int>(1, 0, 1) == 0);
  CHECK_ERROR(ValueError, a.values().assign(0), "read-only");
  CHECK_ERROR(ValueError, a.indices().assign(0), "read-only");
  CHECK_ERROR(IndexError, a.at<double>(1, 0), "2 indices", "(2, 3, 4)");
  CHECK_ERROR(IndexError, a.at<double>(2, 0, 0), "at");

  CHECK(Coo(array({true, true}), array({{0}, {0}}), {1}).at<int>(0) == 1);
  CHECK(Coo(array<std::uint8_t>({200, 100}), array({{0}, {0}}), {1}).at<int>(0) == 44);
  CHECK(Coo(array({1.0, 2.0}), zeros({2, 0}, DType::int64), {}).at<double>() == 3);
}

TEST_CASE("entries in any order give what a plain loop accumulates") {
  SEEDED_GENERATOR(generator);
  for (const Shape& shape : {Shape{7}, Shape{500, 3}, Shape{3, 40}, Shape{4, 3, 2, 5}}) {
    const NDArray expected = zeros(shape, DType::int64);
    std::vector<Index> indices;
    for (Index value = 1; value <= 60; ++value) {
      Index flat = 0;
      for (const Index size : shape) {
        flat = flat * size + indices.emplace_back(generator() % size);
      }
      expected.data<Index>()[flat] += value;
    }
    CHECK(is_exactly(Coo(arange(1, 61), array(indices, {60, -1}), shape), expected));
  }
}

TEST_CASE("rows are given by one array of pointers, or by two with gaps") {
  const NDArray expected = array({{1.0, 0.0, 2.0}, {0.0, 0.0, 0.0}, {0.0, 3.0, 0.0}});
  const NDArray values = array({1.0, 2.0, 3.0});
  const Csr sorted(values, array({0, 2, 1}), array({0, 2, 2, 3}), {3, 3});
  values.assign(0);
  const Csr shuffled(array({2.0, 1.0, 1.0, 2.0}), array({2, 0, 1, 1}), array({0, 2, 2, 4}), {3, 3});
  // The gaps hold columns that are out of range, and the rows are not in order.
  const Csr gapped(array({9.0, 3.0, 9.0, 1.0, 2.0, 9.0}), array({7, 1, -1, 0, 2, 7}),
                   array({3, 0, 1}), array({5, 0, 2}), {3, 3});
  for (const Csr& a : {sorted, shuffled, gapped, Csr(expected)}) {
    CHECK(holds(a.values(), {3}, {1, 2, 3}));
    CHECK(holds(a.columns(), {3}, {0, 2, 1}));
    CHECK(holds(a.pointers(), {4}, {0, 2, 2, 3}));
    CHECK(is_exactly(a.to_dense(), expected));
    CHECK(a.at<double>(-1, 1) == 3);
    CHECK(a.at<double>(1, 1) == 0);
  }
  CHECK_ERROR(IndexError, sorted.at<double>(0, 3), "at");
}

TEST_CASE("bad indices and shapes are refused") {
  const NDArray two = ones({2});
  CHECK_ERROR(IndexError, Coo(two, array({{0, 0}, {1, 3}}), {2, 3}), "Coo", "entry 1", "index 3");
  CHECK_ERROR(IndexError, Coo(two, array({{0, -1}, {1, 1}}), {2, 3}), "entry 0", "index -1");
  CHECK_ERROR(IndexError, Coo(two, full({2, 1}, UINT64_MAX, DType::uint64), {2}), "entry 0");
  CHECK_ERROR(DTypeError, Coo(two, zeros({2, 2}), {2, 3}), "float64", "integers");
  CHECK_ERROR(ShapeError, Coo(two, array({0, 1}), {2, 3}), "(2,)", "(2, 2)");
  CHECK_ERROR(ShapeError, Coo(eye(2), array({0, 1}), {2}), "values");
  CHECK_ERROR(ShapeError, Coo(two, array({{0}, {1}}), {-2}), "negative");

  const NDArray columns = array({0, 1});
  CHECK_ERROR(IndexError, Csr(two, columns, array({0, 1, 2}), {2, 1}), "Csr", "column 1");
  CHECK_ERROR(IndexError, Csr(two, columns, array({0, 2, 1}), {2, 2}), "row 1", "backwards");
  CHECK_ERROR(IndexError, Csr(two, columns, array({0, 1, 3}), {2, 2}), "to 3 of 2 values");
  CHECK_ERROR(IndexError, Csr(two, columns, array({1, 2, 2}), {2, 2}), "first pointer is 1");
  CHECK_ERROR(IndexError, Csr(two, columns, array({0, 1, 1}), {2, 2}), "last pointer is 1");
  CHECK_ERROR(ShapeError, Csr(two, columns, array({0, 2}), {2, 2}), "pointers", "(3,)");
  CHECK_ERROR(ShapeError, Csr(two), "(2,)", "two axes");
  CHECK_ERROR(ShapeError, Coo(two).with_values(ones({3})), "with_values", "(3,)");
}

TEST_CASE("conversions keep every dtype and shape") {
  SEEDED_GENERATOR(generator);
  for (const DType dtype : every_dtype) {
    for (const Shape& shape : {Shape{}, Shape{9}, Shape{0, 3}, Shape{5, 6}, Shape{2, 3, 4}}) {
      INFO(dtype, " ", shape);
      const NDArray dense = mostly_zeros(generator, shape, dtype).copy(Order::f);
      const Coo coo(dense);
      CHECK(is_exactly(coo, dense));
      CHECK(is_exactly(coo.to_dense(), dense));
      CHECK(is_exactly(coo.transpose(), dense.transpose()));
      if (shape.size() == 3) CHECK(is_exactly(coo.permute({1, -1, 0}), dense.permute({1, 2, 0})));
      if (shape.size() != 2) continue;
      CHECK(is_exactly(coo.to_csr(), dense));
      CHECK(is_exactly(coo.to_csr().transpose(), dense.transpose()));
    }
  }
  CHECK(is_exactly(Coo(), zeros({0, 0})));
  CHECK(is_exactly(Csr(), zeros({0, 0})));
  CHECK_ERROR(ShapeError, Coo(eye(2)).permute({0}), "permute");
}

TEST_CASE("stored zeros stay until they are dropped") {
  const Csr a = Csr(array({{0.5, 0.0}, {0.0, 2.5}})).astype(DType::int32);
  CHECK(a.nnz() == 2);
  CHECK(is_exactly(a.without_zeros(), array({{0, 0}, {0, 2}})));
  CHECK(is_exactly(a.with_values(array({4.0F, 5.0F})), array({{4.0F, 0.0F}, {0.0F, 5.0F}})));
}

TEST_CASE("subscripts select what they do from the dense array") {
  SEEDED_GENERATOR(generator);
  const auto between = [&](Index low, Index high) {
    return low + static_cast<Index>(generator() % (high - low + 1));
  };
  for (int round = 0; round < 400; ++round) {
    const NDArray dense = mostly_zeros(generator, round % 2 == 0 ? Shape{6, 5} : Shape{5, 6, 5});
    std::vector<Subscript> list;
    for (Index axis = between(0, dense.rank()); axis > 0; --axis) {
      const auto end = [&] { return between(0, 2) == 0 ? none : std::optional(between(-7, 7)); };
      const Range some{end(), end(), between(1, 3) * (between(0, 1) * 2 - 1)};
      list.push_back(between(0, 3) == 0 ? Subscript(between(-5, 4)) : Subscript(some));
    }
    for (const Subscript extra : {Subscript(new_axis), Subscript(ellipsis)}) {
      if (between(0, 3) == 0) list.insert(list.begin() + between(0, std::ssize(list)), extra);
    }
    const std::span<const Subscript> subscripts(list);
    INFO("round ", round);
    CHECK(is_exactly(Coo(dense)(subscripts), dense(subscripts)));
    if (dense.rank() == 2) CHECK(is_exactly(Csr(dense)(subscripts), dense(subscripts)));
  }
  const Csr part = Csr(eye(4))(range(1, 3), all);
  CHECK(holds(part.columns(), {2}, {1, 2}));
  CHECK_ERROR(IndexError, part(2), "index");
  CHECK_ERROR(IndexError, part(0, 0, 0), "3 subscripts");
}

TEST_CASE("a shape may have more elements than an integer can count") {
  constexpr Index side = Index{1} << 62;
  const Coo a(array({1.0, 2.0}), array<Index>({{side - 1, 5}, {3, side - 2}}), {side, side});
  CHECK(a.at<double>(-1, 5) == 1);
  CHECK(holds((a + a.transpose()).values(), {4}, {2, 1, 2, 1}));
  CHECK(holds(a(range(none, none, -1), 5).indices(), {1, 1}, {0}));
  CHECK(sum(a).item<double>() == 3);
  CHECK_ERROR(ShapeError, a.to_dense(), "to_dense");
  CHECK_ERROR(ShapeError, a.to_csr(), "to_csr");
}
