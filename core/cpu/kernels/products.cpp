// A tile of C stays in registers while it is summed. The vectors are no wider than a row, and a
// tile that would cross an edge repeats rows or columns instead, so nothing needs a mask.
#include "cpu/kernels/products.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/shapes.hpp"
#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/products.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

// docs/benchmarks.md has the timings behind these limits. A step is one multiply-add of vectors.
constexpr Index largest_side = 64;
/// A result with at least so many rows and columns fills the tiles, and may go up to larger sides.
constexpr Index full_side = 80;
constexpr Index largest_full_side = 128;
/// With rows of one vector or less, a backend that works down the columns soon catches up.
constexpr Index most_narrow_steps = 1024;
constexpr Index most_scalar_steps = NDX_HAS_VECTORS ? 512 : 128;

constexpr int most_held_side = 8;
constexpr int tile_rows = 4;
/// Leaves enough registers for the operands.
constexpr int most_tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 4 : 3;

/// `n` columns of one product, which take `vectors` vectors.
template <class T, Index width, int vectors>
HWY_INLINE void multiply_strip(const Products& p, const T* a, const T* b, Index b_pitch, T* c,
                               Index n) {
  const hn::CappedTag<T, width> tag;
  Index columns[vectors];
  for (int v = 0; v < vectors; ++v) columns[v] = std::min(v * width, n - width);
  for (Index top = 0; top < p.m; top += tile_rows) {
    Index rows[tile_rows];
    hn::Vec<decltype(tag)> sums[tile_rows][vectors];
    for (int r = 0; r < tile_rows; ++r) {
      rows[r] = std::min(top + r, p.m - 1);
      for (int v = 0; v < vectors; ++v) sums[r][v] = hn::Zero(tag);
    }
    Index term = 0;
    do {
      HWY_UNROLL(4)
      for (int r = 0; r < tile_rows; ++r) {
        const auto factor = hn::Set(tag, a[rows[r] * p.a.steps.row + term * p.a.steps.column]);
        HWY_UNROLL(4)
        for (int v = 0; v < vectors; ++v) {
          const auto line = hn::LoadU(tag, b + term * b_pitch + columns[v]);
          sums[r][v] = hn::MulAdd(factor, line, sums[r][v]);
        }
      }
    } while (++term < p.k);
    HWY_UNROLL(4)
    for (int r = 0; r < tile_rows; ++r) {
      HWY_UNROLL(4)
      for (int v = 0; v < vectors; ++v) {
        hn::StoreU(sums[r][v], tag, c + rows[r] * p.c.steps.row + columns[v]);
      }
    }
  }
}

/// With `is_wide` a row may take several strips, of which the last ones may lack a vector.
template <class T, Index width, int vectors, bool is_wide = false>
void multiply(const Products& products) {
  const Products p = products;  // which no store can then change
  // Vectors that straddle cache lines load at half the speed, which many rows make worth a copy.
  const bool straddles = is_wide && p.m >= 24 && p.b.steps.row % width != 0;
  const bool packs = (p.b.steps.column != 1 && p.n > 1) || straddles;
  constexpr Index room =
      is_wide ? std::max(largest_side * largest_side, largest_full_side * width * vectors)
              : largest_side * width * vectors;
  static_assert(room * Index{sizeof(T)} <= largest_product_room);
  T* const packed = static_cast<T*>(p.room);
  const Index row_vectors = is_wide ? divide_up(p.n, width) : vectors;
  const bool holds_all_strips = p.k * row_vectors * width <= room;
  for (Index i = 0; i < p.count; ++i) {
    const T* a = static_cast<const T*>(p.a.data) + i * p.a.next;
    T* c = static_cast<T*>(p.c.data) + i * p.c.next;
    for (Index first = 0, left = row_vectors; left > 0;) {
      const bool is_full = !is_wide || left > divide_up(left, vectors) * (vectors - 1);
      const Index taken = is_full ? vectors : vectors - 1;
      const Index start = std::min(first, p.n - width);  // a last strip may be short of a vector
      const Index n = std::min(taken * width, p.n - start);
      const T* b = static_cast<const T*>(p.b.data) + i * p.b.next + start * p.b.steps.column;
      const Index b_pitch = !packs ? p.b.steps.row : is_wide ? taken * width : n;
      if (packs) {
        static const TileCopy copy = tile_copy(sizeof(T));
        T* strip = packed + (holds_all_strips ? first * p.k : 0);
        if (i == 0 || p.b.next != 0 || !holds_all_strips)
          copy(strip, {b_pitch, 1}, b, p.b.steps, p.k, n);
        b = strip;
      }
      if (is_full) {
        multiply_strip<T, width, vectors>(p, a, b, b_pitch, c + start, n);
      } else if constexpr (is_wide) {
        multiply_strip<T, width, vectors - 1>(p, a, b, b_pitch, c + start, n);
      }
      first += taken * width;
      left -= taken;
    }
  }
}

/// For a B so small that all of it stays in registers, and the loop over the terms goes.
template <class T, Index width, int vectors, int terms>
void multiply_by_held(const Products& products) {
  if (products.b.steps.column != 1) return multiply<T, width, vectors>(products);
  const Products p = products;
  const hn::CappedTag<T, width> tag;
  const Index columns[] = {0, p.n - width};
  for (Index i = 0; i < p.count; ++i) {
    const T* a = static_cast<const T*>(p.a.data) + i * p.a.next;
    const T* b = static_cast<const T*>(p.b.data) + i * p.b.next;
    T* c = static_cast<T*>(p.c.data) + i * p.c.next;
    hn::Vec<decltype(tag)> lines[terms][vectors];
    HWY_UNROLL(8)
    for (int term = 0; term < terms; ++term) {
      for (int v = 0; v < vectors; ++v) {
        lines[term][v] = hn::LoadU(tag, b + term * p.b.steps.row + columns[v]);
      }
    }
    for (Index row = 0; row < p.m; ++row) {
      hn::Vec<decltype(tag)> sums[vectors];
      for (int v = 0; v < vectors; ++v) sums[v] = hn::Zero(tag);
      HWY_UNROLL(8)
      for (int term = 0; term < terms; ++term) {
        const auto factor = hn::Set(tag, a[row * p.a.steps.row + term * p.a.steps.column]);
        for (int v = 0; v < vectors; ++v) sums[v] = hn::MulAdd(factor, lines[term][v], sums[v]);
      }
      for (int v = 0; v < vectors; ++v) {
        hn::StoreU(sums[v], tag, c + row * p.c.steps.row + columns[v]);
      }
    }
  }
}

/// For rows of one or two vectors.
template <class T, Index width, int vectors>
ProductKernel narrow_kernel_for(Index k) {
  if constexpr (width > 1 && width * vectors <= most_held_side) {
    static constexpr auto held = []<int... i>(std::integer_sequence<int, i...>) {
      return std::array<ProductKernel, sizeof...(i)>{multiply_by_held<T, width, vectors, i + 1>...};
    }
    (std::make_integer_sequence<int, most_held_side>());
    if (k <= most_held_side) return held[k - 1];
  }
  return multiply<T, width, vectors>;
}

template <class T, Index width = hn::MaxLanes(hn::ScalableTag<T>())>
ProductKernel kernel_for(Index m, Index n, Index k) {
  if constexpr (width > 1) {
    if (n < width) return kernel_for<T, width / 2>(m, n, k);
  }
  const Index vectors = divide_up(n, width);
  if constexpr (NDX_HAS_VECTORS && width == hn::MaxLanes(hn::ScalableTag<T>())) {
    if (vectors == 2) return narrow_kernel_for<T, width, 2>(k);
    if (vectors > 2) {
      const Index widest_strip = divide_up(vectors, divide_up(vectors, most_tile_vectors));
      if (widest_strip <= 3) return multiply<T, width, 3, true>;
      return multiply<T, width, most_tile_vectors, true>;
    }
  }
  const Index steps = std::max<Index>(m, tile_rows) * k * vectors;
  if (steps > (width > 1 && NDX_HAS_VECTORS ? most_narrow_steps : most_scalar_steps))
    return nullptr;
  if constexpr (!NDX_HAS_VECTORS) {
    if (vectors > 2) return multiply<T, width, 2, true>;
  }
  return vectors == 1 ? narrow_kernel_for<T, width, 1>(k) : narrow_kernel_for<T, width, 2>(k);
}

/// Up to this side a plain loop multiplies complex matrices sooner than a backend.
constexpr Index largest_complex_side = 4;

template <class T>
void multiply_complex(const Products& products) {
  const Products p = products;
  using Number = T[2];
  for (Index i = 0; i < p.count; ++i) {
    const Number* a = static_cast<const Number*>(p.a.data) + i * p.a.next;
    const Number* b = static_cast<const Number*>(p.b.data) + i * p.b.next;
    Number* c = static_cast<Number*>(p.c.data) + i * p.c.next;
    for (Index row = 0; row < p.m; ++row) {
      for (Index column = 0; column < p.n; ++column) {
        T by_real[2] = {}, by_imaginary[2] = {};
        for (Index term = 0; term < std::min(p.k, largest_complex_side); ++term) {
          const T* x = a[row * p.a.steps.row + term * p.a.steps.column];
          const T* y = b[term * p.b.steps.row + column * p.b.steps.column];
          for (int part = 0; part < 2; ++part) {
            by_real[part] += x[0] * y[part];
            by_imaginary[part] += x[1] * y[part];
          }
        }
        c[row * p.c.steps.row + column][0] = by_real[0] - by_imaginary[1];
        c[row * p.c.steps.row + column][1] = by_real[1] + by_imaginary[0];
      }
    }
  }
}

ProductKernel product_kernel(DType dtype, Index m, Index n, Index k) {
  const Index limit =
      NDX_HAS_VECTORS && std::min(m, n) >= full_side ? largest_full_side : largest_side;
  if (std::min({m, n, k}) == 0 || std::max({m, n, k}) > limit) return nullptr;
  if (dtype == DType::float32) return kernel_for<float>(m, n, k);
  if (dtype == DType::float64) return kernel_for<double>(m, n, k);
  if (!is_complex(dtype) || std::max({m, n, k}) > largest_complex_side) return nullptr;
  return dtype == DType::complex64 ? multiply_complex<float> : multiply_complex<double>;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

ProductKernel small_product_kernel(DType dtype, Index m, Index n, Index k) {
  static const auto best = NDX_BEST_COPY(product_kernel);
  return best(dtype, m, n, k);
}

}  // namespace ndx::kernels
#endif
