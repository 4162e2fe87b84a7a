// The JSON and JUnit reports.
#include <nlohmann/json.hpp>
#include <sstream>

#include "runtime/names.hpp"
#include "tool/conformance/reports.hpp"

namespace ndx::conformance {
namespace {

using Json = nlohmann::ordered_json;

/// What is not UTF-8 becomes U+FFFD.
std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const char* name_of(Outcome outcome) { return outcome_names[static_cast<int>(outcome)]; }

const char* subject_key(const Suite& suite) {
  return suite.primitive != nullptr ? "primitive" : "routine";
}

Json describe(const Tally& tally) {
  Json counts;
  for (int i = 0; i < outcome_count; ++i) counts[outcome_names[i]] = tally.counts[i];
  return counts;
}

Json describe(const Finding& finding) {
  const Verdict& verdict = finding.verdict;
  Json entry = {{"case", finding.id.name()},
                {subject_key(*finding.id.suite), finding.id.suite->subject()},
                {"dtype", finding.id.suite->dtype()},
                {"outcome", name_of(verdict.outcome)},
                {"arguments", verdict.arguments},
                {"detail", verdict.detail}};
  if (verdict.excess) {
    entry["error"] = verdict.excess->error;
    entry["bound"] = verdict.excess->bound;
  }
  entry["replay"] = finding.replay;
  return entry;
}

Json describe(const Report& report) {
  const Identity& backend = report.backend;
  Json entry = {{"name", backend.name},       {"passed", report.passed()},
                {"library", backend.library}, {"vendor", backend.vendor},
                {"version", backend.version}, {"kernel", backend.kernel},
                {"threads", backend.threads}, {"seconds", report.seconds}};
  entry["vendor_files"] = backend.vendor_files;
  if (!report.error.empty()) entry["error"] = report.error;
  entry["counts"] = describe(report.tally());
  entry["failures"] = entry["primitives"] = entry["routines"] = Json::array();
  for (const SuiteReport& suite : report.suites) {
    for (const Finding& finding : suite.findings) entry["failures"].push_back(describe(finding));
    Json& rows = entry[suite.suite->primitive != nullptr ? "primitives" : "routines"];
    rows.push_back({{subject_key(*suite.suite), suite.suite->subject()},
                    {"dtype", suite.suite->dtype()},
                    {"outcome", name_of(suite.outcome())},
                    {"counts", describe(suite.tally)},
                    {"worst_ratio", suite.worst_ratio},
                    {"seconds", suite.seconds},
                    {"notes", suite.notes}});
  }
  return entry;
}

/// Any bytes, as the text of an XML element or attribute.
std::string escaped(std::string_view bytes) {
  std::string valid = Json::parse(dump(bytes));
  // XML has no way to write U+FFFE, U+FFFF or most control characters.
  for (const char* banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (std::size_t at = 0; (at = valid.find(banned, at)) != std::string::npos;)
      valid[at + 2] = '\xbd';
  }
  std::string result;
  for (const char byte : valid) {
    switch (byte) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += static_cast<unsigned char>(byte) < ' ' && byte != '\n' ? '?' : byte;
    }
  }
  return result;
}

void write_test_case(std::ostream& out, const std::string& backend, const SuiteReport& suite) {
  out << "    <testcase classname=\"" << backend << '.' << suite.suite->group() << "\" name=\""
      << suite.suite->name() << "\" time=\"" << suite.seconds << "\">\n";
  if (!suite.findings.empty()) {
    const char* element = suite.outcome() == Outcome::fail ? "failure" : "error";
    out << "      <" << element << " type=\"" << name_of(suite.outcome()) << "\" message=\""
        << escaped(suite.findings.front().verdict.detail) << "\">";
    for (const Finding& finding : suite.findings) out << escaped(to_text(finding));
    out << "</" << element << ">\n";
  } else if (suite.outcome() != Outcome::pass) {
    out << "      <skipped message=\"" << in_words(suite.outcome()) << "\"/>\n";
  }
  if (!suite.notes.empty()) {
    out << "      <system-out>";
    for (const std::string& note : suite.notes) out << "note: " << escaped(note) << '\n';
    out << "</system-out>\n";
  }
  out << "    </testcase>\n";
}

void write_test_suite(std::ostream& out, const Report& report, const Run& run) {
  const std::string name = escaped(report.backend.name);
  const int stopped = report.error.empty() ? 0 : 1;
  Tally tally;
  for (const SuiteReport& suite : report.suites) ++tally[suite.outcome()];
  out << "  <testsuite name=\"" << name << "\" tests=\"" << tally.total() + stopped
      << "\" failures=\"" << tally[Outcome::fail] << "\" errors=\""
      << tally.faults() - tally[Outcome::fail] + stopped << "\" skipped=\""
      << tally[Outcome::unsupported] + tally[Outcome::not_run] << "\" time=\"" << report.seconds
      << "\">\n    <properties>\n";
  const std::pair<const char*, std::string> properties[] = {
      {"library", report.backend.library},
      {"vendor_files", runtime::joined(report.backend.vendor_files)},
      {"vendor", report.backend.vendor},
      {"version", report.backend.version},
      {"seed", std::to_string(run.seed)}};
  for (const auto& [key, value] : properties) {
    out << "      <property name=\"" << key << "\" value=\"" << escaped(value) << "\"/>\n";
  }
  out << "    </properties>\n";
  for (const SuiteReport& suite : report.suites) write_test_case(out, name, suite);
  if (stopped != 0) {
    out << "    <testcase classname=\"" << name << "\" name=\"run\">\n      <error message=\""
        << escaped(report.error) << "\"/>\n    </testcase>\n";
  }
  out << "  </testsuite>\n";
}

}  // namespace

std::string to_json(const std::vector<Report>& reports, const Run& run) {
  Json document = {{"passed", true}, {"seed", run.seed}, {"backends", Json::array()}};
  for (const Report& report : reports) {
    if (!report.passed()) document["passed"] = false;
    document["backends"].push_back(describe(report));
  }
  return dump(document, 2) + '\n';
}

std::string to_junit(const std::vector<Report>& reports, const Run& run) {
  std::ostringstream out;
  out.precision(3);
  out << std::fixed
      << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ndx conform\">\n";
  for (const Report& report : reports) write_test_suite(out, report, run);
  out << "</testsuites>\n";
  return out.str();
}

}  // namespace ndx::conformance
