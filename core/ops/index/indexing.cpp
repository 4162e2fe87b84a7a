// The public ways to index by arrays, each of which builds Picks.
#include "ndx/indexing.hpp"

#include "array/access.hpp"
#include "array/residence.hpp"
#include "base/message.hpp"
#include "base/shapes.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/selection.hpp"
#include "ops/copying.hpp"
#include "ops/index/picks.hpp"

namespace ndx {
namespace {

/// The view of a vector along one axis of a shape whose other sizes are 1.
NDArray along_axis(const NDArray& vector, int axis, int rank) {
  Shape shape = filled_shape(rank, 1);
  shape[axis] = vector.size();
  return vector.reshape_view(shape);
}

Picks picks_by_line(std::string_view operation, const NDArray& array, const NDArray& indices,
                    int axis) {
  axis = resolve_axis(operation, axis, array.rank());
  bool fits = indices.rank() == array.rank();
  for (int k = 0; fits && k < array.rank(); ++k) {
    const Index size = array.shape()[k];
    fits = k == axis || size == indices.shape()[k] || size == 1 || indices.shape()[k] == 1;
  }
  if (!fits) {
    fail<ShapeError>(operation, "indices of shape ", indices.shape(), " do not go with shape ",
                     array.shape(), "; give the same rank and, except along axis ", axis,
                     ", sizes that broadcast");
  }
  const Beside beside(array);
  Picks picks(operation, array);
  picks.indices.reserve(array.rank());
  picks.axes.reserve(array.rank());
  for (int k = 0; k < array.rank(); ++k) {
    picks.index_axes(k == axis ? indices : along_axis(arange(array.shape()[k]), k, array.rank()),
                     {k, 1, k, k != axis});
  }
  return picks;
}

/// One subscript or one array of a list of selectors.
struct Term {
  Subscript subscript;
  const NDArray* array;

  bool is_mask() const { return array != nullptr && array->dtype() == DType::boolean; }
  bool is(Subscript::Kind kind) const { return array == nullptr && subscript.kind == kind; }
  /// NumPy counts an integer as an index array when it decides where the indices' axes go.
  bool is_advanced() const { return array != nullptr || is(Subscript::Kind::index); }
  /// How many axes of the source it takes, an ellipsis counting as none.
  int axes() const {
    if (is_mask()) return array->rank();
    return is(Subscript::Kind::new_axis) || is(Subscript::Kind::ellipsis) ? 0 : 1;
  }
};

PooledVector<Term> terms_of(std::span<const Selector> selectors) {
  PooledVector<Term> terms;
  terms.reserve(selectors.size());
  for (const Selector& selector : selectors) {
    if (selector.subscript() != nullptr) terms.push_back({*selector.subscript(), nullptr});
    for (const NDArray& array : selector.arrays()) terms.push_back({all, &array});
  }
  return terms;
}

/// The view by the subscripts alone, in which a mask of rank 0 has a new axis to pick from.
NDArray basic_view(Viewed source, const PooledVector<Term>& terms) {
  PooledVector<Subscript> subscripts;
  subscripts.reserve(terms.size() + source->rank());
  for (const Term& term : terms) {
    if (term.array == nullptr) {
      subscripts.push_back(term.subscript);
    } else if (term.axes() == 0) {
      subscripts.emplace_back(new_axis);
    } else {
      subscripts.insert(subscripts.end(), term.axes(), all);
    }
  }
  return subscript_view(source, subscripts);
}

Picks picks_by_selectors(std::string_view operation, Viewed source,
                         std::span<const Selector> selectors) {
  const PooledVector<Term> terms = terms_of(selectors);
  Picks picks(operation, basic_view(source, terms));
  int left_over = source->rank();
  for (const Term& term : terms) left_over -= term.axes();

  int source_axis = 0;
  int view_axis = 0;
  int advanced_runs = 0;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Term& term = terms[k];
    // The indices' axes stand where the indices did, or first if other terms come between those.
    if (term.is_advanced() && (k == 0 || !terms[k - 1].is_advanced())) {
      picks.place = ++advanced_runs == 1 ? view_axis : 0;
    }
    if (term.is_mask()) {
      picks.mask_axes(term.axes() == 0 ? (*term.array)(new_axis) : *term.array, view_axis,
                      source_axis);
    } else if (term.array != nullptr) {
      picks.index_axis(*term.array, view_axis, source_axis);
    }
    const bool is_ellipsis = term.is(Subscript::Kind::ellipsis);
    source_axis += is_ellipsis ? left_over : term.axes();
    if (!term.is(Subscript::Kind::index))
      view_axis += is_ellipsis ? left_over : std::max(term.axes(), 1);
  }
  return picks;
}

Selection select_from(Viewed source, detail::Brackets& brackets) {
  if (brackets.only == nullptr) return {source, brackets.selectors, std::move(brackets.picks)};
  const Selector only(*brackets.only);
  return {source, {&only, 1}, std::move(brackets.picks)};
}

}  // namespace

const NDArray take(const NDArray& array, const NDArray& indices, int axis) {
  return gather(picks_along("take", array, indices, axis));
}

const NDArray take(const NDArray& array, const NDArray& indices) {
  Picks picks("take", array);
  picks.index_positions(indices, array.rank());
  return gather(picks);
}

void put(Destination target, const NDArray& indices, const Operand& values) {
  Picks picks("put", *target);
  picks.index_positions(indices, target->rank());
  scatter(target, picks, values);
}

const NDArray take_along_axis(const NDArray& array, const NDArray& indices, int axis) {
  return gather(picks_by_line("take_along_axis", array, indices, axis));
}

void put_along_axis(Destination target, const NDArray& indices, const Operand& values, int axis) {
  scatter(target, picks_by_line("put_along_axis", target, indices, axis), values);
}

ArrayList unravel_index(const NDArray& positions, const Shape& shape) {
  constexpr std::string_view operation = "unravel_index";
  checked_count(operation, shape, DType::uint8);
  // Picking from one byte that stands for the whole shape checks the positions.
  Picks picks(operation,
              make_view(host_scalar(0, DType::uint8), shape, filled_shape(rank_of(shape), 0)));
  picks.index_positions(positions, rank_of(shape));
  gather(picks);

  // Both divisions round down, so a negative position counts from the end.
  std::vector<NDArray> result;
  result.reserve(shape.size());
  NDArray rest = as_dtype(positions, DType::int64);
  for (int axis = rank_of(shape); axis-- > 0;) {
    const NDArray index = allocate(operation, positions.shape(), DType::int64);
    remainder(rest, shape[axis], index);
    result.insert(result.begin(), index);
    if (axis > 0) rest = floor_divide(rest, shape[axis]);
  }
  return result;
}

ArrayList ix_(const std::vector<NDArray>& vectors) {
  std::vector<NDArray> result;
  for (const NDArray& vector : vectors) {
    if (vector.rank() != 1) {
      fail<ShapeError>("ix_", "one list has shape ", vector.shape(), "; give vectors");
    }
    result.push_back(along_axis(vector.dtype() == DType::boolean ? flatnonzero(vector) : vector,
                                static_cast<int>(result.size()), static_cast<int>(vectors.size())));
  }
  return result;
}

ArrayList ix_(std::initializer_list<Selector> lists) {
  std::vector<NDArray> vectors;
  for (const Selector& list : lists) {
    if (list.subscript() != nullptr) {
      fail<ValueError>("ix_", "argument ", vectors.size(),
                       " is a subscript; give a list of indices for each axis, such as arange(n)");
    }
    vectors.insert(vectors.end(), list.arrays().begin(), list.arrays().end());
  }
  return ix_(vectors);
}

void assign_at(Destination target, const std::vector<Selector>& selectors, const Operand& values) {
  scatter(target, picks_by_selectors("assign_at", target, selectors), values);
}

Selection::Selection(Viewed source, std::span<const Selector> selectors,
                     std::shared_ptr<const Picks>&& way_back)
    : NDArray(gather(*(way_back = std::make_shared<const Picks>(
                           picks_by_selectors("index", source, selectors))))),
      picks_(way_back) {}

void Selection::write(const Operand& values) const {
  const std::shared_ptr<const Picks> picks = picks_.lock();
  if (picks == nullptr) refuse_lost_write("index", shape());
  Destination source = static_cast<const NDArray&&>(picks->source);
  scatter(source, *picks, values);
}

Selection NDArray::operator[](detail::Brackets&& brackets) const& {
  return select_from(*this, brackets);
}

Selection NDArray::operator[](detail::Brackets&& brackets) const&& {
  return select_from(static_cast<const NDArray&&>(*this), brackets);
}

}  // namespace ndx
