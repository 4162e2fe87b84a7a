// How a thread waits without keeping others from its core.
#pragma once

#include <chrono>

namespace ndx {

using Clock = std::chrono::steady_clock;

/// One turn of a loop that has been waiting for that long. It spins at first, since a yield may
/// cost a whole time slice, and then lets others run.
void bide(Clock::duration waited);

/// Tells a helper when it is sharing its core. Others then wait for a time slice whenever it is
/// put off in the middle of a part, so it had better stand aside.
class CoreWatch {
public:
  CoreWatch() { restart(); }

  /// After a sleep, which is no loss.
  void restart();
  /// How long the thread should rest now: mostly zero, and longer as losses follow each other.
  Clock::duration rest_due(Clock::time_point now) {
    return now - since_ < std::chrono::milliseconds(1) ? Clock::duration{} : judge(now);
  }
  bool was_crowded_lately() const { return strikes_ > 1; }

private:
  /// How often the thread has left its core.
  struct Switches {
    long forced;
    long voluntary;
  };

  static Switches count_switches();
  Clock::duration judge(Clock::time_point now);

  Clock::time_point since_;
  Clock::duration worked_{};       ///< by the thread's own clock, at `since_`
  Clock::duration undisturbed_{};  ///< since the last strike
  Switches switches_{};
  int strikes_ = 0;
};

}  // namespace ndx
