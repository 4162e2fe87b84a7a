#include "tool/conformance/runner.hpp"

#include <cctype>
#include <chrono>
#include <numeric>

#include "base/message.hpp"

namespace ndx::conformance {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int findings_kept = 3;
// Each death costs a new process, and each hang the whole timeout.
constexpr int most_deaths_in_suite = 3;
constexpr int most_timeouts_in_run = 3;
constexpr double least_seconds_to_load = 10;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Runner {
public:
  Runner(const std::string& backend, const Run& run, Report& report)
      : backend_(backend), run_(run), report_(report) {}

  /// Makes sure that a worker is running, whose next case is the one at that position.
  void start_at(std::size_t position) {
    if (worker_) return;
    worker_.emplace(backend_, std::span(run_.cases).subspan(position), run_.seed);
    report_.backend = worker_->await_load(std::max(run_.timeout, least_seconds_to_load));
    if (backend_.empty()) backend_ = report_.backend.name;
  }

  void run_case(std::size_t position, SuiteReport& suite) {
    if (is_given_up(suite)) {
      ++suite.tally[Outcome::not_run];
      return;
    }
    const Clock::time_point start = Clock::now();
    try {
      start_at(position);
    } catch (const BackendError& error) {
      report_.error = text("gave up, as the backend no longer loads: ", error.what());
      ++suite.tally[Outcome::not_run];
      return;
    }
    record(run_.cases[position], worker_->await_case(run_.timeout), suite);
    suite.seconds += seconds_since(start);
  }

private:
  bool is_given_up(const SuiteReport& suite) const {
    const Tally& tally = suite.tally;
    return !report_.error.empty() || tally[Outcome::timed_out] > 0 ||
           tally[Outcome::crashed] + tally[Outcome::ended_early] >= most_deaths_in_suite;
  }

  void record(const CaseId& id, const Verdict& verdict, SuiteReport& suite) {
    const int count = ++suite.tally[verdict.outcome];
    suite.notes.insert(verdict.notes.begin(), verdict.notes.end());
    if (!is_fault(verdict.outcome)) {
      suite.worst_ratio = std::max(suite.worst_ratio, verdict.worst_ratio);
      return;
    }
    if (count <= findings_kept) {
      suite.findings.push_back({id, verdict,
                                text(run_.command, " --backend ", shell_word(backend_), " --seed ",
                                     std::to_string(run_.seed), " --case ", id.name())});
    }
    if (verdict.outcome != Outcome::fail) worker_.reset();
    if (verdict.outcome == Outcome::timed_out && ++timeouts_ == most_timeouts_in_run) {
      report_.error = text("gave up after ", timeouts_, " cases timed out; if the backend or the ",
                           "machine is only slow, raise --timeout");
    }
  }

  std::string backend_;
  const Run& run_;
  Report& report_;
  std::optional<Worker> worker_;
  int timeouts_ = 0;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (int i = 0; i < outcome_count; ++i) counts[i] += other.counts[i];
  return *this;
}

int Tally::total() const { return std::accumulate(counts.begin(), counts.end(), 0); }

int Tally::faults() const {
  int sum = 0;
  for (int i = 0; i < outcome_count; ++i) sum += is_fault(static_cast<Outcome>(i)) ? counts[i] : 0;
  return sum;
}

Outcome SuiteReport::outcome() const {
  if (!findings.empty()) return findings.front().verdict.outcome;
  if (tally[Outcome::not_run] > 0) return Outcome::not_run;
  return tally[Outcome::pass] > 0 ? Outcome::pass : Outcome::unsupported;
}

Tally Report::tally() const {
  Tally sum;
  for (const SuiteReport& suite : suites) sum += suite.tally;
  return sum;
}

Report run_backend(const std::string& name_or_path, const Run& run,
                   FunctionRef<void(const Report&, abi::Int)> progress) {
  const Clock::time_point start = Clock::now();
  Report report;
  report.backend.name = name_or_path;
  Runner runner(name_or_path, run, report);
  try {
    runner.start_at(0);
  } catch (const BackendError& error) {
    report.error = error.what();
    return report;
  }
  const auto concerns_it = [&](const CaseId& id) { return id.concerns(report.backend.roles); };
  const auto total = std::ranges::count_if(run.cases, concerns_it);
  for (std::size_t position = 0; position < run.cases.size(); ++position) {
    if (!concerns_it(run.cases[position])) continue;
    const Suite* suite = run.cases[position].suite;
    if (report.suites.empty() || report.suites.back().suite != suite) {
      report.suites.emplace_back().suite = suite;
      progress(report, 100 * report.tally().total() / total);
    }
    runner.run_case(position, report.suites.back());
  }
  report.seconds = seconds_since(start);
  if (const Tally all = report.tally(); all[Outcome::unsupported] == all.total()) {
    report.error =
        "nothing was tested, as it takes none of these cases; `ndx explain` shows what it offers";
  }
  return report;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-+:,").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace ndx::conformance
