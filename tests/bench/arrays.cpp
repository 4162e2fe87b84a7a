// ndx's entry in arrays.py.
#include <ndx/ndx.hpp>

#include "contender.hpp"

using namespace ndx;

int main(int argc, char** argv) {
  const bench::Request request(argc, argv);
  const DType dtype = request.is_double ? DType::float64 : DType::float32;
  const auto input = [&](int nth, const Shape& shape) {
    NDArray array = empty(shape, dtype);
    request.is_double ? request.read_input(nth, array.data<double>())
                      : request.read_input(nth, array.data<float>());
    if (request.name != "fused") return array;
    // fuse cannot put off work on memory whose address the program has. The copy must not start
    // the threads before the first call.
    const int threads = num_threads();
    set_num_threads(1);
    array = array.copy();
    set_num_threads(threads);
    empty_cache();
    return array;
  };
  const auto run = [&](const char* name, const auto& compute) {
    if (request.name != name) return;
    bench::report(compute, [](const NDArray& result) { return result.to_vector<double>(); });
  };
  const NDArray a = input(0, request.shape);
  const NDArray b = input(1, request.shape);
  const NDArray c = input(2, request.shape);
  const NDArray turned = a.rank() == 2 ? b.reshape({a.size(1), a.size(0)}) : b;
  const NDArray row = b.rank() > 1 ? b(0) : b;
  const NDArray rows = a.rank() == 2 ? array(request.picked_rows()) : a;
  const auto fused = fuse([](auto x, auto y, auto z) { return x * y + z * 2; });
  Random random(1);
  empty_cache();

  run("add", [&] { return a + b; });
  run("add_into", [&]() -> const NDArray& { return add(a, b, c), c; });
  run("add_transposed", [&] { return a + turned.transpose(); });
  run("fused", [&] { return fused(a, b, c); });
  run("add_row", [&] { return a + row; });
  run("exp", [&] { return exp(a); });
  run("tanh", [&] { return tanh(a); });
  run("softmax", [&] { return softmax(a); });
  run("sum", [&] { return sum(a); });
  run("sum_axis0", [&] { return sum(a, 0); });
  run("sum_axis1", [&] { return sum(a, 1); });
  run("var_axis0", [&] { return var(a, 0); });
  run("argmax_axis0", [&] { return argmax(a, 0); });
  run("argmax_axis1", [&] { return argmax(a, 1); });
  run("transpose", [&] { return a.transpose().copy(); });
  run("channels_last", [&] { return a.permute({0, 2, 3, 1}).copy(); });
  run("concat", [&] { return concat({a, b}, 1); });
  run("take", [&] { return take(a, rows, 0); });
  run("to_float16", [&] { return a.astype(DType::float16); });
  run("sort", [&] { return sort(a); });
  run("normal", [&] { return random.normal(a.shape(), 0, 1, dtype); });
  run("matmul", [&] { return matmul(a, b); });
}
