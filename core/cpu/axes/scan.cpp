#include <algorithm>

#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/iterate/map.hpp"
#include "cpu/iterate/range_watch.hpp"
#include "cpu/kernels/scaled_product.hpp"
#include "cpu/kernels/scaled_sum.hpp"
#include "cpu/run.hpp"
#include "ndx/abi/primitives/axes.hpp"

namespace ndx::cpu {
namespace {

template <class T>
using Total = std::conditional_t<ComplexElement<T>, std::complex<double>,
                                 std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>>;

template <bool multiplies, class T>
T combined(T a, T b) {
  return multiplies ? kernels::product_of(a, b) : a + b;
}

constexpr Index most_abreast = 2048;

/// Scans contiguous rows, which take turns so that their steps overlap; it may be in place.
template <bool multiplies, Index rows, class T>
void scan_rows(const T* from, T* to, Index length) {
  Total<T> totals[rows];
  for (Index k = 0; k < rows; ++k) totals[k] = to[k * length] = from[k * length];
#pragma GCC unroll 2
  for (Index i = 1; i < length; ++i) {
    T terms[rows];
    for (Index k = 0; k < rows; ++k) terms[k] = from[k * length + i];
    for (Index k = 0; k < rows; ++k) {
      totals[k] = combined<multiplies>(totals[k], Total<T>(terms[k]));
      to[k * length + i] = static_cast<T>(totals[k]);
    }
  }
}

/// The same for `width` lines that lie side by side, their elements `step` apart.
template <bool multiplies, class T>
void scan_lines(const T* from, T* to, Index length, Index step, Index width, Total<T>* totals) {
  if constexpr (ComplexElement<T> && !multiplies) {
    using Part = typename T::value_type;
    return scan_lines<false>(reinterpret_cast<const Part*>(from), reinterpret_cast<Part*>(to),
                             length, 2 * step, 2 * width, reinterpret_cast<double*>(totals));
  }
  for (Index k = 0; k < width; ++k) totals[k] = to[k] = from[k];
  for (Index i = step; i < length * step; i += step) {
#pragma omp simd
    for (Index k = 0; k < width; ++k) {
      totals[k] = combined<multiplies>(totals[k], Total<T>(from[i + k]));
      to[i + k] = static_cast<T>(totals[k]);
    }
  }
}

/// Scans one line again, with a running value that cannot leave the range. Sums are replaced only
/// where they are not finite; products round alike either way.
template <bool multiplies, class T>
void rescan_line(const T* from, T* to, Index length, Index step) {
  kernels::ScaledProduct<Total<T>> product{from[0]};
  kernels::ScaledSum parts[2];
  for (Index i = multiplies ? step : 0; i < length * step; i += step) {
    if constexpr (multiplies) {
      product.multiply(from[i]);
      to[i] = static_cast<T>(product.value());
    } else {
      parts[0].add(std::real(from[i]));
      parts[1].add(std::imag(from[i]));
      if (!kernels::is_finite(to[i]))
        to[i] = convert<T>(std::complex(parts[0].value(), parts[1].value()));
    }
  }
}

/// The two are dense, laid out alike, and apart.
template <bool multiplies, class T>
void rescan_dense(const NDArray& source, const NDArray& result, int axis) {
  const Index length = result.shape()[axis];
  const Index step = length > 1 ? result.strides()[axis] : result.size();
  parallel_for(result.size() / length, threads_for(result.size() * 64), [&](Index line, Index end) {
    for (; line < end; ++line) {
      const Index start = line / step * length * step + line % step;
      rescan_line<multiplies>(reinterpret_cast<const T*>(bytes_of(source)) + start,
                              reinterpret_cast<T*>(bytes_of(result)) + start, length, step);
    }
  });
}

/// The two are dense and laid out alike.
template <bool multiplies, class T>
void scan_dense(const NDArray& source, const NDArray& result, int axis, RangeWatch& watch) {
  const Index length = result.shape()[axis];
  const Index step = length > 1 ? result.strides()[axis] : result.size();
  const Index planes = result.size() / (length * step);
  const int threads = threads_for(result.size() * 16);
  const Index share = std::max<Index>(divide_up(step, divide_up(threads, planes)), 64);
  const Index width = std::min({step, most_abreast, share});
  const Index strips = divide_up(step, width);
  const auto* from = reinterpret_cast<const T*>(bytes_of(source));
  auto* to = reinterpret_cast<T*>(bytes_of(result));
  const auto scan_strips = [&](Index first, Index end) {
    if (step == 1) {
      constexpr Index rows = kernels::Float<T> ? 4 : 1;
      for (; first + rows <= end; first += rows)
        scan_rows<multiplies, rows>(from + first * length, to + first * length, length);
      for (; first < end; ++first)
        scan_rows<multiplies, 1>(from + first * length, to + first * length, length);
      return;
    }
    std::vector<Total<T>> totals(width);
    Index plane = first / strips;
    Index column = first % strips * width;
    for (Index job = first; job < end; ++job, column += width) {
      if (column >= step) {
        column = 0;
        ++plane;
      }
      const Index start = plane * length * step + column;
      scan_lines<multiplies>(from + start, to + start, length, step, std::min(width, step - column),
                             totals.data());
    }
  };
  parallel_for(planes * strips, threads,
               [&](Index first, Index end) { watch.run([&] { scan_strips(first, end); }); });
}

/// The result is dense, and of no half type.
template <bool multiplies>
void scan_into(const NDArray& x, int axis, const NDArray& result) {
  const DType dtype = result.dtype();
  const bool is_alike = x.dtype() == dtype && have_same_layout(x, result);
  if (!is_alike) copy_elements(x, result);
  RangeWatch watch(is_integer(dtype) ? kernels::Hazard::none
                   : multiplies      ? kernels::Hazard::overflow_or_underflow
                                     : kernels::Hazard::overflow);
  visit_dtype(is_integer(dtype) ? DType::uint64 : result.dtype(), [&]<class T>(T) {
    if constexpr (kernels::Inexact<T> || std::is_same_v<T, std::uint64_t>) {
      scan_dense<multiplies, T>(is_alike ? x : result, result, axis, watch);
    }
    if constexpr (kernels::Inexact<T>) {
      if (!watch.has_left_range()) return;
      const NDArray source = is_alike ? x : allocate_twin(result, dtype);
      if (!is_alike) copy_elements(x, source);
      rescan_dense<multiplies, T>(source, result, axis);
    }
  });
}

}  // namespace

void run(const abi::Scan& scan, const Task& task) {
  const NDArray& x = task.input();
  const NDArray& out = task.output();
  if (x.size() == 0) return;
  const bool is_direct = !is_half(out.dtype()) && is_dense(out);
  const NDArray result =
      is_direct ? out
                : allocate_like(task.operation, x.shape(), working_dtype(out.dtype()), x.strides());
  (scan.kind == abi::Reduction::product ? scan_into<true> : scan_into<false>)(x, scan.axis, result);
  if (!is_direct) copy_elements(result, out);
}

}  // namespace ndx::cpu
