#include "tool/conformance/company.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <latch>
#include <thread>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "ndx/backend.hpp"

namespace ndx::conformance {
namespace {

constexpr int concurrent_callers = 4;
constexpr int callers_beside_fork = 2;
constexpr int fork_rounds = 2;

/// Runs a case on each of several threads, whose calls begin at the same moment as `meanwhile`.
/// They check their results only after it, since not every malloc survives a fork.
std::vector<Verdict> run_at_once(const runtime::Driver& driver, const CaseId& id,
                                 std::uint64_t seed, int callers, Announce announce,
                                 FunctionRef<void()> meanwhile) {
  std::atomic<int> ready = 0;
  std::latch is_over(1);
  // Waking a thread that sleeps would take longer than most calls.
  const auto await_all = [&] {
    while (ready < callers) std::this_thread::yield();
  };
  std::vector<Verdict> verdicts(callers);
  std::vector<std::jthread> threads(callers);
  for (int caller = 0; caller < callers; ++caller) {
    threads[caller] = std::jthread([&, caller] {
      bool has_arrived = false;
      const auto before_call = [&](const std::string& arguments) {
        if (caller == 0) announce(arguments);
        if (!std::exchange(has_arrived, true)) ++ready;
        await_all();
      };
      verdicts[caller] = Case(driver, id, seed, caller, before_call).run([&] { is_over.wait(); });
      if (!has_arrived) ++ready;
    });
  }
  await_all();
  meanwhile();
  is_over.count_down();
  threads.clear();
  return verdicts;
}

Verdict worst_of(const std::vector<Verdict>& verdicts) {
  return *std::max_element(verdicts.begin(), verdicts.end(), [](const auto& a, const auto& b) {
    return std::pair(is_fault(a.outcome), a.worst_ratio) <
           std::pair(is_fault(b.outcome), b.worst_ratio);
  });
}

/// Starts a child that runs the case. If it hangs, so does its parent, whose end is also its own.
pid_t fork_case(const runtime::Driver& driver, const CaseId& id, std::uint64_t seed) {
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  _exit(is_fault(Case(driver, id, seed, 0, [](const std::string&) {}).run().outcome) ? 1 : 0);
}

}  // namespace

Verdict run_together(const runtime::Driver& driver, const CaseId& id, std::uint64_t seed,
                     Announce announce) {
  // A library whose threads spin crawls once they outnumber the cores. So the callers share the
  // threads, except in every other case of BLAS, where that costs one call and not hundreds.
  const int all_threads = num_threads();
  const bool share = id.number % 2 == 0 || id.suite->group() == "lapack";
  set_num_threads(share ? std::max(1, all_threads / concurrent_callers) : all_threads);
  const auto verdicts = run_at_once(driver, id, seed, concurrent_callers, announce, [] {});
  set_num_threads(all_threads);
  return worst_of(verdicts);
}

Verdict run_beside_forks(const runtime::Driver& driver, const CaseId& id, std::uint64_t seed,
                         Announce announce) {
  // This starts the threads that the child will lack, and shows whether forks are to blame.
  std::vector<Verdict> verdicts{Case(driver, id, seed, 0, announce).run()};
  const int rounds = driver.device() != nullptr ? 0 : fork_rounds;  // no child may use a device
  for (int round = 0; round < rounds && verdicts.back().outcome == Outcome::pass; ++round) {
    pid_t child = -1;
    Verdict verdict = worst_of(run_at_once(driver, id, seed, callers_beside_fork, announce, [&] {
      std::this_thread::sleep_for(std::chrono::microseconds(50 + 400 * round));
      child = fork_case(driver, id, seed);
    }));
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    }
    if (is_fault(verdict.outcome)) {
      verdict.detail = "beside a fork: " + verdict.detail;
    } else if (status != 0) {
      verdict.outcome = Outcome::fail;
      verdict.detail =
          text("a forked child ", WIFSIGNALED(status) ? text("died: ", strsignal(WTERMSIG(status)))
                                                      : "failed the case");
    }
    verdicts.push_back(verdict);
  }
  return worst_of(verdicts);
}

}  // namespace ndx::conformance
