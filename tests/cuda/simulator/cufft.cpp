// cuFFT by the definition of the transform, for contiguous arrays.
#pragma GCC visibility push(default)
#include <cufftXt.h>
#pragma GCC visibility pop

#include <complex>
#include <cstring>
#include <map>
#include <numbers>
#include <vector>

#include "netlib.hpp"

namespace ndx::simulator {
namespace {

using Z = std::complex<long double>;

struct FftPlan {
  std::vector<Int> lengths;
  cudaDataType from, to;
  Int count;
};
auto& fft_plans = *new std::map<cufftHandle, FftPlan>;

cufftResult fft_call(const std::function<void()>& work) {
  return in_context(work) == 0 ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

/// Splits by the least factor, so that only large primes are slow.
std::vector<Z> transform(const std::vector<Z>& x, int sign) {
  const Int n = std::ssize(x);
  if (n == 1) return x;
  Int radix = 2;
  while (n % radix != 0) ++radix;
  std::vector<Z> roots(n), y(n), part(n / radix);
  for (Int k = 0; k < n; ++k)
    roots[k] =
        std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(2 * k > n ? k - n : k) /
                            static_cast<double>(n));
  for (Int j = 0; j < radix; ++j) {
    for (Int i = 0; i < n / radix; ++i) part[i] = x[i * radix + j];
    const std::vector<Z> spectrum = transform(part, sign);
    for (Int k = 0; k < n; ++k) y[k] += spectrum[k % (n / radix)] * roots[j * k % n];
  }
  return y;
}

template <class T>
void execute(const FftPlan& plan, void* given, void* result, int sign) {
  const Int n = plan.lengths.back(), half = n / 2 + 1;
  Int rows = plan.count;
  for (std::size_t axis = 0; axis + 1 < plan.lengths.size(); ++axis) rows *= plan.lengths[axis];
  const bool is_from_real = !is_complex(plan.from), is_to_real = !is_complex(plan.to);
  require((std::bit_cast<Word>(given) | std::bit_cast<Word>(result)) % (2 * sizeof(T)) == 0,
          "the arrays are not aligned for complex numbers");
  require(!is_to_real || plan.lengths.size() == 1, "real results are made along one axis here");
  const Int read = is_from_real ? n
                   : is_to_real ? 2 * half
                                : 2 * n,
            written = is_to_real     ? n
                      : is_from_real ? 2 * half
                                     : 2 * n;
  T *const from = list(static_cast<T*>(given), rows * read), *const to =
                                                                 list(static_cast<T*>(result),
                                                                      rows * written);
  std::vector<Z> x(rows * n);
  for (Int i = 0; i < rows * n; ++i) {
    const T* const row = from + i / n * read;
    const Int k = i % n;
    require(!is_to_real || (k != 0 && 2 * k != n) || row[2 * k + 1] == 0,
            "the ends of a half spectrum are not real");
    x[i] = is_from_real              ? Z(row[k])
           : is_to_real && k >= half ? Z(row[2 * (n - k)], -row[2 * (n - k) + 1])
                                     : Z(row[2 * k], row[2 * k + 1]);
  }
  if (is_to_real) std::memset(from, 0xFF, rows * read * sizeof(T));
  Int step = 1;
  for (auto length = plan.lengths.rbegin(); length != plan.lengths.rend(); step *= *length++) {
    std::vector<Z> line(*length);
    for (Int i = 0; i < rows * n / *length; ++i) {
      Z* const first = &x[i / step * step * *length + i % step];
      for (Int k = 0; k < *length; ++k) line[k] = first[k * step];
      line = transform(line, sign);
      for (Int k = 0; k < *length; ++k) first[k * step] = line[k];
    }
  }
  for (Int i = 0; i < rows * written; ++i) {
    const Z& z = x[i / written * n + i % written / (is_to_real ? 1 : 2)];
    to[i] = static_cast<T>(is_to_real || i % 2 == 0 ? z.real() : z.imag());
  }
}

}  // namespace
}  // namespace ndx::simulator

using namespace ndx::simulator;

cufftResult cufftCreate(cufftHandle* handle) {
  static cufftHandle last = 0;
  return fft_call([&] { *handle = ++last; });
}
cufftResult cufftDestroy(cufftHandle handle) {
  return fft_call([&] { fft_plans.erase(handle); });
}
cufftResult cufftSetAutoAllocation(cufftHandle, int) { return CUFFT_SUCCESS; }
cufftResult cufftSetStream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }
cufftResult cufftSetWorkArea(cufftHandle, void* room) {
  return fft_call([&] { list(static_cast<char*>(room), 100); });
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, int rank, long long* lengths,
                                long long* from_layout, long long, long long, cudaDataType from,
                                long long* to_layout, long long, long long, cudaDataType to,
                                long long count, size_t* bytes, cudaDataType working) {
  return fft_call([&] {
    require(rank <= 3 && from_layout == nullptr && to_layout == nullptr && is_complex(working),
            "it has more than three axes, or another layout");
    fft_plans[handle] = {{lengths, lengths + rank}, from, to, count};
    *bytes = 100;
  });
}

cufftResult cufftXtExec(cufftHandle handle, void* from, void* to, int sign) {
  return fft_call([&] {
    const FftPlan& plan = fft_plans.at(handle);
    (plan.from == CUDA_R_64F || plan.from == CUDA_C_64F ? execute<double>
                                                        : execute<float>)(plan, from, to, sign);
  });
}
