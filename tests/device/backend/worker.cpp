#include "worker.hpp"

#include <utility>

namespace ndx::test_device {
namespace {

// How far the host may run ahead, unless the worker is paused.
constexpr abi::Int most_unfinished = 256;
constexpr abi::Int most_held_bytes = abi::Int{64} << 20;

std::exception_ptr failure_of(const Worker::Job& job) {
  try {
    job();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

Worker::Worker() {
  std::thread thread([this] { work(); });
  thread_ = thread.get_id();
  thread.detach();
}

void Worker::check_caller() const {
  if (is_forked()) throw std::logic_error("the device cannot be used in a forked child");
  if (is_own_thread()) throw std::logic_error("run_on_host called back into the device");
}

void Worker::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return !queue_.empty() && !(is_paused_ && is_late_); });
    Entry entry = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    const std::exception_ptr failure = failure_of(std::exchange(entry.job, nullptr));
    if (late_failure_ == nullptr) late_failure_ = failure;
    lock.lock();
    held_bytes_ -= entry.bytes;
    ++finished_;
    has_progressed_.notify_all();
  }
}

abi::Int Worker::append(Entry entry) {
  held_bytes_ += queue_.emplace_back(std::move(entry)).bytes;
  has_work_.notify_one();
  return ++given_;
}

void Worker::wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_over) {
  ++waiting_;
  has_progressed_.wait(lock, is_over);
  --waiting_;
}

void Worker::post(Job job, abi::Int bytes) {
  std::unique_lock lock(mutex_);
  const abi::Int turn = append({std::move(job), bytes});
  if (is_own_thread()) return;
  wait(lock, [&] {
    const bool has_room = given_ - finished_ <= most_unfinished && held_bytes_ <= most_held_bytes;
    return finished_ >= turn || (is_late_ && (has_room || is_paused_));
  });
}

void Worker::run(const Job& job) {
  std::exception_ptr failure;
  const auto attempt = [&] {
    failure = late_failure_ != nullptr ? std::exchange(late_failure_, nullptr) : failure_of(job);
  };
  std::unique_lock lock(mutex_);
  const abi::Int turn = append({attempt, 0});
  wait(lock, [&] { return finished_ >= turn; });
  if (failure != nullptr) std::rethrow_exception(failure);
}

void Worker::pause(bool is_paused) {
  const std::scoped_lock lock(mutex_);
  is_paused_ = is_paused;
  has_work_.notify_one();
  has_progressed_.notify_all();
}

void Worker::stop_being_late() {
  std::unique_lock lock(mutex_);
  is_late_ = false;
  has_work_.notify_one();
  if (!is_own_thread()) wait(lock, [&, turn = given_] { return finished_ >= turn; });
}

void Worker::count(Counts& counts) {
  const std::scoped_lock lock(mutex_);
  counts.unfinished = given_ - finished_;
  counts.waiting = waiting_;
}

}  // namespace ndx::test_device
