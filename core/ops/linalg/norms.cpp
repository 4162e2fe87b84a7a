// Norms and condition numbers.
#include <cmath>
#include <limits>

#include "array/residence.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/logic.hpp"
#include "ndx/math.hpp"
#include "ndx/reductions.hpp"
#include "ops/elementwise/formula.hpp"
#include "ops/linalg/problem.hpp"
#include "ops/linalg/rank_review.hpp"
#include "ops/own_gradient.hpp"
#include "ops/reduce/reduced_axes.hpp"
#include "ops/repeats.hpp"

namespace ndx {

using namespace dense;
using linalg::NormOrder;

namespace {

constexpr ReduceOptions keep{.keepdims = true};

/// An array of floats and the axes to reduce, which every result keeps with size 1.
struct NormAxes {
  NormAxes(std::string_view name, const NDArray& array, const Axes& given)
      : operation(name),
        x(distinct_as(array, factor_dtype(array.dtype()))),
        dtype(is_half(array.dtype()) ? array.dtype() : real_dtype(x.dtype())),
        kept_shape(array.shape()) {
    for (const Index axis : resolve_axes(name, given, x.rank())) {
      axes.push_back(static_cast<int>(axis));
      kept_shape[axis] = 1;
    }
    const AxisSet reduced(name, given, x.rank());
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (!reduced.contains(axis)) others.push_back(axis);
    }
  }

  /// The other axes first, and then these.
  NDArray ending_in(const std::vector<int>& last) const {
    std::vector<int> order = others;
    order.insert(order.end(), last.begin(), last.end());
    return x.permute(order);
  }
  NDArray finish(const NDArray& values, ReduceOptions options) const {
    Shape shape;
    for (const int axis : others) shape.push_back(kept_shape[axis]);
    return as_dtype(values, dtype).reshape(options.keepdims ? kept_shape : shape);
  }
  /// Reduces the magnitudes, which are stored only if they are too few to repay a formula.
  NDArray reduce_sizes(Reduction kind, const Axes& over) const {
    const ReducedAxes reduced(operation, x.shape(), over);
    if (x.size() < 4096) return reduced.reduce(kind, abs(x), real_dtype(x.dtype()));
    Formula sizes(operation);
    sizes.apply(Operation::abs, {sizes.read(x)});
    return reduced.reduce(kind, sizes, sizes.result());
  }
  NDArray extreme_size(bool largest) const {
    return x.size() > 0 ? reduce_sizes(largest ? Reduction::max : Reduction::min, axes)
                        : extreme(abs(x), axes, largest);
  }
  /// The largest or smallest of non-negative values. The largest of none is 0.
  NDArray extreme(const NDArray& values, const Axes& over, bool largest) const {
    if (values.size() > 0) return largest ? max(values, over, keep) : min(values, over, keep);
    NDArray nothing = sum(values, over, keep);
    if (largest || nothing.size() == 0) return nothing;
    fail<ValueError>(operation, "shape ", x.shape(), " has no smallest value to give as its norm",
                     "; use a positive order");
  }

  std::string_view operation;
  NDArray x;
  DType dtype;
  Shape kept_shape;
  std::vector<int> axes, others;
};

/// Divides by the magnitude that dominates the sum, so that no power overflows.
NDArray scaled_norm(const NormAxes& r, double order) {
  const NDArray dominant = r.extreme_size(order > 0);
  const NDArray unit = where(isfinite(dominant) & (dominant > 0), dominant, 1);
  Formula terms(r.operation);
  const Formula::Term size = terms.apply(Operation::abs, {terms.read(r.x)});
  terms.apply(Operation::power,
              {terms.apply(Operation::divide, {size, terms.read(unit)}), Scalar(order)});
  const ReducedAxes axes(r.operation, r.x.shape(), r.axes);
  return unit * power(axes.reduce(Reduction::sum, terms, terms.result()), 1 / order);
}

/// The steps of scaled_norm have no finite gradient where an element is 0.
NDArray followed_norm(NormAxes r, double order) {
  const NDArray x = std::exchange(r.x, unfollowed_copy(r.x));
  return with_gradient(r.operation, scaled_norm(r, order), {x}, [order](const Pull& pull) {
    const NDArray &elements = pull.inputs[0], is_zero = (elements == 0) | (pull.result == 0);
    const NDArray shares = where(is_zero, 1, abs(elements)) / where(is_zero, 1, pull.result);
    return std::vector{
        where(is_zero, 0, pull.gradient * sign(elements) * power(shares, order - 1))};
  });
}

NDArray euclidean_norm(const NormAxes& r) {
  // A half type is rounded only once.
  const DType dtype = is_half(r.dtype) ? DType::float64 : r.dtype;
  return ReducedAxes(r.operation, r.x.shape(), r.axes).reduce(Reduction::norm, r.x, dtype);
}

NDArray vector_norm_of(const NormAxes& r, double order) {
  if (std::isnan(order)) fail<ValueError>(r.operation, "the order is nan; give a number");
  if (order == 2) return euclidean_norm(r);
  if (order == 0) return count_nonzero(r.x, r.axes, keep);
  if (order == 1) return r.reduce_sizes(Reduction::sum, r.axes);
  if (std::isinf(order)) return r.extreme_size(order > 0);
  if (order < 0 && r.x.size() == 0) {
    const Beside beside(r.x);
    return full(r.kept_shape, infinity);
  }
  return is_followed(r.operation, r.x) ? followed_norm(r, order) : scaled_norm(r, order);
}

bool is_spectral(NormOrder order) {
  return order.kind == NormOrder::Kind::nuclear ||
         (order.kind == NormOrder::Kind::number && std::abs(order.number) == 2);
}

NDArray matrix_norm_of(const NormAxes& r, NormOrder order) {
  if (is_spectral(order)) {
    const Problem p(r.operation, r.ending_in(r.axes), Problem::Kind::any);
    const NDArray s = singular_values(p);
    return order.kind == NormOrder::Kind::nuclear ? sum(s, -1) : r.extreme(s, -1, order.number > 0);
  }
  if (order.kind != NormOrder::Kind::number) return euclidean_norm(r);
  const bool by_columns = std::abs(order.number) == 1;
  if (!by_columns && !std::isinf(order.number)) {
    fail<ValueError>(r.operation, "a matrix has no norm of order ", order.number,
                     "; use 1, 2, infinity, their negatives, \"fro\" or \"nuc\"");
  }
  const NDArray sums = r.reduce_sizes(Reduction::sum, r.axes[by_columns ? 0 : 1]);
  return r.extreme(sums, r.axes[by_columns ? 1 : 0], order.number > 0);
}

NDArray last_two_norm(std::string_view operation, const NDArray& a, NormOrder order,
                      ReduceOptions options = {}) {
  if (a.rank() < 2) {
    fail<ShapeError>(operation, "a has shape ", a.shape(), "; give a matrix or a batch of them");
  }
  const NormAxes r(operation, a, {-2, -1});
  return r.finish(matrix_norm_of(r, order), options);
}

}  // namespace

NormOrder::NormOrder(const char* name) {
  const std::string_view word = name != nullptr ? name : "";
  if (word != "fro" && word != "nuc") {
    fail<ValueError>("norm", "there is no order \"", word, "\"; use \"fro\", \"nuc\" or a number");
  }
  kind = word == "fro" ? Kind::frobenius : Kind::nuclear;
}

NDArray linalg::norm(const NDArray& a, NormOrder order, const Axes& axes, ReduceOptions options) {
  const NormAxes r("norm", a, axes);
  if (order.kind == NormOrder::Kind::standard) return r.finish(euclidean_norm(r), options);
  if (r.axes.size() == 2) return r.finish(matrix_norm_of(r, order), options);
  if (r.axes.size() != 1) {
    fail<ValueError>("norm", "an order needs one axis or two, not ", r.axes.size(), " of shape ",
                     a.shape(), "; name them, or use vector_norm");
  }
  if (order.kind != NormOrder::Kind::number) {
    fail<ValueError>("norm", "\"fro\" and \"nuc\" need two axes, not one of shape ", a.shape(),
                     "; give a number as the order");
  }
  return r.finish(vector_norm_of(r, order.number), options);
}

NDArray linalg::vector_norm(const NDArray& a, const Axes& axes, double order,
                            ReduceOptions options) {
  const NormAxes r("vector_norm", a, axes);
  return r.finish(vector_norm_of(r, order), options);
}

NDArray linalg::matrix_norm(const NDArray& a, NormOrder order, ReduceOptions options) {
  return last_two_norm("matrix_norm", a, order, options);
}

NDArray linalg::cond(const NDArray& a, NormOrder order) {
  const bool is_ratio = order.kind == NormOrder::Kind::standard ||
                        (order.kind == NormOrder::Kind::number && is_spectral(order));
  Problem p("cond", a, is_ratio ? Problem::Kind::any : Problem::Kind::square);
  if (p.k == 0) {
    fail<LinAlgError>("cond", "shape ", a.shape(), " is empty; give at least one row and column");
  }
  // The scale cancels, and without it neither the norms nor the inverse can overflow by it.
  const NDArray sizes = as_constant(p.operation, max(abs(p.a), {-2, -1}, keep));
  if (sizes.size() > 0 &&
      !(min(sizes).item<double>() >= 0x1p-29 && max(sizes).item<double>() < 0x1p30))
    p.a = as_dtype(p.a / binary_units(sizes), p.dtype);
  NDArray result;
  if (is_ratio || is_spectral(order)) {
    const NDArray s = singular_values(p);
    const NDArray largest = s(ellipsis, 0);
    const NDArray smallest = s(ellipsis, -1);
    result = !is_ratio          ? sum(s, -1) * sum(1 / s, -1)
             : order.number > 0 ? largest / smallest
                                : smallest / largest;
  } else {
    const NDArray of_matrix = last_two_norm("cond", p.a, order);
    result = of_matrix * last_two_norm("cond", inverse(p, {.singular_gives_nan = true}), order);
  }
  return where(isnan(result), infinity, result);
}

}  // namespace ndx
