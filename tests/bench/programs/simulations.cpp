// Physics and finance.
#include "program.hpp"

namespace programs {
namespace {

Arrays n_body(const NDArray& start, const NDArray& start_velocity, const NDArray& mass,
              Index steps) {
  NDArray position = start.copy();
  NDArray velocity = start_velocity.copy();
  for (Index step = 0; step < steps; ++step) {
    const NDArray apart = position(new_axis) - position(all, new_axis);
    const NDArray pull = mass * power(sum(apart * apart, 2) + 0.01, -1.5);
    velocity += 0.001 * sum(apart * pull(ellipsis, new_axis), 1);
    position += 0.001 * velocity;
  }
  return {position, velocity};
}

NDArray mandelbrot(const NDArray& x, const NDArray& y, Index steps) {
  const NDArray c = x + y(all, new_axis) * std::complex<double>(0, 1);
  const NDArray z = zeros_like(c);
  NDArray counts = zeros(c.shape(), DType::int64);
  for (Index step = 0; step < steps; ++step) {
    const NDArray inside = abs(z) < 2;
    counts[inside] = step;
    z[inside] = power(z[inside], 2) + c[inside];
  }
  return counts;
}

Arrays monte_carlo_option(const NDArray& shocks) {
  const NDArray prices = 100 * exp(cumsum(0.0003 + 0.02 * shocks, 1));
  NDArray payoff = maximum(mean(prices, 1) - 100, 0);
  payoff = where(max(prices, 1) < 140, payoff, 0) * 0.95;
  return {mean(payoff), stddev(payoff)};
}

NDArray normal_cdf(const NDArray& x) {
  const NDArray k = 1 / (1 + 0.2316419 * abs(x));
  const NDArray series =
      k *
      (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const NDArray beyond = 0.3989422804 * exp(-0.5 * x * x) * series;
  return where(x > 0, 1 - beyond, beyond);
}

Arrays black_scholes(const NDArray& price, const NDArray& strike, const NDArray& years) {
  const NDArray spread = 0.3 * sqrt(years);
  const NDArray d1 = (log(price / strike) + 0.065 * years) / spread;
  const NDArray discounted = strike * exp(-0.02 * years);
  const NDArray call = price * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
  return {call, call - price + discounted};
}

NDArray pendulum_rates(const NDArray& state) {
  return stack({state(1), -sin(state(0)) - 0.1 * state(1)});
}

NDArray runge_kutta(const NDArray& start, Index steps) {
  NDArray state = start;
  for (Index step = 0; step < steps; ++step) {
    const NDArray k1 = pendulum_rates(state);
    const NDArray k2 = pendulum_rates(state + 0.005 * k1);
    const NDArray k3 = pendulum_rates(state + 0.005 * k2);
    const NDArray k4 = pendulum_rates(state + 0.01 * k3);
    state = state + 0.01 / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
  }
  return state;
}

NDArray great_circles(const NDArray& lat1, const NDArray& lon1, const NDArray& lat2,
                      const NDArray& lon2) {
  const NDArray a =
      power(sin((lat2 - lat1) / 2), 2) + cos(lat1) * cos(lat2) * power(sin((lon2 - lon1) / 2), 2);
  return 12742 * arctan2(sqrt(a), sqrt(1 - a));
}

}  // namespace

Programs simulations() {
  return {NDX_PROGRAM(n_body),        NDX_PROGRAM(mandelbrot),  NDX_PROGRAM(monte_carlo_option),
          NDX_PROGRAM(black_scholes), NDX_PROGRAM(runge_kutta), NDX_PROGRAM(great_circles)};
}

}  // namespace programs
