// Work on arrays for a plugin to watch. The only argument says which.
#include <cmath>
#include <iostream>
#include <string_view>

#include "device/backend/controls.hpp"
#include "ndx/ndx.hpp"

namespace {

using namespace ndx;

void print(const NDArray& x) {
  for (const double value : x.to_vector<double>())
    std::cout << std::round(value * 1000) / 1000 << ' ';
  std::cout << '\n';
}

/// Of the logarithms of [[1, 3], [4, 12]].
void softmaxes() {
  const NDArray x = log(array({{1.0, 3.0}, {4.0, 12.0}}));
  const NDArray narrow = x.astype(DType::float32);
  print(softmax(narrow, 1));
  print(softmax(narrow, 0));
  print(softmax(narrow.transpose(), 0));
  print(softmax(x, 1));
  print(exp(log_softmax(narrow, 1)));
}

/// Each cause moves its own number of elements.
void transfers() {
  const Backend device = load_backend("test_device");
  const test_device::Controls controls(device);
  const NDArray there = ones({100}).to(device);
  const NDArray sum = there(range(0, 20)) + ones({20});
  sum(range(0, 3)).to_host();
  sum(range(0, 4)).to_host();

  controls.decline({abi::Primitive::softmax});
  softmax(there(range(0, 50)), 0);
  controls.fail(test_device::Service::primitive);
  try {
    exp(there);
  } catch (const BackendError&) {
    std::cout << "failed\n";
  }
  std::cout << sum.at<double>(0) << '\n';
}

}  // namespace

int main(int, char** argv) { std::string_view(argv[1]) == "softmaxes" ? softmaxes() : transfers(); }
