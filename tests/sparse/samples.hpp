// Random sparse arrays, and a check that reads one without the code under test.
#pragma once

#include <algorithm>
#include <random>

#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/seed.hpp"

namespace ndx::test {

/// Small whole numbers, whose sums and products are exact in any order; most are 0.
inline NDArray mostly_zeros(std::mt19937_64& generator, const Shape& shape,
                            DType dtype = DType::float64, unsigned percent_stored = 35) {
  const NDArray values = zeros(shape, DType::complex128);
  for (auto& value : std::span(values.data<std::complex<double>>(), values.size())) {
    const auto draw = [&] { return static_cast<double>(generator() % 3 + 1); };
    if (generator() % 100 >= percent_stored) continue;
    value = draw() * (dtype >= DType::float16 && generator() % 2 == 0 ? -1 : 1);
    if (is_complex(dtype)) value.imag(draw());
  }
  return values.astype(dtype);
}

inline bool is_exactly(const NDArray& actual, const NDArray& expected) {
  return actual.shape() == expected.shape() && actual.dtype() == expected.dtype() &&
         plain_values(actual) == plain_values(expected);
}

/// Whether the entries are just the non-zero elements of `expected`, in C order.
inline bool is_exactly(const sparse::Coo& actual, const NDArray& expected) {
  if (actual.shape() != expected.shape() || actual.dtype() != expected.dtype()) return false;
  std::vector<Exact> values;
  std::vector<Index> indices;
  Index flat = 0;
  for (const Exact value : plain_values(expected)) {
    Index rest = flat++;
    if (value == Exact()) continue;
    values.push_back(value);
    indices.resize(indices.size() + expected.rank());
    auto index = indices.rbegin();
    for (int axis = expected.rank(); axis-- > 0; rest /= expected.shape()[axis]) {
      *index++ = rest % expected.shape()[axis];
    }
  }
  return plain_values(actual.values()) == values && actual.indices().to_vector<Index>() == indices;
}

}  // namespace ndx::test
