// A tile of sums stays in registers while a panel passes. Panels are padded with zeros to whole
// tiles.
#include "cpu/kernels/panel_products.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/shapes.hpp"
#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/panel_products.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

#if NDX_HAS_VECTORS

constexpr int panel_tile_rows = 4;
constexpr Index panel_terms = 256;

template <class T>
constexpr Index lanes_of = hn::MaxLanes(hn::ScalableTag<T>());

/// Sums `terms` steps of `Rule::add` into a tile. The rows of B are contiguous and aligned.
template <class Rule, int vectors, class T>
HWY_INLINE void sum_tile(const T* a, Steps a_steps, const T* b, Index b_pitch, Index terms,
                         T (&tile)[panel_tile_rows][vectors * lanes_of<T>]) {
  const hn::ScalableTag<T> tag;
  Vector<T> sums[panel_tile_rows][vectors];
  for (auto& row : sums) {
    for (auto& sum : row) sum = hn::Zero(tag);
  }
  Index term = 0;
  do {
    HWY_UNROLL(4)
    for (int r = 0; r < panel_tile_rows; ++r) {
      const auto factor = hn::Set(tag, a[r * a_steps.row + term * a_steps.column]);
      HWY_UNROLL(4)
      for (int v = 0; v < vectors; ++v) {
        const auto line = hn::Load(tag, b + term * b_pitch + v * lanes_of<T>);
        sums[r][v] = Rule::add(sums[r][v], factor, line);
      }
    }
  } while (++term < terms);
  HWY_UNROLL(4)
  for (int r = 0; r < panel_tile_rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < vectors; ++v) hn::StoreU(sums[r][v], tag, tile[r] + v * lanes_of<T>);
  }
}

struct WholeProducts {
  template <class V>
  static HWY_INLINE V add(V sum, V x, V y) {
    if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
      return hn::MulAdd(x, y, sum);
    } else {
      return hn::Add(sum, hn::Mul(x, y));
    }
  }
};

// Few processors multiply 64-bit lanes quickly. So such a number is packed as two signed halves, of
// which the high one is 0 in most data, and products take one pass or two.
using Pairs = Vector<std::uint64_t>;

struct LowProducts {
  static HWY_INLINE Pairs add(Pairs sum, Pairs x, Pairs y) {
    const hn::ScalableTag<std::int32_t> halves;
    const auto product = hn::MulEven(hn::BitCast(halves, x), hn::BitCast(halves, y));
    return hn::Add(sum, hn::BitCast(hn::DFromV<Pairs>(), product));
  }
};

/// Low times high in one half of a lane, and high times low in the other.
struct CrossProducts {
  static HWY_INLINE Pairs add(Pairs sum, Pairs x, Pairs y) {
    const hn::ScalableTag<std::uint32_t> halves;
    const auto product = hn::Mul(hn::BitCast(halves, x), hn::Shuffle2301(hn::BitCast(halves, y)));
    return hn::BitCast(hn::DFromV<Pairs>(), hn::Add(hn::BitCast(halves, sum), product));
  }
};

/// Returns whether any element has a high half.
template <class Lane, class T>
HWY_INLINE bool pack_integers(Lane* __restrict to, Index pitch, const T* from, Steps steps,
                              Index rows, Index columns) {
  Lane seen = 0;
  const auto pack = [&](Index i, Index j, Lane x) {
    if constexpr (sizeof(Lane) == 8) {
      x += (x & 0x80000000U) << 1;
      seen |= x;
    }
    to[i * pitch + j] = x;
  };
  for (Index i = 0; i < rows; ++i) {
    const T* const row = from + i * steps.row;
    if (steps.column == 1) {
      for (Index j = 0; j < columns; ++j) pack(i, j, row[j]);
    } else {
      for (Index j = 0; j < columns; ++j) pack(i, j, row[j * steps.column]);
    }
  }
  return std::uint64_t{seen} >> 32 != 0;
}

template <class T, class Lane, Index width>
HWY_INLINE void add_integer_tile(const Lane (&tile)[panel_tile_rows][width], T* __restrict c,
                                 Steps steps, Index rows, Index columns) {
  for (Index r = 0; r < rows; ++r) {
    T* const row = c + r * steps.row;
    if (columns == width && steps.column == 1) {
      NDX_KEEP_AS_LOOP
      for (Index j = 0; j < width; ++j) row[j] = static_cast<T>(row[j] + tile[r][j]);
    } else {
      for (Index j = 0; j < columns; ++j)
        row[j * steps.column] = static_cast<T>(row[j * steps.column] + tile[r][j]);
    }
  }
}

/// A block of A times a strip of B, which is two vectors wide.
template <class Lane>
HWY_INLINE void sum_integer_tile(const Lane* a, Index a_pitch, const Lane* b, Index terms,
                                 bool has_high, Lane (&tile)[panel_tile_rows][2 * lanes_of<Lane>]) {
  constexpr Index width = 2 * lanes_of<Lane>;
  if constexpr (sizeof(Lane) == 8) {
    sum_tile<LowProducts, 2>(a, {a_pitch, 1}, b, width, terms, tile);
    if (!has_high) return;
    Lane cross[panel_tile_rows][width];
    sum_tile<CrossProducts, 2>(a, {a_pitch, 1}, b, width, terms, cross);
    for (int r = 0; r < panel_tile_rows; ++r) {
      for (Index j = 0; j < width; ++j) tile[r][j] += (cross[r][j] + (cross[r][j] >> 32)) << 32;
    }
  } else {
    sum_tile<WholeProducts, 2>(a, {a_pitch, 1}, b, width, terms, tile);
  }
}

/// Bytes are multiplied in lanes of 16 bits.
template <class T, class Lane = T>
void add_integer_product(const Products& products) {
  const Products p = products;  // which no store can then change
  constexpr Index width = 2 * lanes_of<Lane>, block_rows = 128;
  static_assert((width + block_rows) * panel_terms * Index{sizeof(Lane)} <= panel_room);
  Lane* const strip = static_cast<Lane*>(p.room);
  Lane* const block = strip + width * panel_terms;
  for (Index first = 0; first < p.k; first += panel_terms) {
    const Index terms = std::min(panel_terms, p.k - first);
    for (Index top = 0; top < p.m; top += block_rows) {
      const Index rows = std::min(block_rows, p.m - top);
      const T* a = static_cast<const T*>(p.a.data) + top * p.a.steps.row + first * p.a.steps.column;
      const bool a_has_high = pack_integers(block, terms, a, p.a.steps, rows, terms);
      std::fill_n(block + rows * terms, (-rows & (panel_tile_rows - 1)) * terms, Lane{0});
      for (Index left = 0; left < p.n; left += width) {
        const Index columns = std::min(width, p.n - left);
        const T* b =
            static_cast<const T*>(p.b.data) + first * p.b.steps.row + left * p.b.steps.column;
        if (columns < width) std::fill_n(strip, width * terms, Lane{0});
        const bool b_has_high = columns < width
                                    ? pack_integers(strip, width, b, p.b.steps, terms, columns)
                                    : pack_integers(strip, width, b, p.b.steps, terms, width);
        for (Index i = 0; i < rows; i += panel_tile_rows) {
          Lane tile[panel_tile_rows][width];
          sum_integer_tile(block + i * terms, terms, strip, terms, a_has_high || b_has_high, tile);
          T* c = static_cast<T*>(p.c.data) + (top + i) * p.c.steps.row + left * p.c.steps.column;
          add_integer_tile(tile, c, p.c.steps, std::min<Index>(panel_tile_rows, rows - i), columns);
        }
      }
    }
  }
}

ProductKernel integer_kernel_for(DType dtype) {
  switch (itemsize(dtype)) {
    case 1: return add_integer_product<std::uint8_t, std::uint16_t>;
    case 2: return add_integer_product<std::uint16_t>;
    case 4: return add_integer_product<std::uint32_t>;
    default: return add_integer_product<std::uint64_t>;
  }
}

/// One tile of the triangle, from a panel that has a row for each term.
template <int vectors, class T>
HWY_INLINE void add_gram_tile(const T* panel, Index pitch, Index terms, Index top, Index left,
                              Index n, double* totals) {
  T tile[panel_tile_rows][vectors * lanes_of<T>];
  sum_tile<WholeProducts, vectors>(panel + top, {1, pitch}, panel + left, pitch, terms, tile);
  const Index columns = std::min(vectors * lanes_of<T>, n - left);
  for (Index r = 0; r < std::min<Index>(panel_tile_rows, n - top); ++r) {
    for (Index j = 0; j < columns; ++j) totals[(top + r) * n + left + j] += tile[r][j];
  }
}

template <class T>
void add_gram(const MatrixRun& a, Index n, Index k, double* totals, void* room) {
  constexpr Index width = lanes_of<T>, unit = std::max<Index>(width, panel_tile_rows);
  static_assert((most_gram_rows + unit) * panel_terms * Index{sizeof(T)} <= panel_room);
  static const TileCopy copy = tile_copy(sizeof(T));
  // An odd number of vectors spreads the rows over the cache.
  const Index pitch = (divide_up(n, unit) | 1) * unit;
  T* const panel = static_cast<T*>(room);
  std::fill_n(panel, pitch * std::min(k, panel_terms), T{0});
  for (Index first = 0; first < k; first += panel_terms) {
    const Index terms = std::min(panel_terms, k - first);
    copy(panel, {pitch, 1}, static_cast<const T*>(a.data) + first * a.steps.column,
         a.steps.swapped(), terms, n);
    for (Index left = 0; left < n; left += 3 * width) {
      for (Index top = left / panel_tile_rows * panel_tile_rows; top < n; top += panel_tile_rows) {
        const Index needed = std::min(top + panel_tile_rows, n) - left;
        if (needed > 2 * width) {
          add_gram_tile<3>(panel, pitch, terms, top, left, n, totals);
        } else if (needed > width) {
          add_gram_tile<2>(panel, pitch, terms, top, left, n, totals);
        } else {
          add_gram_tile<1>(panel, pitch, terms, top, left, n, totals);
        }
      }
    }
  }
}

GramKernel gram_kernel_for(DType dtype) {
  return dtype == DType::float32 ? add_gram<float> : add_gram<double>;
}

#else

ProductKernel integer_kernel_for(DType) { return nullptr; }
GramKernel gram_kernel_for(DType) { return nullptr; }

#endif

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

ProductKernel integer_panel_kernel(DType dtype, Index m, Index n, Index k) {
  if (dtype == DType::boolean || is_inexact(dtype) || std::min({m, n, k}) < 16) return nullptr;
  static const auto best = NDX_BEST_COPY(integer_kernel_for);
  return best(dtype);
}

GramKernel gram_kernel(DType dtype, Index n, Index k) {
  if (dtype != DType::float32 && dtype != DType::float64) return nullptr;
  if (n < 2 || n > most_gram_rows || k < 512) return nullptr;
  static const auto best = NDX_BEST_COPY(gram_kernel_for);
  return best(dtype);
}

}  // namespace ndx::kernels
#endif
