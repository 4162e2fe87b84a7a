#include "cpu/signal/plans.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>

#include "base/elements.hpp"

namespace ndx::cpu {
namespace {

/// Whole quarter turns are exact.
std::complex<long double> unit_root(Index k, Index n) {
  const Index quarters = (8 * k + n) / (2 * n);
  const long double angle = std::numbers::pi_v<long double> / 2 *
                            static_cast<long double>(4 * k - quarters * n) /
                            static_cast<long double>(n);
  std::complex<long double> root(std::cos(angle), -std::sin(angle));
  for (Index turn = 0; turn < quarters; ++turn) root = {root.imag(), -root.real()};
  return root;
}

/// The last stage has no twiddles, so it takes the most. A last factor may be too large for one.
std::vector<Index> radices_of(Index n) {
  int twos = std::countr_zero(static_cast<std::uint64_t>(n));
  n >>= twos;
  std::vector<Index> radices;
  const Index last = twos >= 3 && twos % 2 != 0 ? 8 : 1;
  for (twos -= last == 8 ? 3 : 0; twos > 0; twos -= 2) radices.push_back(twos > 1 ? 4 : 2);
  if (last == 8) radices.push_back(8);
  auto odd = radices.begin();
  for (Index prime = 3; n > 1; prime = prime < kernels::largest_radix ? prime + 2 : n) {
    for (; n % prime == 0; n /= prime) odd = radices.insert(odd, prime) + 1;
  }
  return radices;
}

}  // namespace

UnitRoots::UnitRoots(Index n)
    : n_(n), shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) / 2) {
  for (Index k = 0; k < Index{1} << shift_; ++k) fine_.push_back(unit_root(k, n));
  for (Index k = 0; k < n; k += Index{1} << shift_) coarse_.push_back(unit_root(k, n));
}

std::complex<long double> UnitRoots::operator()(Index k) const {
  if (k >= n_) k %= n_;
  if (4 * k == n_ || 2 * k == n_ || 4 * k == 3 * n_) return unit_root(k, n_);
  const auto a = fine_[k & ((Index{1} << shift_) - 1)], b = coarse_[k >> shift_];
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

void RealTable::set(Index i, long double value) {
  if (real_ == DType::float64) {
    words_[i] = static_cast<double>(value);
  } else {
    const auto single = static_cast<float>(value);
    std::memcpy(const_cast<void*>(at(i)), &single, sizeof single);
  }
}

double cost_of_stages(Index n) {
  double cost = 0;
  for (const Index radix : radices_of(n)) {
    if (radix > kernels::largest_radix) return infinity;
    cost += radix % 2 == 0 ? std::countr_zero(static_cast<unsigned>(radix))
                           : 1 + 0.4 * static_cast<double>(radix);
  }
  return cost;
}

StagePlan::StagePlan(DType real, Index n) : table(real, 0) {
  const std::vector<Index> radices = radices_of(n);
  Index size = n;  // the stages' twiddles are one fewer
  for (const Index radix : radices) size += radix;
  table = RealTable(real, 2 * size);
  const UnitRoots root(n);
  Index next = 0, span = n;
  for (const Index radix : radices) {
    const Index step = n / span;
    span /= radix;
    stages.push_back({radix, span, table.at(2 * (next + radix)), table.at(2 * next)});
    for (Index j = 0; j < radix; ++j) table.set_pair(next++, root(j * (n / radix)));
    for (Index i = 0; i < span; ++i) {
      for (Index j = 1; j < radix; ++j) table.set_pair(next++, root(i * j * step));
    }
  }
}

HalfTurns::HalfTurns(DType real, Index n) : table(real, 2 * (n / 4 + 1)) {
  const UnitRoots root(n);
  for (Index k = 0; k <= n / 4; ++k) {
    const auto turn = root(k);
    table.set_pair(k, {turn.imag(), -turn.real()});
  }
}

std::shared_ptr<const void> kept_plan(DType real, Index n,
                                      std::shared_ptr<const void> (*make)(DType, Index)) {
  struct Kept {
    DType real;
    Index n;
    decltype(make) kind;
    std::shared_ptr<const void> plan;
  };
  // The latest is first. No lock is needed, and so none can be left held by a fork.
  thread_local std::vector<Kept> kept;
  const auto found = std::ranges::find_if(kept, [&](const Kept& each) {
    return each.n == n && each.real == real && each.kind == make;
  });
  if (found != kept.end()) {
    std::rotate(kept.begin(), found, found + 1);
    return kept.front().plan;
  }
  std::shared_ptr<const void> plan = make(real, n);
  kept.insert(kept.begin(), {real, n, make, plan});
  constexpr Index most_plans = 64, most_points = 1 << 23;
  Index points = 0, count = 0;
  std::erase_if(kept, [&](const Kept& each) {
    return (points += each.n, ++count > most_plans) || (count > 4 && points > most_points);
  });
  return plan;
}

}  // namespace ndx::cpu
