// Runs cases on one backend, restarting the worker when it dies, and gathers the verdicts.
#pragma once

#include <array>
#include <set>

#include "tool/conformance/worker.hpp"

namespace ndx::conformance {

struct Run {
  std::vector<CaseId> cases;
  std::uint64_t seed;
  double timeout;  ///< in seconds, for one case
  /// A shell command that gives a replay the same program, threads and settings.
  std::string command;
};

/// Cases by outcome.
struct Tally {
  std::array<int, outcome_count> counts{};

  int& operator[](Outcome outcome) { return counts[static_cast<int>(outcome)]; }
  int operator[](Outcome outcome) const { return counts[static_cast<int>(outcome)]; }
  Tally& operator+=(const Tally&);
  int total() const;
  int faults() const;
};

/// A case that failed, crashed, timed out or ended early.
struct Finding {
  CaseId id;
  Verdict verdict;
  std::string replay;
};

struct SuiteReport {
  const Suite* suite = nullptr;
  Tally tally;
  double worst_ratio = 0;
  double seconds = 0;
  std::vector<Finding> findings;  ///< the first few of each outcome
  std::set<std::string> notes;

  /// That of the first finding; without one, `pass` if any case passed.
  Outcome outcome() const;
};

struct Report {
  Identity backend;
  /// Why the run did not start, stopped before its end, or proves nothing.
  std::string error;
  std::vector<SuiteReport> suites;
  double seconds = 0;

  Tally tally() const;
  bool passed() const { return error.empty() && tally().faults() == 0; }
};

/// `progress` hears of each suite as it starts, and of the share of cases that is done by then.
Report run_backend(const std::string& name_or_path, const Run&,
                   FunctionRef<void(const Report&, abi::Int percent)> progress);

/// The word as a POSIX shell must be given it.
std::string shell_word(const std::string&);

}  // namespace ndx::conformance
