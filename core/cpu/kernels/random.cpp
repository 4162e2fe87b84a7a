#include "cpu/kernels/random.hpp"

#include <Random123/philox.h>

#include <cmath>

#include "cpu/kernels/dispatch.hpp"
#include "ndx/sdk/portable_math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/random.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

namespace portable = sdk::portable;
using portable::Bits;

#if NDX_HAS_VECTORS
namespace hn = hwy::HWY_NAMESPACE;

/// Each word of a block is the low half of a 64-bit lane, where a multiplication finds it.
void philox_blocks(philox4x32_ctr_t counter, philox4x32_key_t key, void* output, Index blocks) {
  const hn::ScalableTag<std::uint64_t> wide;
  const hn::ScalableTag<std::uint32_t> narrow;
  constexpr Index width = hn::MaxLanes(wide);
  constexpr Index chains = width == 8 ? 2 : 4;  // independent, to hide the multiplier's latency
  auto* to = static_cast<std::uint64_t*>(output);
  for (Index block = 0; block < blocks; block += chains * width) {
    hn::Vec<decltype(wide)> words[chains][4];
    for (Index chain = 0; chain < chains; ++chain) {
      for (int k = 0; k < 4; ++k) words[chain][k] = hn::Set(wide, counter.v[k]);
      words[chain][0] = hn::Add(hn::Iota(wide, chain * width),
                                hn::Set(wide, std::uint64_t{counter.v[0]} + block));
    }
    HWY_UNROLL(10)
    for (std::uint32_t round = 0; round < 10; ++round) {
      const auto key0 = hn::BitCast(wide, hn::Set(narrow, key.v[0] + round * PHILOX_W32_0));
      const auto key1 = hn::BitCast(wide, hn::Set(narrow, key.v[1] + round * PHILOX_W32_1));
      for (auto& x : words) {
        const auto first = hn::MulEven(hn::BitCast(narrow, x[0]), hn::Set(narrow, PHILOX_M4x32_0));
        const auto second = hn::MulEven(hn::BitCast(narrow, x[2]), hn::Set(narrow, PHILOX_M4x32_1));
        x[0] = hn::Xor3(hn::ShiftRight<32>(second), x[1], key0);
        x[1] = second;
        x[2] = hn::Xor3(hn::ShiftRight<32>(first), x[3], key1);
        x[3] = first;
      }
    }
    const auto low_half = hn::Set(wide, 0xFFFFFFFF);
    for (const auto& x : words) {
      hn::StoreInterleaved2(hn::OrAnd(hn::ShiftLeft<32>(x[1]), x[0], low_half),
                            hn::OrAnd(hn::ShiftLeft<32>(x[3]), x[2], low_half), wide, to);
      to += 2 * width;
    }
  }
}
#else
void philox_blocks(philox4x32_ctr_t counter, philox4x32_key_t key, void* output, Index blocks) {
  for (Index block = 0; block < blocks; ++block, ++counter.v[0]) {
    static_cast<philox4x32_ctr_t*>(output)[block] = philox4x32(counter, key);
  }
}
#endif

template <class T>
void uniform(T* values, Index count) {
  const auto* words = reinterpret_cast<const Bits<T>*>(values);
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) values[i] = portable::unit(words[i]);
}

/// The first half of a group gives radii and the second angles.
template <class T>
void normal(T* values, Index count) {
  constexpr Index half = random_group_bytes / sizeof(T) / 2;
  for (T* group = values; group < values + count; group += 2 * half) {
    const auto* words = reinterpret_cast<const Bits<T>*>(group);
    NDX_KEEP_AS_LOOP
    for (Index i = 0; i < half; ++i)
      portable::normal_pair(words[i], words[half + i], group[i], group[half + i]);
  }
}

template <class T>
void rescale(T* values, Index count, Rescaling<T> by) {
  for (Index i = 0; i < count; ++i) {
    const T value = values[i] * by.scale + by.shift;
    const T raised = value < by.least ? by.least : value;
    values[i] = raised > by.most ? by.most : raised;
  }
}

template <class T>
void exponentiate(T* values, Index count) {
  for (Index i = 0; i < count; ++i) values[i] = portable::exp(values[i]);
}

template <class T>
void list_loops(RandomLoops<T>& loops) {
  loops = {uniform<T>, normal<T>, rescale<T>, exponentiate<T>};
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {
namespace {

std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

}  // namespace

void RandomBytes::read(void* to, Index groups) {
  static const auto best = NDX_BEST_COPY(philox_blocks);
  const Index blocks = groups * random_group_bytes / 16;
  best({{block_, low(chunk_), high(chunk_), key_[2]}}, {{key_[0], key_[1]}}, to, blocks);
  block_ += low(blocks);
  // Only the one sequence of a vast permutation gets this far.
  if (block_ == 0) ++chunk_;
}

template <class T>
const RandomLoops<T>& random_loops() {
  static const RandomLoops<T> best = [] {
    RandomLoops<T> loops;
    NDX_BEST_COPY(list_loops<T>)(loops);
    return loops;
  }();
  return best;
}

template const RandomLoops<float>& random_loops();
template const RandomLoops<double>& random_loops();

}  // namespace ndx::kernels
#endif
