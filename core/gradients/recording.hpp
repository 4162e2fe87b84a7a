// Puts a thread's tasks on the tapes of all the gradients that it is taking.
#pragma once

#include <optional>
#include <vector>

#include "dispatch/recorder.hpp"
#include "gradients/tape.hpp"

namespace ndx::gradients {

class Tapes final : public Recorder {
public:
  void attach(std::string_view operation, const std::vector<NDArray>& inputs, const NDArray& result,
              const Pullback&) override;

  std::vector<Tape*> active;

private:
  void record(const Task&) override;
  void use(std::string_view operation, const NDArray&, Use) override;
  bool is_following(const NDArray&) const override;

  /// A node that lacks its outputs.
  struct Draft;
  Inputs followed_by(const Tape&, Arrays) const;
  Draft draft(Tape&, std::string_view operation, Arrays inputs, Rule);
  void commit(std::span<Draft>, Arrays outputs);
  void prepare_for_write(const NDArray& target, const Task* scatter);
};

/// While it lasts, the tape records this thread's tasks.
class Recording {
public:
  explicit Recording(Tape&);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { tapes_.active.pop_back(); }

  /// Has the tape follow a new array.
  Place follow(const NDArray&);
  Place place_of(const NDArray& array) { return tape_.place_of(array, tapes_.name_of(array)); }

private:
  Tape& tape_;
  std::optional<Tapes> outermost_;
  Tapes& tapes_;
};

}  // namespace ndx::gradients
