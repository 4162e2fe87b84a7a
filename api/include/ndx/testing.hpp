/// \file
/// Arrays in every layout, for testing code that takes arrays. ndx.hpp does not include this.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx::testing {

/// An array with its own buffer, and how it was made.
struct Layout {
  NDArray array;       ///< The array.
  std::string recipe;  ///< The kind of layout, and the calls that make it again.
};

/// A C-order array of values that depend only on the arguments: floats and complex parts in
/// [-1, 1), signed integers in [-100, 100], unsigned ones in [0, 100].
NDX_API NDArray seeded_values(const Shape&, std::uint64_t seed, DType = DType::float64);

/// Writable arrays that each hold exactly `values`: in C order (the first), in f order, transposed,
/// offset along each axis, as tensors along dimensions of larger arrays, permuted, reshaped,
/// stepped and reversed. The elements of a buffer that lie outside its view are 111, or true.
NDX_API std::vector<Layout> layouts_of(const NDArray& values);

/// layouts_of(seeded_values(shape, seed, dtype)), followed by read-only broadcast views of the same
/// shape, which repeat some of those values.
NDX_API std::vector<Layout> layouts(const Shape&, std::uint64_t seed, DType = DType::float64);

/// `count` shapes that broadcast together, of ranks 0 to `largest_rank` and sizes 1 to
/// `largest_size`.
NDX_API std::vector<Shape> broadcastable_shapes(int count, std::uint64_t seed, int largest_rank = 4,
                                                Index largest_size = 5);

}  // namespace ndx::testing
