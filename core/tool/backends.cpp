// ndx backends. Each library is loaded in a child process, as a broken one may crash or hang.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <iomanip>
#include <system_error>

#include "base/function_ref.hpp"
#include "ndx/backend.hpp"
#include "ndx/simd.hpp"
#include "runtime/discovery.hpp"
#include "runtime/driver.hpp"
#include "runtime/names.hpp"
#include "tool/command.hpp"
#include "tool/output.hpp"

namespace ndx::cli {
namespace {

constexpr unsigned seconds_to_load = 20;

[[noreturn]] void answer(int pipe_end, FunctionRef<Json()> question) {
  dup2(STDERR_FILENO, STDOUT_FILENO);  // whatever a library prints stays out of the report
  std::signal(SIGALRM, SIG_DFL);
  alarm(seconds_to_load);
  std::string reply;
  try {
    reply = to_text(question());
  } catch (const std::exception& error) {
    reply = to_text({{"error", error.what()}});
  }
  _exit(write(pipe_end, reply.data(), reply.size()) < 0 ? 1 : 0);
}

std::string how_it_ended(int status) {
  if (!WIFSIGNALED(status)) {
    return "ends the process, with status " + std::to_string(WEXITSTATUS(status));
  }
  if (WTERMSIG(status) == SIGALRM) return "takes over " + std::to_string(seconds_to_load) + " s";
  return std::string("crashes the process (") + strsignal(WTERMSIG(status)) + ')';
}

/// What `question` returns in a child process, or {"error": ...}.
Json ask_child(const std::string& subject, FunctionRef<Json()> question) {
  int ends[2];
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) answer(ends[1], question);

  close(ends[1]);
  std::string reply;
  char block[4096];
  for (ssize_t count; (count = read(ends[0], block, sizeof block)) > 0;) reply.append(block, count);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (Json::accept(reply)) return Json::parse(reply);
  return {
      {"error", "loading " + subject + ' ' + how_it_ended(status) + "; reinstall or remove it"}};
}

Json describe(const runtime::Driver& driver) {
  const abi::Description description = driver.describe();
  return {{"vendor", description.vendor},   {"version", description.version},
          {"kernel", description.kernel},   {"better_kernel", description.better_kernel},
          {"threads", description.threads}, {"vendor_files", driver.vendor_files()}};
}

Json probe(const runtime::Manifest& manifest) {
  Json entry = {{"name", manifest.name},
                {"library", manifest.library},
                {"manifest", manifest.place},
                {"priority", manifest.priority},
                {"abstract", manifest.is_abstract},
                {"available", false}};
  if (manifest.is_abstract) return entry;
  entry.update(
      ask_child(manifest.library, [&] { return describe(runtime::open_driver(manifest.name)); }));
  entry["available"] = !entry.contains("error");
  return entry;
}

Json survey() {
  const runtime::Settings& settings = runtime::settings();
  Json report = {{"selected", nullptr}, {"selected_by", runtime::selected_by()}};
  report.update(ask_child("the selected backend", [] {
    return Json{{"selected", backend().name()}};
  }));
  report["backends"] = Json::array();
  for (const runtime::Manifest& manifest : runtime::discover(runtime::ModuleKind::backend)) {
    report["backends"].push_back(probe(manifest));
  }
  report["simd"] = simd_name();
  report["config_files"] = settings.files;
  report["search_paths"] = settings.search_paths;
  return report;
}

std::string summary(const Json& entry) {
  if (entry["abstract"]) return R"(needs options: name it in "use" in the configuration)";
  if (!entry["available"]) return "unavailable: " + entry["error"].get<std::string>();
  std::string line = entry["vendor"].get<std::string>() + ' ' + entry["version"].get<std::string>();
  if (const std::string kernel = entry["kernel"]; !kernel.empty()) line += ", kernel " + kernel;
  if (const std::string better = entry["better_kernel"]; !better.empty()) {
    line += " (weaker than this processor allows: it can run " + better + ')';
  }
  const int threads = entry["threads"];
  if (threads == 0) return line + ", threads unknown";
  return line + ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

void print_for_people(const Json& report) {
  std::size_t width = 0;
  for (const Json& entry : report["backends"]) {
    width = std::max(width, entry["name"].get<std::string>().size() + 2);
  }
  for (const Json& entry : report["backends"]) {
    std::cout << (entry["name"] == report["selected"] ? "* " : "  ") << std::left
              << std::setw(static_cast<int>(width)) << entry["name"].get<std::string>()
              << summary(entry) << '\n';
    if (entry["available"]) {
      std::cout << std::string(width + 2, ' ') << entry["library"].get<std::string>() << '\n';
      for (const std::string file : entry["vendor_files"])
        std::cout << std::string(width + 2, ' ') << "over " << file << '\n';
    }
  }
  const auto files = report["config_files"].get<std::vector<std::string>>();
  std::cout << "\nSelected: "
            << (report["selected"].is_null() ? "none"
                                             : report["selected"].get<std::string>() + ", by " +
                                                   report["selected_by"].get<std::string>())
            << "\nArray kernels: " << report["simd"].get<std::string>()
            << "\nConfiguration: " << (files.empty() ? "none" : runtime::joined(files))
            << "\nSearch paths: " << runtime::joined(report["search_paths"]) << '\n';
}

int run_backends(const options::variables_map&, bool json) {
  const Json report = survey();
  json ? print(report) : print_for_people(report);
  if (!report.contains("error")) return exit_success;
  std::cerr << "ndx: " << report["error"].get<std::string>() << '\n';
  return exit_failure;
}

}  // namespace

const Command backends_command{
    "backends", "", "List the backends, why any cannot load, and which is selected",
    [](options::options_description&, options::positional_options_description&) {}, run_backends};

}  // namespace ndx::cli
