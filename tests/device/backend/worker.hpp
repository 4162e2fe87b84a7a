// A thread that does jobs in the order in which they were given.
#pragma once

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "controls.hpp"

namespace ndx::test_device {

/// It must never be destroyed. In a forked child, use only `is_forked` and `check_caller`.
class Worker {
public:
  using Job = std::function<void()>;

  Worker();

  bool is_forked() const { return getpid() != process_; }
  /// Throws in a forked child and on the worker's own thread, where a wait would never end.
  void check_caller() const;

  /// Leaves the job for later. It holds so many bytes until then; if too much is held, this waits.
  void post(Job job, abi::Int bytes = 0);
  /// Waits for the job and throws what it throws. If a posted job has failed since the last such
  /// call, it throws that instead, and the job is not done.
  void run(const Job& job);

  void pause(bool is_paused);
  /// For the end of the process: waits for every job, and from then on `post` does too.
  void stop_being_late();
  /// Sets `unfinished` and `waiting`.
  void count(Counts& counts);
  /// For a job: whether a late failure has yet to be reported.
  bool has_failed() const { return late_failure_ != nullptr; }

private:
  struct Entry {
    Job job;
    abi::Int bytes;
  };

  [[noreturn]] void work();
  /// Returns the value of `finished_` once it is done.
  abi::Int append(Entry entry);
  void wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_over);
  bool is_own_thread() const { return std::this_thread::get_id() == thread_; }

  pid_t process_ = getpid();
  std::thread::id thread_;
  std::exception_ptr late_failure_;  // only the worker's thread uses it

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_progressed_;
  std::deque<Entry> queue_;
  abi::Int given_ = 0;
  abi::Int finished_ = 0;
  abi::Int held_bytes_ = 0;
  abi::Int waiting_ = 0;
  bool is_paused_ = false;
  bool is_late_ = true;
};

}  // namespace ndx::test_device
