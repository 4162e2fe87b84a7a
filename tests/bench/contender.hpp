// What the C++ contenders of arrays.py share. Each is run as
//     PROGRAM POOL CASE float32|float64 SIZE...
// and prints one line: the first call's seconds, the best call's, the peak of extra bytes, and
// samples of the result. It prints nothing for a case that it cannot do.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

namespace bench {

using Size = std::int64_t;

struct Request {
  Request(int argc, char** argv)
      : pool(argv[1]), name(argv[2]), is_double(std::string(argv[3]) == "float64") {
    for (int i = 4; i < argc; ++i) count *= shape.emplace_back(std::stoll(argv[i]));
  }

  /// Fills `count` elements with the nth input, which is the same for every contender.
  template <class T>
  void read_input(int nth, T* elements) const {
    std::ifstream file(pool, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(nth * 1001 * sizeof(T)));
    file.read(reinterpret_cast<char*>(elements), static_cast<std::streamsize>(count * sizeof(T)));
  }

  /// A scattered choice of as many rows as there are.
  std::vector<Size> picked_rows() const {
    std::vector<Size> rows(shape[0]);
    for (Size i = 0; i < shape[0]; ++i) rows[i] = (i * 1543 + 7) % shape[0];
    return rows;
  }

  std::string pool;
  std::string name;
  bool is_double;
  std::vector<Size> shape;
  Size count = 1;
};

inline Size status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  Size kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

/// The mean seconds of `calls` calls, each of which makes and frees its result.
template <class Compute>
double seconds_per_call(const Compute& compute, Size calls) {
  const auto start = std::chrono::steady_clock::now();
  for (Size i = 0; i < calls; ++i) {
    const auto& result = compute();
    asm volatile("" : : "r"(&result) : "memory");
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(calls);
}

/// The best of batches of at least 0.2 ms, run for `duration` seconds and at least twice.
template <class Compute>
double best_seconds(const Compute& compute, double duration = 0.15) {
  double best = 1e9;
  Size calls = 1;
  int batches = 0;
  for (double spent = 0; spent < duration || batches < 2; ++batches) {
    const double seconds = seconds_per_call(compute, calls);
    best = std::min(best, seconds);
    spent += seconds * static_cast<double>(calls);
    if (seconds * static_cast<double>(calls) < 2e-4) calls *= 2;
  }
  return best;
}

/// Times `compute` and prints the line. `elements` turns a result into a vector in C order.
template <class Compute, class Elements>
void report(const Compute& compute, const Elements& elements) {
  std::ofstream("/proc/self/clear_refs") << 5;  // restarts the peak
  const Size resident = status_bytes("VmRSS:");
  const double first = seconds_per_call(compute, 1);
  const double best = best_seconds(compute);
  std::printf("%g %g %ld", first, best, status_bytes("VmHWM:") - resident);
  const auto values = elements(compute());
  const std::size_t step = values.size() / 2000 | 1;
  for (std::size_t i = 0; i < values.size(); i += step)
    std::printf(" %.17g", static_cast<double>(values[i]));
  std::puts("");
}

}  // namespace bench
