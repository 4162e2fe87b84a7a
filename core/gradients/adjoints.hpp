// The gradients of one pass backward, by the buffers as they were at the moment that it has
// reached.
#pragma once

#include <optional>
#include <unordered_map>

#include "gradients/footprint.hpp"

namespace ndx::gradients {

/// A buffer that a tape follows.
struct Variable {
  Index size;  ///< in elements
  DType dtype;
};

/// An operand of a task.
struct Place {
  const Variable* variable = nullptr;  ///< null if it was not followed
  Footprint view;
};

/// One that is missing is 0. The places are followed.
class Adjoints {
public:
  bool has(const Place& place) const { return adjoints_.contains(place.variable); }

  /// Adds values in a shape to which the place's broadcasts, and in any inexact dtype.
  void add(const Place&, NDArray values);
  /// The gradient by what was written to the place. It leaves 0 there, for what lay there before.
  NDArray take(const Place&);
  /// The gradient itself, to be written at once. The place must not repeat its elements.
  NDArray view(const Place&);
  /// For a place that may: all of the buffer's, as a vector, and the place's positions in that.
  std::pair<NDArray, NDArray> by_positions(const Place&);

private:
  struct Adjoint {
    NDArray values;
    /// If there is one, the values have its shape and any layout, and may be shared. Otherwise they
    /// are a vector of the whole buffer, with no other handle.
    std::optional<Footprint> whole;
  };

  const NDArray& flat(const Variable&);

  std::unordered_map<const Variable*, Adjoint> adjoints_;
  std::optional<NDArray> positions_;  // 0, 1, 2 and so on
};

/// A gradient by a value that was converted from this dtype.
NDArray converted_back(NDArray gradient, DType);

}  // namespace ndx::gradients
