// The kernels for select, searchsorted and histogram, on contiguous arrays.
#pragma once

#include "kernels/elements/totals.hpp"
#include "kernels/walk.hpp"

namespace ndx::cuda::kernels {

template <class T>
Exact<T> exactly(Stored<T> element) {
  return convert<Exact<T>>(convert<T>(element));
}

/// As std::midpoint.
inline double midpoint(double a, double b) {
  constexpr double low = 2 * std::numeric_limits<double>::min();
  constexpr double high = std::numeric_limits<double>::max() / 2;
  if (std::abs(a) <= high && std::abs(b) <= high) return (a + b) / 2;
  return (std::abs(a) < low ? a : a / 2) + (std::abs(b) < low ? b : b / 2);
}

inline double interpolated(double a, double b, double weight) {
  const double gap = b - a;
  if (weight == 0.5) return midpoint(a, b);
  if (!is_finite(gap)) return a * (1 - weight) + b * weight;
  return weight < 0.5 ? a + gap * weight : b - gap * (1 - weight);
}

/// As abi::Interpolation.
enum class Between : Int { linear, lower, higher, nearest, midpoint };

template <class In, class Out>
struct Quantiles {
  Out quantile(const Stored<In>* line, double fraction) const {
    const Int numbers = count_while(length, [&](Int k) { return !is_nan(exactly<In>(line[k])); });
    if (numbers == 0 || (numbers < length && skips_nan == 0))
      return convert<Out>(not_a_number<double>());
    const double exact = fraction * static_cast<double>(numbers - 1);
    const double below = between == Between::higher    ? std::ceil(exact)
                         : between == Between::nearest ? std::rint(exact)
                                                       : std::floor(exact);
    const Stored<In>* const at = line + static_cast<Int>(below);
    if (exact == below || (between != Between::linear && between != Between::midpoint))
      return convert<Out>(convert<In>(at[0]));
    return convert<Out>(convert<Working<Out>>(
        interpolated(convert<double>(convert<In>(at[0])), convert<double>(convert<In>(at[1])),
                     between == Between::linear ? exact - below : 0.5)));
  }

  void run() const {
    const Int i = thread_number();
    if (i < size) out[i] = quantile(sorted + i % lines * length, fractions[i / lines]);
  }

  const Stored<In>* sorted;
  const double* fractions;
  Stored<Out>* out;
  Int size;
  Int lines;
  Int length;
  Between between;
  Int skips_nan;
};

template <class Sorted, class Sought>
struct Search {
  void run() const {
    if (thread_number() >= size) return;
    const auto value = exactly<Sought>(values[thread_number()]);
    out[thread_number()] = count_while(length, [&](Int k) {
      const auto element = exactly<Sorted>(sorted[k * step]);
      return counts_equal != 0 ? !precedes(value, element) : precedes(element, value);
    });
  }

  const Stored<Sorted>* sorted;
  Int length;
  Int step;
  const Stored<Sought>* values;
  Int* out;
  Int size;
  Int counts_equal;
};

/// Up to this many bins, a block counts in its shared memory first.
inline constexpr int most_shared_bins = 8192;

/// A block takes `span` values. It adds to the counts or, if those are null, writes the bin of each
/// value. One that has none gets the number of bins. Without edges, a value is its own bin.
template <class In, class Edge>
struct FindBins {
  Int bin_of(Exact<In> value) const {
    if (edges == nullptr) {
      const auto whole = static_cast<Word>(convert<Int>(value));
      return whole < static_cast<Word>(bins) ? static_cast<Int>(whole) : bins;
    }
    const auto edge = [&](Int k) { return exactly<Edge>(edges[k]); };
    if (!op::less_equal(edge(0), value) || !op::less_equal(value, edge(bins))) return bins;
    return count_while(bins - 1, [&](Int k) { return op::less_equal(edge(k + 1), value); });
  }

  void run() const {
    NDX_SHARED uint32 own[most_shared_bins];
    const Int shared_bins = counts != nullptr && bins <= most_shared_bins ? bins : 0;
    for (int bin = thread_in_block(); bin < shared_bins; bin += block_size) own[bin] = 0;
    meet_block();
    const Int first = block_number() * span;
    NDX_ROLLED
    for (Int i = first + thread_in_block(); i < first + span && i < size; i += block_size) {
      const Int bin = bin_of(exactly<In>(values[i]));
      if (counts == nullptr) {
        found[i] = bin;
      } else if (bin < shared_bins) {
        add_atomically(own + bin, 1);
      } else if (bin < bins) {
        add_atomically(counts + bin, 1);
      }
    }
    meet_block();
    for (int bin = thread_in_block(); bin < shared_bins; bin += block_size) {
      if (own[bin] != 0) add_atomically(counts + bin, own[bin]);
    }
  }

  const Stored<In>* values;
  Int size;
  Int span;
  const Stored<Edge>* edges;
  Int bins;
  Int* counts;
  Int* found;
};

/// The values' bins are sorted, and `order` says whose each is. A bin has 2^`lane_bits` threads.
/// Atomic additions would come in another order at each run.
template <class Weight>
struct WeighBins {
  void run() const {
    const int bits = static_cast<int>(lane_bits), lane = thread_in_block() & ((1 << bits) - 1);
    const Int bin = thread_number() >> bits;
    Tally<false> sum;
    Int k = lane + count_while(size, [&](Int i) { return sorted_bins[i] < bin; });
    NDX_ROLLED
    for (; bin < bins && k < size && sorted_bins[k] == bin; k += 1 << bits)
      sum.add(convert<double>(convert<Weight>(weights[order[k]])));
    sum = merged_among_threads(sum, 0, bits);
    if (bin < bins && lane == 0) sums[bin] = sum.value();
  }

  const Int* sorted_bins;
  const Int* order;
  const Stored<Weight>* weights;
  Int size;
  double* sums;
  Int bins;
  Int lane_bits;
};

}  // namespace ndx::cuda::kernels
