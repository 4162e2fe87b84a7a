// What the indexing primitives promise beyond what any public function asks of them.
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/indexing.hpp"
#include "ops/expected.hpp"

using namespace ndx;
using namespace ndx::test;

TEST_CASE("gather counts through several axes, and writes any layout") {
  const NDArray planes = array({{1}, {0}});
  const NDArray positions = array<std::int16_t>({5, -4});
  const abi::IndexedAxes axes[] = {{0, 1, 0, true}, {2, 2, -1, false}};
  for_targets(counting({2, 2, 2, 3}), [&](const NDArray& a) {
    for_targets(zeros({2, 2, 2}), [&](const NDArray& out) {
      run({"test", abi::Gather{{axes, 2, 1}}, {&a, &planes, &positions}, {&out}});
      check_values(out, {2, 2, 2}, {18, 15, 6, 3, 24, 21, 12, 9});
    });
  });
}

TEST_CASE("without indices, the one pick is the whole array") {
  const NDArray a = counting({2});
  const NDArray out = zeros({2});
  run({"test", abi::Gather{}, {&a}, {&out}});
  run({"test", abi::Scatter{{}, abi::Combiner::multiply, true}, {&a}, {&out}});
  check_values(out, {2}, {1, 4});
}

TEST_CASE("scatter adds broadcast values to repeated columns") {
  const NDArray columns = array({{2, 0}, {2, 2}});
  const NDArray values = array({10.0, 100.0});
  const abi::IndexedAxes axes{1, 1, 1, false};
  for_targets(counting({2, 3}), [&](const NDArray& a) {
    run({"test",
         abi::Scatter{{&axes, 1, 1}, abi::Combiner::add, false},
         {&values, &columns},
         {&a}});
    check_values(a, {2, 3}, {101, 2, 123, 104, 5, 126});
  });
}

TEST_CASE("nonzero converts, writes any layout, and refuses a wrong length") {
  const NDArray a = array({{0.0, 0.5}, {-1.0, 0.0}});
  for_targets(zeros({2}, DType::int64), [&](const NDArray& out) {
    run({"test", abi::Nonzero{false}, {&a}, {&out}});
    check_values(out, {2}, {1, 2});
  });
  const NDArray one = zeros({1}, DType::int64);
  const NDArray two = zeros({2}, DType::int64);
  CHECK_ERROR(ValueError, run({"test", abi::Nonzero{false}, {&a}, {&one}}), "2 elements");
  CHECK_ERROR(ValueError, run({"test", abi::Nonzero{true}, {&a}, {&two, &one}}), "(1,)");
}

TEST_CASE("concat joins arrays of different ranks into any layout") {
  const NDArray column = array({7, 8});
  const NDArray block = counting({2, 1, 3});
  for_targets(zeros({2, 2, 2}), [&](const NDArray& out) {
    run({"test", abi::Concat{1}, {&column, &block}, {&out}});
    check_values(out, {2, 2, 2}, {7, 1, 2, 3, 8, 4, 5, 6});
  });
}
