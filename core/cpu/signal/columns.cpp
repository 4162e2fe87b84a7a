// Convolution as products of matrices, a piece at a time, so that the columns stay in the cache.
#include <optional>
#include <vector>

#include "array/blocks.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "cpu/linalg/multiply.hpp"
#include "cpu/signal/windows.hpp"

namespace ndx::cpu {
namespace {

using abi::ConvTarget;
using dense::Matrix;

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  return a + b;
}

/// The work for a piece: a run of windows, counted through all the images, and one group.
template <class T>
class ColumnPieces {
public:
  ColumnPieces(std::string_view operation, const Windows& windows,
               const std::optional<dense::Call>& gemm, Index most)
      : operation_(operation),
        w_(windows),
        gemm_(gemm),
        scratch_(Scratch::room_for(terms_ * most * unit) + w_.filter_count * most * unit),
        columns_(reinterpret_cast<T*>(scratch_.take(terms_ * most * unit))),
        held_(reinterpret_cast<T*>(scratch_.take(0))) {}

  /// For the target `filters`, it adds to those.
  void operator()(ConvTarget target, T* filters, Index group, Index first, Index count) {
    group_ = group, first_ = first, count_ = count;
    const Matrix weights =
        matrix(filters + group * w_.filter_count * terms_, w_.filter_count, terms_, terms_);
    const Matrix columns = matrix(columns_, terms_, count, count);
    const bool is_one_image = first % w_.response_plane + count <= w_.response_plane;
    const Matrix responses =
        is_one_image ? matrix(response_at(first), w_.filter_count, count, w_.response_plane)
                     : matrix(held_, w_.filter_count, count, count);
    if (target != ConvTarget::responses && !is_one_image) move_responses(false);
    if (target != ConvTarget::images) move_windows<false>();
    if (target == ConvTarget::filters)
      return multiply(responses, columns.transposed(), weights, true);
    if (target == ConvTarget::images)
      return multiply(weights.transposed(), responses, columns, false), move_windows<true>();
    multiply(weights, columns, responses, false);
    if (!is_one_image) move_responses(true);
  }

private:
  static constexpr Index unit = sizeof(T);

  static Matrix matrix(T* first, Index rows, Index columns, Index pitch) {
    return {reinterpret_cast<std::byte*>(first), dtype_of<T>, rows, columns, pitch, 1};
  }

  void multiply(const Matrix& a, const Matrix& b, const Matrix& c, bool adds) const {
    if (gemm_) return dense::gemm(*gemm_, 1, a, b, adds ? 1 : 0, c);
    if (!adds) return dense::multiply_integers(operation_, a, b, c);
    std::vector<T> terms(c.rows * c.columns);
    dense::multiply_integers(operation_, a, b, matrix(terms.data(), c.rows, c.columns, c.columns));
    std::transform(terms.begin(), terms.end(), &c.at<T>(0), &c.at<T>(0), wrapping_sum<T>);
  }

  T* response_at(Index window) const {
    return responses_ +
           (window / w_.response_plane * w_.groups + group_) * w_.filter_count * w_.response_plane +
           window % w_.response_plane;
  }

  void move_responses(bool is_store) const {
    for (Index done = 0, run = 0; done < count_; done += run) {
      run = std::min(count_ - done, w_.response_plane - (first_ + done) % w_.response_plane);
      T *own = response_at(first_ + done), *held = held_ + done;
      for (Index f = 0; f < w_.filter_count; ++f, own += w_.response_plane, held += count_)
        is_store ? std::copy_n(held, run, own) : std::copy_n(own, run, held);
    }
  }

  /// One tap of each channel, for a run of windows of which those from `low` to `high` meet the
  /// row.
  template <bool adds_back>
  void move_run(T* pixels, T* column, Index run, Index low, Index high) const {
    const Index stride = w_.last.stride, next_column = w_.filter_plane * count_,
                plane = w_.image_plane;
    for (Index c = 0; c < w_.channels; ++c, pixels += plane, column += next_column) {
      T* __restrict const own = pixels, * __restrict const held = column + low;
      if (!adds_back && (low > 0 || high < run))
        std::fill(column, held, T{}), std::fill(column + high, column + run, T{});
      if (stride == 1 && !adds_back) std::copy_n(own, high - low, held);
      for (Index i = 0; stride == 1 && adds_back && i < high - low; ++i)
        own[i] = wrapping_sum(own[i], held[i]);
      for (Index i = 0; stride > 1 && i < high - low; ++i) {
        if (adds_back) own[i * stride] = wrapping_sum(own[i * stride], held[i]);
        if (!adds_back) held[i] = own[i * stride];
      }
    }
  }

  template <bool adds_back>
  void move_windows() const {
    const Index stride = w_.last.stride;
    for (Index done = 0, run = 0; done < count_; done += run) {
      const Index image = (first_ + done) / w_.response_plane,
                  place = (first_ + done) % w_.response_plane, window = place % w_.windows;
      run = std::min(count_ - done, w_.windows - window);
      T* const channels = images_ + (image * w_.groups + group_) * w_.channels * w_.image_plane;
      for (Index tap_row = 0; tap_row * w_.taps < w_.filter_plane; ++tap_row) {
        const Index met = w_.row_met(place / w_.windows, tap_row);
        for (Index tap = 0; tap < w_.taps; ++tap) {
          const Index origin = window * stride + tap * w_.last.dilation - w_.last.padding;
          const auto windows_before = [&](Index position) {
            const Index gap = std::max<Index>(position - origin, 0);
            return std::min(stride == 1 ? gap : divide_up(gap, stride), run);
          };
          const Index low = met < 0 ? 0 : windows_before(0),
                      high = met < 0 ? 0 : windows_before(w_.width);
          move_run<adds_back>(channels + (high > low ? met * w_.width + origin + low * stride : 0),
                              columns_ + (tap_row * w_.taps + tap) * count_ + done, run, low, high);
        }
      }
    }
  }

  std::string_view operation_;
  const Windows& w_;
  const std::optional<dense::Call>& gemm_;
  const Index terms_ = w_.channels * w_.filter_plane;
  T *const images_ = elements_of<T>(w_.images), *const responses_ = elements_of<T>(w_.responses);
  Scratch scratch_;
  T *columns_, *held_;
  Index group_ = 0, first_ = 0, count_ = 0;
};

template <class T>
void multiply_columns_of(std::string_view operation, ConvTarget target, const Windows& w) {
  const Backend current = backend();
  std::optional<dense::Call> gemm;
  if (is_inexact(dtype_of<T>))
    gemm.emplace(dense::Context{operation, current, dtype_of<T>}, abi::Routine::gemm);
  const Index terms = w.channels * w.filter_plane, all = w.batch * w.response_plane,
              weights = w.filters.size();
  // Each piece reads all of a group's filters, so it must have some columns even if they are long.
  const Index most = std::clamp<Index>(
      std::max((256 << 10) / Index{sizeof(T)} / terms, std::min<Index>(4 * w.filter_count, 256)), 1,
      std::min<Index>(all, 4096));
  // Parts follow from the shapes alone. Those that add to the images have whole ones.
  const Index grain = target == ConvTarget::images ? w.response_plane : 1;
  const Index parts = std::clamp<Index>(std::min(all / grain, all / most), 1,
                                        target == ConvTarget::filters ? 8 : 64);
  std::vector<T> sums(target == ConvTarget::filters ? (parts - 1) * weights : 0);
  T* const filters = elements_of<T>(w.filters);
  if (target == ConvTarget::filters) std::fill_n(filters, weights, T{});
  const double work = static_cast<double>(all) * static_cast<double>(weights);
  parallel_for(parts,
               static_cast<int>(
                   std::min<Index>(threads_for(static_cast<Index>(std::min(work, 1e12))), parts)),
               [&](Index part, Index end) {
                 const BackendScope scope(current);
                 ColumnPieces<T> piece(operation, w, gemm, most);
                 for (; part < end; ++part) {
                   const Index first = all / grain * part / parts * grain,
                               count = all / grain * (part + 1) / parts * grain - first;
                   const Index image_size = w.images.size() / w.batch,
                               size = divide_up(count, divide_up(count, most));
                   if (target == ConvTarget::images)
                     std::fill_n(elements_of<T>(w.images) + first / grain * image_size,
                                 count / grain * image_size, T{});
                   T* const own = target == ConvTarget::filters && part > 0
                                      ? &sums[(part - 1) * weights]
                                      : filters;
                   for (Index done = 0; done < count; done += size) {
                     for (Index group = 0; group < w.groups; ++group)
                       piece(target, own, group, first + done, std::min(size, count - done));
                   }
                 }
               });
  for (auto part = sums.begin(); part != sums.end(); part += weights)
    std::transform(filters, filters + weights, part, filters, wrapping_sum<T>);
}

}  // namespace

void multiply_columns(std::string_view operation, ConvTarget target, const Windows& windows) {
  switch (windows.images.dtype()) {
    case DType::float32: return multiply_columns_of<float>(operation, target, windows);
    case DType::float64: return multiply_columns_of<double>(operation, target, windows);
    case DType::complex64:
      return multiply_columns_of<std::complex<float>>(operation, target, windows);
    case DType::complex128:
      return multiply_columns_of<std::complex<double>>(operation, target, windows);
    default: return multiply_columns_of<Index>(operation, target, windows);
  }
}

}  // namespace ndx::cpu
