// The searchsorted primitive.
#include <algorithm>
#include <cmath>

#include "base/scalar.hpp"
#include "cpu/iterate/contiguous.hpp"
#include "cpu/order/keys.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/order.hpp"

namespace ndx::cpu {
namespace {

/// Binary searches, several abreast so that their cache misses overlap.
template <bool counts_equal, class Sorted, class Values>
void search_abreast(Sorted sorted, Index length, Values values, Index* places, Index count) {
  constexpr Index abreast = 32;
  std::fill_n(places, count, 0);
  for (Index first = 0; first < count; first += abreast) {
    const Index end = std::min(first + abreast, count);
    for (Index left = length; left > 0; left /= 2) {
      const Index step = (left + 1) / 2;
      for (Index i = first; i < end; ++i) {
        const auto value = values[i];
        const auto other = sorted[places[i] + step - 1];
        places[i] +=
            step * (counts_equal ? !sorts_before(value, other) : sorts_before(other, value));
      }
    }
  }
}

template <class Sorted, class Values>
void search(Sorted sorted, Index length, Values values, Index* places, Index count,
            bool counts_equal) {
  if (counts_equal) return search_abreast<true>(sorted, length, values, places, count);
  search_abreast<false>(sorted, length, values, places, count);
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
  if (!is_rounded(sorted.dtype()) && !is_rounded(wanted.dtype())) return false;
  const ExactLine<long double> line(bytes_of(sorted), sorted.dtype(), sorted.strides()[0]);
  const auto is_small = [&](Index i) { return std::abs(line[i]) < first_inexact_integer; };
  return !is_small(0) || !is_small(sorted.size() - 1);
}

template <class Exact>
void search_in_place(const NDArray& sorted, const NDArray& wanted, bool counts_equal,
                     const NDArray& places) {
  const ExactLine<Exact> line(bytes_of(sorted), sorted.dtype(), sorted.strides()[0]);
  const auto find = [&](const void* const* inputs, void* output, Index count) {
    search(line, sorted.size(), ExactLine<Exact>(inputs[0], wanted.dtype(), 1),
           static_cast<Index*>(output), count, counts_equal);
  };
  const Input input(wanted, wanted.dtype());
  map_elements(find, {&input, 1}, DType::int64, places, 64);
}

}  // namespace

void run(const abi::Searchsorted& searchsorted, const Task& task) {
  const NDArray& sorted = task.input(0);
  const NDArray& wanted = task.input(1);
  const DType dtype = keyed_dtype(promote_types(sorted.dtype(), wanted.dtype()));
  if (is_searched_in_place(sorted, wanted, dtype)) {
    (is_complex(dtype)
         ? search_in_place<std::complex<long double>>
         : search_in_place<long double>)(sorted, wanted, searchsorted.counts_equal, task.output());
    return;
  }
  const NDArray dense = contiguous_as(task.operation, sorted, dtype);
  const auto find = [&](const void* const* inputs, void* output, Index count) {
    visit_dtype(dtype, [&]<class T>(T) {
      if constexpr (sizeof(T) >= 4) {
        search(elements_of<const T>(dense), dense.size(), static_cast<const T*>(inputs[0]),
               static_cast<Index*>(output), count, searchsorted.counts_equal);
      }
    });
  };
  const Input input(wanted, dtype);
  map_elements(find, {&input, 1}, DType::int64, task.output(), 16);
}

}  // namespace ndx::cpu
