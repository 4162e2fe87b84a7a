// Shapes, dtypes and values for the cases of primitives.
#pragma once

#include "tool/conformance/primitives/sample.hpp"

namespace ndx::conformance {

/// One that suits the kind of case. Only an empty case has a size of 0.
Sizes draw_shape(Case&, Int least_rank = 0, Int most_rank = 32);
/// A shape that broadcasts to this one.
Sizes draw_part_of(Case&, Sizes);
/// More often the longest.
std::int32_t draw_axis(Case&, const Sizes&);
/// Some axes or all, as bits, and always the very long ones. Unless `may_be_empty`, none of them
/// has a size of 0.
std::uint64_t draw_axes(Case&, const Sizes&, bool may_be_empty);

DType draw_dtype(Case&, FunctionRef<bool(DType)> suits);
DType draw_dtype(Case&);
DType draw_real_dtype(Case&);

/// What the values are like.
enum class Fill {
  ordinary,   ///< floats from -4 to 4, integers from -100 to 100, and none negative if unsigned
  ties,       ///< whole numbers from -3 to 3, with zeros of both signs
  special,    ///< half of them are special_values
  sprinkled,  ///< a few of them are
  wide,       ///< from the whole range of the dtype
  bits,       ///< any bytes, so also NaNs of every payload
  units,      ///< 1, -1, i and -i
  near_one,   ///< in magnitude, so that a long product stays in range
  offset,     ///< far from 0, and close together
  constant,   ///< so that rounding errors add up and do not cancel
};
const char* name_of(Fill);
/// Takes turns with the first four.
Fill choose_fill(Case&);
Fill pick_fill(Case&, std::initializer_list<Fill>);

/// The ends of the range, zeros, NaN and the like. A boolean's are bytes, not all of them 0 or 1.
const std::vector<Wide>& special_values(DType);

/// Sometimes its values repeat along an axis.
Sample draw_sample(Case&, std::string name, DType, Sizes, Fill);

}  // namespace ndx::conformance
