// The generator's state, and the continuous distributions.
#include "ndx/random.hpp"

#include <Random123/philox.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "dispatch/run.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

using detail::DrawKey;

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

std::atomic_ref<std::uint64_t> shared(const std::uint64_t& field) {
  return std::atomic_ref(const_cast<std::uint64_t&>(field));
}

double rounded(double value, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) { return convert<double>(convert<T>(value)); });
}

/// The next value of a floating dtype after one of its own, in the direction of `sign`.
double neighbour(double value, DType dtype, double sign) {
  double step = std::max(std::abs(value) * 0x1p-55, std::numeric_limits<double>::denorm_min());
  if (value == 0 && dtype != DType::float64) step = 0x1p-150;
  while (rounded(value + sign * step, dtype) == value) {
    // In a host that flushes subnormal numbers to zero, such a step would never grow.
    step = step * 2 > step ? step * 2 : std::numeric_limits<double>::min();
  }
  return rounded(value + sign * step, dtype);
}

/// Checks what every continuous distribution needs of its output and its two parameters.
void require_continuous(std::string_view operation, Destination& out, double first, double second) {
  require_writable(operation, out);
  if (!is_inexact(out->dtype())) {
    fail<DTypeError>(operation, "cannot draw ", out->dtype(),
                     "; use a floating dtype, or integers() for whole numbers");
  }
  if (!std::isfinite(rounded(first, out->dtype())) ||
      !std::isfinite(rounded(second, out->dtype()))) {
    fail<ValueError>(operation, "the parameters are ", first, " and ", second,
                     "; both must be finite in ", out->dtype());
  }
}

abi::Random uniform_between(Destination& out, double low, double high) {
  require_continuous("uniform", out, low, high);
  const DType dtype = real_dtype(out->dtype());
  if (low > high || !std::isfinite(rounded(high - low, working_dtype(dtype)))) {
    fail<ValueError>("uniform", "low is ", low, " and high is ", high,
                     "; high - low must be at least 0 and finite in ", working_dtype(dtype));
  }
  const double nearest = rounded(low, dtype);
  const double least = nearest < low ? neighbour(nearest, dtype, 1) : nearest;
  const double most = neighbour(rounded(high, dtype), dtype, -1);
  if (least > most)
    return {
        .law = Law::uniform, .scale = 0, .shift = nearest, .least = -infinity, .most = infinity};
  return {.law = Law::uniform, .scale = high - low, .shift = low, .least = least, .most = most};
}

abi::Random bell(std::string_view operation, Law law, Destination& out, double mean,
                 double stddev) {
  require_continuous(operation, out, mean, stddev);
  if (stddev < 0) fail<ValueError>(operation, "stddev is ", stddev, "; it must be at least 0");
  return {.law = law, .scale = stddev, .shift = mean, .least = -infinity, .most = infinity};
}

/// The process's generator, and how the system seeded it.
struct DefaultGenerator {
  /// Whether the program has given it no seed of its own.
  bool is_as_seeded() const {
    Random rewound = current;
    rewound.set_position(0);
    return std::memcmp(&rewound, &seeded, sizeof rewound) == 0;
  }
  bool seed_from_system() {
    std::uint64_t entropy[2];
    if (getentropy(entropy, sizeof entropy) != 0) return false;
    current = seeded = Random(entropy[0], entropy[1]);
    return true;
  }

  Random current{0};
  Random seeded{0};
};

}  // namespace

void draw(std::string_view operation, const DrawKey& key, abi::Random random, const NDArray& out,
          Arrays weights) {
  std::copy_n(key.words.begin(), std::size(random.key), random.key);
  run({operation, random, weights, {&out}});
}

DrawKey Random::next_key() {
  const std::uint64_t seed = shared(seed_);
  const std::uint64_t stream = shared(stream_);
  const std::uint64_t call = shared(calls_)++;
  const philox4x32_ctr_t counter{
      {low_word(call), high_word(call), low_word(stream), high_word(stream)}};
  const philox4x32_key_t key{{low_word(seed), high_word(seed)}};
  return {std::to_array(philox4x32(counter, key).v)};
}

void Random::seed(std::uint64_t seed, std::uint64_t stream) {
  shared(seed_) = seed;
  shared(stream_) = stream;
  shared(calls_) = 0;
}

std::uint64_t Random::initial_seed() const { return shared(seed_); }
std::uint64_t Random::stream() const { return shared(stream_); }

Random Random::spawn() {
  const auto words = next_key().words;
  return Random(words[0] | std::uint64_t{words[1]} << 32, words[2] | std::uint64_t{words[3]} << 32);
}

std::uint64_t Random::position() const { return shared(calls_); }

void Random::set_position(std::uint64_t calls) { shared(calls_) = calls; }

void Random::fill_uniform(Destination out, double low, double high) {
  const abi::Random law = uniform_between(out, low, high);
  draw("uniform", next_key(), law, out);
}

NDArray Random::uniform(const Shape& shape, double low, double high, DType dtype) {
  NDArray result = allocate("uniform", shape, dtype);
  fill_uniform(result, low, high);
  return result;
}

#define NDX_DEFINE_BELL(name)                                                         \
  void Random::fill_##name(Destination out, double mean, double stddev) {             \
    const abi::Random law = bell(#name, Law::name, out, mean, stddev);                \
    draw(#name, next_key(), law, out);                                                \
  }                                                                                   \
  NDArray Random::name(const Shape& shape, double mean, double stddev, DType dtype) { \
    NDArray result = allocate(#name, shape, dtype);                                   \
    fill_##name(result, mean, stddev);                                                \
    return result;                                                                    \
  }
NDX_DEFINE_BELL(normal)
NDX_DEFINE_BELL(truncated_normal)
NDX_DEFINE_BELL(lognormal)

Random& default_random() {
  static DefaultGenerator generator;
  [[maybe_unused]] static const bool is_seeded = [] {
    if (!generator.seed_from_system()) {
      fail<Error>("default_random", "the system gave no seed; make a Random with one of your own");
    }
    pthread_atfork(nullptr, nullptr, [] {
      if (generator.is_as_seeded()) generator.seed_from_system();
    });
    return true;
  }();
  return generator.current;
}

NDArray rand(const Shape& shape, DType dtype) {
  return default_random().uniform(shape, 0, 1, dtype);
}

NDArray randn(const Shape& shape, DType dtype) {
  return default_random().normal(shape, 0, 1, dtype);
}

}  // namespace ndx
