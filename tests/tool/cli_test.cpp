// The ndx program's command line, `ndx backends` and `ndx explain`.
#include <nlohmann/json.hpp>

#include "fixtures/sandbox.hpp"
#include "ndx/backend.hpp"

namespace ndx::test {
namespace {

using nlohmann::json;

json entry_of(const json& report, const std::string& name) {
  for (const json& entry : report.at("backends")) {
    if (entry.at("name") == name) return entry;
  }
  return {};
}

TEST_CASE_FIXTURE(Sandbox, "help and version need no settings") {
  configure("broken");
  const Finished help = ndx({"--help"});
  CHECK(help.status == 0);
  for (const char* command : {"backends", "bench", "conform", "explain", "tune"}) {
    CHECK_HOLDS(help.output, command);
    const Finished own = ndx({command, "-h"});
    CHECK(own.status == 0);
    CHECK_HOLDS(own.output, std::string("Usage: ndx ") + command);
  }
  CHECK(ndx({"--version"}).output == "ndx " + std::string(version()) + " (backend ABI 1.2)\n");
  CHECK(json::parse(ndx({"--version", "--json"}).output).at("version") == version());
}

TEST_CASE_FIXTURE(Sandbox, "wrong usage exits with 2") {
  const std::pair<Words, std::string> cases[] = {
      {{}, "give a command"},
      {{"backend"}, "did you mean \"backends\""},
      {{"--frobnicate"}, "--frobnicate"},
      {{"backends", "--js"}, "--js"},
      {{"backends", "extra"}, "too many"},
      {{"explain", "--backend"}, "missing"},
      {{"explain", "dgemm"}, "did you mean \"gemm\""},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished finished = ndx(arguments);
    CHECK(finished.status == 2);
    CHECK(finished.output.empty());
    CHECK_HOLDS(finished.errors, message);
  }
}

TEST_CASE_FIXTURE(Sandbox, "a failure exits with 1, and is JSON too if asked") {
  const std::string config = configure("{\"backend\": \"\xff\"}");
  for (const char* command : {"backends", "explain"}) {
    const Finished finished = ndx({"--json", command});
    CHECK(finished.status == 1);
    CHECK_HOLDS(finished.errors, config);
    CHECK_HOLDS(json::parse(finished.output).at("error"), config);
  }
  CHECK(run({"sh", "-c", "\"$0\" --version >/dev/full", build_file("bin/ndx")}).status == 1);
}

TEST_CASE_FIXTURE(Sandbox, "backends describes each one, and outlives those that misbehave") {
  for (const std::string fault : {"chatter", "crash", "exit", "refuse"}) {
    add_mock(fault, R"({"fault": ")" + fault + "\"}");
  }
  const std::string config = configure(R"({"backend": "chatter", "threads": 3})");
  const Finished finished = ndx({"backends", "--json"});
  CHECK(finished.status == 0);
  const json report = json::parse(finished.output);
  CHECK(report.at("selected") == "chatter");
  CHECK(report.at("selected_by") == config + ", line 1, \"backend\"");
  CHECK(report.at("config_files").at(0) == config);
  CHECK(entry_of(report, "chatter").at("vendor") == "Mock \"quoted\" \uFFFD");
  CHECK(entry_of(report, "chatter").at("library") == fixture_library("mock_backend"));
  CHECK(entry_of(report, "chatter").at("threads") == 3);
  CHECK(entry_of(report, "crash").at("available") == false);
  CHECK_HOLDS(entry_of(report, "crash").at("error"), "crashes the process");
  CHECK_HOLDS(entry_of(report, "exit").at("error"), "ends the process, with status 0");
  CHECK_HOLDS(entry_of(report, "refuse").at("error"), "no licence");
  for (const std::string& name : stock_backends()) {
    const json entry = entry_of(report, name);
    CHECK(entry.at("available") == true);
    CHECK_HOLDS(entry.at("version"), ".");
    CHECK(entry.at("kernel").get<std::string>().empty() == (name == "reference"));
    CHECK(entry.at("threads") == (name == "reference" ? 1 : 3));
  }

  const std::string table = ndx({"backends"}).output;
  CHECK_HOLDS(table, "* chatter");
  CHECK_HOLDS(table, "3 threads");
  CHECK_HOLDS(table, "unavailable: ");
  CHECK_HOLDS(table, "Selected: chatter, by " + config);

  environment["NDX_BACKEND"] = "refuse";
  const Finished unselected = ndx({"backends"});
  CHECK(unselected.status == 1);
  CHECK_HOLDS(unselected.output, "Selected: none");
  CHECK_HOLDS(unselected.errors, "NDX_BACKEND");
}

TEST_CASE_FIXTURE(Sandbox, "explain shows who serves each routine, and why") {
  add_backend("empty", fixture_library("bad_entry"));
  add_mock("mock");
  configure(R"({"backend": "empty", "fallback": ["mock"]})");
  const json routes = json::parse(ndx({"explain", "DOT", "--json"}).output).at("routes");
  REQUIRE(routes.size() == 4);
  CHECK(routes[0].at("backend").is_null());
  CHECK_HOLDS(routes[0].at("reason"), "not offered by empty or mock");
  CHECK(routes[1] == json{{"routine", "dot"},
                          {"dtype", "float64"},
                          {"backend", "mock"},
                          {"file", fixture_library("mock_backend")},
                          {"reason", "fallback: not offered by empty"}});

  const std::string all = ndx({"explain", "--backend", "mock"}).output;
  CHECK_HOLDS(all, "Selected: mock, by --backend");
  CHECK_HOLDS(all, "mock (the selected backend offers it)\n  from " +
                       fixture_library("mock_backend") + "\n  dot(float64)\n");
  CHECK_HOLDS(all, " hegvd");
}

}  // namespace
}  // namespace ndx::test
