// What the contracts of the primitives allow and no public function asks for.
#include "dispatch/run.hpp"
#include "ndx/abi/primitives/generation.hpp"
#include "ndx/abi/primitives/order.hpp"
#include "ops/expected.hpp"

using namespace ndx;

namespace {

/// Runs a primitive into every layout of its output.
template <class Attributes>
void check_outputs(const Attributes& attributes, const std::vector<NDArray>& inputs,
                   const NDArray& expected) {
  std::vector<const NDArray*> pointers;
  pointers.reserve(inputs.size());
  for (const NDArray& input : inputs) pointers.push_back(&input);
  for (const auto& layout : testing::layouts_of(full_like(expected, 99))) {
    run({"test", attributes, pointers, {&layout.array}});
    CHECK_MESSAGE(array_equal(layout.array, expected), layout.recipe);
  }
}

}  // namespace

TEST_CASE("sorts write to every layout") {
  for (const DType dtype : {DType::int8, DType::float64, DType::complex64}) {
    const NDArray x = array({{5, 1, 4}, {0, 3, 3}}).astype(dtype);
    check_outputs(abi::Sort{0, false}, {x}, array({{0, 1, 3}, {5, 3, 4}}).astype(dtype));
    check_outputs(abi::Sort{1, true}, {x}, array({{5, 4, 1}, {3, 3, 0}}).astype(dtype));
    check_outputs(abi::Argsort{0, false}, {x}, array<Index>({{1, 0, 1}, {0, 1, 0}}));
    check_outputs(abi::Argsort{1, true}, {x}, array<Index>({{0, 2}, {1, 2}}));
  }
}

TEST_CASE("a selection fills an output of any shape in C order") {
  const double fractions[] = {1, 0.25};
  check_outputs(abi::Select{1, fractions, 2, abi::Interpolation::linear, false},
                {array({{8, 1, 4}, {0, 3, 4}})}, array<double>({{8, 3}, {4, 2}, {1.5, 4}}));
}

TEST_CASE("searches and histograms write to every layout") {
  const NDArray x = array({{-1, 0, 2}, {2, 3, 7}});
  const NDArray edges = array({0.0, 2.0, 3.0});
  check_outputs(abi::Searchsorted{true}, {edges, x}, array<Index>({{0, 1, 2}, {2, 3, 3}}));
  check_outputs(abi::Histogram{abi::Binning::edges, false}, {x, edges}, array<Index>({1, 3}));
  check_outputs(abi::Histogram{abi::Binning::value, false}, {x}, array<Index>({1, 0, 2, 1}));
  check_outputs(abi::Histogram{abi::Binning::value, true}, {x, x + 0.5},
                array<double>({0.5, 0, 5}));
}

TEST_CASE("sequences write to every layout") {
  check_outputs(abi::Iota{DType::int64, {3, UINT64_MAX - 1, 1, 3}, {}}, {},
                array<float>({3, 1, -1, -2, -4}));
  check_outputs(abi::Iota{DType::float64, {}, {7, 9, -1, 0.75, 2, true}}, {},
                array<double>({7, -1, 1, 9}));
}
