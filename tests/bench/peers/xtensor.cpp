// xtensor's entry in arrays.py.
#include <xtensor/xarray.hpp>
#include <xtensor/xbuilder.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xrandom.hpp>
#include <xtensor/xsort.hpp>
#include <xtensor/xview.hpp>

#include "contender.hpp"

namespace {

template <class T>
void run_cases(const bench::Request& request) {
  using Array = xt::xarray<T>;
  using Positions = xt::xarray<std::size_t>;
  const auto input = [&](int nth, bool is_turned) {
    std::vector<std::size_t> shape(request.shape.begin(), request.shape.end());
    if (is_turned) std::reverse(shape.begin(), shape.end());
    Array array = Array::from_shape(shape);
    request.read_input(nth, array.data());
    return array;
  };
  const auto run = [&](const char* name, const auto& compute) {
    if (request.name != name) return;
    bench::report(compute,
                  [](const auto& result) { return std::vector(result.begin(), result.end()); });
  };
  const Array a = input(0, false);
  const Array b = input(1, request.name == "add_transposed");
  Array c = input(2, false);
  const Array row = xt::view(b, 0);
  const std::vector<bench::Size> rows = request.picked_rows();
  const auto at_once = xt::evaluation_strategy::immediate;

  run("add", [&] { return Array(a + b); });
  run("add_into", [&]() -> const Array& { return xt::noalias(c) = a + b; });
  run("add_transposed", [&] { return Array(a + xt::transpose(b)); });
  run("fused", [&] { return Array(a * b + c * T{2}); });
  run("add_row", [&] { return Array(a + row); });
  run("exp", [&] { return Array(xt::exp(a)); });
  run("tanh", [&] { return Array(xt::tanh(a)); });
  run("softmax", [&] {
    const Array greatest = xt::amax(a, {1}, at_once);
    const Array terms = xt::exp(a - xt::view(greatest, xt::all(), xt::newaxis()));
    const Array sums = xt::sum(terms, {1}, at_once);
    return Array(terms / xt::view(sums, xt::all(), xt::newaxis()));
  });
  run("sum", [&] { return xt::sum(a, at_once); });
  run("sum_axis0", [&] { return xt::sum(a, {0}, at_once); });
  run("sum_axis1", [&] { return xt::sum(a, {1}, at_once); });
  run("var_axis0", [&] { return xt::eval(xt::variance(a, {0}, 0, at_once)); });
  run("argmax_axis0", [&] { return Positions(xt::argmax(a, 0)); });
  run("argmax_axis1", [&] { return Positions(xt::argmax(a, 1)); });
  run("transpose", [&] { return Array(xt::transpose(a)); });
  run("channels_last", [&] { return Array(xt::transpose(a, {0, 2, 3, 1})); });
  run("concat", [&] { return Array(xt::concatenate(xt::xtuple(a, b), 1)); });
  run("take", [&] { return Array(xt::view(a, xt::keep(rows), xt::all())); });
  run("sort", [&] { return Array(xt::sort(a)); });
  run("normal", [&] { return Array(xt::random::randn<T>(a.shape())); });
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Request request(argc, argv);
  request.is_double ? run_cases<double>(request) : run_cases<float>(request);
}
