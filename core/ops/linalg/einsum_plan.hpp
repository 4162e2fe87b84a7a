// What einsum works out before it touches an element: its labels, and the order of its products.
#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <utility>
#include <vector>

#include "array/pooled_vector.hpp"
#include "ndx/ndarray.hpp"

namespace ndx::dense {

/// A letter is its own code, and the axes of an ellipsis are 0, 1, ... counted from the last.
using Label = int;
inline constexpr int label_count = 128;
using Labels = PooledVector<Label>;
using LabelSet = std::bitset<label_count>;
using LabelSets = PooledVector<LabelSet>;
using LabelSizes = std::array<Index, label_count>;

LabelSet set_of(const Labels&);

struct Subscripts {
  PooledVector<Labels> inputs;
  Labels output;
  LabelSizes sizes;  ///< after broadcasting
};

/// Reads the text, and checks it against the operands.
Subscripts parse_subscripts(std::string_view, const std::vector<NDArray>& operands);

/// The pairs to multiply, in turn. Each product takes the next number after the operands'.
using Path = PooledVector<std::pair<std::size_t, std::size_t>>;

/// The path with the fewest multiplications for a few operands, and a greedy one for many.
Path find_path(const LabelSets& operands, const LabelSet& output, const LabelSizes&);

}  // namespace ndx::dense
