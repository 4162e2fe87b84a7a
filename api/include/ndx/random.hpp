/// \file
/// Random numbers. One seed gives the same values in every release, for any number of threads,
/// layout, backend and instruction set; see docs/reference/random.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

namespace detail {
struct DrawKey;
}

/// Options of Random::choice.
struct ChoiceOptions {
  bool replace = true;              ///< Whether an item may be picked again.
  std::optional<NDArray> p = none;  ///< A weight for each item; they need not add up to 1.
};

/// An array whose tensors along the `kept` axes are to be shuffled.
struct ShuffleTarget {
  NDArray array;  ///< Changed in place.
  Axes kept;      ///< The axes that move as a whole.
};

/// A counter-based generator: a value made of a seed, a stream and a count of calls. Threads may
/// share one, and a call that throws does not count.
///
/// Each distribution gives a new array, or fills any writable view in the C order of its indices.
/// The continuous ones need a floating or complex dtype, whose parts they draw separately.
class NDX_API Random {
public:
  /// Generators that differ in seed or in stream are independent.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : seed_(seed), stream_(stream) {}

  /// Starts again as `Random(seed, stream)`.
  void seed(std::uint64_t seed, std::uint64_t stream = 0);
  /// A new generator, independent of this one and of all others spawned. It counts as a call.
  Random spawn();
  /// The seed and the stream from which it started.
  /// \{
  std::uint64_t initial_seed() const;
  std::uint64_t stream() const;
  /// \}
  /// The number of calls so far. With the seed and the stream, it is the whole state.
  std::uint64_t position() const;
  /// Goes on as if that many calls had been made.
  void set_position(std::uint64_t calls);

  /// Evenly from `low` up to but without `high`, even after rounding to the dtype.
  NDArray uniform(const Shape&, double low = 0, double high = 1, DType = DType::float64);
  void fill_uniform(Destination out, double low = 0, double high = 1);
  /// The normal distribution.
  NDArray normal(const Shape&, double mean = 0, double stddev = 1, DType = DType::float64);
  void fill_normal(Destination out, double mean = 0, double stddev = 1);
  /// As normal(), but a value more than two deviations from the mean is drawn again.
  NDArray truncated_normal(const Shape&, double mean = 0, double stddev = 1,
                           DType = DType::float64);
  void fill_truncated_normal(Destination out, double mean = 0, double stddev = 1);
  /// The exponential of normal() with these parameters.
  NDArray lognormal(const Shape&, double mean = 0, double stddev = 1, DType = DType::float64);
  void fill_lognormal(Destination out, double mean = 0, double stddev = 1);
  /// The gamma distribution of shape `k`, whose mean is `k * scale`.
  NDArray gamma(const Shape&, double k, double scale = 1, DType = DType::float64);
  /// The exponential distribution with that mean.
  NDArray exponential(const Shape&, double scale = 1, DType = DType::float64);
  /// The beta distribution, whose mean is `a / (a + b)`.
  NDArray beta(const Shape&, double a, double b, DType = DType::float64);
  /// The chi-squared and Student's distributions, with `df` degrees of freedom.
  /// \{
  NDArray chisquare(const Shape&, double df, DType = DType::float64);
  NDArray standard_t(const Shape&, double df, DType = DType::float64);
  /// \}
  /// Vectors along a further axis. The covariance may be singular. The last bits depend on the
  /// backend.
  NDArray multivariate_normal(const Shape&, const NDArray& mean, const NDArray& covariance);

  /// The Poisson distribution, for a mean of at most 10^12.
  NDArray poisson(const Shape&, double mean, DType = DType::int64);
  /// 1 with probability `p`, and otherwise 0, in any dtype.
  NDArray bernoulli(const Shape&, double p = 0.5, DType = DType::boolean);
  void fill_bernoulli(Destination out, double p = 0.5);
  /// The successes in `trials` (at most 10^12) tries of probability `p`.
  NDArray binomial(const Shape&, Index trials, double p, DType = DType::int64);
  void fill_binomial(Destination out, Index trials, double p);
  /// Whole numbers, evenly from `low` up to but without `high`. The dtype must hold them all
  /// exactly, here and in binomial(), and does not change the values.
  NDArray integers(const Shape&, Index low, Index high, DType = DType::int64);
  void fill_integers(Destination out, Index low, Index high);
  /// Evenly over every value of an integer dtype.
  NDArray bits(const Shape&, DType = DType::uint32);
  void fill_bits(Destination out);

  /// Picks from 0 to n - 1, as int64.
  NDArray choice(Index n, const Shape&, const ChoiceOptions& = {});
  /// Picks slices along the first axis of `items`, which the shape replaces.
  NDArray choice(const NDArray& items, const Shape&, const ChoiceOptions& = {});
  /// The same into `out`, whose last axes are those of a slice.
  void fill_choice(Destination out, const NDArray& items, const ChoiceOptions& = {});

  /// 0 to n - 1 in random order, as int64.
  NDArray permutation(Index n);
  /// A copy with the slices along the first axis in random order.
  NDArray permutation(const NDArray&);
  /// Writes 0 to size() - 1 in random order.
  void fill_permutation(Destination out);

  /// Shuffles the slices along the first axis, in place.
  void shuffle(Destination);
  /// Shuffles the tensors along the `kept` axes in place, with one permutation for all the arrays,
  /// which must have equally many.
  void shuffle(Destinations, const Axes& kept);
  /// The same with axes of its own for each array: `shuffle({{images, {1, 2}}, {labels, {}}})`.
  /// \{
  void shuffle(std::initializer_list<ShuffleTarget>);
  void shuffle(const std::vector<ShuffleTarget>&);
  /// \}

  /// A real matrix whose rows or columns, whichever are fewer, are orthonormal, drawn evenly from
  /// all such and multiplied by `gain`. Axes after the first count as one.
  NDArray orthogonal(const Shape&, double gain = 1, DType = DType::float64);
  void fill_orthogonal(Destination out, double gain = 1);

private:
  detail::DrawKey next_key();

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t calls_ = 0;
};

/// The process's generator. It differs from run to run, and in each forked child, until
/// `default_random().seed(n)` is called.
NDX_API Random& default_random();
/// `default_random().uniform(shape, 0, 1, dtype)`.
NDX_API NDArray rand(const Shape&, DType = DType::float64);
/// `default_random().normal(shape, 0, 1, dtype)`.
NDX_API NDArray randn(const Shape&, DType = DType::float64);

}  // namespace ndx
