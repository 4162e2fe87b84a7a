#include "support/plain.hpp"

#include <algorithm>

#include "base/elements.hpp"

namespace ndx::test {

std::vector<Exact> plain_values(const NDArray& given, const Shape& shape) {
  const NDArray array = given.to_host();  // a pointer would move it off its device
  std::vector<Index> offsets{0};
  const int lead = static_cast<int>(shape.size()) - array.rank();
  for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis) {
    const bool repeats = axis < lead || array.shape()[axis - lead] == 1;
    const Index stride = repeats ? 0 : array.strides()[axis - lead];
    const Index size = shape[axis];
    std::vector<Index> finer(offsets.size() * size);
    Index* next = finer.data();
    for (const Index offset : offsets) {
      for (Index i = 0; i < size; ++i) *next++ = offset + i * stride;
    }
    offsets = std::move(finer);
  }
  std::vector<Exact> values(offsets.size());
  visit_dtype(array.dtype(), [&]<class T>(T) {
    const T* data = array.data<const T>();
    Exact* next = values.data();
    for (const Index offset : offsets) {
      if constexpr (ComplexElement<T>) {
        *next++ = Exact(data[offset]);
      } else {
        *next++ = static_cast<long double>(data[offset]);
      }
    }
  });
  return values;
}

std::vector<Exact> plain_values(const NDArray& array) { return plain_values(array, array.shape()); }

bool holds(const NDArray& array, const Shape& shape, const std::vector<long double>& values) {
  const std::vector<Exact> found = plain_values(array);
  return array.shape() == shape &&
         std::equal(found.begin(), found.end(), values.begin(), values.end(),
                    [](Exact a, long double b) { return a == b || (a != a && b != b); });
}

}  // namespace ndx::test
