// Vectors of any length are handed to the backend in pieces that it takes.
#pragma once

#include <bit>
#include <limits>
#include <numeric>

#include "base/function_ref.hpp"
#include "base/threads.hpp"
#include "cpu/kernels/products.hpp"
#include "cpu/linalg/call.hpp"

namespace ndx::dense {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();
/// Bounds the memory for a piece that must be packed.
inline constexpr Index short_piece = Index{1} << 16;

inline Index longest_sum(DType dtype) {
  return real_dtype(dtype) == DType::float32 ? kernels::longest_float32_sum : unlimited;
}

inline Index piece_length(const Call& call, const Matrix& x, Index longest) {
  const Index stride = std::abs(x.row_stride);
  if (stride == 0) return std::min({longest, short_piece, call.limit()});
  return std::clamp<Index>(call.limit() / stride, 1, longest);
}

/// Calls `visit(first, piece)` along x.
template <class Visit>
void for_each_piece(const Call& call, const Matrix& x, Index longest, Visit visit) {
  const Index length = std::min(piece_length(call, x, longest), x.rows);
  for (Index first = 0; first < x.rows; first += length) {
    visit(first, x.row_range(first, std::min(length, x.rows - first)));
  }
}

/// Calls `visit(n, x piece, y piece)`. A writable vector is never packed, so nothing is committed.
inline void for_each_pair(const Call& call, const Matrix& x, const Matrix& y, Index longest,
                          FunctionRef<void(Index, const Staged&, const Staged&)> visit) {
  for_each_piece(call, x, piece_length(call, y, longest), [&](Index first, const Matrix& piece) {
    visit(piece.rows, Staged(call, piece, Form::vector),
          Staged(call, y.row_range(first, piece.rows), Form::vector));
  });
}

/// Vendors leave many routines on vectors to one thread, so ndx's threads share runs of the
/// elements. Their bounds depend on the length alone, and so does every result.
class Runs {
public:
  static constexpr Index most = 32;

  Runs(const Context& context, Index length)
      : context_(context),
        length_(length),
        count_(
            static_cast<Index>(std::bit_floor(std::clamp<std::uint64_t>(length / 8192, 1, most)))) {
  }

  Index count() const { return count_; }
  Index start(Index run) const {
    return run == count_ ? length_ : length_ / count_ / 64 * 64 * run;
  }
  Matrix of(const Matrix& x, Index run) const {
    return x.row_range(start(run), start(run + 1) - start(run));
  }

  /// Calls `visit(run)` for each, over threads.
  template <class Visit>
  void share(Visit visit) const {
    if (count_ == 1) return visit(0);
    const int threads = threads_for(length_ * 2 * itemsize(context_.dtype));
    parallel_for(count_, threads, [&](Index run, Index end) {
      const BackendScope scope(context_.backend);
      for (; run < end; ++run) visit(run);
    });
  }

  /// Combines what `measure(run)` gives for each, in order.
  template <class Measure, class Combine>
  auto fold(Measure measure, Combine combine) const {
    if (count_ == 1) return measure(0);
    decltype(measure(0)) parts[most];
    share([&](Index run) { parts[run] = measure(run); });
    return std::accumulate(parts + 1, parts + count_, parts[0], combine);
  }

private:
  const Context& context_;
  Index length_;
  Index count_;
};

}  // namespace ndx::dense
