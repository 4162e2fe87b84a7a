// The timing half of linalg.py. Its contenders take turns, and each gets a line with its seconds in
// every round.
//     bench_linalg vendor LIBRARY OPERATION N SECONDS    the vendor and then ndx, for c order, f
//                                                        order and a transposed first operand; then
//                                                        the first of those again
//     bench_linalg small DTYPE M,N,K[,BATCH]...          for each shape: matmul, the same into an
//                                                        array, and Blas
#include <dlfcn.h>

#include <cstring>
#include <functional>
#include <map>
#include <ndx/ndx.hpp>
#include <ndx/testing.hpp>
#include <random>
#include <stdexcept>

#include "contender.hpp"

namespace {

using namespace ndx;
using Job = std::function<void()>;

/// A job first runs untimed for `settling` seconds, so that the threads of the one before fall
/// asleep.
void print_times(const std::vector<Job>& jobs, double seconds, double settling = 0) {
  std::vector<double> best(jobs.size(), 1e9);
  std::vector<std::vector<double>> times(jobs.size());
  std::vector<bench::Size> calls(jobs.size(), 1);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < jobs.size(); ++i) order.push_back(i);
  std::mt19937 generator(1);
  double spent = 0;
  for (int round = 0; round < 9 || spent < seconds; ++round) {
    std::shuffle(order.begin(), order.end(), generator);
    for (const std::size_t i : order) {
      const auto run = [&] { return jobs[i](), 0; };
      for (const double until = spent + settling; spent < until;)
        spent += bench::seconds_per_call(run, 1);
      if (best[i] < 5e-3) jobs[i]();  // so that it starts with its own data in the cache
      const double each = bench::seconds_per_call(run, calls[i]);
      const double total = each * static_cast<double>(calls[i]);
      best[i] = std::min(best[i], times[i].emplace_back(each));
      spent += total;
      if (total < 5e-5) calls[i] *= 2;
    }
  }
  for (const auto& rounds : times) {
    for (const double each : rounds) std::printf("%g ", each);
    std::puts("");
  }
}

/// What a Fortran programmer would do: column-major data, buffers and workspace made beforehand,
/// and one memcpy of whatever the routine destroys.
class Vendor {
public:
  Vendor(const char* library, const NDArray& a, const NDArray& b)
      : library_(dlopen(library, RTLD_NOW)), a_(a.copy(Order::f)), b_(b.copy(Order::f)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
  }

  // Each returns something that ndx's result must equal, but for signs.
  const NDArray& matmul(const char* trans_a, const char* trans_b) {
    const double one = 1, zero = 0;
    call("dgemm_", trans_a, trans_b, &n_, &n_, &n_, &one, in(a_), &n_, in(b_), &n_, &zero, in(x_),
         &n_);
    return x_;
  }
  const NDArray& lu() {
    call("dgetrf_", &n_, &n_, fresh(), &n_, integers_.data(), &info_);
    return x_;
  }
  const NDArray& solve() {
    const int one = 1;
    lu();
    std::memcpy(in(w_), in(b_), n_ * sizeof(double));
    call("dgetrs_", "N", &n_, &one, in(x_), &n_, integers_.data(), in(w_), &n_, &info_);
    return w_;
  }
  const NDArray& cholesky(const char* uplo) {
    call("dpotrf_", uplo, &n_, fresh(), &n_, &info_);
    return x_;
  }
  const NDArray& qr() {
    call("dgeqrf_", &n_, &n_, fresh(), &n_, in(w_), in(work_), &length_, &info_);
    call("dlacpy_", "U", &n_, &n_, in(x_), &n_, in(y_), &n_);
    call("dorgqr_", &n_, &n_, &n_, in(x_), &n_, in(w_), in(work_), &length_, &info_);
    return x_;
  }
  const NDArray& eigh() {
    const auto count = static_cast<int>(integers_.size());
    call("dsyevd_", "V", "L", &n_, fresh(), &n_, in(w_), in(work_), &length_, integers_.data(),
         &count, &info_);
    return w_;
  }
  const NDArray& svd() {
    call("dgesdd_", "S", &n_, &n_, fresh(), &n_, in(w_), in(y_), &n_, in(z_), &n_, in(work_),
         &length_, integers_.data(), &info_);
    return w_;
  }

private:
  static double* in(const NDArray& array) { return array.data<double>(); }
  double* fresh() { return static_cast<double*>(std::memcpy(in(x_), in(a_), a_.size() * 8)); }

  /// The ones are the hidden lengths of up to two letters.
  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) {
    void*& function = functions_[name];
    if (function == nullptr) function = dlsym(library_, name.c_str());
    if (function == nullptr) throw std::runtime_error("the library lacks " + name);
    reinterpret_cast<void (*)(Arguments..., std::size_t, std::size_t)>(function)(arguments..., 1,
                                                                                 1);
    if (info_ != 0) throw std::runtime_error(name + " failed");
  }

  void* library_;
  std::map<std::string, void*> functions_;
  NDArray a_, b_;
  int n_ = static_cast<int>(a_.size(0));
  int length_ = 5 * n_ * n_ + 128 * n_;
  int info_ = 0;
  NDArray x_ = a_.copy(Order::f), y_ = a_.copy(Order::f), z_ = a_.copy(Order::f);
  NDArray w_ = zeros({n_}), work_ = zeros({length_});
  std::vector<int> integers_ = std::vector<int>(8 * static_cast<std::size_t>(n_));
};

void compare_with_vendor(const char* library, const std::string& name, Index n, double seconds) {
  const BackendScope scope("openblas");
  NDArray a = testing::seeded_values({n, n}, 1);
  const NDArray b = testing::seeded_values({n, n}, 2);
  if (name == "cholesky" || name == "eigh") a = a + a.transpose() + eye(n) * n;
  const NDArray side = b(all, 0).copy();
  Vendor vendor(library, a, b);

  // Only gemm takes other layouts. potrf has two ways, of which the faster counts.
  std::function<const NDArray&(int layout)> direct;
  std::function<NDArray(const NDArray&, const NDArray&)> own;
  if (name == "matmul") {
    direct = [&](int layout) -> auto& {
      return vendor.matmul(layout == 1 ? "T" : "N", layout == 0 ? "N" : "T");
    };
    own = [](const NDArray& x, const NDArray& y) { return matmul(x, y); };
  } else if (name == "solve") {
    direct = [&](int) -> auto& { return vendor.solve(); };
    own = [&](const NDArray& x, const NDArray&) { return linalg::solve(x, side); };
  } else if (name == "cholesky") {
    direct = [&](int turn) -> auto& { return vendor.cholesky(turn == 2 ? "U" : "L"); };
    own = [](const NDArray& x, const NDArray&) { return linalg::cholesky(x); };
  } else if (name == "qr") {
    direct = [&](int) -> auto& { return vendor.qr(); };
    own = [](const NDArray& x, const NDArray&) { return linalg::qr(x).q; };
  } else if (name == "eigh") {
    direct = [&](int) -> auto& { return vendor.eigh(); };
    own = [](const NDArray& x, const NDArray&) { return linalg::eigh(x).values; };
  } else if (name == "svd") {
    direct = [&](int) -> auto& { return vendor.svd(); };
    own = [](const NDArray& x, const NDArray&) { return linalg::svd(x).s; };
  } else {
    throw std::invalid_argument("there is no operation " + name);
  }

  const NDArray expected = name == "cholesky" ? tril(direct(0)) : direct(0).copy();
  const auto transposed = [](const NDArray& x) { return x.transpose().copy(Order::c).transpose(); };
  const std::pair<NDArray, NDArray> layouts[] = {
      {a, b}, {a.copy(Order::f), b.copy(Order::f)}, {transposed(a), b}};
  std::vector<Job> jobs = {[&] { direct(0); }, [&] { direct(1); }, [&] { direct(2); }};
  for (const auto& layout : layouts) {
    if (!allclose(abs(own(layout.first, layout.second)), abs(expected), 1e-7, 1e-9)) {
      throw std::runtime_error("ndx and the vendor disagree on " + name);
    }
    jobs.emplace_back([&] { own(layout.first, layout.second); });
  }
  jobs.push_back(jobs[0]);
  print_times(jobs, seconds, 0.03);
}

void compare_with_blas(DType dtype, const char* sizes) {
  long m = 0, n = 0, k = 0, count = 0;
  const bool is_batch = std::sscanf(sizes, "%ld,%ld,%ld,%ld", &m, &n, &k, &count) == 4;
  const auto operand = [&](Index rows, Index columns) {
    const Shape shape = is_batch ? Shape{count, rows, columns} : Shape{rows, columns};
    return testing::seeded_values(shape, rows, dtype);
  };
  const NDArray a = operand(m, k), b = operand(k, n), c = operand(m, n);
  const NDArray x = b(all, 0), y = c(all, 0);
  const Blas blas = backend().blas();
  const Job direct = [&] {
    if (is_batch) return blas.gemm_batched(1, a, b, 0, c);
    n == 1 ? blas.gemv(1, a, x, 0, y) : blas.gemm(1, a, b, 0, c);
  };
  direct();
  if (!allclose(matmul(a, b), c, 1e-4, 1e-4)) throw std::runtime_error("matmul and Blas disagree");
  print_times({[&] { matmul(a, b); }, [&] { matmul(a, b, c); }, direct}, is_batch ? 0.1 : 0.01);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string command = argc > 2 ? argv[1] : "";
  if (command == "vendor" && argc == 6) {
    compare_with_vendor(argv[2], argv[3], std::stoll(argv[4]), std::stod(argv[5]));
  } else if (command == "small") {
    const DType dtype = std::string(argv[2]) == "float32" ? DType::float32 : DType::float64;
    for (int i = 3; i < argc; ++i) compare_with_blas(dtype, argv[i]);
  } else {
    std::fputs("bench_linalg is run by `scripts/bench linalg`\n", stderr);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_linalg: %s\n", error.what());
  return 1;
}
