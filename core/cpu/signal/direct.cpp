#include <cstring>
#include <vector>

#include "base/threads.hpp"
#include "cpu/kernels/filters.hpp"
#include "cpu/signal/windows.hpp"

namespace ndx::cpu {
namespace {

/// One thread's part of the work. Windows that reach into the padding read from a padded copy.
class RowFilter {
public:
  explicit RowFilter(const Windows& windows) : w_(windows) {}

  /// Writes a run of the windows in that row of all the responses.
  void operator()(Index row, Index first, Index end) {
    const Index rows_in_plane = w_.response_plane / w_.windows, plane = row / rows_in_plane;
    const Index filter = plane % (w_.filter_count * w_.groups),
                image = plane / (w_.filter_count * w_.groups);
    const std::byte* const channels = images_ + (image * w_.groups + filter / w_.filter_count) *
                                                    w_.channels * w_.image_plane * unit_;
    rows_.clear();
    for (Index tap_row = 0; tap_row * w_.taps < w_.filter_plane; ++tap_row) {
      const Index met = w_.row_met(row - plane * rows_in_plane, tap_row);
      for (Index c = 0; met >= 0 && c < w_.channels; ++c) {
        rows_.push_back(
            {channels + (c * w_.image_plane + met * w_.width) * unit_,
             filters_ +
                 ((filter * w_.channels + c) * w_.filter_plane + tap_row * w_.taps) * unit_});
      }
    }
    // A piece has at least a vector's worth of windows, if the run has.
    constexpr Index least = 8;
    const Index first_inside = w_.last.padding, end_inside = w_.width + w_.last.padding - reach_;
    const Index start = first >= first_inside ? first : std::max(first_inside, first + least);
    const Index stop = end <= end_inside ? end : std::min(end_inside, end - least);
    std::byte* const out = responses_ + row * w_.windows * unit_;
    if (stop - start < 4 * least && (start != first || stop != end))
      return at_edge(out, first, end);
    at_edge(out, first, start);
    moved_ = rows_;
    for (kernels::FilterRow& each : moved_)
      each.elements =
          static_cast<const std::byte*>(each.elements) + (start - w_.last.padding) * unit_;
    slide(out, start, stop);
    at_edge(out, stop, end);
  }

private:
  void slide(std::byte* out, Index first, Index end) const {
    kernel_(moved_.data(), std::ssize(moved_), w_.taps, w_.last.dilation, out + first * unit_,
            end - first);
  }

  void at_edge(std::byte* out, Index first, Index end) {
    if (first == end) return;
    const Index origin = first - w_.last.padding, length = end - first + reach_;
    const Index from = std::clamp<Index>(origin, 0, w_.width),
                to = std::clamp<Index>(origin + length, 0, w_.width);
    padded_.assign(rows_.size() * length * unit_, std::byte{});
    moved_ = rows_;
    std::byte* next = padded_.data();
    for (kernels::FilterRow& each : moved_) {
      if (to > from)
        std::memcpy(next + (from - origin) * unit_,
                    static_cast<const std::byte*>(each.elements) + from * unit_,
                    (to - from) * unit_);
      each.elements = next;
      next += length * unit_;
    }
    slide(out, first, end);
  }

  const Windows& w_;
  const Index unit_ = itemsize(w_.images.dtype()), reach_ = (w_.taps - 1) * w_.last.dilation;
  const kernels::FilterKernel kernel_ = kernels::filter_kernel(w_.images.dtype());
  const std::byte *const images_ = bytes_of(w_.images), *const filters_ = bytes_of(w_.filters);
  std::byte* const responses_ = bytes_of(w_.responses);
  std::vector<kernels::FilterRow> rows_, moved_;
  std::vector<std::byte> padded_;
};

}  // namespace

void respond_directly(const Windows& w) {
  const Index runs = divide_up(w.windows, 2048), run = divide_up(w.windows, runs),
              jobs = w.responses.size() / w.windows * runs;
  const Index cost = w.responses.size() * itemsize(w.images.dtype()) *
                     std::min<Index>(2 + w.channels * w.filter_plane / 4, 1 << 16);
  parallel_for(
      jobs, static_cast<int>(std::min<Index>(threads_for(cost), jobs)), [&](Index job, Index end) {
        RowFilter filter(w);
        for (; job < end; ++job)
          filter(job / runs, job % runs * run, std::min((job % runs + 1) * run, w.windows));
      });
}

}  // namespace ndx::cpu
