// The options and the reports of `ndx conform`.

#include "tool/conformance/conform_fixture.hpp"

namespace ndx::test {
namespace {

const std::string one_case = "--case=dot/float64/small/0";

Words column(const Json& rows, const char* key) {
  Words values;
  for (const Json& row : rows) values.push_back(row[key]);
  return values;
}

RUNNER_TEST("with no backend named, the selected one runs") {
  CHECK(column(document({one_case}, 0)["backends"], "name") == Words{stock_backends().front()});
  environment["NDX_BACKEND"] = "Reference";
  CHECK(column(document({one_case}, 0)["backends"], "name") == Words{"reference"});
}

RUNNER_TEST("a backend is given by name, library or manifest, and several run in turn") {
  const std::string library = build_file("lib/ndx/libndx_reference.so");
  add_fault("none");
  const Json result = document(
      {one_case, "--backend", "REFERENCE", "--backend", library, "backends/none.backend.json"}, 0);
  CHECK(column(result["backends"], "name") == Words{"reference", "libndx_reference", "none"});
  CHECK(result["backends"][1]["vendor"] == "netlib");
  CHECK(result["passed"] == true);
}

RUNNER_TEST("--all runs every backend, and one that cannot load fails without stopping the rest") {
  CHECK(column(document({one_case, "--all"}, 0)["backends"], "name") == stock_backends());
  add_fault("crash_at_load");
  const Json result = document({one_case, "--all"}, 1);
  CHECK(result["passed"] == false);
  CHECK(result["backends"].size() == stock_backends().size() + 1);
  for (const Json& backend : result["backends"]) {
    CHECK(backend["passed"] == (backend["name"] != "crash_at_load"));
  }
  CHECK_HOLDS(result["backends"].back()["error"], "crashed: signal 6");

  const Finished unknown = conform({"--backend", "referense"});
  CHECK(unknown.status == 1);
  CHECK_HOLDS(unknown.errors, "did you mean \"reference\"");
}

RUNNER_TEST("filters take names, patterns, groups and lists, in any letter case") {
  const auto routines = [&](const std::string& filter) {
    const Words arguments = {"--routine", filter, "--dtype", "Float32", "--kind", "empty"};
    return column(report("none", arguments, 0)["routines"], "routine");
  };
  CHECK(routines("GEMM, dot") == Words{"dot", "gemm"});
  CHECK(routines("t?sv") == Words{"trsv", "tbsv", "tpsv"});
  CHECK(routines("level3") ==
        Words{"gemm", "gemm_batched", "symm", "syrk", "syr2k", "trmm", "trsm"});
}

RUNNER_TEST("wrong usage has status 2 and names the cause") {
  const std::pair<Words, std::string> cases[] = {
      {{"--routine", "dgemm"}, "did you mean \"gemm\""},
      {{"--routine", ""}, "--routine is empty"},
      {{"--primitive", "sorts"}, "did you mean \"sort\""},
      {{"--routine", "sort"}, "there is no routine"},
      {{"--dtype", "int7"}, "float32"},
      {{"--primitive", "svd", "--dtype", "int8"}, "no case"},
      {{one_case, "--primitive", "sort"}, "leave out"},
      {{"--kind", "enormous"}, "concurrent"},
      {{"--kind", "huge"}, "--thorough"},
      {{"--routine", "hemm", "--dtype", "float32"}, "no case"},
      {{"--case", "gemm/float32/small"}, "there is no case"},
      {{"--case", "rotg/float32/large/0"}, "there is no case"},
      {{one_case, "--routine", "dot"}, "leave out"},
      {{"--seed", "-1"}, "--seed"},
      {{"--seed", "1x"}, "--seed"},
      {{"--timeout", "nan"}, "--timeout"},
      {{"--threads", "0"}, "--threads"},
      {{"--backend", ""}, "backend"},
      {{"--all", "--backend", "reference"}, "not both"}};
  for (const auto& entry : cases) {
    const Finished finished = conform(entry.first);
    CHECK_MESSAGE(finished.status == 2, entry.second);
    CHECK_HOLDS(finished.errors, entry.second);
  }
}

RUNNER_TEST("the seed alone decides the cases, and --thorough adds to them") {
  const auto first_failure = [&](const char* seed) {
    const Words arguments = {"--routine", "gemm", "--kind", "small", "--seed", seed};
    return report("does_nothing", arguments, 1)["failures"].at(0)["arguments"];
  };
  CHECK(first_failure("7") == first_failure("7"));
  CHECK(first_failure("7") != first_failure("18446744073709551615"));

  Words filter = {"--routine", "symv", "--dtype", "float32"};
  const int usual = report("none", filter, 0)["counts"]["pass"];
  filter.emplace_back("--thorough");
  CHECK(report("none", filter, 0)["counts"]["pass"] > 7 * usual);
}

RUNNER_TEST("the text of a failure has the routine, arguments, error, bound and replay") {
  add_fault("ignored_conjugate");
  const Finished finished = conform({"ignored_conjugate", "--routine", "gemv", "--kind", "small"});
  CHECK(finished.status == 1);
  for (const char* part : {"fail: gemv/complex128/small/", "arguments: trans=C m=", "  error ",
                           " against a bound of ", "replay: ", "ignored_conjugate: FAILED ("}) {
    CHECK_HOLDS(finished.output, part);
  }
  CHECK(finished.errors == "");  // no progress line without a terminal
}

RUNNER_TEST("a replay quotes a path for the shell") {
  const std::string manifest = write("it's $here/odd.json", read_file(add_fault("does_nothing")));
  const Json failure = document({one_case, manifest}, 1)["backends"][0]["failures"].at(0);
  CHECK_HOLDS(run({"sh", "-c", failure["replay"]}).output, "fail: dot/float64/small/0");
}

RUNNER_TEST("a terminal gets a progress line") {
  const std::string command = "'" + build_file("bin/ndx") + "' conform reference --routine rotg";
  const Finished finished = run({"script", "-qec", command, "/dev/null"}, environment);
  CHECK(finished.status == 0);
  CHECK_HOLDS(finished.output, "\r\033[Kreference 50% rotg/complex64\r");
}

RUNNER_TEST("JUnit has a test for each routine and dtype, and a backend's words stay text") {
  for (const char* fault : {"prints", "exit_zero", "no_lapack", "crash_at_load"}) add_fault(fault);
  const Finished finished =
      conform({"prints", "exit_zero", "no_lapack", "crash_at_load", "--routine", "asum,gemm,getrf",
               "--dtype", "float64", "--kind", "empty", "--junit", "report.xml"});
  CHECK(finished.status == 1);
  CHECK(finished.output.find('\x1b') == std::string::npos);
  const std::string xml = read_file(file("report.xml"));
  for (const char* part :
       {R"(<testsuite name="prints" tests="3" failures="1" errors="0" skipped="0")",
        R"(<testsuite name="exit_zero" tests="3" failures="0" errors="1" skipped="0")",
        R"(<testsuite name="no_lapack" tests="3" failures="0" errors="0" skipped="1")",
        R"(<testsuite name="crash_at_load" tests="1" failures="0" errors="1" skipped="0")",
        R"(<testcase classname="prints.level1" name="asum/float64")",
        R"(<error type="ended_early")",
        "&lt;warning&gt; &amp; &quot;bytes&quot; \xef\xbf\xbd?[2J"}) {
    CHECK_HOLDS(xml, part);
  }

  const Finished unwritable = conform({one_case, "--junit", "absent/report.xml"});
  CHECK(unwritable.status == 1);
  CHECK_HOLDS(unwritable.errors, "absent/report.xml");
}

RUNNER_TEST("without its workarounds, the adapter shows the vendor's own routines") {
  configure(R"({"backends": {"reference": {"options": {"workarounds": false}}}})");
  document({"reference", "--routine", "dsdot,sdsdot,asum"}, 0);
  configure(R"({"backends": {"reference": {"options": {"workarounds": "perhaps"}}}})");
  CHECK_HOLDS(document({"reference", one_case}, 1)["backends"][0]["error"], "true or false");
}

}  // namespace
}  // namespace ndx::test
