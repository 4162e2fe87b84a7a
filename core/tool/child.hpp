// A child process that sends messages to its parent, and may die or hang at any moment.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"

namespace ndx::cli {

using Message = std::vector<std::string>;

/// How a child came to give no answer.
struct Ending {
  enum class Kind { timed_out, crashed, exited };

  Kind kind;
  std::string cause;       ///< by kind, as in "20 s", "signal 9 (Killed)" or "status 1"
  std::string last_words;  ///< "; it printed: ...", or empty
};

/// The child's side.
class Parent {
public:
  Parent(int pipe_end, int output) : pipe_(pipe_end), output_(output) {}

  void send(const Message&) const;
  /// The start of what this process has printed since it last asked.
  std::string take_output() const;

private:
  int pipe_;
  int output_;
};

/// The parent's side. The parent must have no other thread.
class Child {
public:
  /// Forks, and runs `work` in the child, whose standard output and error are captured.
  explicit Child(FunctionRef<void(const Parent&)> work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Ends the child if it still runs.
  ~Child();

  /// The next message, or nothing if the child is gone or stays silent for that long.
  std::optional<Message> receive(double seconds);
  /// For after receive gave nothing. It ends a child that hangs.
  Ending post_mortem();

private:
  int stop();

  pid_t process_ = -1;
  int pipe_ = -1;
  int output_ = -1;
  std::string received_;
  std::optional<double> silence_;
};

}  // namespace ndx::cli
