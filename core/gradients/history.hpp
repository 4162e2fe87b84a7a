// The values that a buffer had when a tape saved views of it. Before a write, it keeps what would
// be lost: just the elements that are written, until those add up to a copy. So time and memory
// grow with the writes, however large the buffer is.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "array/claim.hpp"
#include "gradients/footprint.hpp"
#include "primitives/task.hpp"

namespace ndx::gradients {

class History {
public:
  explicit History(const NDArray& first_saved);

  /// Makes it keep the values that a view of its buffer has now, and returns that moment.
  std::size_t save(const NDArray&);

  /// Comes before a write to `target`, a view of its buffer, by `scatter` unless that is null.
  /// Returns whether it now has a copy of its own, and needs to hear of no more writes.
  bool prepare_for_write(const NDArray& target, const Task* scatter);

  /// Takes a copy, if the program can still reach the buffer.
  void seal();

  /// What one pass backward has undone so far.
  struct Rewinding {
    std::optional<NDArray> values;
    std::size_t undone = 0;
  };
  bool has_writes() const { return !undos_.empty(); }
  /// A view as it was at a moment. With one Rewinding the moments may only fall, and a view lasts
  /// until they do. A ValueError if the buffer was written unseen.
  NDArray recall(std::string_view operation, const Footprint&, std::size_t moment,
                 Rewinding&) const;

private:
  /// Its bytes from `first_` up to `end_`, as a vector.
  NDArray range() const;
  void cover(const NDArray&);
  void take_copy();

  Claim<Holder::tape> buffer_;
  Index origin_ = 0;  // the byte of the original at which `buffer_` starts
  Index first_;       // this and the next count in the original too
  Index end_;
  /// Each puts old values back into a vector that starts at the given byte.
  std::vector<std::function<void(const NDArray&, Index)>> undos_;
  Index undo_bytes_ = 0;
  std::uint16_t writes_;  // the count that the buffer has if none went unseen
  bool is_stale_ = false;
};

}  // namespace ndx::gradients
