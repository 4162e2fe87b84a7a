#include "cpu/linalg/dots.hpp"

#include <bit>

#include "array/blocks.hpp"

namespace ndx::dense {

using kernels::DotKind;
using kernels::Dots;

namespace {

/// Shorter products of interleaved rows are as quick in the kernels for small matrices.
constexpr Index least_paired_terms = 128;
constexpr Index most_stretches = 32;
/// So many sums of a long product are in the making at once.
constexpr Index sums_at_once = 2048;

/// A part of the products and of their terms.
template <class T>
Dots part_of_dots(Dots dots, Index first, Index count, Index first_term, Index terms) {
  dots.a =
      static_cast<const T*>(dots.a) + first * dots.a_steps.row + first_term * dots.a_steps.column;
  dots.b =
      static_cast<const T*>(dots.b) + first * dots.b_steps.row + first_term * dots.b_steps.column;
  dots.c = static_cast<T*>(dots.c) + first * dots.c_next;
  dots.count = count;
  dots.k = terms;
  return dots;
}

}  // namespace

std::optional<DotRun> DotRun::of(const Matrix& a, const Matrix& b, const Matrix& c,
                                 const EvenRun& even) {
  const Index k = a.columns;
  if (k == 0) return {};
  const auto rows = [&](const Matrix& m, Index count, Index next) {
    return Matrix{m.data, m.dtype, count, k, count > 1 ? next : 0, m.column_stride};
  };
  const DotKind kind = is_complex(c.dtype) ? DotKind::complex : DotKind::real;
  const bool are_pairs = kind == DotKind::real && c.rows == 2 && c.columns == 2 &&
                         k >= least_paired_terms && a.row_stride == 1 && b.column_stride == 1 &&
                         c.row_stride == 2 && c.column_stride == 1;
  const Matrix bt = b.transposed();
  if (are_pairs || (c.rows == 1 && c.columns == 1)) {
    return DotRun(are_pairs ? DotKind::pairs : kind, rows(a, even.length, even.next_a),
                  rows(bt, even.length, even.next_b), even.next_c, even.length,
                  !are_pairs && even.next_a == 0 && even.next_b != 0);
  }
  if (c.columns == 1) return DotRun(kind, a, rows(bt, c.rows, 0), c.row_stride, 1, false);
  if (c.rows == 1) return DotRun(kind, rows(a, c.columns, 0), bt, c.column_stride, 1, true);
  return {};
}

DotRun::DotRun(DotKind kind, Matrix a, Matrix b, Index c_next, Index items, bool is_swapped)
    : real_(real_dtype(a.dtype)), kind_(kind), items_(items), is_swapped_(is_swapped) {
  if (is_swapped) std::swap(a, b);
  const Index unit = kind == DotKind::complex ? 2 : 1;
  dots_.count = a.rows;
  dots_.k = a.columns;
  dots_.a_steps = {a.row_stride * unit, a.column_stride * unit};
  dots_.b_steps = {b.row_stride * unit, b.column_stride * unit};
  dots_.c_next = c_next * unit;
  kernel_ = kernels::dot_kernel(real_, kind, dots_);
}

Index DotRun::cost() const {
  constexpr Index plenty = 1 << 24;
  const Index factors =
      (dots_.b_steps.row == 0 && dots_.count > 1 ? 1 : 2) * (kind_ == DotKind::real ? 1 : 2);
  return std::min(dots_.count, plenty) * (std::min(dots_.k, plenty) + 4) * factors *
         (kernel_.is_vectorised ? itemsize(real_) : 16);
}

void DotRun::operator()(const Matrix& a, const Matrix& b, const Matrix& c) const {
  Dots dots = dots_;
  dots.a = is_swapped_ ? b.data : a.data;
  dots.b = is_swapped_ ? a.data : b.data;
  dots.c = c.data;
  real_ == DType::float32 ? run<float>(dots) : run<double>(dots);
}

template <class T>
void DotRun::run(const Dots& dots) const {
  constexpr Index piece = kernels::longest_float32_sum;
  const Index count = dots.count, k = dots.k, reals = kernels::reals_of(kind_);
  const int threads = threads_for(cost());
  // Threads share the products in bands. Where those are too few, or would be short pieces of the
  // lines in memory, the terms are cut into stretches too, by the shape and the layout alone.
  const Index band = kernel_.is_across ? std::min(count, sums_at_once / reals) : 4;
  const Index bands = divide_up(count, band);
  const auto stretches = static_cast<Index>(std::bit_floor(
      static_cast<std::size_t>(std::clamp<Index>(std::min(k / 64, cost() / cost_per_thread), 1,
                                                 std::max<Index>(most_stretches / bands, 1)))));
  if (stretches == 1 && k <= piece) {
    const Index unit = kernel_.is_across ? 32 : band;
    return parallel_for(divide_up(count, unit), threads, [&](Index begin, Index end) {
      kernel_.run(
          part_of_dots<T>(dots, begin * unit, std::min(end * unit, count) - begin * unit, 0, k));
    });
  }
  const Index length = divide_up(k, stretches * 16) * 16;
  const Index pitch = Scratch::room_for(count * reals * 8) / 8;
  Scratch room(stretches * pitch * 8);
  auto* const totals = reinterpret_cast<double*>(room.take(0));
  parallel_for(stretches * bands, threads, [&](Index job, Index end) {
    Scratch room_for_sums(band * reals * Index{sizeof(T)});
    auto* const sums = reinterpret_cast<T*>(room_for_sums.take(0));
    for (; job < end; ++job) {
      const Index stretch = job / bands, first = job % bands * band;
      const Index rows = std::min(band, count - first), last = std::min(k, (stretch + 1) * length);
      double* const total = totals + stretch * pitch + first * reals;
      std::fill_n(total, rows * reals, 0);
      for (Index term = stretch * length; term < last; term += piece) {
        Dots part = part_of_dots<T>(dots, first, rows, term, std::min(piece, last - term));
        part.c = sums;
        part.c_next = reals;
        kernel_.run(part);
#pragma omp simd
        for (Index i = 0; i < rows * reals; ++i) total[i] += sums[i];
      }
    }
  });
  for (Index stretch = 1; stretch < stretches; ++stretch) {
#pragma omp simd
    for (Index i = 0; i < count * reals; ++i) totals[i] += totals[stretch * pitch + i];
  }
  for (Index part = 0; part < reals; ++part) {
    for (Index i = 0; i < count; ++i)
      static_cast<T*>(dots.c)[i * dots.c_next + part] = static_cast<T>(totals[i * reals + part]);
  }
}

}  // namespace ndx::dense
