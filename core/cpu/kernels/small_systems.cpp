// Each lane of a vector holds another matrix, so the steps are those of the textbook, and rows are
// exchanged by selection. Spare lanes repeat a matrix.
#include "cpu/kernels/small_systems.hpp"

#include <algorithm>
#include <limits>

#include "cpu/kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/small_systems.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ndx::kernels::HWY_NAMESPACE {
namespace {

/// As many matrices as a vector has lanes. An order `fixed` other than 0 unrolls the loops.
template <class T, int fixed>
class Bundle {
public:
  static constexpr hn::ScalableTag<T> tag{};
  static constexpr Index width = hn::MaxLanes(tag);

  HWY_INLINE Bundle(const SmallSystems& systems, Index first)
      : s_(systems), first_(first), count_(std::min(width, systems.count - first)) {}

  /// Returns a bit for each matrix in doubt.
  template <SystemJob job>
  HWY_INLINE std::uint64_t run() {
    Square a;
    Mask is_safe;
    if constexpr (job == SystemJob::cholesky) {
      load<true>(s_.a, order(), a);
      is_safe = factor_definite(a);
      store(a, order());
    } else {
      Column rows;
      Square x;
      load(s_.a, order(), a);
      if constexpr (job == SystemJob::solve) load(s_.b, s_.columns, x);
      is_safe = factor(a, rows);
      if constexpr (job == SystemJob::pivots) {
        for (int k = 0; k < order(); ++k)
          x[0][k] = hn::IfThenElse(hn::Eq(rows[k], number(k)), a[k][k], hn::Neg(a[k][k]));
        store(x, 1);
      } else {
        const Index columns = job == SystemJob::invert ? order() : s_.columns;
        for (Index j = 0; job == SystemJob::invert && j < columns; ++j) {
          for (int i = 0; i < order(); ++i) x[j][i] = number(i == j ? 1 : 0);
        }
        is_safe = hn::And(is_safe, substitute(a, rows, x, columns));
        store(x, columns);
      }
    }
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(tag, hn::Not(is_safe), bits);
    return (bits[0] | (std::uint64_t{bits[1]} << 8)) & ((std::uint64_t{1} << count_) - 1);
  }

private:
  using Limits = std::numeric_limits<T>;
  using Mask = hn::Mask<hn::ScalableTag<T>>;
  static constexpr int height = fixed > 0 ? fixed : int{largest_small_order};
  using Column = Vector<T>[height];
  using Square = Column[largest_small_order];

  /// A pivot below this share of the matrix may be nothing but rounding errors.
  static constexpr T noise = 16 * Limits::epsilon();
  /// Between these sizes, growth cannot overflow, and what underflows is far below the noise.
  static constexpr T least = Limits::min() / Limits::epsilon() / Limits::epsilon();
  static constexpr T most = Limits::max() / 4096;

  HWY_INLINE int order() const { return fixed > 0 ? fixed : static_cast<int>(s_.n); }
  static HWY_INLINE Vector<T> number(int value) { return hn::Set(tag, static_cast<T>(value)); }
  static HWY_INLINE Mask is_moderate(Vector<T> size) {
    return hn::And(hn::Gt(size, hn::Set(tag, least)), hn::Lt(size, hn::Set(tag, most)));
  }

  template <bool lower_only = false>
  HWY_INLINE void load(const MatrixRun& run, Index columns, Square& to) const {
    const T* const start = static_cast<const T*>(run.data) + first_ * run.next;
    Index offsets[width];
    for (Index lane = 0; lane < width; ++lane)
      offsets[lane] = std::min(lane, count_ - 1) * run.next;
    for (Index j = 0; j < columns; ++j) {
      for (int i = 0; i < order(); ++i) {
        const T* const from = start + i * run.steps.row + j * run.steps.column;
        if (lower_only && i < j) {
          to[j][i] = hn::Zero(tag);
        } else if (count_ == 1) {
          to[j][i] = hn::Set(tag, *from);
        } else {
          HWY_ALIGN T lanes[width];
          for (Index lane = 0; lane < width; ++lane) lanes[lane] = from[offsets[lane]];
          to[j][i] = hn::Load(tag, lanes);
        }
      }
    }
  }

  HWY_INLINE void store(const Square& from, Index columns) const {
    HWY_ALIGN T lanes[largest_small_order][height][width];
    for (Index j = 0; j < columns; ++j) {
      for (int i = 0; i < order(); ++i) hn::Store(from[j][i], tag, lanes[j][i]);
    }
    const MatrixRun x = s_.x;
    for (Index lane = 0; lane < count_; ++lane) {
      T* const to = static_cast<T*>(x.data) + (first_ + lane) * x.next;
      for (Index j = 0; j < columns; ++j) {
        for (int i = 0; i < order(); ++i)
          to[i * x.steps.row + j * x.steps.column] = lanes[j][i][lane];
      }
    }
  }

  /// Exchanges element k with the one that `row` names, which is not above it.
  HWY_INLINE void exchange(Column& x, int k, Vector<T> row) const {
    const Vector<T> old = x[k];
    Vector<T> top = old;
    for (int i = k + 1; i < order(); ++i) {
      const Mask is_named = hn::Eq(row, number(i));
      top = hn::IfThenElse(is_named, x[i], top);
      x[i] = hn::IfThenElse(is_named, old, x[i]);
    }
    x[k] = top;
  }

  /// Step k of the elimination, on one column.
  HWY_INLINE void eliminate(Column& x, int k, Vector<T> row, const Column& multipliers) const {
    exchange(x, k, row);
    for (int i = k + 1; i < order(); ++i) x[i] = hn::NegMulAdd(multipliers[i], x[k], x[i]);
  }

  /// Leaves U, and below it the multipliers, which later exchanges do not move.
  HWY_INLINE Mask factor(Square& a, Column& rows) const {
    Vector<T> size = hn::Zero(tag);
    for (int j = 0; j < order(); ++j) {
      Vector<T> sum = hn::Abs(a[j][0]);
      for (int i = 1; i < order(); ++i) sum = hn::Add(sum, hn::Abs(a[j][i]));
      size = hn::Add(size, sum);
    }
    Mask is_safe = is_moderate(size);
    for (int k = 0; k < order(); ++k) {
      Vector<T> largest = hn::Abs(a[k][k]);
      rows[k] = number(k);
      for (int i = k + 1; i < order(); ++i) {
        rows[k] = hn::IfThenElse(hn::Gt(hn::Abs(a[k][i]), largest), number(i), rows[k]);
        largest = hn::Max(largest, hn::Abs(a[k][i]));
      }
      is_safe = hn::And(is_safe, hn::Gt(largest, hn::Mul(size, hn::Set(tag, noise))));
      exchange(a[k], k, rows[k]);
      for (int i = k + 1; i < order(); ++i) a[k][i] = hn::Div(a[k][i], a[k][k]);
      for (int j = k + 1; j < order(); ++j) eliminate(a[j], k, rows[k], a[k]);
    }
    return is_safe;
  }

  /// Returns where the solutions are finite, which none is if a right side is not.
  HWY_INLINE Mask substitute(const Square& lu, const Column& rows, Square& x, Index columns) const {
    for (int k = 0; k + 1 < order(); ++k) {
      for (Index j = 0; j < columns; ++j) eliminate(x[j], k, rows[k], lu[k]);
    }
    Vector<T> size = hn::Zero(tag);
    for (int k = order() - 1; k >= 0; --k) {
      for (Index j = 0; j < columns; ++j) {
        const Vector<T> found = x[j][k] = hn::Div(x[j][k], lu[k][k]);
        size = hn::Add(size, hn::Abs(found));
        for (int i = 0; i < k; ++i) x[j][i] = hn::NegMulAdd(lu[k][i], found, x[j][i]);
      }
    }
    return hn::Lt(size, hn::Set(tag, most));
  }

  /// An element that is not finite spoils the pivot of its row.
  HWY_INLINE Mask factor_definite(Square& a) const {
    Mask is_safe = hn::FirstN(tag, width);
    for (int j = 0; j < order(); ++j) {
      const Vector<T> size = a[j][j];
      for (int k = 0; k < j; ++k) {
        for (int i = j; i < order(); ++i) a[j][i] = hn::NegMulAdd(a[k][i], a[k][j], a[j][i]);
      }
      const Mask is_clear = hn::Gt(a[j][j], hn::Mul(size, hn::Set(tag, noise)));
      is_safe = hn::And(is_safe, hn::And(is_moderate(size), is_clear));
      a[j][j] = hn::Sqrt(hn::Abs(a[j][j]));
      for (int i = j + 1; i < order(); ++i) a[j][i] = hn::Div(a[j][i], a[j][j]);
    }
    return is_safe;
  }

  const SmallSystems& s_;
  Index first_, count_;
};

template <class T, SystemJob job, int fixed>
std::uint64_t run_in_bundles(const SmallSystems& given) {
  const SmallSystems systems = given;  // which no store can then change
  std::uint64_t doubts = 0;
  for (Index first = 0; first < systems.count; first += Bundle<T, fixed>::width)
    doubts |= Bundle<T, fixed>(systems, first).template run<job>() << first;
  return doubts;
}

template <class T, SystemJob job>
SystemKernel kernel_of_order(Index n) {
  if constexpr (NDX_HAS_VECTORS) {
    if (n == 2) return run_in_bundles<T, job, 2>;
    if (n == 3) return run_in_bundles<T, job, 3>;
    if (n == 4) return run_in_bundles<T, job, 4>;
  }
  return run_in_bundles<T, job, 0>;
}

template <class T>
SystemKernel kernel_of_job(SystemJob job, Index n) {
  switch (job) {
    case SystemJob::pivots: return kernel_of_order<T, SystemJob::pivots>(n);
    case SystemJob::solve: return kernel_of_order<T, SystemJob::solve>(n);
    case SystemJob::invert: return kernel_of_order<T, SystemJob::invert>(n);
    default: return kernel_of_order<T, SystemJob::cholesky>(n);
  }
}

SystemKernel system_kernel(SystemJob job, DType dtype, Index n) {
  if (dtype == DType::float32) return kernel_of_job<float>(job, n);
  return dtype == DType::float64 ? kernel_of_job<double>(job, n) : nullptr;
}

}  // namespace
}  // namespace ndx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndx::kernels {

SystemKernel small_system_kernel(SystemJob job, DType dtype, Index n, Index columns) {
  if (std::min(n, columns) == 0 || std::max(n, columns) > largest_small_order) return nullptr;
  static const auto best = NDX_BEST_COPY(system_kernel);
  return best(job, dtype, n);
}

}  // namespace ndx::kernels
#endif
