// For operations whose gradient does not follow from that of their primitives.
#pragma once

#include "dispatch/recorder.hpp"

namespace ndx {

/// Whether a gradient that this thread is taking depends on the array.
inline bool is_followed(std::string_view operation, const NDArray& array) {
  return Recorder::follows(operation, array);
}

/// A copy that no gradient follows.
NDArray unfollowed_copy(const NDArray&);

/// The array itself if no gradient follows it, and otherwise such a copy.
inline NDArray as_constant(std::string_view operation, const NDArray& array) {
  return is_followed(operation, array) ? unfollowed_copy(array) : array;
}

/// Returns `result`, a new array that was computed from the inputs as constants. One of those must
/// be followed.
inline NDArray with_gradient(std::string_view operation, NDArray result,
                             const std::vector<NDArray>& inputs, const Pullback& pullback) {
  Recorder::current()->attach(operation, inputs, result, pullback);
  return result;
}

/// A ValueError if a gradient follows the argument of that name.
void refuse_gradient(std::string_view operation, std::string_view name, const NDArray&);

}  // namespace ndx
