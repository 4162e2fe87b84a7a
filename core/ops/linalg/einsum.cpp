#include <algorithm>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/joining.hpp"
#include "ndx/products.hpp"
#include "ndx/reductions.hpp"
#include "ops/copying.hpp"
#include "ops/linalg/contract.hpp"
#include "ops/linalg/einsum_plan.hpp"
#include "ops/repeats.hpp"

namespace ndx {

using namespace dense;

namespace {

/// An array with a different label on each axis. Axes of size 1 are dropped, which broadcasts them.
struct Term {
  NDArray array;
  Labels labels;

  int axis_of(Label label) const {
    const auto found = std::find(labels.begin(), labels.end(), label);
    return found == labels.end() ? -1 : static_cast<int>(found - labels.begin());
  }
  /// Its labels from the longest stride to the shortest, in which order axes can merge.
  Labels in_memory_order() const {
    Labels sorted = labels;
    std::sort(sorted.begin(), sorted.end(), [&](Label a, Label b) {
      const int of_a = axis_of(a), of_b = axis_of(b);
      return std::pair(std::abs(array.strides()[of_a]), of_b) >
             std::pair(std::abs(array.strides()[of_b]), of_a);
    });
    return sorted;
  }
};

/// Promotion is not associative. As in NumPy, each integer meets a float first if there is one,
/// so int16, uint16 and float32 give float32.
DType common_dtype(const std::vector<NDArray>& operands) {
  DType dtype = DType::boolean;
  for (const NDArray& operand : operands) {
    if (is_inexact(operand.dtype())) dtype = operand.dtype();
  }
  for (const NDArray& operand : operands) dtype = promote_types(dtype, operand.dtype());
  return dtype;
}

/// A repeated label walks the diagonal.
Term term_of(const NDArray& array, const Labels& labels) {
  Term term;
  Shape shape;
  Shape strides;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (array.shape()[axis] == 1) continue;
    if (const int earlier = term.axis_of(labels[axis]); earlier >= 0) {
      strides[earlier] += array.strides()[axis];
    } else {
      term.labels.push_back(labels[axis]);
      shape.push_back(array.shape()[axis]);
      strides.push_back(array.strides()[axis]);
    }
  }
  term.array = make_view(array, shape, strides);
  return term;
}

/// Sums over the labels that are not needed, in the array's own dtype.
void keep_only(Term& term, const LabelSet& needed) {
  std::vector<int> summed;
  Labels kept;
  for (const Label label : term.labels) {
    if (needed[label]) {
      kept.push_back(label);
    } else {
      summed.push_back(term.axis_of(label));
    }
  }
  if (!summed.empty()) term = {as_dtype(sum(term.array, summed), term.array.dtype()), kept};
}

Term multiply_terms(const Term& a, const Term& b, const LabelSet& needed) {
  Roles of_a;
  Roles of_b;
  Term product;
  for (const Label label : (a.array.size() >= b.array.size() ? a : b).in_memory_order()) {
    if (a.axis_of(label) < 0 || b.axis_of(label) < 0) continue;
    (needed[label] ? of_a.batch : of_a.summed).push_back(a.axis_of(label));
    (needed[label] ? of_b.batch : of_b.summed).push_back(b.axis_of(label));
    if (needed[label]) product.labels.push_back(label);
  }
  const auto add_free = [&](const Term& term, const Term& other, Roles& roles) {
    for (const Label label : term.in_memory_order()) {
      if (other.axis_of(label) >= 0) continue;
      roles.free.push_back(term.axis_of(label));
      product.labels.push_back(label);
    }
  };
  add_free(a, b, of_a);
  add_free(b, a, of_b);
  product.array = contract("einsum", a.array, of_a, b.array, of_b);
  return product;
}

/// The labels of the output and of the terms, leaving out the one at `skipped`.
LabelSet needed_by(const Labels& output, const PooledVector<Term>& terms, std::size_t skipped) {
  LabelSet needed = set_of(output);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i != skipped) needed |= set_of(terms[i].labels);
  }
  return needed;
}

NDArray arranged(const Term& term, const Labels& output) {
  Shape shape;
  Shape strides;
  for (const Label label : output) {
    const int axis = term.axis_of(label);
    shape.push_back(axis < 0 ? 1 : term.array.shape()[axis]);
    strides.push_back(axis < 0 ? 1 : term.array.strides()[axis]);
  }
  return output == term.labels ? term.array : make_view(term.array, shape, strides);
}

using Steps = std::span<const Path::value_type>;

NDArray follow_path(PooledVector<Term>& terms, Steps, const Labels& output);

/// The same, for slices of `view` along its longest axis that are harmless to copy.
NDArray follow_in_slices(const PooledVector<Term>& terms, const Term& view, Steps path,
                         const Labels& output) {
  const Shape& shape = view.array.shape();
  const Index* longest = std::max_element(shape.begin(), shape.end());
  const Label cut = view.labels[longest - shape.begin()];
  const Index step = std::max<Index>(harmless_copy / (view.array.size() / *longest), 1);
  const auto kept = std::ranges::find(output, cut);
  const DType dtype = view.array.dtype();
  std::vector<NDArray> pieces;
  for (Index first = 0; first < *longest; first += step) {
    PooledVector<Term> slices = terms;
    for (Term& term : slices) {
      if (const int axis = term.axis_of(cut); axis >= 0)
        term.array = narrow(term.array, axis, first, std::min(step, *longest - first));
    }
    const NDArray piece = follow_path(slices, path, output);
    if (kept != output.end()) {
      pieces.push_back(piece);
    } else if (pieces.empty()) {
      pieces.push_back(
          as_dtype(piece, is_inexact(dtype) ? promote_types(dtype, DType::float64) : dtype));
    } else {
      pieces[0] = add(pieces[0], piece);
    }
  }
  return kept == output.end() ? as_dtype(pieces[0], dtype)
                              : concat(pieces, static_cast<int>(kept - output.begin()));
}

NDArray follow_path(PooledVector<Term>& terms, Steps path, const Labels& output) {
  for (; !path.empty(); path = path.subspan(1)) {
    const auto [left, right] = path.front();
    const Term a = std::exchange(terms[left], {});
    const Term b = std::exchange(terms[right], {});
    const LabelSet needed = needed_by(output, terms, terms.size());
    // A product on the way that keeps all the labels of a view would expand it.
    for (const Term* view : {&a, &b}) {
      if (path.size() == 1 || !would_expand(view->array) || (set_of(view->labels) & ~needed).any())
        continue;
      terms[left] = a;
      terms[right] = b;
      return follow_in_slices(terms, *view, path, output);
    }
    terms.push_back(multiply_terms(a, b, needed));
  }
  return arranged(terms.back(), output);
}

}  // namespace

NDArray einsum(std::string_view subscripts, const std::vector<NDArray>& operands) {
  const Subscripts parsed = parse_subscripts(subscripts, operands);
  const DType dtype = common_dtype(operands);
  const DType working = operands.size() > 1 ? working_dtype(dtype) : dtype;

  PooledVector<Term> terms;
  terms.reserve(2 * operands.size());
  for (const NDArray& operand : operands) {
    terms.push_back(term_of(operand, parsed.inputs[terms.size()]));
    terms.back().array = distinct_as(terms.back().array, working);
  }
  LabelSets labels;
  for (Term& term : terms) {
    keep_only(term, needed_by(parsed.output, terms, labels.size()));
    labels.push_back(set_of(term.labels));
  }
  const Path path = find_path(labels, set_of(parsed.output), parsed.sizes);
  return as_dtype(follow_path(terms, path, parsed.output), dtype);
}

NDArray einsum(std::string_view subscripts, Viewed operand) {
  NDArray result = einsum(subscripts, std::vector<NDArray>{*operand});
  if (operand.is_unnamed_copy() && may_overlap(result, operand))
    detail::Access::mark_stand_in(result);
  return result;
}

}  // namespace ndx
