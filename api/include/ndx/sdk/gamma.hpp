/// \file
/// Gamma, beta and Poisson values from random bytes. Changing an operation here changes users'
/// results. `bytes.next()` gives the next 64-bit word.
#pragma once

#include <cmath>
#include <cstdint>

#include "ndx/sdk/portable_math.hpp"

namespace ndx::sdk {

/// Of scale 1, by Marsaglia and Tsang's method. An object serves one chunk, as it keeps the second
/// of each pair of normal values.
class Gamma {
public:
  /// For a shape above 0.
  explicit Gamma(double shape)
      : shape_(shape), d_((shape < 1 ? shape + 1 : shape) - 1.0 / 3), c_(1 / std::sqrt(9 * d_)) {}

  /// One value.
  template <class Bytes>
  double operator()(Bytes& bytes) {
    if (shape_ == 1) return 0 - portable::log(portable::positive_unit(bytes.next()));
    const double value = raised(bytes);
    return shape_ < 1 ? value * portable::exp(log_of_factor(bytes)) : value;
  }

  /// The share of one value in its sum with one of the other's, which has the beta distribution.
  /// The factors meet as logarithms, as each may be too small for a double.
  template <class Bytes>
  double share(Gamma& other, Bytes& bytes) {
    const double own = raised(bytes), others = other.raised(bytes);
    const double own_log = log_of_factor(bytes), gap = other.log_of_factor(bytes) - own_log;
    return own / (own + (gap == 0 ? others : others * portable::exp(gap)));
  }

private:
  /// A shape below 1 is raised by 1, and the value is then multiplied by this factor.
  template <class Bytes>
  double log_of_factor(Bytes& bytes) const {
    return shape_ < 1 ? portable::log(portable::positive_unit(bytes.next())) / shape_ : 0;
  }

  template <class Bytes>
  double raised(Bytes& bytes) {
    while (true) {
      double x = spare_;
      has_spare_ = !has_spare_;
      if (has_spare_) {
        const std::uint64_t word = bytes.next();
        portable::normal_pair<double>(word, bytes.next(), x, spare_);
      }
      const double root = 1 + c_ * x, v = root * root * root, square = x * x;
      if (root <= 0) continue;
      const double u = portable::positive_unit(bytes.next());
      if (u < 1 - 0.0331 * square * square ||
          portable::log(u) < square / 2 + d_ * (1 - v + portable::log(v)))
        return d_ * v;
    }
  }

  double shape_;
  double d_;
  double c_;
  double spare_ = 0;
  bool has_spare_ = false;
};

/// Small means invert the distribution function, and others use Hörmann's transformed rejection
/// with squeeze (PTRS).
class Poisson {
public:
  /// For a mean from 0 to 10^12.
  explicit Poisson(double mean)
      : mean_(mean),
        chance_of_none_(portable::exp(-mean)),
        b_(0.931 + 2.53 * std::sqrt(mean)),
        a_(-0.059 + 0.02483 * b_) {}

  /// One value.
  template <class Bytes>
  std::int64_t operator()(Bytes& bytes) const {
    while (mean_ < 10) {
      double rest = portable::unit(bytes.next()), chance = chance_of_none_;
      for (std::int64_t k = 0; chance > 0; chance *= mean_ / static_cast<double>(++k)) {
        if (rest < chance) return k;
        rest -= chance;
      }
    }
    while (true) {
      const double u = portable::unit(bytes.next()) - 0.5;
      const double v = portable::positive_unit(bytes.next());
      const double margin = 0.5 - std::abs(u);
      const double k = std::floor((2 * a_ / margin + b_) * u + mean_ + 0.43);
      if (k < 0 || (margin < 0.013 && v > margin)) continue;
      if ((margin >= 0.07 && v <= 0.9277 - 3.6224 / (b_ - 2)) ||
          portable::log(v * (1.1239 + 1.1328 / (b_ - 3.4)) / (a_ / (margin * margin) + b_)) <=
              log_chance(k)) {
        return static_cast<std::int64_t>(k);
      }
    }
  }

private:
  /// By Stirling's formula, so that the large terms cancel before they are rounded.
  double log_chance(double k) const {
    const double x = k + 1;
    constexpr double log_of_root_two_pi = 0.9189385332046728;
    return k * portable::log(mean_ / x) + (x - mean_) - portable::log(x) / 2 - log_of_root_two_pi -
           portable::stirling_error(k);
  }

  double mean_;
  double chance_of_none_;
  double b_;
  double a_;
};

}  // namespace ndx::sdk
