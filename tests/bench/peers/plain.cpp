// The memory bandwidth that arrays.py compares with: the best of several plain threaded loops over
// huge pages that are already mapped. CASE is how many arrays are read and how many written.
#include <immintrin.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>

#include "contender.hpp"

namespace {

using bench::Size;
constexpr Size lanes = 8;

struct Arrays {
  std::array<float*, 4> of;  // the last is the one that is written
  Size count;
};

template <int reads>
__m256 load_sum(const Arrays& arrays, Size i) {
  __m256 sum = _mm256_load_ps(arrays.of[0] + i);
  for (int k = 1; k < reads; ++k) sum += _mm256_load_ps(arrays.of[k] + i);
  return sum;
}

template <int reads, bool streams>
int write_sums(const Arrays arrays) {
#pragma omp parallel for
  for (Size i = 0; i < arrays.count; i += lanes) {
    const __m256 sum = load_sum<reads>(arrays, i);
    streams ? _mm256_stream_ps(arrays.of[3] + i, sum) : _mm256_store_ps(arrays.of[3] + i, sum);
  }
  return 0;
}

/// Reads the array as `streams` interleaved sequences.
template <Size streams>
float read_all(const Arrays arrays) {
  const Size part = arrays.count / streams;
  float total = 0;
#pragma omp parallel reduction(+ : total)
  {
    __m256 sums[2] = {};
#pragma omp for
    for (Size i = 0; i < part; i += 2 * lanes) {
      for (Size s = 0; s < streams; ++s) {
        sums[0] += load_sum<1>(arrays, s * part + i);
        sums[1] += load_sum<1>(arrays, s * part + i + lanes);
      }
    }
    total += (sums[0] + sums[1])[0];
  }
  return total;
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Request request(argc, argv);
  constexpr std::size_t huge_page = 2 << 20;
  Arrays arrays{{}, request.count * (request.is_double ? 2 : 1) / 256 * 256};
  for (float*& array : arrays.of) {
    const std::size_t bytes = (arrays.count * sizeof(float) / huge_page + 1) * huge_page;
    array = static_cast<float*>(std::aligned_alloc(huge_page, bytes));
    madvise(array, bytes, MADV_HUGEPAGE);
    std::fill_n(array, arrays.count, 1.0F);
  }
  const auto best_of = [&](auto... loops) {
    return std::min({bench::best_seconds([&] { return loops(arrays); }, 0.08)...});
  };
  const double best = request.name == "1,0"   ? best_of(read_all<1>, read_all<2>, read_all<4>)
                      : request.name == "1,1" ? best_of(write_sums<1, true>, write_sums<1, false>)
                      : request.name == "2,1" ? best_of(write_sums<2, true>, write_sums<2, false>)
                                              : best_of(write_sums<3, true>, write_sums<3, false>);
  std::printf("%g %g 0\n", best, best);
}
