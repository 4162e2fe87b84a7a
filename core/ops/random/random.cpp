// The generator's state, and the continuous distributions.
#include "ndx/random.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "ops/copying.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

using kernels::DrawKey;
using kernels::RandomBytes;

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

/// How standard values become those of a continuous distribution.
struct Continuous {
  enum class Kind { uniform, normal, truncated_normal, lognormal };

  Kind kind;
  double scale;
  double shift;
  double least = -infinity;
  double most = infinity;
};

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

Continuous uniform_between(Destination& out, double low, double high) {
  require_continuous("uniform", out, low, high);
  const DType dtype = real_dtype(out->dtype());
  if (low > high || !std::isfinite(rounded(high - low, working_dtype(dtype)))) {
    fail<ValueError>("uniform", "low is ", low, " and high is ", high,
                     "; high - low must be at least 0 and finite in ", working_dtype(dtype));
  }
  const double nearest = rounded(low, dtype);
  const double least = nearest < low ? neighbour(nearest, dtype, 1) : nearest;
  const double most = neighbour(rounded(high, dtype), dtype, -1);
  if (least > most) return {Continuous::Kind::uniform, 0, nearest};
  return {Continuous::Kind::uniform, high - low, low, least, most};
}

Continuous bell(std::string_view operation, Continuous::Kind kind, Destination& out, double mean,
                double stddev) {
  require_continuous(operation, out, mean, stddev);
  if (stddev < 0) fail<ValueError>(operation, "stddev is ", stddev, "; it must be at least 0");
  return {kind, stddev, mean};
}

/// Replaces the values beyond two deviations. The spares come after the bytes of a whole chunk, so
/// that they do not depend on how much of it is wanted.
template <class T>
void redraw_tails(RandomBytes spare_bytes, T* values, Index count) {
  constexpr Index group = kernels::random_group_bytes / sizeof(T);
  spare_bytes.skip((random_chunk - count) / group);
  T spares[group];
  Index used = group;
  for (Index i = 0; i < count; ++i) {
    while (std::abs(values[i]) > 2) {
      if (used == group) {
        spare_bytes.read(spares, 1);
        kernels::random_loops<T>().normal(spares, group);
        used = 0;
      }
      values[i] = spares[used++];
    }
  }
}

template <class T>
void draw_real(const DrawKey& key, const Continuous& law, const NDArray& out) {
  using Kind = Continuous::Kind;
  const kernels::RandomLoops<T>& loops = kernels::random_loops<T>();
  const kernels::Rescaling<T> rescaling{static_cast<T>(law.scale), static_cast<T>(law.shift),
                                        static_cast<T>(law.least), static_cast<T>(law.most)};
  const auto sample = [&](RandomBytes& bytes, void* chunk, Index count) {
    auto* values = static_cast<T*>(chunk);
    bytes.read(values, count * Index{sizeof(T)} / kernels::random_group_bytes);
    (law.kind == Kind::uniform ? loops.uniform : loops.normal)(values, count);
    if (law.kind == Kind::truncated_normal) redraw_tails(bytes, values, count);
    loops.rescale(values, count, rescaling);
    if (law.kind == Kind::lognormal) loops.exponentiate(values, count);
  };
  draw(key, dtype_of<T>, sample, out);
}

void draw_continuous(const DrawKey& key, const Continuous& law, const NDArray& out) {
  if (is_complex(out.dtype())) {
    const NDArray parts = allocate("random", {out.size() * 2}, real_dtype(out.dtype()));
    draw_continuous(key, law, parts);
    copy_into(detail::Access::view(parts, 0, out.dtype(), Shape(out.shape()),
                                   dense_strides(out.shape(), Order::c)),
              out);
  } else if (out.dtype() == DType::float64) {
    draw_real<double>(key, law, out);
  } else {
    draw_real<float>(key, law, out);
  }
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

void draw(const DrawKey& key, DType drawn, Sampler sample, const NDArray& out) {
  const bool is_direct = out.is_contiguous();
  const NDArray dense = is_direct ? out : allocate("random", out.shape(), out.dtype());
  const kernels::Kernel store = kernels::cast_kernel(drawn, out.dtype());
  const Index size = out.size();
  parallel_for(divide_up(size, random_chunk), threads_for(size * 32), [&](Index first, Index end) {
    alignas(64) std::byte values[random_chunk * 8];
    const void* line = values;
    for (Index chunk = first; chunk < end; ++chunk) {
      const Index start = chunk * random_chunk;
      const Index count = std::min(random_chunk, size - start);
      RandomBytes bytes(key, chunk);
      sample(bytes, values, divide_up(count, 64) * 64);
      store(&line, bytes_of(dense) + start * itemsize(out.dtype()), count);
    }
  });
  if (!is_direct) copy_into(dense, out);
}

DrawKey Random::next_key() {
  return kernels::draw_key(shared(seed_), shared(stream_), shared(calls_)++);
}

void Random::seed(std::uint64_t seed, std::uint64_t stream) {
  shared(seed_) = seed;
  shared(stream_) = stream;
  shared(calls_) = 0;
}

Random Random::spawn() {
  const auto words = next_key().words;
  return Random(words[0] | std::uint64_t{words[1]} << 32, words[2] | std::uint64_t{words[3]} << 32);
}

std::uint64_t Random::position() const { return shared(calls_); }

void Random::set_position(std::uint64_t calls) { shared(calls_) = calls; }

void Random::fill_uniform(Destination out, double low, double high) {
  const Continuous law = uniform_between(out, low, high);
  draw_continuous(next_key(), law, out);
}

NDArray Random::uniform(const Shape& shape, double low, double high, DType dtype) {
  NDArray result = allocate("uniform", shape, dtype);
  fill_uniform(result, low, high);
  return result;
}

#define NDX_DEFINE_BELL(name)                                                         \
  void Random::fill_##name(Destination out, double mean, double stddev) {             \
    const Continuous law = bell(#name, Continuous::Kind::name, out, mean, stddev);    \
    draw_continuous(next_key(), law, out);                                            \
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
  static std::once_flag once;
  std::call_once(once, [] {
    if (!generator.seed_from_system()) {
      fail<Error>("default_random", "the system gave no seed; make a Random with one of your own");
    }
    pthread_atfork(nullptr, nullptr, [] {
      if (generator.is_as_seeded()) generator.seed_from_system();
    });
  });
  return generator.current;
}

NDArray rand(const Shape& shape, DType dtype) {
  return default_random().uniform(shape, 0, 1, dtype);
}

NDArray randn(const Shape& shape, DType dtype) {
  return default_random().normal(shape, 0, 1, dtype);
}

}  // namespace ndx
