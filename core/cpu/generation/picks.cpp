// The laws that pick among items.
#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "array/access.hpp"
#include "cpu/generation/laws.hpp"
#include "ndx/sdk/portable_math.hpp"

namespace ndx::cpu {
namespace {

double weight_at(const abi::Random& random, const double* weights, Index i) {
  return weights[i] > 0 ? weights[i] / random.scale : 0;
}

}  // namespace

/// The first steps of Fisher and Yates's shuffle of 0 to n - 1. A few picks from very many
/// keep only the places that changed.
void draw_distinct(const abi::Random& random, const NDArray& out) {
  RandomBytes bytes(random.key, 0);
  const auto n = static_cast<Index>(random.count);
  Index* picks = elements_of<Index>(out);
  const Index count = out.size();
  const auto partner = [&](Index i) { return i + static_cast<Index>(bytes.below(n - i)); };
  if (count < n / 64) {
    std::unordered_map<Index, Index> moved;
    const auto item = [&](Index i) -> Index& { return moved.try_emplace(i, i).first->second; };
    for (Index i = 0; i < count; ++i) picks[i] = std::exchange(item(partner(i)), Index{item(i)});
    return;
  }
  std::vector<Index> all_items(count < n ? n : 0);
  Index* items = count < n ? all_items.data() : picks;
  std::iota(items, items + n, 0);
  for (Index i = 0; i < count; ++i) std::swap(items[i], items[partner(i)]);
  if (count < n) std::copy_n(items, count, picks);
}

void draw_weighted(const abi::Random& random, const NDArray& weights, const NDArray& out) {
  const double* given = elements_of<double>(weights);
  std::vector<double> ends(weights.size());
  double sum = 0;
  for (Index i = 0; i < weights.size(); ++i) ends[i] = sum += weight_at(random, given, i);
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    std::generate_n(static_cast<Index*>(values), count, [&] {
      const double point = sdk::portable::positive_unit(bytes.next()) * ends.back();
      return std::lower_bound(ends.begin(), ends.end(), point) - ends.begin();
    });
  };
  draw_chunks(random, DType::int64, sample, out);
}

/// Each item waits for an exponential time at the rate of its weight, and the first to come win.
void draw_weighted_distinct(const abi::Random& random, const NDArray& weights, const NDArray& out) {
  RandomBytes bytes(random.key, 0);
  const double* given = elements_of<double>(weights);
  std::vector<std::pair<double, Index>> arrivals;
  for (Index i = 0; i < weights.size(); ++i) {
    const double wait = -sdk::portable::log(sdk::portable::positive_unit(bytes.next()));
    const double weight = weight_at(random, given, i);
    if (weight > 0) arrivals.emplace_back(wait / weight, i);
  }
  std::partial_sort(arrivals.begin(), arrivals.begin() + out.size(), arrivals.end());
  Index* picks = elements_of<Index>(out);
  for (Index i = 0; i < out.size(); ++i) picks[i] = arrivals[i].second;
}

}  // namespace ndx::cpu
