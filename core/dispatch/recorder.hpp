// Where gradients meet the seam. A buffer that a thread's gradient follows has a tag, and every
// task on it goes to that thread's recorder.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "dispatch/roster.hpp"
#include "dispatch/touch.hpp"
#include "primitives/task.hpp"

namespace ndx {

/// What the gradient of an operation that is not made of differentiable primitives has to go on.
struct Pull {
  const NDArray& gradient;  ///< by the result
  const NDArray& result;
  const std::vector<NDArray>& inputs;
  const std::vector<bool>& is_wanted;
};
/// Gives the gradient by each input, in a shape to which that broadcasts; anything if it is not
/// wanted.
using Pullback = std::function<std::vector<NDArray>(const Pull&)>;

/// A thread has one at a time, for all the gradients that it is taking.
class Recorder {
public:
  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder();

  /// This thread's, or null.
  static Recorder* current() { return current_; }

  /// These pass on to this thread's recorder what concerns it; takes() returns whether that has run
  /// the task. Each is a ValueError for an array that another thread's follows.
  /// \{
  static bool takes(const Task&);
  static void note_use(std::string_view operation, const NDArray&, Use);
  static bool follows(std::string_view operation, const NDArray&);
  /// \}

  /// Has gradients follow a new array as the result of these inputs.
  virtual void attach(std::string_view operation, const std::vector<NDArray>& inputs,
                      const NDArray& result, const Pullback&) = 0;

  /// The number of the array's buffer among those that this has tagged, or 0.
  std::uint32_t name_of(const NDArray&) const;
  /// The same, after tagging it if need be.
  std::uint32_t give_name(const NDArray&);

private:
  /// It runs the task, by run_unrecorded().
  virtual void record(const Task&) = 0;
  virtual void use(std::string_view operation, const NDArray&, Use) = 0;
  virtual bool is_following(const NDArray&) const = 0;

  static inline constinit thread_local Recorder* current_ = nullptr;

  /// Holds the upper half of the tags, which no other recorder has had.
  Roster<std::atomic<std::uint32_t>>::Entry& serial_;
  std::uint32_t names_ = 0;
};

/// Counts a write to the array, so that a tape which was not told of it will know.
inline void count_write(const NDArray& array) {
  detail::Buffer* buffer = detail::Access::buffer(array);
  if (buffer != nullptr && buffer->count(Holder::tape) > 0) ++buffer->writes;
}

}  // namespace ndx
