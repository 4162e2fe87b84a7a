// ndx conform: turns the command line into a run, and prints its reports.
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/message.hpp"
#include "ndx/backend.hpp"
#include "runtime/names.hpp"
#include "tool/command.hpp"
#include "tool/conformance/reports.hpp"
#include "tool/probe.hpp"

namespace ndx::cli {
namespace {

using namespace conformance;
using Words = std::vector<std::string>;

constexpr double default_timeout = 20;
constexpr double thorough_timeout = 300;
constexpr double longest_timeout = 86400;

void declare_conform(options::options_description& description,
                     options::positional_options_description& positions) {
  const auto words = [](const char* name) { return options::value<Words>()->value_name(name); };
  const auto word = [](const char* name) {
    return options::value<std::string>()->value_name(name);
  };
  description.add_options()  //
      ("backend", words("NAME|PATH"),
       "a backend's name, library or manifest; may be repeated (default: the selected backend)")  //
      ("all", "every backend that is installed or configured, but for devices")                   //
      ("routine", words("LIST"),
       "only these: names, patterns such as 'tr*', level1, level2, level3, blas, lapack, "
       "factory, device")                                                               //
      ("primitive", words("LIST"), "only these: names, patterns such as '*sort', all")  //
      ("dtype", words("LIST"), "only these dtypes, such as float32 or 'int*'")          //
      ("kind", words("LIST"),
       "only these of empty, small, medium, large, huge, concurrent, subnormal, fork, long")   //
      ("case", words("LIST"), "exactly these cases, named as in a report")                     //
      ("long", "also vectors of tens of millions of elements, which take minutes")             //
      ("thorough", "eight times the cases, every option at large sizes, huge and long sizes")  //
      ("seed", word("N"), "of the sizes and the data (default: 1)")                            //
      ("threads", word("N"), "that the backend may use (default: as configured)")              //
      ("timeout", word("SECONDS"),
       "for one case (default: 20, or 300 with --thorough or --long)")  //
      ("junit", word("FILE"), "also write a JUnit XML report")          //
      ("verbose,v", "a row for each dtype of a routine or primitive, and more failures");
  positions.add("backend", -1);
}

/// The items of an option that may be repeated, and may hold several with commas between them.
Words list(const options::variables_map& given, const char* name) {
  Words items;
  if (given.count(name) == 0) return items;
  for (const std::string& value : given[name].as<Words>()) {
    std::istringstream stream(value);
    for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  }
  if (items.empty()) throw UsageError(text("--", name, " is empty; name at least one"));
  return items;
}

template <class T>
T number(const options::variables_map& given, const char* name, T fallback, T least, T most) {
  if (given.count(name) == 0) return fallback;
  const auto& typed = given[name].as<std::string>();
  T value{};
  const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), value);
  if (error == std::errc{} && *end == '\0' && value >= least && value <= most) return value;
  throw UsageError(text("--", name, " is ", runtime::in_quotes(typed), "; give a ",
                        std::is_integral_v<T> ? "whole " : "", "number from ", least, " to ",
                        most));
}

std::vector<CaseId> chosen_cases(const options::variables_map& given) {
  const Filter filter{list(given, "routine"),       list(given, "primitive"),
                      list(given, "dtype"),         list(given, "kind"),
                      given.count("thorough") != 0, given.count("long") != 0};
  try {
    if (given.count("case") == 0) return select_cases(filter);
    if (!filter.routines.empty() || !filter.primitives.empty() || !filter.dtypes.empty() ||
        !filter.kinds.empty()) {
      throw UsageError(
          "--case names its cases exactly; leave out --routine, --primitive, --dtype and --kind");
    }
    std::vector<CaseId> ids;
    for (const std::string& name : list(given, "case")) ids.push_back(parse_case(name));
    return ids;
  } catch (const ValueError& error) {
    throw UsageError(error.what());
  }
}

/// An empty name stands for the selected backend, which only a child may load.
Words chosen_backends(const options::variables_map& given) {
  Words names = given.count("backend") != 0 ? given["backend"].as<Words>() : Words{};
  if (std::count(names.begin(), names.end(), "") != 0) {
    throw UsageError("--backend is empty; give a name or a path");
  }
  if (given.count("all") != 0) {
    if (!names.empty()) throw UsageError("give either --all or --backend, not both");
    names = backend_names();
    // A filter may leave a specialist no case, and ndx passes over one whose library is missing.
    for (const char* filter : {"routine", "primitive", "dtype", "kind", "case"}) {
      if (given.count(filter) != 0) return names.empty() ? Words{""} : names;
    }
    for (const runtime::Manifest& manifest : runtime::discover(runtime::ModuleKind::backend)) {
      if (!manifest.default_for.empty() && probe(manifest)["available"])
        names.push_back(manifest.name);
    }
  }
  return names.empty() ? Words{""} : names;
}

std::string replay_command(int threads, double timeout) {
  std::string command;
  for (const char* variable : {"NDX_CONFIG", "NDX_BACKEND_PATH"}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') command += text(variable, '=', shell_word(value), ' ');
  }
  command += text(shell_word(std::filesystem::read_symlink("/proc/self/exe")),
                  " conform --threads ", threads);
  return timeout == default_timeout ? command : text(command, " --timeout ", timeout);
}

Report run_with_progress(const std::string& backend, const Run& run) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  constexpr char erase_line[] = "\r\033[K";
  Report report = run_backend(backend, run, [&](const Report& so_far, abi::Int percent) {
    if (!is_terminal) return;
    const int faults = so_far.tally().faults();
    std::cerr << text(erase_line, so_far.backend.name, ' ', percent, "% ",
                      so_far.suites.back().suite->name(),
                      faults > 0 ? text(", faults: ", faults) : "");
  });
  if (is_terminal) std::cerr << erase_line;
  return report;
}

void require_written(const std::ofstream& file, const options::variables_map& given) {
  if (file) return;
  fail<IoError>("conform", "cannot write ", given["junit"].as<std::string>(), " (",
                std::strerror(errno), "); give --junit another path");
}

int run_conform(const options::variables_map& given, bool json) {
  Run run;
  run.cases = chosen_cases(given);
  run.seed = number<std::uint64_t>(given, "seed", 1, 0, UINT64_MAX);
  const bool is_slow = given.count("thorough") != 0 ||
                       std::any_of(run.cases.begin(), run.cases.end(),
                                   [](const CaseId& id) { return id.kind == Kind::very_long; });
  run.timeout =
      number(given, "timeout", is_slow ? thorough_timeout : default_timeout, 0.01, longest_timeout);
  const Words backends = chosen_backends(given);
  set_num_threads(number(given, "threads", num_threads(), 1, 1024));
  run.command = replay_command(num_threads(), run.timeout);
  // A path that cannot be written should not cost a whole run to find out.
  std::ofstream junit;
  if (given.count("junit") != 0) junit.open(given["junit"].as<std::string>());
  require_written(junit, given);

  std::vector<Report> reports;
  bool passed = true;
  for (const std::string& backend : backends) {
    const Report& report = reports.emplace_back(run_with_progress(backend, run));
    passed = passed && report.passed();
    if (!json) {
      std::cout << (reports.size() > 1 ? "\n" : "")
                << to_text(report, run, given.count("verbose") != 0) << std::flush;
    }
    if (report.suites.empty()) std::cerr << "ndx: " << report.error << '\n';
  }
  if (junit.is_open()) {
    junit << to_junit(reports, run) << std::flush;
    require_written(junit, given);
  }
  if (json) std::cout << to_json(reports, run);
  return passed ? exit_success : exit_failure;
}

}  // namespace

const Command conform_command{"conform", "[BACKEND...]",
                              "Test backends' routines, primitives and memory", declare_conform,
                              run_conform};

}  // namespace ndx::cli
