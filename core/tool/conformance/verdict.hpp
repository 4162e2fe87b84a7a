// How a case ended.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace ndx::conformance {

/// The six outcomes, and `not_run` for the cases that the runner gave up on.
enum class Outcome { pass, fail, unsupported, crashed, timed_out, ended_early, not_run };
inline constexpr const char* outcome_names[] = {
    "pass", "fail", "unsupported", "crashed", "timed_out", "ended_early", "not_run"};
inline constexpr int outcome_count = std::size(outcome_names);

/// Such as "timed out".
inline std::string in_words(Outcome outcome) {
  std::string words = outcome_names[static_cast<int>(outcome)];
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

inline bool is_fault(Outcome outcome) {
  return outcome != Outcome::pass && outcome != Outcome::unsupported && outcome != Outcome::not_run;
}

/// An error that is above its bound.
struct Excess {
  double error;
  double bound;
};

struct Verdict {
  Outcome outcome = Outcome::pass;
  std::string arguments;  ///< such as "trans=N m=3 n=5"
  std::string detail;     ///< what went wrong
  std::optional<Excess> excess;
  double worst_ratio = 0;  ///< of error to bound, among the checks that passed
  std::vector<std::string> notes;
};

}  // namespace ndx::conformance
