// Runs several passes on one band of rows before going on to the next, so that what they share
// stays in the cache. Threads share the bands, whose bounds depend on the shapes alone.
#pragma once

#include "base/function_ref.hpp"
#include "dispatch/passes.hpp"

namespace ndx {

/// Whether a reduction of these values can take turns with the pass that makes them.
bool reduces_by_bands(const NDArray& values, const abi::Reduce&);

/// Passes that follow each other, and that give the same results when they take turns.
class Bands {
public:
  /// Takes as many as it can from the front, and at least one.
  explicit Bands(std::span<const Pass>);

  std::span<const Pass> passes() const { return passes_; }

  /// For two passes or more. Of a buffer that has no memory and no use elsewhere, it stores only a
  /// band.
  void run(FunctionRef<bool(int slot)> is_unused_elsewhere) const;

private:
  /// An array of a pass, as its bands see it.
  struct Strip {
    const Queue::Port* port;
    int pass_rank;
    bool is_written;
  };
  class Worker;

  bool add(const Pass&);
  bool lies_by_rows(const Strip&) const;
  bool keep_to_their_bands(const Strip&, const Strip&) const;

  std::span<const Pass> passes_;
  /// A band has one position on each of these axes, but some along the last.
  Shape outer_;
  Index widest_row_ = 0;        // in bytes
  Index cost_ = 0;              // as for threads_for
  PooledVector<Strip> strips_;  // of each pass: its inputs, and then its output
};

}  // namespace ndx
