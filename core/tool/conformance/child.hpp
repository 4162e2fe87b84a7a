// A child process that sends messages to its parent, and may die or hang at any moment.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "tool/conformance/verdict.hpp"

namespace ndx::conformance {

using Message = std::vector<std::string>;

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
  /// After receive gave nothing: whether it crashed, timed out or ended early, and its last words.
  Verdict post_mortem();

private:
  int stop();

  pid_t process_ = -1;
  int pipe_ = -1;
  int output_ = -1;
  std::string received_;
  std::optional<double> silence_;
};

}  // namespace ndx::conformance
