// The kernels for the laws of abi/primitives/generation.hpp. The output is contiguous.
#pragma once

#include "kernels/elements/philox.hpp"
#include "kernels/walk.hpp"
#include "ndx/sdk/binomial.hpp"
#include "ndx/sdk/gamma.hpp"
#include "ndx/sdk/portable_math.hpp"

namespace ndx::cuda::kernels {

namespace portable = sdk::portable;

/// What every law is given.
template <class Out>
struct Draw {
  template <class T>
  void put(Int i, T value) const {
    if (i < size) out[i] = convert<Out>(value);
  }

  template <class T>
  T rescaled(T standard) const {
    const T value = standard * static_cast<T>(scale) + static_cast<T>(shift);
    const T raised = value < static_cast<T>(least) ? static_cast<T>(least) : value;
    return raised > static_cast<T>(most) ? static_cast<T>(most) : raised;
  }

  Stored<Out>* out;
  Int size;
  RandomKey key;
  double scale, shift, least, most, p;
  Word low, count;
  const double* weights;
  Int weight_count;
};

/// For laws that make each value from one word of type Bits. A thread takes a block from the first
/// half of a group and its twin from the second, and calls `visit(i, j, word of i, word of j)`.
template <class Bits, class Visit>
void for_each_pair(const RandomKey& key, Int size, Visit visit) {
  constexpr int width = 16 / sizeof(Bits), half = half_group * width;
  const Int first = thread_number() / half_group * 2 * half + thread_number() % half_group * width;
  if (first >= size) return;
  const Int chunk = first / random_chunk, number = first % random_chunk / width;
  const auto a = key.block<Bits>(chunk, number), b = key.block<Bits>(chunk, number + half_group);
  NDX_UNROLLED
  for (int j = 0; j < width; ++j) visit(first + j, first + half + j, a.at[j], b.at[j]);
}

/// The same for those that need no pairs: `value(i, word)`.
template <class Bits, class Out, class Value>
void draw_each(const Draw<Out>& draw, Value value) {
  for_each_pair<Bits>(draw.key, draw.size, [&](Int i, Int j, Bits a, Bits b) {
    draw.put(i, value(i, a));
    draw.put(j, value(j, b));
  });
}

/// For laws whose values take their words one after another. A thread takes a whole chunk, and
/// calls `value(position in it, words)`.
template <class Out, class Value>
void draw_in_turn(const Draw<Out>& draw, Value value) {
  RandomWords words{draw.key, static_cast<Word>(thread_number())};
  const Int first = thread_number() * random_chunk;
  NDX_ROLLED
  for (int i = 0; i < random_chunk && first + i < draw.size; ++i)
    draw.put(first + i, value(i, words));
}

template <class Out>
using RealOf = std::conditional_t<std::is_same_v<Out, double>, double, float>;

template <class Out>
struct Uniform : Draw<Out> {
  void run() const {
    draw_each<portable::Bits<RealOf<Out>>>(
        *this, [&](Int, auto word) { return this->rescaled(portable::unit(word)); });
  }
};

template <class Out, bool is_exponentiated = false>
struct Normal : Draw<Out> {
  using T = RealOf<Out>;
  void run() const {
    for_each_pair<portable::Bits<T>>(this->key, this->size, [&](Int i, Int j, auto a, auto b) {
      T x, y;
      portable::normal_pair(a, b, x, y);
      this->put(i, is_exponentiated ? portable::exp(this->rescaled(x)) : this->rescaled(x));
      this->put(j, is_exponentiated ? portable::exp(this->rescaled(y)) : this->rescaled(y));
    });
  }
};

template <class Out>
using Lognormal = Normal<Out, true>;

template <class Out>
struct TruncatedNormal : Draw<Out> {
  using T = RealOf<Out>;

  /// Standard normal value `i` of a chunk.
  static NDX_OUTLINED T normal(RandomKey key, Word chunk, int i) {
    constexpr int per_word = 8 / sizeof(T), half = 2 * half_group * per_word;
    const auto word = [&](int k) {
      return static_cast<portable::Bits<T>>(key.word(chunk, k / per_word) >> 32 * (k % per_word));
    };
    T first, second;
    portable::normal_pair(word(i & ~half), word(i | half), first, second);
    return (i & half) == 0 ? first : second;
  }

  void run() const {
    int spare = random_chunk;
    draw_in_turn(*this, [&](int i, const RandomWords& words) {
      T x = normal(words.key, words.chunk, i);
      while (std::abs(x) > 2) x = normal(words.key, words.chunk, spare++);
      return this->rescaled(x);
    });
  }
};

template <class Out>
struct Bernoulli : Draw<Out> {
  void run() const {
    draw_each<Word>(*this, [&](Int, Word word) { return portable::unit(word) < this->p; });
  }
};

template <class Out>
struct Binomial : Draw<Out> {
  void run() const {
    const auto trials = static_cast<Int>(this->count);
    const bool counts_failures = this->p > 0.5;
    const sdk::Binomial rarer(trials, counts_failures ? 1 - this->p : this->p);
    draw_in_turn(*this, [&](int, RandomWords& words) {
      const Int drawn = rarer(words);
      return counts_failures ? trials - drawn : drawn;
    });
  }
};

template <class Out>
struct Gamma : Draw<Out> {
  void run() const {
    sdk::Gamma gamma(this->p);
    draw_in_turn(*this, [&](int, RandomWords& words) { return gamma(words) * this->scale; });
  }
};

template <class Out>
struct Beta : Draw<Out> {
  void run() const {
    sdk::Gamma gamma(this->p), other(this->shift);
    draw_in_turn(*this, [&](int, RandomWords& words) { return gamma.share(other, words); });
  }
};

template <class Out>
struct Poisson : Draw<Out> {
  void run() const {
    const sdk::Poisson poisson(this->p);
    draw_in_turn(*this, [&](int, RandomWords& words) { return poisson(words); });
  }
};

/// For a count of up to 2^28.
template <class Out>
struct NarrowIntegers : Draw<Out> {
  /// A word that would bias the result is rare. Its thread finds the earlier ones of the chunk, and
  /// passes over their replacements.
  static NDX_OUTLINED Word replacement(RandomKey key, Int i, uint32 range, uint32 surplus) {
    RandomWords spares{key, static_cast<Word>(i / random_chunk), random_chunk / 2};
    const auto position = static_cast<int>(i % random_chunk);
    NDX_ROLLED
    for (int k = 0; k < position; k += 2) {
      const Word pair = key.word(spares.chunk, k / 2);
      if (static_cast<uint32>(pair) * range < surplus) spares.below(range);
      if (k + 1 < position && static_cast<uint32>(pair >> 32) * range < surplus)
        spares.below(range);
    }
    return spares.below(range);
  }

  void run() const {
    const auto range = static_cast<uint32>(this->count);
    const uint32 surplus = (0 - range) % range;
    draw_each<uint32>(*this, [&](Int i, uint32 word) {
      return static_cast<Int>(this->low + (word * range < surplus
                                               ? replacement(this->key, i, range, surplus)
                                               : Word{word} * range >> 32));
    });
  }
};

template <class Out>
struct WideIntegers : Draw<Out> {
  void run() const {
    draw_in_turn(*this, [&](int, RandomWords& words) {
      return static_cast<Int>(this->low + words.below(this->count));
    });
  }
};

template <class Out>
struct RandomBits : Draw<Out> {
  void run() const {
    draw_each<Unsigned<sizeof(Out)>>(*this, [](Int, auto word) { return word; });
  }
};

/// One thread adds up the weights, since the law fixes the order.
template <class Out>
struct RunningWeights : Draw<Out> {
  void run() const {
    double sum = 0;
    for (Int i = 0; thread_number() == 0 && i < this->size; ++i)
      this->put(i, sum += this->weights[i] > 0 ? this->weights[i] / this->scale : 0);
  }
};

/// `weights` are those running sums.
template <class Out>
struct Weighted : Draw<Out> {
  void run() const {
    draw_each<Word>(*this, [&](Int, Word word) {
      const double point = portable::positive_unit(word) * this->weights[this->weight_count - 1];
      return count_while(this->weight_count, [&](Int k) { return this->weights[k] < point; });
    });
  }
};

/// The time for which each weight waits, or NaN if it is 0.
template <class Out>
struct Waits : Draw<Out> {
  void run() const {
    const Int i = thread_number();
    if (i >= this->size) return;
    const double weight = this->weights[i] > 0 ? this->weights[i] / this->scale : 0;
    const double wait = -portable::log(portable::positive_unit(this->key.word(0, i)));
    this->put(i, weight > 0 ? wait / weight : not_a_number<double>());
  }
};

}  // namespace ndx::cuda::kernels
