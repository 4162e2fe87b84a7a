// Random picks, orders and rotations.
#include <algorithm>
#include <cmath>

#include "array/axes_last.hpp"
#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/indexing.hpp"
#include "ndx/random.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/random/drawing.hpp"

namespace ndx {
namespace {

void require_weights_of(std::string_view operation, const NDArray& p, Index n) {
  if (p.shape() != Shape{n}) {
    fail<ShapeError>(operation, "p has shape ", p.shape(), "; give one weight for each of the ", n,
                     " items");
  }
  if (is_complex(p.dtype())) fail<DTypeError>(operation, "p is ", p.dtype(), "; give real weights");
}

/// The greatest of the weights. As fractions of it, at least `needed` must be above 0.
double greatest_weight(std::string_view operation, const NDArray& weights, Index needed) {
  if (weights.size() == 0) return 0;
  const auto least = min(weights).item<double>();
  const auto greatest = max(weights).item<double>();
  if (!(least >= 0) || std::isinf(greatest)) {
    fail<ValueError>(operation, "p holds ", least >= 0 ? greatest : least,
                     "; weights must be finite and at least 0");
  }
  if (greatest > 0 && (needed <= 1 || least / greatest > 0)) return greatest;
  const Index positive = greatest > 0 ? count_nonzero(weights / greatest).item<Index>() : 0;
  if (positive < needed) {
    fail<ValueError>(operation, "p has ", positive, " weights above 0; it needs at least ", needed);
  }
  return greatest;
}

abi::Random distinct_below(Index n) {
  return {.law = Law::distinct, .count = static_cast<std::uint64_t>(n)};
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
  return {with_axes_last(array, AxisSet("shuffle", target.kept, array.rank())),
          array.tensors_along_dimension(target.kept)};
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
    require_weights_of("choice", *options.p, n);
    const NDArray weights = as_dtype(*options.p, DType::float64);
    const abi::Random law{.law = options.replace ? Law::weighted : Law::weighted_distinct,
                          .scale = greatest_weight("choice", weights, needed)};
    draw("choice", next_key(), law, picks, {&weights});
  } else if (options.replace) {
    fill_integers(picks, 0, std::max<Index>(n, 1));
  } else {
    draw("choice", next_key(), distinct_below(n), picks);
  }
  return picks;
}

NDArray Random::choice(const NDArray& items, const Shape& shape, const ChoiceOptions& options) {
  const Index n = first_axis_size("choice", items);
  checked_count("choice", joined(shape, slice_shape(items)), items.dtype());
  const Beside beside(items);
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
  const Beside beside(array);
  return take(array, permutation(first_axis_size("permutation", array)), 0);
}

void Random::fill_permutation(Destination out) {
  require_whole_numbers("permutation", out, 0, std::max<Index>(out->size() - 1, 0));
  draw("permutation", next_key(), distinct_below(out->size()), out);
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
  std::optional<Beside> beside;
  if (!views.empty()) beside.emplace(views[0]);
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
  draw("orthogonal", next_key(), {.law = Law::orthogonal, .scale = gain}, out);
}

NDArray Random::orthogonal(const Shape& shape, double gain, DType dtype) {
  NDArray result = allocate("orthogonal", shape, dtype);
  fill_orthogonal(result, gain);
  return result;
}

}  // namespace ndx
