// The reductions that are one primitive each.
#pragma once

#include "ndx/reductions.hpp"
#include "ops/reduce/reduced_axes.hpp"

namespace ndx {

struct ReductionRow {
  enum class Reads { values, at_least_one, real_values, truths };

  std::string_view name;
  Reduction kind;
  DType (*result)(DType terms);
  Reads reads = Reads::values;
};

/// The row of that public function, or null.
const ReductionRow* find_reduction(std::string_view name);

NDArray reduce(const ReductionRow&, const Terms&, const Axes&, VarOptions);
/// The out form.
void reduce(const ReductionRow&, const Terms&, const Axes&, VarOptions, Destination& out);

}  // namespace ndx
