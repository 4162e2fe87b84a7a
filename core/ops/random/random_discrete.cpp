// The distributions over whole numbers.
#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/portable_math.hpp"
#include "ndx/random.hpp"
#include "ops/operands.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

namespace portable = kernels::portable;
using kernels::RandomBytes;

/// Beyond this, rounding would show in the test by which a binomial value is accepted.
constexpr Index most_trials = 1'000'000'000'000;

void require_probability(std::string_view operation, double p) {
  if (!(p >= 0 && p <= 1)) fail<ValueError>(operation, "p is ", p, "; it must be from 0 to 1");
}

/// log(k!) less Stirling's approximation of it.
double stirling_error(double k) {
  const double x = k + 1;
  if (k < 16) return stirling_error(x) + (x + 0.5) * portable::log((x + 1) / x) - 1;
  return (1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / (x * x)) / (x * x)) / x;
}

/// For p <= 0.5. Small means invert the distribution function, and others use Hörmann's
/// transformed rejection with squeeze (BTRS).
class Binomial {
public:
  Binomial(Index trials, double p) : n_(static_cast<double>(trials)), p_(p), odds_(p / (1 - p)) {
    const double log_q = p < 0.25 ? portable::log_of_ratio(-p / (2 - p)) : portable::log(1 - p);
    chance_of_none_ = portable::exp(n_ * log_q);
    const double deviation = std::sqrt(n_ * p * (1 - p));
    b_ = 1.15 + 2.53 * deviation;
    a_ = -0.0873 + 0.0248 * b_ + 0.01 * p;
    alpha_ = (2.83 + 5.1 / b_) * deviation;
    squeeze_ = 0.92 - 4.2 / b_;
    mode_ = std::floor((n_ + 1) * p);
    if (!is_small()) {
      at_mode_ = (mode_ + 0.5) * portable::log((mode_ + 1) / (odds_ * (n_ - mode_ + 1))) +
                 stirling_error(mode_) + stirling_error(n_ - mode_);
    }
  }

  Index operator()(RandomBytes& bytes) const {
    return static_cast<Index>(is_small() ? by_inversion(bytes) : by_rejection(bytes));
  }

private:
  bool is_small() const { return n_ * p_ < 10; }

  double by_inversion(RandomBytes& bytes) const {
    while (true) {
      double rest = portable::unit(bytes.next());
      double chance = chance_of_none_;
      for (Index successes = 0; chance > 0; ++successes) {
        const auto k = static_cast<double>(successes);
        if (rest < chance) return k;
        rest -= chance;
        chance *= odds_ * (n_ - k) / (k + 1);
      }
    }
  }

  double by_rejection(RandomBytes& bytes) const {
    while (true) {
      const double u = portable::unit(bytes.next()) - 0.5;
      const double v = portable::positive_unit(bytes.next());
      const double margin = 0.5 - std::abs(u);
      const double k = std::floor((2 * a_ / margin + b_) * u + (n_ * p_ + 0.5));
      if (k < 0 || k > n_) continue;
      if (margin >= 0.07 && v <= squeeze_) return k;
      const double log_chance = at_mode_ +
                                (n_ + 1) * portable::log((n_ - mode_ + 1) / (n_ - k + 1)) +
                                (k + 0.5) * portable::log(odds_ * (n_ - k + 1) / (k + 1)) -
                                stirling_error(k) - stirling_error(n_ - k);
      if (portable::log(v * alpha_ / (a_ / (margin * margin) + b_)) <= log_chance) return k;
    }
  }

  double n_;
  double p_;
  double odds_;
  double chance_of_none_;
  double a_;
  double b_;
  double alpha_;
  double squeeze_;
  double mode_;
  double at_mode_ = 0;
};

/// Lemire's method on 32-bit words, one for each value. The few that would bias the result are
/// replaced from the bytes after those of a whole chunk.
void draw_narrow_integers(RandomBytes& bytes, Index low, std::uint32_t range, Index* values,
                          Index count) {
  constexpr Index group = kernels::random_group_bytes / 4;
  std::uint32_t words[random_chunk];
  bytes.read(words, count / group);
  bytes.skip((random_chunk - count) / group);
  const std::uint32_t surplus = -range % range;
  std::uint32_t rejected = 0;
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t product = std::uint64_t{words[i]} * range;
    rejected += static_cast<std::uint32_t>(product) < surplus ? 1 : 0;
    values[i] = low + static_cast<Index>(product >> 32);
  }
  for (Index i = 0; rejected > 0 && i < count; ++i) {
    if (words[i] * range < surplus) values[i] = low + static_cast<Index>(bytes.below(range));
  }
}

}  // namespace

void require_whole_numbers(std::string_view operation, Destination& out, Index least, Index most) {
  require_writable(operation, out);
  const DType dtype = real_dtype(out->dtype());
  bool fits = number_fits(least, dtype) && number_fits(most, dtype);
  if (dtype == DType::boolean) fits = least >= 0 && most <= 1;
  if (is_floating(dtype)) {
    constexpr int digits[] = {11, 8, 24, 53};
    const Index limit =
        Index{1} << digits[static_cast<int>(dtype) - static_cast<int>(DType::float16)];
    fits = least >= -limit && most <= limit;
  }
  if (!fits) {
    fail<ValueError>(operation, out->dtype(), " does not hold every integer from ", least, " to ",
                     most, "; use a wider dtype");
  }
}

void Random::fill_bernoulli(Destination out, double p) {
  require_writable("bernoulli", out);
  require_probability("bernoulli", p);
  const auto sample = [p](RandomBytes& bytes, void* values, Index count) {
    double chances[random_chunk];
    bytes.read(chances, count * 8 / kernels::random_group_bytes);
    kernels::random_loops<double>().uniform(chances, count);
    const double bound = p;
    for (Index i = 0; i < count; ++i) static_cast<float*>(values)[i] = chances[i] < bound ? 1 : 0;
  };
  draw(next_key(), DType::float32, sample, out);
}

void Random::fill_binomial(Destination out, Index trials, double p) {
  if (trials < 0 || trials > most_trials) {
    fail<ValueError>("binomial", "trials is ", trials, "; it must be from 0 to ", most_trials);
  }
  require_probability("binomial", p);
  require_whole_numbers("binomial", out, 0, trials);
  const Binomial rarer(trials, std::min(p, 1 - p));
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    std::generate_n(static_cast<Index*>(values), count,
                    [&] { return p > 0.5 ? trials - rarer(bytes) : rarer(bytes); });
  };
  draw(next_key(), DType::int64, sample, out);
}

void Random::fill_integers(Destination out, Index low, Index high) {
  if (low >= high) {
    fail<ValueError>("integers", "low is ", low, " and high is ", high,
                     "; high is left out, so it must be greater");
  }
  require_whole_numbers("integers", out, low, high - 1);
  const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  const auto sample = [&](RandomBytes& bytes, void* chunk, Index count) {
    auto* values = static_cast<Index*>(chunk);
    if (range <= 1U << 28) {
      return draw_narrow_integers(bytes, low, static_cast<std::uint32_t>(range), values, count);
    }
    std::generate_n(values, count, [&] { return static_cast<Index>(low + bytes.below(range)); });
  };
  draw(next_key(), DType::int64, sample, out);
}

void Random::fill_bits(Destination out) {
  require_writable("bits", out);
  if (!is_integer(out->dtype())) {
    fail<DTypeError>("bits", "cannot draw ", out->dtype(), "; use an integer dtype");
  }
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    bytes.read(values, divide_up(count * itemsize(out->dtype()), kernels::random_group_bytes));
  };
  draw(next_key(), out->dtype(), sample, out);
}

NDArray Random::bernoulli(const Shape& shape, double p, DType dtype) {
  NDArray result = allocate("bernoulli", shape, dtype);
  fill_bernoulli(result, p);
  return result;
}

NDArray Random::binomial(const Shape& shape, Index trials, double p, DType dtype) {
  NDArray result = allocate("binomial", shape, dtype);
  fill_binomial(result, trials, p);
  return result;
}

NDArray Random::integers(const Shape& shape, Index low, Index high, DType dtype) {
  NDArray result = allocate("integers", shape, dtype);
  fill_integers(result, low, high);
  return result;
}

NDArray Random::bits(const Shape& shape, DType dtype) {
  NDArray result = allocate("bits", shape, dtype);
  fill_bits(result);
  return result;
}

}  // namespace ndx
