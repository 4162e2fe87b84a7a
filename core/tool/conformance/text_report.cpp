#include <cctype>
#include <iomanip>
#include <map>
#include <sstream>

#include "runtime/names.hpp"
#include "tool/conformance/reports.hpp"
#include "tool/table.hpp"

namespace ndx::conformance {
namespace {

constexpr int failures_shown = 10;

/// What a backend says must not steer the terminal.
std::string printable(std::string words) {
  std::replace_if(
      words.begin(), words.end(),
      [](unsigned char byte) { return std::iscntrl(byte) != 0 && byte != '\n' && byte != '\t'; },
      '?');
  return words;
}

void write_identity(std::ostream& out, const Identity& backend, const Run& run) {
  out << backend.name << ": " << backend.vendor << (backend.version.empty() ? "" : " ")
      << backend.version;
  if (!backend.kernel.empty()) out << ", kernel " << backend.kernel;
  if (backend.threads > 0) {
    out << ", " << backend.threads << (backend.threads == 1 ? " thread" : " threads");
  }
  out << ", seed " << run.seed << "\n  " << backend.library << '\n';
  for (const std::string& file : backend.vendor_files) out << "  over " << file << '\n';
}

void write_table(std::ostream& out, const Report& report, bool verbose) {
  struct Row {
    std::string label;
    Tally tally;
    double worst_ratio = 0;
    double seconds = 0;
  };
  std::vector<Row> rows;
  for (const SuiteReport& suite : report.suites) {
    const std::string label = verbose ? suite.suite->name() : std::string(suite.suite->group());
    if (rows.empty() || rows.back().label != label) rows.emplace_back().label = label;
    rows.back().tally += suite.tally;
    rows.back().worst_ratio = std::max(rows.back().worst_ratio, suite.worst_ratio);
    rows.back().seconds += suite.seconds;
  }

  const Tally all = report.tally();
  std::vector<Outcome> outcomes;
  std::vector<std::string> heads = {""};
  for (int i = 0; i < outcome_count; ++i) {
    const auto outcome = static_cast<Outcome>(i);
    if (outcome > Outcome::unsupported && all[outcome] == 0) continue;
    heads.push_back(in_words(outcomes.emplace_back(outcome)));
  }
  heads.insert(heads.end(), {"worst error/bound", "seconds"});
  std::vector<cli::Table::Column> columns(heads.size(), {6, cli::Table::Align::right});
  columns.front() = {8};
  cli::Table table(columns, 2);
  table.add(heads);
  for (const Row& row : rows) {
    std::vector<std::string> cells = {row.label};
    for (const Outcome outcome : outcomes) cells.push_back(std::to_string(row.tally[outcome]));
    cells.insert(cells.end(),
                 {cli::with_decimals(row.worst_ratio, 2), cli::with_decimals(row.seconds, 2)});
    table.add(cells);
  }
  table.print(out << '\n');
}

void write_notes(std::ostream& out, const Report& report) {
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> dtypes;
  for (const SuiteReport& suite : report.suites) {
    for (const std::string& note : suite.notes) {
      dtypes[{suite.suite->subject(), note}].emplace_back(suite.suite->dtype());
    }
  }
  if (!dtypes.empty()) out << "\n  Notes, on what the ABI leaves open:\n";
  for (const auto& [note, types] : dtypes) {
    out << "    " << note.first << ": " << note.second;
    if (types.size() < abi::scalar_type_count) out << " (" << runtime::joined(types) << ')';
    out << '\n';
  }
}

void write_failures(std::ostream& out, const Report& report, bool verbose) {
  std::vector<std::string> faulty;
  for (const SuiteReport& suite : report.suites) {
    if (suite.findings.empty()) continue;
    faulty.push_back(suite.suite->name());
    if (verbose) {
      for (const Finding& finding : suite.findings) out << '\n' << to_text(finding);
    } else if (faulty.size() <= failures_shown) {
      out << '\n' << to_text(suite.findings.front());
    }
  }
  if (verbose || faulty.size() <= failures_shown) return;
  out << "\nAlso faulty (--verbose shows why): "
      << runtime::joined({faulty.begin() + failures_shown, faulty.end()}) << '\n';
}

void write_conclusion(std::ostream& out, const Report& report) {
  const Tally tally = report.tally();
  std::vector<std::string> parts;
  for (int i = 0; i < outcome_count; ++i) {
    if (tally.counts[i] == 0) continue;
    parts.push_back(std::to_string(tally.counts[i]) + ' ' + in_words(static_cast<Outcome>(i)));
  }
  out << '\n';
  if (!report.error.empty()) out << report.backend.name << ": " << report.error << '\n';
  out << report.backend.name << ": " << (report.passed() ? "passed" : "FAILED") << " ("
      << runtime::joined(parts) << ") in " << cli::with_decimals(report.seconds, 1) << " s\n";
}

}  // namespace

std::string to_text(const Finding& finding) {
  const Verdict& verdict = finding.verdict;
  std::ostringstream out;
  out << in_words(verdict.outcome) << ": " << finding.id.name() << '\n';
  if (!verdict.arguments.empty()) out << "  arguments: " << verdict.arguments << '\n';
  out << "  " << verdict.detail << '\n';
  if (verdict.excess) {
    out << "  error " << std::setprecision(3) << verdict.excess->error << " against a bound of "
        << verdict.excess->bound << '\n';
  }
  out << "  replay: " << finding.replay << '\n';
  return printable(out.str());
}

std::string to_text(const Report& report, const Run& run, bool verbose) {
  std::ostringstream out;
  if (report.suites.empty()) {
    out << (report.backend.name.empty() ? "the selected backend" : report.backend.name)
        << ": FAILED to load\n";
  } else {
    write_identity(out, report.backend, run);
    write_table(out, report, verbose);
    write_notes(out, report);
    write_failures(out, report, verbose);
    write_conclusion(out, report);
  }
  return printable(out.str());
}

}  // namespace ndx::conformance
