// Element-wise operations.
#include "ndx/arithmetic.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <utility>

#include "base/message.hpp"
#include "base/shapes.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/creation.hpp"
#include "sparse/entries.hpp"

namespace ndx::sparse {
namespace {

using DenseOperation = NDArray (*)(const Operand&, const Operand&);
enum class Keep { either, both };

/// Entries in runs, each sorted by its keys: the rows of a Csr, or the whole of a Coo.
struct Runs {
  NDArray pointers;
  NDArray keys;
  NDArray values;
};

/// Calls `visit(i, j, in_a, in_b)` for each key of a run that is kept, in order. A key is `width`
/// indices, which is a constant where it is known.
template <class Width, class Visit>
void merge_run(Keep keep, const Runs& a, const Runs& b, Width width, Index run, Visit visit) {
  const Index* a_keys = elements(a.keys);
  const Index* b_keys = elements(b.keys);
  const Index a_end = elements(a.pointers)[run + 1];
  const Index b_end = elements(b.pointers)[run + 1];
  Index i = elements(a.pointers)[run];
  Index j = elements(b.pointers)[run];
  while (i < a_end && j < b_end) {
    Index ahead = 0;
    for (Index k = 0; k < width && ahead == 0; ++k) {
      ahead = a_keys[i * width + k] - b_keys[j * width + k];
    }
    if (keep == Keep::either || ahead == 0) visit(i, j, ahead <= 0, ahead >= 0);
    i += Index{ahead <= 0};
    j += Index{ahead >= 0};
  }
  for (; keep == Keep::either && i < a_end; ++i) visit(i, j, true, false);
  for (; keep == Keep::either && j < b_end; ++j) visit(i, j, false, true);
}

/// Merges the runs pair by pair, and applies the operation to the values that meet.
template <class Width>
Runs merged(DenseOperation operation, Keep keep, const Runs& a, const Runs& b, Width width) {
  const NDArray pointers = zeros(a.pointers.shape(), DType::int64);
  Index* starts = elements(pointers);
  const NDArray& heavier = a.values.size() < b.values.size() ? b.pointers : a.pointers;
  for_rows(heavier, 64, [&](Index first, Index last) {
    for (Index run = first; run < last; ++run) {
      Index count = 0;
      merge_run(keep, a, b, width, run, [&](Index, Index, bool, bool) { ++count; });
      starts[run + 1] = count;
    }
  });
  std::partial_sum(starts, starts + pointers.size(), starts);

  const Index count = starts[pointers.size() - 1];
  const DType dtype = promote_types(a.values.dtype(), b.values.dtype());
  const NDArray a_values = packed(a.values, dtype);
  const NDArray b_values = packed(b.values, dtype);
  const NDArray keys = new_indices({count, width});
  NDArray left = allocate("sparse", {count}, dtype);
  const NDArray right = allocate_twin(left, left.dtype());
  kernels::visit_width(itemsize(dtype), [&]<class T>(T zero) {
    for_rows(pointers, 64, [&](Index first, Index last) {
      Index at = starts[first];
      const auto place = [&](Index i, Index j, bool in_a, bool in_b) {
        const Index* key = in_a ? elements(a.keys) + i * width : elements(b.keys) + j * width;
        for (Index k = 0; k < width; ++k) elements(keys)[at * width + k] = key[k];
        std::memcpy(elements<T>(left) + at, in_a ? elements<T>(a_values) + i : &zero, sizeof(T));
        std::memcpy(elements<T>(right) + at, in_b ? elements<T>(b_values) + j : &zero, sizeof(T));
        ++at;
      };
      for (Index run = first; run < last; ++run) merge_run(keep, a, b, width, run, place);
    });
  });
  return {pointers, keys, operation(std::move(left), right)};
}

void require_equal_shapes(std::string_view name, const Shape& a, const Shape& b) {
  if (a != b) {
    fail<ShapeError>(name, "the sparse shapes ", a, " and ", b,
                     " differ; sparse arrays do not broadcast, so give equal shapes");
  }
}

Coo combine(std::string_view name, DenseOperation operation, Keep keep, const Coo& a,
            const Coo& b) {
  require_equal_shapes(name, a.shape(), b.shape());
  const auto whole = [](const Coo& x) {
    return Runs{array<Index>({0, x.nnz()}), x.indices(), x.values()};
  };
  const Runs result = merged(operation, keep, whole(a), whole(b), Index{a.rank()});
  return Assembler::coo(a.shape(), result.keys, result.values).without_zeros();
}

Csr combine(std::string_view name, DenseOperation operation, Keep keep, const Csr& a,
            const Csr& b) {
  require_equal_shapes(name, a.shape(), b.shape());
  const auto rows = [](const Csr& x) { return Runs{x.pointers(), x.columns(), x.values()}; };
  const Runs result = merged(operation, keep, rows(a), rows(b), std::integral_constant<Index, 1>());
  return Assembler::csr(a.shape(), result.pointers, result.keys.ravel(), result.values)
      .without_zeros();
}

/// The elements of a dense array, broadcast, at the stored entries.
NDArray elements_at(std::string_view name, const Coo& array, const NDArray& given) {
  const NDArray dense = given.to_host();
  if (!broadcasts_to(dense.shape(), array.shape())) {
    fail<ShapeError>(name, "shape ", dense.shape(), " does not broadcast to the sparse shape ",
                     array.shape(), "; give sizes that are equal or 1");
  }
  const Shape strides = broadcast_strides(dense.shape(), dense.strides(), array.shape());
  NDArray result = allocate(name, {array.nnz()}, dense.dtype());
  const Index bytes = itemsize(dense.dtype());
  const Index* index = elements(array.indices());
  for (Index entry = 0; entry < array.nnz(); ++entry) {
    Index offset = 0;
    for (const Index stride : strides) offset += stride * *index++;
    std::memcpy(bytes_of(result) + entry * bytes, bytes_of(dense) + offset * bytes, bytes);
  }
  return result;
}

/// As with_values, for new values that need no copy.
Coo holding(const Coo& a, const NDArray& values) {
  return Assembler::coo(a.shape(), a.indices(), values);
}
Csr holding(const Csr& a, const NDArray& values) {
  return Assembler::csr(a.shape(), a.pointers(), a.columns(), values);
}

template <class Sparse>
Sparse scale(std::string_view name, DenseOperation operation, const Sparse& a, const Operand& by) {
  if (by.array() == nullptr) return holding(a, operation(a.values(), by));
  return holding(a, operation(a.values(), elements_at(name, a, *by.array())));
}

}  // namespace

Coo operator+(const Coo& a, const Coo& b) { return combine("add", add, Keep::either, a, b); }
Coo operator-(const Coo& a, const Coo& b) {
  return combine("subtract", subtract, Keep::either, a, b);
}
Coo operator*(const Coo& a, const Coo& b) {
  return combine("multiply", multiply, Keep::both, a, b);
}
Csr operator+(const Csr& a, const Csr& b) { return combine("add", add, Keep::either, a, b); }
Csr operator-(const Csr& a, const Csr& b) {
  return combine("subtract", subtract, Keep::either, a, b);
}
Csr operator*(const Csr& a, const Csr& b) {
  return combine("multiply", multiply, Keep::both, a, b);
}

Coo operator*(const Coo& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Coo operator*(const Operand& a, const Coo& b) { return b * a; }
Coo operator/(const Coo& a, const Operand& b) { return scale("divide", divide, a, b); }
Coo operator-(const Coo& a) { return holding(a, negative(a.values())); }
Csr operator*(const Csr& a, const Operand& b) { return scale("multiply", multiply, a, b); }
Csr operator*(const Operand& a, const Csr& b) { return b * a; }
Csr operator/(const Csr& a, const Operand& b) { return scale("divide", divide, a, b); }
Csr operator-(const Csr& a) { return holding(a, negative(a.values())); }

NDArray operator+(const Coo& a, const NDArray& b) { return add(a.to_dense(), b); }
NDArray operator+(const NDArray& a, const Coo& b) { return add(a, b.to_dense()); }
NDArray operator-(const Coo& a, const NDArray& b) { return subtract(a.to_dense(), b); }
NDArray operator-(const NDArray& a, const Coo& b) { return subtract(a, b.to_dense()); }

}  // namespace ndx::sparse
