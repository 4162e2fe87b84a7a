// What a kernel asks of the GPU. A host's compiler sees only declarations, which lets it check the
// kernels and run the rest of their code.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC_RTC__
#define NDX_UNROLLED _Pragma("unroll")
#define NDX_ROLLED _Pragma("unroll 1")
#define NDX_SHARED __shared__
/// For long or rare functions, whose copies would slow the compiler.
#define NDX_OUTLINED __noinline__ inline
#define NDX_ON_GPU(...) \
  { __VA_ARGS__; }
/// Ends a kernel's source: the entry ndx_<name> runs name<...>, which the host passes as words.
#define NDX_KERNEL(name, words, ...)                             \
  namespace ndx::cuda::kernels {                                 \
  static_assert(sizeof(name<__VA_ARGS__>) == 8 * words);         \
  extern "C" __global__ __launch_bounds__(block_size) void ndx_  \
      ##name(const __grid_constant__ name<__VA_ARGS__> kernel) { \
    kernel.run();                                                \
  }                                                              \
  }
#else
#define NDX_UNROLLED
#define NDX_ROLLED
#define NDX_SHARED static
#define NDX_OUTLINED inline
#define NDX_ON_GPU(...) ;
#endif

namespace ndx::cuda::kernels {

using Int = std::int64_t;
using Word = std::uint64_t;

/// Every kernel runs in blocks of this many threads.
inline constexpr int block_bits = 8, block_size = 1 << block_bits;
inline constexpr int warp_bits = 5, warp_size = 1 << warp_bits;

// clang-format off
int thread_in_block() NDX_ON_GPU(return threadIdx.x)
Int block_number() NDX_ON_GPU(return blockIdx.x)
/// Every thread of the block must come here.
void meet_block() NDX_ON_GPU(__syncthreads())
/// Every thread of the warp must come to these.
/// \{
std::uint32_t word_of_lane(std::uint32_t word, int lane) NDX_ON_GPU(return __shfl_sync(~0U, word, lane))
std::uint32_t lanes_where(bool condition) NDX_ON_GPU(return __ballot_sync(~0U, condition))
/// \}
int count_ones(std::uint32_t word) NDX_ON_GPU(return __popc(word))
void add_atomically(std::uint32_t* to, std::uint32_t term) NDX_ON_GPU(atomicAdd(to, term))
void add_atomically(Int* to, Int term) NDX_ON_GPU(atomicAdd(reinterpret_cast<unsigned long long*>(to), term))
    // clang-format on

    inline Int thread_number() {
  return block_number() * block_size + thread_in_block();
}

inline Word high_product(Word a, Word b) {
#ifdef __CUDACC_RTC__
  return __umul64hi(a, b);
#else
  return static_cast<Word>(__uint128_t{a} * b >> 64);
#endif
}

template <class T, int count>
struct Several {
  T at[count];
};

/// The value that another thread of the warp passes.
template <class T>
T value_of_lane(const T& value, int lane) {
  auto words = std::bit_cast<Several<std::uint32_t, sizeof(T) / 4>>(value);
  NDX_UNROLLED
  for (std::uint32_t& word : words.at) word = word_of_lane(word, lane);
  return std::bit_cast<T>(words);
}

/// Merges the totals of the threads whose numbers differ only in the bits from `low` up to but
/// without `high`, always in the same order, and gives each of them the result. Every thread of the
/// block must come here.
template <class Total>
Total merged_among_threads(Total total, int low, int high) {
  using Words = Several<std::uint32_t, sizeof(Total) / 4>;
  NDX_SHARED Words posts[block_size];
  const int thread = thread_in_block();
  NDX_ROLLED
  for (int bit = low; bit < high; ++bit) {
    const int partner = thread ^ (1 << bit);
    Total other;
    if (bit < warp_bits) {
      other = value_of_lane(total, partner);
    } else {
      posts[thread] = std::bit_cast<Words>(total);
      meet_block();
      other = std::bit_cast<Total>(posts[partner]);
      meet_block();
    }
    const Total later = partner < thread ? total : other;
    if (partner < thread) total = other;
    total.merge(later);
  }
  return total;
}

}  // namespace ndx::cuda::kernels
