// The profile plugin, and the example backends built as an outsider would build them.
#include <algorithm>
#include <sstream>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

struct Row {
  int calls = 0;
  double seconds = 0;
  double rate = 0;  // or the bytes of transfers
};

Row row_of(const std::string& report, const std::string& label) {
  const std::size_t start = report.find('\n' + label + ' ');
  REQUIRE_MESSAGE(start != std::string::npos, report, "lacks ", label);
  Row row;
  std::istringstream(report.substr(start + 1 + label.size())) >> row.calls >> row.seconds >>
      row.rate;
  return row;
}

constexpr char softmaxes[] =
    "0.25 0.75 0.25 0.75 \n"
    "0.2 0.2 0.8 0.8 \n"
    "0.25 0.25 0.75 0.75 \n"
    "0.25 0.75 0.25 0.75 \n"
    "0.25 0.75 0.25 0.75 \n";

/// Checks what the workload prints, and returns its profile.
std::string profile_of(const std::string& work, const std::string& printed,
                       Environment environment) {
  environment["NDX_PLUGINS"] = "profile";
  const Finished finished = run({NDX_WORKLOAD, work}, environment);
  CHECK_MESSAGE(finished.status == 0, finished.errors);
  CHECK(finished.output == printed);
  return finished.errors;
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

TEST_CASE_FIXTURE(Sandbox,
                  "the profile counts primitives by who served them, and has no empty table") {
  const std::string on_host = profile_of("softmaxes", softmaxes, environment);
  CHECK(on_host.starts_with("ndx profile: primitive, backend "));
  CHECK(on_host.rfind("ndx profile") == 0);
  CHECK(row_of(on_host, "softmax core").calls == 5);
  CHECK(row_of(on_host, "map core").calls == 2);

  environment["NDX_BACKEND_PATH"] = NDX_TEST_DEVICES;
  environment["NDX_BACKEND"] = "test_device";
  const std::string on_device = profile_of("softmaxes", softmaxes, environment);
  CHECK(row_of(on_device, "softmax test_device").calls == 5);
  CHECK(on_device.find("softmax core") == std::string::npos);

  add_mock("mock");
  environment = {
      {"NDX_BACKEND_PATH", file("backends")}, {"NDX_BACKEND", "mock"}, {"NDX_PLUGINS", "profile"}};
  const std::string both = host({"array", "dot"});
  CHECK(both.starts_with("1\n0\nndx profile: routine, dtype, backend "));
  CHECK(row_of(both, "copy core").calls == 1);
}

TEST_CASE_FIXTURE(Sandbox,
                  "the profile counts transfers by direction and cause, and declined tasks apart") {
  environment["NDX_BACKEND_PATH"] = NDX_TEST_DEVICES;
  const std::string report = profile_of("transfers", "failed\n2\n", environment);
  const auto check = [&](const std::string& label, int calls, int elements) {
    CAPTURE(report);
    CAPTURE(label);
    CHECK(row_of(report, label).calls == calls);
    CHECK(row_of(report, label).rate == 8 * elements);
  };
  check("upload test_device copy", 1, 100);
  check("upload test_device operand", 1, 20);
  check("download test_device copy", 2, 3 + 4);
  check("download test_device round trip", 1, 50);
  check("upload test_device round trip", 1, 50);
  check("download test_device pointer", 1, 20);
  CHECK(row_of(report, "map test_device").calls == 1);
  CHECK(row_of(report, "softmax declined by test_device").calls == 1);
  CHECK(row_of(report, "softmax core").calls == 1);
  CHECK(report.find("softmax test_device") == std::string::npos);
}

TEST_CASE("the guide shows every file of the softmax backend, in under 60 lines together") {
  const std::string guide = read_file(source_file("docs/writing-a-backend.md"));
  std::string whole;
  for (const auto& entry :
       std::filesystem::directory_iterator(source_file("plugins/softmax-backend"))) {
    if (!entry.is_regular_file()) continue;
    const std::string text = read_file(entry.path());
    CHECK_HOLDS(guide, '\n' + text + "```\n");
    whole += text;
  }
  CHECK_HOLDS(whole, "NDX_EXPORT_BACKEND");
  CHECK(std::ranges::count(whole, '\n') < 60);
}

TEST_CASE_FIXTURE(Sandbox,
                  "the softmax backend builds on the installed SDK, and serves when it is named") {
  environment["NDX_BACKEND_PATH"] =
      build_project("plugins/softmax-backend", install(), {"-DCMAKE_BUILD_TYPE=Release"});
  environment["NDX_BACKEND"] = "soft";
  const std::string report = profile_of("softmaxes", softmaxes, environment);
  CHECK(row_of(report, "softmax soft").calls == 3);
  CHECK(row_of(report, "softmax declined by soft").calls == 2);
  CHECK(row_of(report, "softmax core").calls == 2);
  CHECK(row_of(report, "map core").calls == 2);

  if (stock_backends().empty()) return;
  environment["NDX_PLUGINS"] = "profile";
  CHECK(row_of(host({"gemm:3"}), "gemm float64 " + stock_backends().front()).calls == 1);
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
