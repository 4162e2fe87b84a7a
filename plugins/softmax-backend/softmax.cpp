// A whole backend: the softmax of float32. ndx does everything else.
#include <algorithm>
#include <cmath>
#include <ndx/abi/primitives/axes.hpp>
#include <ndx/sdk/backend.hpp>
#include <ndx/sdk/task.hpp>

namespace abi = ndx::abi;
namespace sdk = ndx::sdk;

static void softmax_line(sdk::Line<float> y, sdk::Line<const float> x) {
  double top = x[0], total = 0;
  for (abi::Int i = 0; i < x.size; ++i) top = std::max<double>(top, x[i]);
  for (abi::Int i = 0; i < x.size; ++i) total += std::exp(x[i] - top);
  for (abi::Int i = 0; i < x.size; ++i) y[i] = static_cast<float>(std::exp(x[i] - top) / total);
}

struct Primitives {
  void softmax(const abi::Softmax& softmax, const abi::Task& task) const {
    if (softmax.logarithmic) throw sdk::Declined("it takes no logarithms");
    const sdk::Elements<const float> x(task.inputs[0]);  // declines any other dtype
    const sdk::Elements<float> y(task.outputs[0]);
    sdk::for_each_line(softmax.axis, softmax_line, y, x);
  }
};

struct SoftmaxBackend {
  Primitives primitives;
};

NDX_EXPORT_BACKEND(SoftmaxBackend)
