// Plays the host that its first argument names, and prints what came of it.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <iostream>
#include <latch>
#include <thread>
#include <vector>

#include "mixed_work.hpp"

namespace {

using namespace ndx;

std::atomic<int> wrong_results = 0;

void work() { wrong_results += mixed_work_is_right() ? 0 : 1; }

/// Runs `part(0)` to `part(count - 1)`, which all begin at the same moment.
template <class Part>
void together(int count, const Part& part) {
  std::latch start(count);
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) {
    threads[i] = std::jthread([&, i] {
      start.arrive_and_wait();
      part(i);
    });
  }
}

void switch_while_others_compute() {
  constexpr int workers = 6;
  std::atomic<int> working = workers;
  together(workers + 2, [&](int i) {
    const std::vector<std::string> names = backend_names();
    const auto name = [&](int turn) { return names[(i + turn) % names.size()]; };
    if (i < workers) {
      for (int turn = 0; turn < 4; ++turn) {
        std::optional<BackendScope> scope;
        if (i % 2 == 0) scope.emplace(name(turn));
        work();
      }
      --working;
    }
    for (int turn = 0; i >= workers && working > 0; ++turn) {
      use_backend(name(turn));
      set_num_threads(1 + turn % 3);
      if (turn % 16 == 0) empty_cache();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
}

void fork_after_threads() {
  for (int round = 0; round < 3; ++round) {
    work();
    const pid_t child = fork();
    if (child == 0) _exit(mixed_work_is_right() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    wrong_results += status != 0 ? 1 : 0;
  }
}

auto running_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Prints how many threads appear beside the team's, although OpenMP would allow nested teams.
void work_inside_a_region() {
  backend();
  omp_set_max_active_levels(2);
  std::ptrdiff_t before = 0;
  std::atomic<bool> has_more = false;
#pragma omp parallel num_threads(3)
  {
#pragma omp barrier
#pragma omp single
    before = running_threads();
    if (omp_get_thread_num() == 0) {
      // A nested team may last no longer than its call, so one member keeps watch.
      const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
      while (std::chrono::steady_clock::now() < end)
        has_more = has_more || running_threads() > before;
    } else {
      for (int round = 0; round < 3; ++round) wrong_results += mixed_work_is_right(400) ? 0 : 1;
    }
  }
  std::cout << (has_more ? "more threads\n" : "no more threads\n");
}

}  // namespace

int main(int, char** argv) {
  const std::string_view scenario = argv[1];
  if (scenario == "first-use") together(8, [](int) { work(); });
  if (scenario == "switching") switch_while_others_compute();
  if (scenario == "fork") fork_after_threads();
  if (scenario == "region") work_inside_a_region();
  if (scenario == "threads") std::cout << num_threads() << ' ' << backend().num_threads() << '\n';
  std::cout << wrong_results << " wrong\n";
}
