// Plays the host that its first argument names, and prints what came of it.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <iostream>
#include <latch>
#include <mutex>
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

/// Two threads multiply and solve without a pause, while a third forks children that do so too.
void fork_beside_calls() {
  const auto multiply = [] {
    constexpr Index n = 300;
    const NDArray a = full({n, n}, 2.0);
    return all_of(matmul(a, a) == 4 * n) && allclose(linalg::solve(eye(n) * 2, a), 1);
  };
  backend();
  std::atomic<bool> is_forking = true;
  together(3, [&](int i) {
    while (i > 0 && is_forking) wrong_results += multiply() ? 0 : 1;
    for (int round = 0; i == 0 && round < 6; ++round) {
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
      const pid_t child = fork();
      if (child == 0) {
        alarm(60);
        _exit(multiply() ? 0 : 1);
      }
      int status = -1;
      waitpid(child, &status, 0);
      wrong_results += status != 0 ? 1 : 0;
    }
    is_forking = false;
  });
}

/// The host's own fork handler takes a lock that another thread holds while it multiplies.
void fork_with_own_handler() {
  static std::mutex mutex;
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  alarm(60);
  const NDArray a = ones({200, 200});
  std::atomic<bool> is_forking = true;
  together(2, [&](int i) {
    // LLVM's OpenMP takes its own fork lock when it first hears of a thread.
    work();
    while (i == 1 && is_forking) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      const std::scoped_lock lock(mutex);
      for (int turn = 0; turn < 3; ++turn) wrong_results += all_of(matmul(a, a) == 200) ? 0 : 1;
    }
    for (int round = 0; i == 0 && round < 6; ++round) {
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
      if (fork() == 0) _exit(0);
      wait(nullptr);
    }
    is_forking = false;
  });
}

/// The first call comes while the thread is pinned to one processor for a moment.
void work_while_pinned() {
  cpu_set_t all_allowed{}, one{};
  sched_getaffinity(0, sizeof all_allowed, &all_allowed);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  work();
  sched_setaffinity(0, sizeof all_allowed, &all_allowed);
}

/// From the first use on.
void work_on_small_stack() {
  const auto body = [](void*) -> void* {
    work();
    const NDArray a = Random(1).normal({160, 160}).astype(DType::complex128);
    const auto [values, vectors] = linalg::eig(a);
    const auto [u, s, vt] = linalg::svd(a);
    const bool is_right = allclose(matmul(a, vectors), vectors * values) &&
                          allclose(matmul(u * s, vt), a) && all_of(sum(ones({600, 600}), 0) == 600);
    wrong_results += is_right ? 0 : 1;
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread;
  wrong_results += pthread_create(&thread, &attributes, body, nullptr);
  pthread_join(thread, nullptr);
}

/// Prints the bits of results whose rounding depends on how the vendor divides its work.
void print_fingerprint() {
  const NDArray a = Random(2).normal({400, 400}), v = Random(3).normal({300'000});
  for (const NDArray& result : {matmul(a, a), linalg::inv(a), linalg::eigvalsh(a), dot(v, v)}) {
    std::cout << std::hexfloat << sum(result * result).item<double>() << '\n';
  }
}

/// Prints, for each step, whether it had the memory.
void work_under_cap(const std::vector<std::string>& steps) {
  for (const std::string& step : steps) {
    try {
      if (step == "product") {
        wrong_results += all_of(matmul(ones({500, 500}), ones({500, 500})) == 500) ? 0 : 1;
      } else if (step == "fill") {
        // What is left goes to the host, but for a few megabytes.
        static std::vector<void*> taken(100'000);
        std::size_t count = 0;
        while ((taken[count] = std::malloc(1 << 20)) != nullptr) ++count;
        for (int spared = 0; spared < 8; ++spared) std::free(taken[--count]);
      } else {
        const Index count = std::stoll(step) * 125'000;
        wrong_results += sum(ones({count})).item<Index>() == count ? 0 : 1;
      }
      std::cout << "done ";
    } catch (const std::bad_alloc&) {
      std::cout << "bad_alloc ";
    }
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

int main(int argc, char** argv) {
  const std::string_view scenario = argv[1];
  if (scenario == "first-use") together(8, [](int) { work(); });
  if (scenario == "switching") switch_while_others_compute();
  if (scenario == "fork") fork_after_threads();
  if (scenario == "fork-beside-calls") fork_beside_calls();
  if (scenario == "own-fork-handler") fork_with_own_handler();
  if (scenario == "pinned") work_while_pinned();
  if (scenario == "small-stack") work_on_small_stack();
  if (scenario == "fingerprint") print_fingerprint();
  if (scenario == "cap") work_under_cap({argv + 2, argv + argc});
  if (scenario == "one-openmp-thread") {
    omp_set_num_threads(1);
    work();
  }
  if (scenario == "one-openmp-thread" || scenario == "pinned" || scenario == "threads") {
    std::cout << num_threads() << ' ' << backend().num_threads() << '\n';
  }
  if (scenario == "region") work_inside_a_region();
  if (scenario == "last-thread") {
    for (int turn = 0; turn < 3; ++turn) together(2, [](int) { work(); });
    work();
  }
  std::cout << wrong_results << " wrong\n";
  if (scenario == "last-thread") pthread_exit(nullptr);
}
