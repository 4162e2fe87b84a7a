// Element-wise operations between two sparse arrays, whose entries are merged.
#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/message.hpp"
#include "cpu/kernels/kinds.hpp"
#include "ndx/arithmetic.hpp"
#include "ops/copying.hpp"
#include "sparse/parts.hpp"

namespace ndx::sparse {
namespace {

enum class Merge { add, subtract, multiply };

NDArray merge_densely(Merge merge, const NDArray& a, const NDArray& b) {
  return merge == Merge::add        ? add(a, b)
         : merge == Merge::subtract ? subtract(a, b)
                                    : multiply(a, b);
}

/// The value or 0, without a branch, which the patterns of most matrices would defeat.
template <class T>
[[gnu::always_inline]] inline T kept_if(bool is_kept, T value) {
  if constexpr (ComplexElement<T>) {
    return {kept_if(is_kept, value.real()), kept_if(is_kept, value.imag())};
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<T>(std::bit_cast<Bits>(value) & (Bits{0} - is_kept));
  }
}

/// A key is `width` indices, which is a constant where it is known. Every step writes an entry,
/// and one that is not kept is overwritten.
template <class T, class Width>
void merge_part(Merge merge, const Runs& a, const Runs& b, Width width, Part part, PartOutput out) {
  const Index* a_pointers = elements(a.pointers);
  const Index* b_pointers = elements(b.pointers);
  const Index* a_keys = elements(a.keys);
  const Index* b_keys = elements(b.keys);
  const T* left = elements<T>(a.values);
  const T* right = elements<T>(b.values);
  Index count = 0;
  const auto write = [&](T value, bool is_kept) {
    static_cast<T*>(out.values)[count] = value;
    count += Index{is_kept} & Index{value != T{}};
  };
  const auto sum = [merge](T x, T y) { return merge == Merge::add ? x + y : x - y; };
  for (Index run = part.first; run < part.last; ++run) {
    const Index a_end = a_pointers[run + 1];
    const Index b_end = b_pointers[run + 1];
    Index i = a_pointers[run];
    Index j = b_pointers[run];
    while (i < a_end && j < b_end) {
      Index in_a = 1;
      Index in_b = 1;
      for (Index k = width; k-- > 0;) {
        in_a = Index{a_keys[i * width + k] - in_a < b_keys[j * width + k]};
        in_b = Index{b_keys[j * width + k] - in_b < a_keys[i * width + k]};
      }
      for (Index k = 0; k < width; ++k)
        out.keys[count * width + k] =
            (a_keys[i * width + k] & -in_a) | (b_keys[j * width + k] & -in_b);
      if (merge == Merge::multiply) {
        write(kernels::product_of(left[i], right[j]), in_a == in_b);
      } else {
        write(sum(kept_if(in_a != 0, left[i]), kept_if(in_b != 0, right[j])), true);
      }
      i += in_a;
      j += in_b;
    }
    for (; merge != Merge::multiply && i < a_end; ++i) {
      for (Index k = 0; k < width; ++k) out.keys[count * width + k] = a_keys[i * width + k];
      write(sum(left[i], T{}), true);
    }
    for (; merge != Merge::multiply && j < b_end; ++j) {
      for (Index k = 0; k < width; ++k) out.keys[count * width + k] = b_keys[j * width + k];
      write(sum(T{}, right[j]), true);
    }
    out.ends[run] = count;
  }
}

/// Merges the runs pair by pair. The values are left in their computing dtype.
Runs merge_runs(Merge merge, Runs a, Runs b, Index width, std::span<Part> parts) {
  const DType dtype = promote_types(a.values.dtype(), b.values.dtype());
  // Booleans have no difference, and the dense operation says so.
  if (dtype == DType::boolean)
    merge_densely(merge, narrow(a.values, 0, 0, 0), narrow(b.values, 0, 0, 0));
  const DType computed = computing_dtype(dtype);
  for (Runs* each : {&a, &b}) each->values = packed(as_dtype(each->values, dtype), computed);
  for (Part& part : parts) {
    const Index in_a = elements(a.pointers)[part.last] - elements(a.pointers)[part.first];
    const Index in_b = elements(b.pointers)[part.last] - elements(b.pointers)[part.first];
    part.room = merge == Merge::multiply ? std::min(in_a, in_b) : in_a + in_b;
  }
  return write_runs(parts, width, computed, [&](const Part& part, PartOutput out) {
    visit_computing_dtype(computed, [&]<class T>(T) {
      using One = std::integral_constant<Index, 1>;
      using Two = std::integral_constant<Index, 2>;
      if (width == 1) return merge_part<T>(merge, a, b, One(), part, out);
      if (width == 2) return merge_part<T>(merge, a, b, Two(), part, out);
      merge_part<T>(merge, a, b, width, part, out);
    });
  });
}

Csr merge_entries(Merge merge, const Csr& a, const Csr& b) {
  const auto rows = [](const Csr& x) { return Runs{x.pointers(), x.columns(), x.values()}; };
  PooledVector<Part> parts = row_parts(a.nnz() < b.nnz() ? b.pointers() : a.pointers(), 64);
  return csr_of(a.shape(), merge_runs(merge, rows(a), rows(b), 1, parts));
}

/// Each part is one run, and ends at the same first coordinate in both arrays.
Coo merge_entries(Merge merge, const Coo& a, const Coo& b) {
  const Keys longer = keys_of(a.nnz() < b.nnz() ? b : a, 0);
  const Index count = threads_for(longer.count * 64);
  const auto stretches = [&](const Coo& x) {
    const NDArray pointers = new_indices({count + 1});
    elements(pointers)[0] = 0;
    for (Index k = 1; k < count; ++k)
      elements(pointers)[k] =
          keys_of(x, 0).lower_bound(longer[start_of_part(longer.count, k, count)]);
    elements(pointers)[count] = x.nnz();
    return Runs{pointers, x.indices(), x.values()};
  };
  PooledVector<Part> parts(count);
  for (Index k = 0; k < count; ++k) parts[k] = {k, k + 1};
  return coo_of(a.shape(), merge_runs(merge, stretches(a), stretches(b), a.rank(), parts));
}

bool are_same_indices(const NDArray& a, const NDArray& b) {
  return a.size() == b.size() && (elements(a) == elements(b) ||
                                  std::equal(elements(a), elements(a) + a.size(), elements(b)));
}

bool share_pattern(const Coo& a, const Coo& b) {
  return a.nnz() == b.nnz() && are_same_indices(a.indices(), b.indices());
}
bool share_pattern(const Csr& a, const Csr& b) {
  return are_same_indices(a.columns(), b.columns()) && are_same_indices(a.pointers(), b.pointers());
}

template <class Sparse>
Sparse merged(std::string_view name, Merge merge, const Sparse& a, const Sparse& b) {
  if (a.shape() != b.shape()) {
    fail<ShapeError>(name, "the sparse shapes ", a.shape(), " and ", b.shape(),
                     " differ; sparse arrays do not broadcast, so give equal shapes");
  }
  if (share_pattern(a, b))
    return holding(a, merge_densely(merge, a.values(), b.values())).without_zeros();
  return rounded_to(merge_entries(merge, a, b), promote_types(a.dtype(), b.dtype()));
}

}  // namespace

Coo operator+(const Coo& a, const Coo& b) { return merged("add", Merge::add, a, b); }
Coo operator-(const Coo& a, const Coo& b) { return merged("subtract", Merge::subtract, a, b); }
Coo operator*(const Coo& a, const Coo& b) { return merged("multiply", Merge::multiply, a, b); }
Csr operator+(const Csr& a, const Csr& b) { return merged("add", Merge::add, a, b); }
Csr operator-(const Csr& a, const Csr& b) { return merged("subtract", Merge::subtract, a, b); }
Csr operator*(const Csr& a, const Csr& b) { return merged("multiply", Merge::multiply, a, b); }

}  // namespace ndx::sparse
