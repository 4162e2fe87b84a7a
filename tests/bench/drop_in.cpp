// One side of drop_in.py: prints the best seconds of each case on the BLAS and the LAPACK that it
// is given.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

namespace {

void* library = nullptr;

/// A Fortran routine that takes addresses, and then the lengths of up to two letters.
template <class... Arguments>
auto routine(const char* name, Arguments*... arguments) {
  const auto function =
      reinterpret_cast<void (*)(Arguments * ..., std::size_t, std::size_t)>(dlsym(library, name));
  return [=] { function(arguments..., 1, 1); };
}

template <class Reset, class Call>
void report(const char* title, int rounds, int calls, Reset reset, Call call) {
  double best = 1e9;
  for (int round = 0; round < rounds; ++round) {
    reset();
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; ++k) call();
    best = std::min(
        best,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls);
  }
  std::printf("%s: %g\n", title, best);
}

}  // namespace

int main(int argc, char** argv) {
  for (int k = 1; k < argc; ++k) library = dlopen(argv[k], RTLD_NOW);
  if (library == nullptr) {
    std::fputs("Usage: bench_drop_in BLAS LAPACK; tests/bench/drop_in.py runs it\n", stderr);
    return 2;
  }
  const int one = 1, four = 4, n = 1000, room = 5 * n * n;
  const double unit = 1, zero = 0;
  std::vector<double> given(std::size_t{n} * n), a, u = given, v = given, values(n), work(room);
  std::vector<int> integers(std::size_t{8} * n);
  int info = 0;
  std::mt19937 generator(
      1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): both sides have the same matrix
  for (double& x : given) x = std::uniform_real_distribution<>(-1, 1)(generator);
  const double* const x = given.data();
  const auto small = [](const char* title, auto call) {
    report(
        title, 200, 2000, [] {}, call);
  };
  small("ddot of 4", routine("ddot_", &four, x, &one, x + 4, &one));
  small("daxpy of 4", routine("daxpy_", &four, &unit, x, &one, u.data(), &one));
  small("dgemv of 4 x 4",
        routine("dgemv_", "N", &four, &four, &unit, x, &four, x, &one, &zero, u.data(), &one));
  small("dgemm of 4 x 4", routine("dgemm_", "N", "N", &four, &four, &four, &unit, x, &four, x,
                                  &four, &zero, u.data(), &four));

  a = given;
  const auto large = [&](const char* title, int rounds, auto call) {
    report(
        title, rounds, 1, [&] { std::ranges::copy(given, a.begin()); }, call);
  };
  const int integer_room = 8 * n;
  large("dgetrf", 10, routine("dgetrf_", &n, &n, a.data(), &n, integers.data(), &info));
  large("dgeqrf", 5,
        routine("dgeqrf_", &n, &n, a.data(), &n, values.data(), work.data(), &room, &info));
  large("dsyevd", 2,
        routine("dsyevd_", "V", "L", &n, a.data(), &n, values.data(), work.data(), &room,
                integers.data(), &integer_room, &info));
  large("dgesdd", 1,
        routine("dgesdd_", "S", &n, &n, a.data(), &n, values.data(), u.data(), &n, v.data(), &n,
                work.data(), &room, integers.data(), &info));
  for (std::size_t k = 0; k < given.size(); k += n + 1) given[k] = n;
  large("dpotrf", 10, routine("dpotrf_", "L", &n, a.data(), &n, &info));
  return info;
}
