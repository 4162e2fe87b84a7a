// ndx's entry in the sweep. It answers each line of its input with a line; see contenders.py.
#include <malloc.h>

#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "../contender.hpp"
#include "trial.hpp"

namespace ndx::sweep {

Random rng(1);
const Blas blas = backend().blas();
const Lapack lapack = backend().lapack();

bool Trial::start_batch() {
  if (batch_ == 0) {
    batch_ = 1;
  } else {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    best_seconds_ = std::min(best_seconds_, taken.count() / static_cast<double>(batch_));
    seconds_left_ -= taken.count();
    if (seconds_left_ <= 0) return false;
    if (taken.count() < 1e-4) batch_ *= 2;
  }
  calls_left_ = batch_ - 1;
  start_ = std::chrono::steady_clock::now();
  return true;
}

void Trial::keep(const NDArray& array) {
  if (keeps_) result_ = array;
}
void Trial::keep(const ArrayList& list) { keep(list.back()); }
void Trial::keep(const Scalar& number) {
  if (keeps_) result_ = scalar(number);
}
void Trial::keep(const sparse::Coo& matrix) { keep(matrix.values()); }
void Trial::keep(const sparse::Csr& matrix) { keep(matrix.values()); }

NDArray product_plus_one_by_vectorize(const NDArray& a, const NDArray& b) {
  return vectorize([](double x, double y) { return x * y + 1; })(a, b);
}

double sum_by_at(const NDArray& a) {
  double total = 0;
  for (Index i = 0; i < a.shape()[0]; ++i)
    for (Index j = 0; j < a.shape()[1]; ++j) total += a.at<double>(i, j);
  return total;
}

double sum_by_item(const NDArray& a) {
  double total = 0;
  for (Index i = 0; i < a.shape()[0]; ++i)
    for (Index j = 0; j < a.shape()[1]; ++j) total += a(i, j).item<double>();
  return total;
}

namespace {

DType dtype_named(const std::string& name) {
  for (int code = 0; code <= static_cast<int>(DType::complex128); ++code)
    if (to_string(static_cast<DType>(code)) == name) return static_cast<DType>(code);
  throw std::runtime_error("there is no dtype " + name);
}

class Contender {
public:
  std::string answer(std::istream& request) {
    std::string verb;
    request >> verb;
    std::ostringstream reply;
    if (verb == "forget") {
      loaded_.clear();
    } else if (verb == "start") {
      start(request);
    } else if (verb == "time") {
      double seconds = 0;
      request >> seconds;
      reply << run(seconds).best_seconds();
    } else if (verb == "peak") {
      reply << peak_bytes_beyond_result();
    }
    return reply.str();
  }

private:
  Trial run(double seconds) {
    Trial trial(inputs_, seconds);
    rows.at(row_)(trial, n_, m_, dtype_);
    return trial;
  }

  void start(std::istream& request) {
    std::string dtype, result_path, name, path;
    request >> row_ >> n_ >> m_ >> dtype >> std::quoted(result_path);
    dtype_ = dtype_named(dtype);
    inputs_.clear();
    while (request >> name >> dtype >> std::quoted(path)) {
      if (!loaded_.contains(path)) {
        const NDArray stored = load_npy(path);
        loaded_[path] = dtype == "bfloat16" ? stored.astype(DType::bfloat16) : stored;
      }
      const NDArray& input = loaded_[path];
      const Order order = input.is_contiguous() ? Order::c : Order::f;
      inputs_.push_back(name == "w" ? input.copy(order) : input);
    }
    const NDArray result = run(0).result();
    const NDArray sample = result.ravel()(range(0, none, result.size() / 4096 | 1));
    const bool is_bfloat16 = result.dtype() == DType::bfloat16;
    save_npy(result_path, is_bfloat16 ? sample.astype(DType::float32) : sample);
    save_npy(result_path + ".shape",
             array(std::vector<Index>(result.shape().begin(), result.shape().end())));
  }

  Index peak_bytes_beyond_result() {
    empty_cache();
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5;  // restarts the peak
    const Index before = bench::status_bytes("VmRSS:");
    const Trial trial = run(0);
    const Index result_bytes = trial.result().size() * itemsize(trial.result().dtype());
    return std::max<Index>(bench::status_bytes("VmHWM:") - before - result_bytes, 0);
  }

  std::map<std::string, NDArray> loaded_;
  std::vector<NDArray> inputs_;
  std::size_t row_ = 0;
  Index n_ = 0;
  Index m_ = 0;
  DType dtype_ = DType::float64;
};

}  // namespace
}  // namespace ndx::sweep

int main() {
  ndx::sweep::Contender contender;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream request(line);
    try {
      const std::string reply = contender.answer(request);
      std::cout << "done " << reply << std::endl;
    } catch (const std::exception& error) {
      std::string message = error.what();
      std::replace(message.begin(), message.end(), '\n', ' ');
      std::cout << "failed " << message << std::endl;
    }
  }
}
