// The profile plugin, and the example backend built as an outsider would build it.
#include <sstream>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

struct Row {
  int calls = 0;
  double seconds = 0;
  double rate = 0;
};

Row row_of(const std::string& report, const std::string& label) {
  const std::size_t start = report.find('\n' + label + ' ');
  REQUIRE_MESSAGE(start != std::string::npos, report, "lacks ", label);
  Row row;
  std::istringstream(report.substr(start + 1 + label.size())) >> row.calls >> row.seconds >>
      row.rate;
  return row;
}

TEST_CASE_FIXTURE(Sandbox, "the profile has calls, shapes, backend, time and rate" *
                               doctest::skip(!was_built("reference"))) {
  add_mock("mock");
  environment["NDX_BACKEND"] = "mock";
  environment["NDX_PLUGINS"] = "Profile, profile";
  const std::string report = host({"gemm:200", "gemm:200", "gemm:10", "dot", "solve", "fork"});
  CHECK(row_of(report, "gemm float64 reference").calls == 3);
  CHECK(row_of(report, "dot float64 mock").calls == 1);
  CHECK(row_of(report, "  n=2 nrhs=1").calls == 1);
  const Row large = row_of(report, "  m=200 n=200 k=200");
  CHECK(large.calls == 2);
  // Two products of 2 * 200^3 operations, within the rounding of the two printed figures.
  CHECK(std::abs(large.rate * large.seconds - 0.032) <=
        0.0051 * large.seconds + 5.1e-7 * large.rate);

  const std::string many =
      host({"gemm:1", "gemm:2", "gemm:3", "gemm:4", "gemm:5", "gemm:6", "gemm:7"});
  CHECK(row_of(many, "  other shapes").calls == 2);
}

TEST_CASE_FIXTURE(Sandbox, "the profile is off unless asked for, and can go to a file") {
  add_mock("mock");
  environment["NDX_BACKEND"] = "mock";
  environment["LD_DEBUG"] = "files";
  const std::string loader_log = host({"dot"});
  CHECK_HOLDS(loader_log, "libmock_backend.so");
  CHECK(loader_log.find("profile") == std::string::npos);
  environment.erase("LD_DEBUG");

  configure(R"({"plugins": ["profile"]})");
  CHECK(row_of(host({"dot", "dot"}), "dot float64 mock").calls == 2);
  configure(R"({"plugins": [{"name": "profile", "options": {"output": "calls.txt"}}]})");
  CHECK(host({"dot"}) == "0\n");
  CHECK(row_of(read_file(file("calls.txt")), "dot float64 mock").calls == 1);

  configure(R"({"plugins": [{"name": "profile", "options": {"output": "absent/calls.txt"}}]})");
  check_refused({"dot"}, {"plugin \"profile\"", "cannot write to", "absent/calls.txt"});
  environment["NDX_PLUGINS"] = "profil";
  check_refused({"dot"}, {"NDX_PLUGINS", "did you mean \"profile\"", "*.plugin.json"});
}

TEST_CASE_FIXTURE(Sandbox, "the example backend builds on the installed SDK, and conforms") {
  const std::string prefix = install();
  const std::string build =
      build_project("plugins/example-backend", prefix, {"-DCMAKE_BUILD_TYPE=Release"});
  std::filesystem::create_directory(file("backends"));
  for (const char* name : {"/libndx_example.so", "/example.backend.json"}) {
    std::filesystem::copy(build + name, file("backends"));
  }
  const std::string program = prefix + "/bin/ndx";
  CHECK_HOLDS(output_of({program, "backends"}, environment), "Example 1.0");
  CHECK_HOLDS(output_of({program, "explain", "--backend", "example"}, environment),
              "libndx_example.so\n  axpy dot gemm potrf(float64)\n");
  output_of({program, "conform", "--backend", "example"}, environment);
  CHECK(host({"use:example", "array", "dot", "gemm:9"}) == "1\n11\n9\n");
}

}  // namespace
}  // namespace ndx::test
