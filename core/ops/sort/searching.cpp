// What follows from sorted values: searches, membership and distinct values.
#include <algorithm>
#include <cmath>

#include "array/access.hpp"
#include "base/message.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/kernels/operations.hpp"
#include "ndx/arithmetic.hpp"
#include "ndx/creation.hpp"
#include "ndx/indexing.hpp"
#include "ndx/logic.hpp"
#include "ndx/reductions.hpp"
#include "ndx/sorting.hpp"
#include "ops/operands.hpp"
#include "ops/sort/ordering.hpp"

namespace ndx {
using namespace cpu;
namespace {

/// Binary searches, several abreast so that their cache misses overlap.
template <class Sorted, class Values>
void search(Sorted sorted, Index length, Values values, Index* places, Index count,
            SearchSide side) {
  constexpr Index abreast = 32;
  std::fill_n(places, count, 0);
  for (Index first = 0; first < count; first += abreast) {
    const Index end = std::min(first + abreast, count);
    for (Index left = length; left > 0; left /= 2) {
      const Index step = (left + 1) / 2;
      for (Index i = first; i < end; ++i) {
        const auto value = values[i];
        const auto other = sorted[places[i] + step - 1];
        places[i] += step * (side == SearchSide::left ? sorts_before(other, value)
                                                      : !sorts_before(value, other));
      }
    }
  }
}

/// Reads a line of any dtype where it is, as a type that holds every value exactly.
template <class Exact>
struct ExactLine {
  ExactLine(const void* first, DType dtype, Index stride)
      : data(first),
        step(stride),
        read(visit_dtype(dtype, []<class T>(T) { return &read_as<T>; })) {}

  template <class T>
  static Exact read_as(const void* first, Index i) {
    const T value = static_cast<const T*>(first)[i];
    if constexpr (!ComplexElement<T>) {
      return static_cast<long double>(value);
    } else if constexpr (!std::is_floating_point_v<Exact>) {
      return value;
    } else {
      return value.real();
    }
  }
  Exact operator[](Index i) const { return read(data, i * step); }

  const void* data;
  Index step;
  Exact (*read)(const void*, Index);
};

/// Whether to search the vector where it is, and not a copy in the common dtype: because that
/// could round two values into one, or would cost more than the searches.
bool is_searched_in_place(const NDArray& sorted, const NDArray& wanted, DType common) {
  if (sorted.size() == 0) return false;
  if ((sorted.dtype() != common || !sorted.is_contiguous()) && wanted.size() < sorted.size() / 256)
    return true;
  const auto is_rounded = [common](DType dtype) {
    return is_integer(dtype) && itemsize(dtype) == 8 && is_inexact(common);
  };
  const auto is_small = [&](Index i) {
    return std::abs(sorted(i).item<double>()) < first_inexact_integer;
  };
  return (is_rounded(sorted.dtype()) || is_rounded(wanted.dtype())) &&
         !(is_small(0) && is_small(-1));
}

template <class Exact>
void search_in_place(const NDArray& sorted, const NDArray& wanted, SearchSide side,
                     const NDArray& places) {
  const ExactLine<Exact> line(bytes_of(sorted), sorted.dtype(), sorted.strides()[0]);
  const auto find = [&](const void* const* inputs, void* output, Index count) {
    search(line, sorted.size(), ExactLine<Exact>(inputs[0], wanted.dtype(), 1),
           static_cast<Index*>(output), count, side);
  };
  const Input input(wanted, wanted.dtype());
  map_elements(find, {&input, 1}, DType::int64, places, 64);
}

/// Where each run of equal values starts in a sorted vector, and then its length.
NDArray run_bounds(const NDArray& sorted) {
  const Index size = sorted.size();
  const NDArray starts_run = ones({size + 1}, DType::boolean);
  if (size > 1) {
    not_equal(narrow(sorted, 0, 1, size - 1), narrow(sorted, 0, 0, size - 1),
              narrow(starts_run, 0, 1, size - 1));
  }
  NDArray bounds = allocate("unique", {count_nonzero(starts_run).item<Index>()}, DType::int64);
  const bool* flags = starts_run.data<bool>();
  Index* next = bounds.data<Index>();
  for (Index i = 0; i <= size; ++i) {
    *next = i;
    next += flags[i] ? 1 : 0;
  }
  return bounds;
}

NDArray run_starts(const NDArray& bounds) { return narrow(bounds, 0, 0, bounds.size() - 1); }

NDArray run_lengths(const NDArray& bounds) {
  return narrow(bounds, 0, 1, bounds.size() - 1) - run_starts(bounds);
}

}  // namespace

NDArray searchsorted(const NDArray& sorted, const Operand& values, SearchSide side) {
  if (sorted.rank() != 1) {
    fail<ShapeError>("searchsorted", "the sorted array has shape ", sorted.shape(),
                     "; give a vector");
  }
  const NDArray wanted = as_array(values, values.number().dtype());
  const DType dtype = keyed_dtype(promote_types(sorted.dtype(), wanted.dtype()));
  NDArray places = allocate("searchsorted", wanted.shape(), DType::int64);
  if (is_searched_in_place(sorted, wanted, dtype)) {
    (is_complex(dtype) ? search_in_place<std::complex<long double>>
                       : search_in_place<long double>)(sorted, wanted, side, places);
    return places;
  }
  const NDArray dense = as_dtype(sorted, dtype).ravel();
  const auto find = [&](const void* const* inputs, void* output, Index count) {
    visit_dtype(dtype, [&]<class T>(T) {
      if constexpr (sizeof(T) >= 4) {
        search(dense.data<const T>(), dense.size(), static_cast<const T*>(inputs[0]),
               static_cast<Index*>(output), count, side);
      }
    });
  };
  const Input input(wanted, dtype);
  map_elements(find, {&input, 1}, DType::int64, places, 16);
  return places;
}

NDArray isin(const NDArray& elements, const NDArray& candidates) {
  if (candidates.size() == 0) return zeros(elements.shape(), DType::boolean);
  NDArray sorted = sort(candidates.ravel());
  const NDArray places = searchsorted(sorted, elements);
  return equal(take(sorted, minimum(places, sorted.size() - 1), 0), elements);
}

NDArray unique(const NDArray& array) {
  NDArray sorted = sort(array.ravel());
  if (is_inexact(sorted.dtype())) {
    const auto repeats = std::max<Index>(count_nonzero(isnan(sorted)).item<Index>() - 1, 0);
    sorted = narrow(sorted, 0, 0, sorted.size() - repeats);
  }
  return take(sorted, run_starts(run_bounds(sorted)), 0);
}

UniqueCounts unique_counts(const NDArray& array) {
  const NDArray sorted = sort(array.ravel());
  const NDArray bounds = run_bounds(sorted);
  return {take(sorted, run_starts(bounds), 0), run_lengths(bounds)};
}

UniqueAll unique_all(const NDArray& array) {
  const NDArray flat = array.ravel();
  const NDArray order = argsort(flat);
  const NDArray bounds = run_bounds(take(flat, order, 0));
  const NDArray inverse = allocate("unique_all", array.shape(), DType::int64);
  const Index* bound = bounds.data<Index>();
  const Index* source = order.data<Index>();
  Index* target = inverse.data<Index>();
  for (Index run = 0; run + 1 < bounds.size(); ++run) {
    for (Index i = bound[run]; i < bound[run + 1]; ++i) target[source[i]] = run;
  }
  const NDArray indices = take(order, run_starts(bounds), 0);
  return {take(flat, indices, 0), indices, inverse, run_lengths(bounds)};
}

}  // namespace ndx
