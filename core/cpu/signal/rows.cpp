#include "cpu/signal/rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "array/blocks.hpp"
#include "base/elements.hpp"
#include "base/shapes.hpp"
#include "base/threads.hpp"
#include "cpu/signal/plans.hpp"
#include "cpu/signal/sweep.hpp"
#include "primitives/lengths.hpp"

namespace ndx::cpu {
namespace {

using abi::Transform;

/// The longest lines whose bundle stays in the second cache.
constexpr Index longest_in_lanes = 2048;

bool needs_chirp(Index n) {
  if (n < 32) return false;
  const Index padded = fast_length(2 * n - 1);
  return cost_of_stages(n) * static_cast<double>(n) >
         (2 * cost_of_stages(padded) + 14) * static_cast<double>(padded);
}

/// The length of the first of two rounds of shorter transforms: near the root, and if it can be
/// such that both fill whole vectors.
Index first_length(DType real, Index n) {
  const Index lanes = lanes_of(real);
  Index best = 1;
  double least = infinity;
  for (Index first = 2; first * first <= n; ++first) {
    if (n % first != 0) continue;
    const auto waste = [&](Index lines) {
      return lines % lanes == 0 ? 1
                                : 1 + 3.0 * static_cast<double>(lanes) / static_cast<double>(lines);
    };
    const Index second = n / first;
    const double cost = (waste(first) + waste(second)) * std::log(static_cast<double>(second) * 8);
    if (cost < least) best = first, least = cost;
  }
  return best;
}

/// Bailey's four steps. The row is a matrix, whose columns are transformed, twiddled and written as
/// rows; then the columns of that are transformed in place.
struct SplitPlan {
  SplitPlan(DType real, Index n)
      : height(first_length(real, n)),
        width(n / height),
        first(plan_of<StagePlan>(real, height)),
        second(plan_of<StagePlan>(real, width)),
        lane_turns(real, 2 * height * lanes_of(real)),
        bundle_turns(real, 2 * height * divide_up(width, lanes_of(real))) {
    const UnitRoots root(n);
    const Index lanes = lanes_of(real);
    for (Index k = 0; k < height; ++k) {
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto turn = root(k * lane);
        lane_turns.set(2 * k * lanes + lane, turn.real());
        lane_turns.set((2 * k + 1) * lanes + lane, turn.imag());
      }
      for (Index column = 0; column < width; column += lanes)
        bundle_turns.set_pair(column / lanes * height + k, root(k * column));
    }
  }

  Index height, width;
  std::shared_ptr<const StagePlan> first, second;
  RealTable lane_turns, bundle_turns;
};

struct ChirpPlan;

/// The complex transform of rows that lie `pitch` real numbers apart.
class ComplexRows {
public:
  /// For about that many rows at a time.
  ComplexRows(DType real, Index n, Index rows);

  void operator()(bool is_backward, double scale, const std::byte* from, Index from_pitch,
                  std::byte* to, Index to_pitch, Index rows) const;

private:
  void by_splitting(Transform, double scale, const std::byte* from, std::byte* to) const;
  void by_chirp(bool is_backward, double scale, const std::byte* from, Index from_pitch,
                std::byte* to, Index to_pitch, Index rows) const;

  DType real_;
  Index n_;
  std::shared_ptr<const StagePlan> whole_;
  std::shared_ptr<const SplitPlan> split_;
  std::shared_ptr<const ChirpPlan> chirp_;
  std::unique_ptr<ComplexRows> padded_;
};

/// Bluestein's way: the transform is a convolution with a chirp, which may be of any greater
/// length.
struct ChirpPlan {
  ChirpPlan(DType real, Index n)
      : padded(fast_length(2 * n - 1)), chirp(real, 2 * n), spectrum(real, 2 * padded) {
    const UnitRoots root(2 * n);
    // In double precision, so that a single one has no more errors than it must.
    std::vector<std::complex<double>> taps(padded), result(padded);
    for (Index k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
      const auto value = root(square);
      chirp.set_pair(k, value);
      taps[k] = taps[(padded - k) % padded] = std::complex<double>(std::conj(value));
    }
    ComplexRows(DType::float64, padded, 1)(false, 1 / static_cast<double>(padded),
                                           reinterpret_cast<std::byte*>(taps.data()), 0,
                                           reinterpret_cast<std::byte*>(result.data()), 0, 1);
    // It is symmetric, so the mean of both sides has less error.
    for (Index k = 0; k < padded; ++k)
      spectrum.set_pair(
          k, std::complex<long double>((result[k] + result[(padded - k) % padded]) / 2.0));
  }

  Index padded;
  RealTable chirp, spectrum;
};

/// The rows of that length that are taken together where each needs room of its own.
Index rows_in_group(DType real, Index n, Index rows) {
  return n <= longest_in_lanes ? std::min(rows, lanes_of(real)) : 1;
}

/// Calls `body(first row, rows, room)` for groups of rows, each row with `bytes` of room. Threads
/// share the groups, or if there are few the work of each.
template <class Body>
void for_each_group(DType real, Index n, Index rows, Index group, Index bytes, Body body) {
  const Index groups = divide_up(rows, group);
  const int threads = threads_for_transform(real, n * rows);
  parallel_for(groups, groups >= 4 * threads || groups % threads == 0 ? threads : 1,
               [&](Index begin, Index end) {
                 Scratch scratch(group * bytes);
                 std::byte* const room = scratch.take(group * bytes);
                 for (Index first = begin * group; first < std::min(end * group, rows);
                      first += group)
                   body(first, std::min(group, rows - first), room);
               });
}

ComplexRows::ComplexRows(DType real, Index n, Index rows) : real_(real), n_(n) {
  if (suits_lanes(real, n, rows, false)) {
    whole_ = plan_of<StagePlan>(real, n);
  } else if (!needs_chirp(n)) {
    split_ = plan_of<SplitPlan>(real, n);
  } else {
    chirp_ = plan_of<ChirpPlan>(real, n);
    padded_ = std::make_unique<ComplexRows>(real, chirp_->padded,
                                            rows_in_group(real, chirp_->padded, rows));
  }
}

void ComplexRows::operator()(bool is_backward, double scale, const std::byte* from,
                             Index from_pitch, std::byte* to, Index to_pitch, Index rows) const {
  const Transform kind = is_backward ? Transform::backward : Transform::forward;
  if (whole_)
    return sweep_lines(real_, {kind, n_, whole_->stages, nullptr, scale}, rows, from, from_pitch,
                       to, to_pitch);
  if (chirp_) return by_chirp(is_backward, scale, from, from_pitch, to, to_pitch, rows);
  const Index unit = itemsize(real_);
  for_each_group(real_, n_, rows, 1, 0, [&](Index row, Index, std::byte*) {
    by_splitting(kind, scale, from + row * from_pitch * unit, to + row * to_pitch * unit);
  });
}

void ComplexRows::by_splitting(Transform kind, double scale, const std::byte* from,
                               std::byte* to) const {
  const Index height = split_->height, width = split_->width;
  sweep_lines(real_,
              {kind,
               height,
               split_->first->stages,
               nullptr,
               1,
               {2 * width, 1},
               {2, 1},
               split_->lane_turns.at(),
               split_->bundle_turns.at()},
              width, from, 2, to, 2 * height);
  sweep_lines(
      real_,
      {kind, width, split_->second->stages, nullptr, scale, {2 * height, 1}, {2 * height, 1}},
      height, to, 2, to, 2);
}

void ComplexRows::by_chirp(bool is_backward, double scale, const std::byte* from, Index from_pitch,
                           std::byte* to, Index to_pitch, Index rows) const {
  const Index m = chirp_->padded, unit = itemsize(real_), row_bytes = 2 * m * unit,
              group = rows_in_group(real_, m, rows);
  const auto multiply = kernels::fourier_kernels(real_).multiply;
  for_each_group(real_, 2 * m, rows, group, 2 * row_bytes,
                 [&](Index first, Index count, std::byte* padded) {
                   std::byte* const spectra = padded + group * row_bytes;
                   for (Index k = 0; k < count; ++k) {
                     multiply(from + (first + k) * from_pitch * unit, chirp_->chirp.at(),
                              padded + k * row_bytes, n_, is_backward);
                     std::memset(padded + k * row_bytes + 2 * n_ * unit, 0, 2 * (m - n_) * unit);
                   }
                   (*padded_)(false, 1, padded, 2 * m, spectra, 2 * m, count);
                   for (Index k = 0; k < count; ++k)
                     multiply(spectra + k * row_bytes, chirp_->spectrum.at(),
                              spectra + k * row_bytes, m, is_backward);
                   (*padded_)(true, scale, spectra, 2 * m, padded, 2 * m, count);
                   for (Index k = 0; k < count; ++k)
                     multiply(padded + k * row_bytes, chirp_->chirp.at(),
                              to + (first + k) * to_pitch * unit, n_, is_backward);
                 });
}

/// Takes the pairs of a row as complex numbers.
void transform_even_rows(DType real, bool is_backward, Index n, double scale, const std::byte* from,
                         std::byte* to, Index rows) {
  const Index unit = itemsize(real), group = rows_in_group(real, n / 2, rows);
  const ComplexRows transform(real, n / 2, group);
  const auto turns = plan_of<HalfTurns>(real, n);
  const auto untangle = kernels::fourier_kernels(real).untangle;
  for_each_group(real, n / 2, rows, group, is_backward ? n * unit : 0,
                 [&](Index first, Index count, std::byte* room) {
                   if (!is_backward)
                     transform(false, scale, from + first * n * unit, n,
                               to + first * (n + 2) * unit, n + 2, count);
                   for (Index k = 0; k < count; ++k) {
                     const Index at = (first + k) * (n + 2) * unit;
                     untangle(is_backward ? from + at : to + at,
                              is_backward ? room + k * n * unit : to + at, n / 2, turns->table.at(),
                              is_backward);
                   }
                   if (is_backward)
                     transform(true, scale, room, n, to + first * n * unit, n, count);
                 });
}

/// Takes a row as a complex one.
template <class T>
void transform_odd_rows(bool is_backward, Index n, double scale, const T* from, T* to, Index rows) {
  constexpr DType real = dtype_of<T>;
  const Index group = rows_in_group(real, n, rows);
  const ComplexRows transform(real, n, group);
  for_each_group(
      real, n, rows, group, 4 * n * itemsize(real), [&](Index first, Index count, std::byte* room) {
        T *const given = reinterpret_cast<T*>(room), *const result = given + 2 * n * group;
        for (Index k = 0; k < count; ++k) {
          T* const z = given + 2 * n * k;
          const T* const x = from + (first + k) * (is_backward ? n + 1 : n);
          for (Index i = 0; !is_backward && i < n; ++i) z[2 * i] = x[i], z[2 * i + 1] = 0;
          if (!is_backward) continue;
          std::copy_n(x, n + 1, z);
          z[1] = 0;
          for (Index i = 1; 2 * i < n; ++i)
            z[2 * (n - i)] = x[2 * i], z[2 * (n - i) + 1] = -x[2 * i + 1];
        }
        transform(is_backward, scale, room, 2 * n, reinterpret_cast<std::byte*>(result), 2 * n,
                  count);
        for (Index k = 0; k < count; ++k) {
          const T* const z = result + 2 * n * k;
          T* const y = to + (first + k) * (is_backward ? n : n + 1);
          for (Index i = 0; is_backward && i < n; ++i) y[i] = z[2 * i];
          if (!is_backward) std::copy_n(z, n + 1, y), y[1] = 0;
        }
      });
}

}  // namespace

bool suits_lanes(DType real, Index n, Index lines, bool are_side_by_side) {
  if (n < 64) return true;
  if (needs_chirp(n)) return false;
  if (2 * lines > lanes_of(real) && (n <= longest_in_lanes || (are_side_by_side && n <= 1 << 16)))
    return true;
  // A prime cannot be split.
  return n <= kernels::largest_radix && first_length(real, n) == 1;
}

void transform_rows(DType real, Transform kind, Index points, double scale, const std::byte* from,
                    std::byte* to, Index rows) {
  const bool is_backward = kind == Transform::backward || kind == Transform::real_backward;
  if (kind == Transform::forward || kind == Transform::backward) {
    ComplexRows(real, points, rows)(is_backward, scale, from, 2 * points, to, 2 * points, rows);
  } else if (points % 2 == 0) {
    transform_even_rows(real, is_backward, points, scale, from, to, rows);
  } else if (real == DType::float32) {
    transform_odd_rows(is_backward, points, scale, reinterpret_cast<const float*>(from),
                       reinterpret_cast<float*>(to), rows);
  } else {
    transform_odd_rows(is_backward, points, scale, reinterpret_cast<const double*>(from),
                       reinterpret_cast<double*>(to), rows);
  }
}

}  // namespace ndx::cpu
