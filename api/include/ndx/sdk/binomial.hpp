/// \file
/// Binomial values from random bytes. Changing an operation here changes users' results.
#pragma once

#include <cmath>
#include <cstdint>

#include "ndx/sdk/portable_math.hpp"

namespace ndx::sdk {

/// For p <= 0.5. Small means invert the distribution function, and others use Hörmann's
/// transformed rejection with squeeze (BTRS).
class Binomial {
public:
  /// Of that many trials, each of chance p.
  Binomial(std::int64_t trials, double p)
      : n_(static_cast<double>(trials)), p_(p), odds_(p / (1 - p)) {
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
                 portable::stirling_error(mode_) + portable::stirling_error(n_ - mode_);
    }
  }

  /// One value. `bytes.next()` gives the next 64-bit word.
  template <class Bytes>
  std::int64_t operator()(Bytes& bytes) const {
    return static_cast<std::int64_t>(is_small() ? by_inversion(bytes) : by_rejection(bytes));
  }

private:
  bool is_small() const { return n_ * p_ < 10; }

  template <class Bytes>
  double by_inversion(Bytes& bytes) const {
    while (true) {
      double rest = portable::unit(bytes.next());
      double chance = chance_of_none_;
      for (std::int64_t successes = 0; chance > 0; ++successes) {
        const auto k = static_cast<double>(successes);
        if (rest < chance) return k;
        rest -= chance;
        chance *= odds_ * (n_ - k) / (k + 1);
      }
    }
  }

  template <class Bytes>
  double by_rejection(Bytes& bytes) const {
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
                                portable::stirling_error(k) - portable::stirling_error(n_ - k);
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

}  // namespace ndx::sdk
