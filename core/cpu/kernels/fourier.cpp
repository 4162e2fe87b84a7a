// Moves lines into the lanes of vectors and back, and makes real transforms out of complex ones.
#include "cpu/kernels/fourier.hpp"

#include <algorithm>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/fourier.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE::fourier {
namespace {

using abi::Transform;
using lanes::Of, lanes::width;

/// Moves `count` real numbers of each line between memory and the vectors of its bundle. Of lanes
/// that repeat a line, the first is stored last, since only it had the right twiddles.
template <class T, bool is_store>
struct Mover {
  static HWY_INLINE void move(Of<T>& held, T* at) {
    if constexpr (is_store) {
      lanes::store(held, at);
    } else {
      held = lanes::load(at);
    }
  }

  /// For lines that stand side by side.
  void across(T* first, Of<T>* const* held, Index bundles, bool are_pairs) const {
    for (Index s = 0; s < count; s += 2, first += side.step) {
      for (Index b = 0; b < bundles; ++b) {
        T* const at = first + b * width<T> * (are_pairs ? 2 : 1);
        __builtin_prefetch(at + 8 * side.step, is_store);
        if (!are_pairs) {
          move(held[b][s], at);
          if (s + 1 < count) move(held[b][s + 1], at + side.imag);
        } else if constexpr (is_store) {
          lanes::store_pairs(held[b][s], held[b][s + 1], at);
        } else {
          lanes::load_pairs(at, held[b][s], held[b][s + 1]);
        }
      }
    }
  }

  /// For contiguous lines. The last square overlaps the one before.
  void along(const Index* offsets, Of<T>* held) const {
    T* starts[width<T>];
    for (int lane = 0; lane < width<T>; ++lane) starts[lane] = memory + offsets[lane];
    for (Index next = 0; next < count; next += width<T>) {
      const Index s = std::min(next, count - width<T>);
      Of<T> rows[width<T>];
      if (is_store) lanes::transpose(held + s, rows);
      for (int lane = width<T>; lane-- > 0;) move(rows[lane], starts[lane] + s);
      if (!is_store) lanes::transpose(rows, held + s);
    }
  }

  void singly(const Index* offsets, Of<T>* held) const {
    for (Index s = 0; s < count; ++s) {
      T* const at = memory + s / 2 * side.step + s % 2 * side.imag;
      Of<T> values = is_store ? held[s] : Of<T>{};
      for (int lane = width<T>; lane-- > 0;) {
        if (is_store) at[offsets[lane]] = values[lane];
        if (!is_store) values[lane] = at[offsets[lane]];
      }
      held[s] = values;
    }
  }

  void operator()(const Index* offsets, Of<T>* const* held, Index bundles) const {
    const Index gap = offsets[1] - offsets[0];
    bool are_neighbours = gap == 1 || (gap == 2 && side.imag == 1 && count % 2 == 0);
    for (Index k = 2; k < bundles * width<T> && are_neighbours; ++k)
      are_neighbours = offsets[k] - offsets[k - 1] == gap;
    if (are_neighbours) return across(memory + offsets[0], held, bundles, gap == 2);
    if (bundles > 1) {
      for (Index b = 0; b < bundles; ++b) (*this)(offsets + b * width<T>, held + b, 1);
    } else {
      side.step == 2 && side.imag == 1 && count >= width<T> ? along(offsets, *held)
                                                            : singly(offsets, *held);
    }
  }

  T* memory;
  FourierSide side;
  Index count;
};

/// Results k and half - k of a real line from those of its pairs, or twice the reverse.
template <class V, class Turn>
HWY_INLINE void untangle_pair(Point<V>& a, Point<V>& b, Turn real, Turn imag, bool is_backward) {
  const Point<V> even{a.re + b.re, a.im - b.im};
  const Point<V> odd = Point<V>{a.re - b.re, a.im + b.im}.times(real, is_backward ? -imag : imag);
  a = even + odd;
  b = {even.re - odd.re, odd.im - even.im};
  if (!is_backward) a = {a.re / 2, a.im / 2}, b = {b.re / 2, b.im / 2};
}

template <class V>
HWY_INLINE void untangle_ends(Point<V>& first, Point<V>& last, bool is_backward) {
  if (is_backward) {
    first = {first.re + last.re, first.re - last.re};
  } else {
    last = {first.re - first.im, V{}};
    first = {first.re + first.im, V{}};
  }
}

template <class T>
void untangle_bundle(Bundle<T> x, Index half, const T* turns, bool is_backward) {
  for (Index k = 0; 2 * k <= half; ++k) {
    auto a = x[k], b = x[k == 0 && !is_backward ? 0 : half - k];
    k == 0 ? untangle_ends(a, b, is_backward)
           : untangle_pair(a, b, turns[2 * k], turns[2 * k + 1], is_backward);
    x.set(half - k, b), x.set(k, a);
  }
}

template <class T>
void untangle_line(const void* given, void* result, Index half, const void* half_turns,
                   bool is_backward) {
  const auto* const from = static_cast<const Point<T>*>(given);
  const auto* const turns = static_cast<const Point<T>*>(half_turns);
  auto* const to = static_cast<Point<T>*>(result);
  Point<T> first = from[0], last = from[is_backward ? half : 0];
  untangle_ends(first, last, is_backward);
  to[0] = first;
  if (!is_backward) to[half] = last;
  Index k = 1;
  for (; 2 * (k + width<T>) <= half; k += width<T>) {
    const Index mirror = half - k - width<T> + 1;
    Point<Of<T>> a, b, turn;
    lanes::load_pairs(&from[k].re, a.re, a.im);
    lanes::load_pairs(&from[mirror].re, b.re, b.im);
    lanes::load_pairs(&turns[k].re, turn.re, turn.im);
    b = {lanes::reversed(b.re), lanes::reversed(b.im)};
    untangle_pair(a, b, turn.re, turn.im, is_backward);
    lanes::store_pairs(a.re, a.im, &to[k].re);
    lanes::store_pairs(lanes::reversed(b.re), lanes::reversed(b.im), &to[mirror].re);
  }
  for (; 2 * k <= half; ++k) {
    Point<T> a = from[k], b = from[half - k];
    untangle_pair(a, b, turns[k].re, turns[k].im, is_backward);
    to[half - k] = b, to[k] = a;
  }
}

template <class T>
void multiply_line(const void* given, const void* by, void* result, Index count, bool conjugates) {
  const auto* const from = static_cast<const Point<T>*>(given);
  const auto* const factors = static_cast<const Point<T>*>(by);
  const T sign = conjugates ? -1 : 1;
  NDX_INDEPENDENT_ITERATIONS
  for (Index i = 0; i < count; ++i) {
    const Point<T> product = from[i].times(factors[i].re, factors[i].im * sign);
    static_cast<T*>(result)[2 * i] = product.re, static_cast<T*>(result)[2 * i + 1] = product.im;
  }
}

/// From `x`, which it spoils, to `y`.
template <class T>
void transform_bundle(const FourierJob& job, Of<T>* x, Of<T>* y, Index number) {
  const Index n = job.points;
  const bool is_backward = job.kind == Transform::backward || job.kind == Transform::real_backward;
  const bool is_odd = n % 2 != 0;
  const auto* const half_turns = static_cast<const T*>(job.half_turns);
  if (job.kind == Transform::real_forward && is_odd) {
    for (Index i = n; i-- > 0;) x[2 * i] = x[i], x[2 * i + 1] = Of<T>{};
  } else if (job.kind == Transform::real_backward && is_odd) {
    x[1] = Of<T>{};
    for (Index i = 1; 2 * i < n; ++i) x[2 * (n - i)] = x[2 * i], x[2 * (n - i) + 1] = -x[2 * i + 1];
  } else if (job.kind == Transform::real_backward) {
    untangle_bundle<T>({x, x + 1}, n / 2, half_turns, true);
  }

  const Bundle<T> from{x + is_backward, x + !is_backward}, to{y + is_backward, y + !is_backward};
  job.stages.empty() ? to.set(0, from[0]) : transform(job.stages.data(), from, to, 1);

  if (job.kind == Transform::real_forward && !is_odd) untangle_bundle(to, n / 2, half_turns, false);
  for (Index i = 0; job.kind == Transform::real_backward && is_odd && i < n; ++i) y[i] = y[2 * i];
  if (job.lane_turns == nullptr) return;
  const auto* const of_lanes = static_cast<const T*>(job.lane_turns);
  const auto* const of_bundle = static_cast<const Point<T>*>(job.bundle_turns) + number * n;
  for (Index k = 1; k < n; ++k) {
    const Point<Of<T>> turn = Point<Of<T>>{lanes::load(of_lanes + 2 * k * width<T>),
                                           lanes::load(of_lanes + (2 * k + 1) * width<T>)}
                                  .times(of_bundle[k].re, of_bundle[k].im);
    to.set(k, to[k].times(turn.re, turn.im));
  }
}

template <class T>
void transform_lines(const FourierJob& job, const void* from, const Index* from_offsets, void* to,
                     const Index* to_offsets, Index first, Index bundles, void* room) {
  const Index n = job.points, halved = n / 2 * 2 + 2;
  const Index read = job.kind == Transform::real_forward    ? n
                     : job.kind == Transform::real_backward ? halved
                                                            : 2 * n;
  const Index written = job.kind == Transform::real_forward    ? halved
                        : job.kind == Transform::real_backward ? n
                                                               : 2 * n;
  Of<T>* held[most_bundles + 1] = {};
  for (Index b = 0; b <= bundles; ++b)
    held[b] = static_cast<Of<T>*>(room) + b * (bundle_bytes(n) / fourier_vector_bytes);
  Mover<T, false>{static_cast<T*>(const_cast<void*>(from)), job.from, read}(from_offsets, held + 1,
                                                                            bundles);
  const auto scale = static_cast<T>(job.scale);
  for (Index b = 0; b < bundles; ++b) {
    transform_bundle<T>(job, held[b + 1], held[b], first / width<T> + b);
    for (Index s = 0; scale != 1 && s < written; ++s) held[b][s] *= scale;
  }
  Mover<T, true>{static_cast<T*>(to), job.to, written}(to_offsets, held, bundles);
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE::fourier

namespace ndx::kernels::HWY_NAMESPACE {
namespace {

const FourierKernels& fourier_lookup(DType real) {
  using namespace fourier;
  static constexpr FourierKernels of_floats{transform_lines<float>, untangle_line<float>,
                                            multiply_line<float>};
  static constexpr FourierKernels of_doubles{transform_lines<double>, untangle_line<double>,
                                             multiply_line<double>};
  return real == DType::float32 ? of_floats : of_doubles;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

const FourierKernels& fourier_kernels(DType real) { return NDX_BEST_COPY(fourier_lookup)(real); }

}  // namespace ndx::kernels
#endif
