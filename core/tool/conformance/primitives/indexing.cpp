// The cases of gather, scatter, nonzero and concat.
#include "ndx/abi/primitives/indexing.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "primitives/operations.hpp"
#include "tool/conformance/primitives/proof.hpp"

namespace ndx::conformance {
namespace {

using abi::Combiner;

/// Legal indices into an array of some shape.
class Picking {
public:
  Picking(Case& c, const Sizes& shape) : shape_(shape) {
    draw_axes(c);
    Sizes picks = draw_picks(c);
    if (axes_.empty()) picks.clear();
    for (abi::IndexedAxes& axes : axes_) {
      indices.push_back(
          draw_indices(c, axes, indices.empty() || c.one_in(2) ? picks : draw_part_of(c, picks)));
    }
    place_ = c.record("place", static_cast<std::int32_t>(c.integer(0, std::ssize(picked))));
    picked.insert(picked.begin() + place_, picks.begin(), picks.end());
  }

  abi::Indexing indexing() const {
    return {axes_.data(), static_cast<std::int32_t>(axes_.size()), place_};
  }

  /// Makes every pick differ from the others, if that is easy.
  bool make_distinct(Case& c) {
    if (axes_.empty()) return true;
    const Int n = length(axes_[0]);
    if (indices[0].size() > std::min<Int>(n, 128)) return false;
    const Int start = c.integer(0, 127);
    for (Int i = 0; i < indices[0].size(); ++i) {
      indices[0].set(i, static_cast<Wide>((start + 128 - i) % std::min<Int>(n, 128)));
    }
    return true;
  }

  /// Puts one index of the problem out of range, if it picks anything.
  void expect_checked(Case& c, Problem problem) {
    if (axes_.empty() || indices[0].size() == 0) return;
    const Int k = c.integer(0, std::ssize(axes_) - 1);
    axes_[k].is_checked = false;
    const auto n = static_cast<Wide>(length(axes_[k]));
    // The last two are legal once they are cut to 32 bits, or taken as signed.
    const Wide choices[] = {n, -n - 1, 0x1p32L, 0x1p64L - 1};
    const Wide bad = choices[c.integer(0, 3)];
    Sample wide(indices[k].name, bad > 0x1p63L ? DType::uint64 : DType::int64, indices[k].shape);
    for (Int i = 0; i < wide.size(); ++i) wide.set(i, bad > 0x1p63L ? 0 : indices[k].get(i));
    wide.set(c.one_in(2) ? wide.size() - 1 : c.integer(0, wide.size() - 1), bad);
    problem.inputs[k + 1] = wide;
    expect_declined(c, problem, text("the index ", c.show(bad, 20), " among ", length(axes_[k])));
  }

  /// The array or the values, and then the indices.
  Samples inputs(Sample first) const {
    Samples all = indices;
    all.insert(all.begin(), std::move(first));
    return all;
  }

  Samples indices;
  Sizes picked;

private:
  Int length(const abi::IndexedAxes& axes) const {
    return count_of({shape_.begin() + axes.first, shape_.begin() + axes.first + axes.count});
  }

  void draw_axes(Case& c) {
    const auto rank = static_cast<std::int32_t>(shape_.size());
    const Int surely = c.one_in(12) ? -1 : c.integer(0, std::max(rank - 1, 0));
    if (rank == 0 && surely == 0) axes_.push_back({0, 0, -1, c.one_in(4)});
    for (std::int32_t axis = 0; axis < rank;) {
      if (axis != surely && !c.one_in(3)) {
        picked.push_back(shape_[axis++]);
        continue;
      }
      const auto count = static_cast<std::int32_t>(c.one_in(4) ? c.integer(1, rank - axis) : 1);
      axes_.push_back({axis, count, count == 1 ? axis : -1, c.one_in(4)});
      c.add_argument("indexed", in_brackets({axis, count}));
      axis += count;
    }
  }

  Sizes draw_picks(Case& c) const {
    Sizes picks(c.integer(0, 2));
    for (Int& size : picks) size = c.integer(1, 5);
    const bool has_no_index =
        std::ranges::any_of(axes_, [&](const auto& axes) { return length(axes) == 0; });
    if (has_no_index || (c.size_kind() == Kind::empty && c.one_in(3))) {
      picks.push_back(0);
    } else if (c.size_kind() > Kind::small) {
      picks.push_back(count_of(shape_) / count_of(picked) / count_of(picks) + 2);
    }
    return picks;
  }

  Sample draw_indices(Case& c, const abi::IndexedAxes& axes, const Sizes& shape) const {
    const DType dtype =
        c.one_in(2) ? DType::int64 : draw_dtype(c, [](DType d) { return is_integer(d); });
    const bool is_signed = is_signed_integer(dtype);
    const Int n =
        std::min(length(axes), Int{1} << std::min<Int>(8 * itemsize(dtype) - is_signed, 62));
    Sample sample(text("indices", indices.size()), dtype, shape);
    for (Int i = 0; n > 0 && i < sample.size(); ++i) {
      sample.set(i, static_cast<Wide>(c.integer(is_signed && !axes.is_checked ? -n : 0, n - 1)));
    }
    return sample;
  }

  Sizes shape_;
  std::vector<abi::IndexedAxes> axes_;
  std::int32_t place_ = 0;
};

/// It leaves room for the axes of the picks.
Sizes draw_indexed_shape(Case& c) { return draw_shape(c, 0, 29); }

void gather_case(Case& c) {
  const Sample x = draw_sample(c, "x", c.dtype, draw_indexed_shape(c), Fill::bits);
  Picking picking(c, x.shape);
  const abi::Gather gather{picking.indexing()};
  const Problem problem(gather, picking.inputs(x), {{"out", c.dtype, picking.picked}});
  expect_like_core(c, problem, Match::bits);
  picking.expect_checked(c, problem);
}

void scatter_case(Case& c) {
  const auto combiner = c.choose_named<Combiner>(
      "combiner",
      {"assign", "add", "subtract", "multiply", "divide", "reverse_subtract", "reverse_divide"});
  constexpr Operation operations[] = {Operation::convert,  Operation::add,    Operation::subtract,
                                      Operation::multiply, Operation::divide, Operation::subtract,
                                      Operation::divide};
  const Operation operation = operations[static_cast<int>(combiner)];
  const bool assigns = combiner == Combiner::assign;
  const auto suits = [&](DType dtype) {
    return row_of(operation).takes(dtype) && is_complex(dtype) == c.is_complex;
  };
  const DType dtype = assigns || (suits(c.dtype) && !c.one_in(4)) ? c.dtype : draw_dtype(c, suits);
  // Only then are complex products and quotients exact.
  const bool needs_units =
      c.is_complex && (operation == Operation::multiply || operation == Operation::divide);
  const Fill fill = assigns       ? Fill::bits
                    : needs_units ? Fill::units
                                  : pick_fill(c, {Fill::ordinary, Fill::ordinary, Fill::special});

  const Sample target = draw_sample(c, "out", c.dtype, draw_indexed_shape(c), fill);
  Picking picking(c, target.shape);
  const bool are_distinct = c.record("are_distinct", c.one_in(4) && picking.make_distinct(c));
  const abi::Scatter scatter{picking.indexing(), combiner, are_distinct};
  const Sizes shape = c.one_in(3) ? draw_part_of(c, picking.picked) : picking.picked;
  const Problem problem(scatter, picking.inputs(draw_sample(c, "values", dtype, shape, fill)),
                        {target});
  expect_like_core(c, problem, assigns ? Match::bits : needs_units ? Match::numbers : Match::signs);
  if (!are_distinct) picking.expect_checked(c, problem);
}

void nonzero_case(Case& c) {
  const abi::Nonzero nonzero{c.choose("by_axis", {false, true})};
  const Fill fill = pick_fill(c, {Fill::ties, Fill::special});
  Sample x = draw_sample(c, "x", c.dtype, draw_shape(c, nonzero.by_axis ? 1 : 0), fill);
  if (c.one_in(3)) {
    for (Int i = 0; i < x.size(); ++i) {
      if (!c.one_in(9)) x.set(i, 0);
    }
  }
  Int count = 0;
  for (Int i = 0; i < x.size(); ++i) count += x.get(i) != Value(0);
  const auto problem_for = [&](Int length) {
    Samples outputs;
    for (Int k = 0; k < (nonzero.by_axis ? x.rank() : 1); ++k) {
      outputs.emplace_back(text("out", k), DType::int64, Sizes{length});
    }
    return Problem(nonzero, {x}, outputs);
  };
  expect_like_core(c, problem_for(count), Match::bits);
  const Int wrong = count > 0 && c.one_in(2) ? count - 1 : count + 1;
  expect_declined(c, problem_for(wrong), text("a length of ", wrong, " for ", count, " elements"));
}

void concat_case(Case& c) {
  enum class Joining { along_axis, stacked, flattened };
  const auto joining = c.choose_named<Joining>("joining", {"along-axis", "stacked", "flattened"});
  Sizes shape = draw_shape(c, joining == Joining::along_axis ? 1 : 0, 31);
  const Int rank = std::ssize(shape);
  const Int axis = c.record("axis", c.integer(0, rank - (joining == Joining::along_axis)));
  const Int count = c.next_choice(2) == 0 && c.size_kind() == Kind::small ? 40 : c.integer(1, 4);
  const bool is_mixed = c.one_in(3);
  const Fill fill = pick_fill(c, {Fill::wide, Fill::special});

  Samples inputs;
  Int total = 0;
  for (Int k = 0; k < count; ++k) {
    Sizes own = shape;
    if (k > 0 && joining != Joining::stacked && axis < rank)
      own[axis] = c.integer(0, std::min<Int>(own[axis] + 2, 40));
    if (joining == Joining::flattened && c.one_in(2)) std::reverse(own.begin() + axis, own.end());
    total += joining == Joining::along_axis ? own[axis] : count_of({own.begin() + axis, own.end()});
    inputs.push_back(draw_sample(c, text('x', k), is_mixed ? draw_dtype(c) : c.dtype, own, fill));
  }
  if (joining == Joining::stacked) {
    shape.insert(shape.begin() + axis, count);
  } else {
    if (joining == Joining::flattened) shape.resize(axis + 1);
    shape[axis] = total;
  }
  expect_like_core(
      c, {abi::Concat{static_cast<std::int32_t>(axis)}, inputs, {{"out", c.dtype, shape}}},
      Match::signs);
}

}  // namespace

Plan primitive_plans::gather(DType) { return plan_of(gather_case, 8); }
Plan primitive_plans::scatter(DType) { return plan_of(scatter_case, 14); }
Plan primitive_plans::nonzero(DType) { return plan_of(nonzero_case, 2); }
Plan primitive_plans::concat(DType) { return plan_of(concat_case, 6); }

}  // namespace ndx::conformance
