// Random picks, orders and rotations.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "array/access.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/portable_math.hpp"
#include "ndx/indexing.hpp"
#include "ndx/random.hpp"
#include "ops/copying.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

namespace portable = kernels::portable;
using kernels::RandomBytes;

/// The first `count` steps of Fisher and Yates's shuffle of 0 to n - 1. A few picks from very many
/// keep only the places that changed.
void pick_distinct(RandomBytes bytes, Index n, Index* picks, Index count) {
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

/// The weights as fractions of the greatest, of which at least `needed` are above 0.
std::vector<double> checked_weights(std::string_view operation, const NDArray& p, Index n,
                                    Index needed) {
  if (p.shape() != Shape{n}) {
    fail<ShapeError>(operation, "p has shape ", p.shape(), "; give one weight for each of the ", n,
                     " items");
  }
  if (is_complex(p.dtype())) fail<DTypeError>(operation, "p is ", p.dtype(), "; give real weights");
  std::vector<double> weights = p.to_vector<double>();
  double greatest = 0;
  for (const double weight : weights) {
    if (!(weight >= 0) || std::isinf(weight)) {
      fail<ValueError>(operation, "p holds ", weight, "; weights must be finite and at least 0");
    }
    greatest = std::max(greatest, weight);
  }
  Index positive = 0;
  for (double& weight : weights) {
    if (weight > 0) weight /= greatest;
    if (weight > 0) ++positive;
  }
  if (positive < needed) {
    fail<ValueError>(operation, "p has ", positive, " weights above 0; it needs at least ", needed);
  }
  return weights;
}

void pick_weighted(const kernels::DrawKey& key, std::vector<double> ends, const NDArray& picks) {
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const auto sample = [&](RandomBytes& bytes, void* values, Index count) {
    std::generate_n(static_cast<Index*>(values), count, [&] {
      const double point = portable::positive_unit(bytes.next()) * ends.back();
      return std::lower_bound(ends.begin(), ends.end(), point) - ends.begin();
    });
  };
  draw(key, DType::int64, sample, picks);
}

/// Each item waits for an exponential time at the rate of its weight, and the first to come win.
void pick_weighted_distinct(RandomBytes bytes, const std::vector<double>& weights, Index* picks,
                            Index count) {
  std::vector<std::pair<double, Index>> arrivals;
  for (Index i = 0; i < std::ssize(weights); ++i) {
    const double wait = -portable::log(portable::positive_unit(bytes.next()));
    if (weights[i] > 0) arrivals.emplace_back(wait / weights[i], i);
  }
  std::partial_sort(arrivals.begin(), arrivals.begin() + count, arrivals.end());
  for (Index i = 0; i < count; ++i) picks[i] = arrivals[i].second;
}

Index first_axis_size(std::string_view operation, const NDArray& array) {
  if (array.rank() == 0) {
    fail<ShapeError>(operation, "shape () has no first axis; give an array of rank 1 or more");
  }
  return array.shape()[0];
}

Shape slice_shape(const NDArray& array) { return sub_shape(array.shape(), 1, array.rank()); }

/// A view with the kept axes last, and the number of tensors along them.
std::pair<NDArray, Index> tensors_first(const ShuffleTarget& target) {
  const NDArray& array = target.array;
  const AxisSet kept("shuffle", target.kept, array.rank());
  std::vector<int> axes(array.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return !kept.contains(axis); });
  return {array.permute(axes), array.tensors_along_dimension(target.kept)};
}

/// Turns each row of normal values, from its diagonal on, into the vector v of the reflection
/// I - v v' that takes them to the first axis. Returns the sign with which they arrive there.
std::vector<double> make_reflectors(double* rows, Index count, Index length) {
  std::vector<double> signs(count);
  for (Index j = 0; j < count; ++j) {
    double* v = rows + j * length;
    const double norm = std::sqrt(std::inner_product(v + j, v + length, v + j, 0.0));
    const double squared = norm * (norm + std::abs(v[j]));
    const double scale = squared > 0 ? 1 / std::sqrt(squared) : 0;
    signs[j] = v[j] < 0 ? 1 : -1;
    v[j] -= signs[j] * norm;
    for (Index i = j; i < length; ++i) v[i] *= scale;
  }
  return signs;
}

constexpr Index panel_width = 8;

/// Applies the reflectors before `end`, last first, to a panel of columns that lie side by side.
void reflect_panel(const double* reflectors, Index end, Index length, double* panel) {
  for (Index j = end; j-- > 0;) {
    const double* v = reflectors + j * length;
    double dots[panel_width] = {};
    for (Index i = j; i < length; ++i) {
#pragma omp simd
      for (Index k = 0; k < panel_width; ++k) dots[k] += v[i] * panel[i * panel_width + k];
    }
    for (Index i = j; i < length; ++i) {
#pragma omp simd
      for (Index k = 0; k < panel_width; ++k) panel[i * panel_width + k] -= v[i] * dots[k];
    }
  }
}

/// Orthonormal rows from normal ones, by Stewart's product of random reflections. It has the
/// distribution of the Q of a QR factorisation, whose bits would depend on the backend.
NDArray orthonormal_rows(const NDArray& normals, double gain) {
  const Index count = normals.shape()[0];
  const Index length = normals.shape()[1];
  double* reflectors = normals.data<double>();
  const std::vector<double> signs = make_reflectors(reflectors, count, length);
  NDArray result = allocate("orthogonal", normals.shape(), DType::float64);
  double* rows = result.data<double>();
  const int threads = threads_for(normals.size() * std::min<Index>(count, 1024));
  parallel_for(threads, threads, [&](Index first_share, Index end_share) {
    for (Index first = 0; first < count; first += panel_width) {
      // Later panels take longer, so they are dealt round.
      const Index share = first / panel_width % threads;
      if (share < first_share || share >= end_share) continue;
      const Index width = std::min(panel_width, count - first);
      std::vector<double> panel(length * panel_width);
      for (Index k = 0; k < width; ++k) panel[(first + k) * panel_width + k] = signs[first + k];
      reflect_panel(reflectors, first + width, length, panel.data());
      for (Index k = 0; k < width; ++k) {
        double* row = rows + (first + k) * length;
        for (Index i = 0; i < length; ++i) row[i] = gain * panel[i * panel_width + k];
      }
    }
  });
  return result;
}

}  // namespace

NDArray Random::choice(Index n, const Shape& shape, const ChoiceOptions& options) {
  NDArray picks = allocate("choice", shape, DType::int64);
  const Index needed = options.replace ? std::min<Index>(picks.size(), 1) : picks.size();
  if (n < needed) {
    fail<ValueError>("choice", "cannot pick ", picks.size(), " of ", n, " items",
                     options.replace ? "" : " without replacement", "; give at least ", needed);
  }
  if (options.p) {
    std::vector<double> weights = checked_weights("choice", *options.p, n, needed);
    if (options.replace) {
      pick_weighted(next_key(), std::move(weights), picks);
    } else {
      pick_weighted_distinct({next_key(), 0}, weights, picks.data<Index>(), picks.size());
    }
  } else if (options.replace) {
    fill_integers(picks, 0, std::max<Index>(n, 1));
  } else {
    pick_distinct({next_key(), 0}, n, picks.data<Index>(), picks.size());
  }
  return picks;
}

NDArray Random::choice(const NDArray& items, const Shape& shape, const ChoiceOptions& options) {
  const Index n = first_axis_size("choice", items);
  checked_count("choice", joined(shape, slice_shape(items)), items.dtype());
  return take(items, choice(n, shape, options), 0);
}

void Random::fill_choice(Destination out, const NDArray& items, const ChoiceOptions& options) {
  first_axis_size("choice", items);
  const Shape shape = sub_shape(out->shape(), 0, std::max(out->rank() - items.rank() + 1, 0));
  require_output("choice", out, joined(shape, slice_shape(items)), items.dtype());
  copy_into(choice(items, shape, options), out);
}

NDArray Random::permutation(Index n) {
  checked_count("permutation", {n}, DType::int64);
  return choice(n, {n}, {.replace = false});
}

NDArray Random::permutation(const NDArray& array) {
  return take(array, permutation(first_axis_size("permutation", array)), 0);
}

void Random::fill_permutation(Destination out) {
  require_whole_numbers("permutation", out, 0, std::max<Index>(out->size() - 1, 0));
  copy_into(permutation(out->size()).reshape(out->shape()), out);
}

void Random::shuffle(Destination array) {
  first_axis_size("shuffle", array);
  require_writable("shuffle", array);
  copy_into(permutation(*array), array);
}

void Random::shuffle(Destinations arrays, const Axes& kept) {
  std::vector<ShuffleTarget> targets;
  targets.reserve(arrays.list.size());
  for (Destination& array : arrays.list) {
    require_writable("shuffle", array);
    targets.push_back({*array, kept});
  }
  shuffle(targets);
}

void Random::shuffle(std::initializer_list<ShuffleTarget> targets) {
  for (const ShuffleTarget& target : targets) {
    Destination array = static_cast<const NDArray&&>(target.array);
    require_writable("shuffle", array);
  }
  shuffle(std::vector(targets));
}

void Random::shuffle(const std::vector<ShuffleTarget>& targets) {
  std::vector<NDArray> views;
  Index count = 0;
  for (const ShuffleTarget& target : targets) {
    Destination array = target.array;
    require_writable("shuffle", array);
    const auto [view, own_count] = tensors_first(target);
    if (!views.empty() && own_count != count) {
      fail<ShapeError>("shuffle", "shape ", targets[0].array.shape(), " has ", count,
                       " tensors along its kept axes and shape ", target.array.shape(), " has ",
                       own_count, "; the counts must agree");
    }
    count = own_count;
    views.push_back(view);
  }
  const NDArray order = permutation(count);
  if (count == 0) return;
  // All are read before any is written, since they may overlap.
  std::vector<NDArray> shuffled;
  shuffled.reserve(views.size());
  for (const NDArray& view : views) {
    shuffled.push_back(take(view.reshape({count, view.size() / count}), order, 0));
  }
  for (std::size_t k = 0; k < views.size(); ++k) {
    copy_into(shuffled[k].reshape(views[k].shape()), views[k]);
  }
}

void Random::fill_orthogonal(Destination out, double gain) {
  require_writable("orthogonal", out);
  if (out->rank() < 2) {
    fail<ShapeError>("orthogonal", "shape ", out->shape(), " is no matrix; give two axes or more");
  }
  if (!is_floating(out->dtype())) {
    fail<DTypeError>("orthogonal", "cannot draw ", out->dtype(), "; use a real floating dtype");
  }
  if (!std::isfinite(gain)) fail<ValueError>("orthogonal", "gain is ", gain, "; it must be finite");
  const Index rows = out->shape()[0];
  const Index columns = element_count(slice_shape(out));
  const NDArray q =
      orthonormal_rows(normal({std::min(rows, columns), std::max(rows, columns)}), gain);
  copy_into((rows > columns ? q.transpose() : q).reshape(out->shape()), out);
}

NDArray Random::orthogonal(const Shape& shape, double gain, DType dtype) {
  NDArray result = allocate("orthogonal", shape, dtype);
  fill_orthogonal(result, gain);
  return result;
}

}  // namespace ndx
