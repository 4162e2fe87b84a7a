// A backend with a float64 dot that first sleeps for the option "microseconds", so that a race has
// one possible winner on any machine. The option "error" is added to its result.
#include <chrono>
#include <ndx/sdk/backend.hpp>
#include <thread>

namespace {

struct Blas {
  std::chrono::microseconds delay;
  double error;

  void dot(const ndx::abi::Dot<double>& p) const {
    std::this_thread::sleep_for(delay);
    double sum = error;
    for (ndx::abi::Int i = 0; i < p.n; ++i) sum += p.x[i * p.incx] * p.y[i * p.incy];
    *p.result = {sum, 0};
  }
};

struct Sleepy {
  explicit Sleepy(ndx::sdk::Options& options)
      : blas{std::chrono::microseconds(std::stoi(options.text("microseconds").value_or("0"))),
             std::stod(options.text("error").value_or("0"))} {}

  Blas blas;
};

}  // namespace

NDX_EXPORT_BACKEND(Sleepy)
