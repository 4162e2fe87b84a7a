// Backends and plugins of other versions, compilers and standard libraries, loaded by this core.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

bool has_clang_with_libcxx() {
  return std::system(
             "echo '#include <version>' | clang++ -stdlib=libc++ -xc++ -fsyntax-only - "
             "2>/dev/null") == 0;
}

/// Builds mock_backend.cpp, and passes options, results and exceptions across the boundary.
void check_built_by(Words command, const std::string& telltale_symbol) {
  Sandbox sandbox;
  const std::string library = sandbox.file("libforeign.so");
  command.insert(command.end(), {"-std=c++20", "-shared", "-fPIC", "-I", source_file("api/include"),
                                 source_file("tests/fixtures/mock_backend.cpp"), "-o", library});
  output_of(command);
  CHECK_HOLDS(output_of({"nm", "-DC", library}), telltale_symbol);

  // With two C++ runtimes in a process, one may free an exception's text that the other allocated.
  // Both use the same heap, but AddressSanitizer tells `free` from `delete`.
  sandbox.environment["ASAN_OPTIONS"] = "alloc_dealloc_mismatch=0";
  sandbox.add_backend("right", library,
                      R"("options": {"answer": 42, "file": "/a/long/enough/path"})");
  sandbox.add_backend("unwilling", library, R"("options": {"fault": "decline"})");
  sandbox.add_backend("failing", library, R"("options": {"fault": "fail"})");
  sandbox.add_backend("exhausted", library, R"("options": {"fault": "exhaust"})");
  sandbox.add_backend("locked", library, R"("options": {"fault": "refuse"})");
  sandbox.configure(R"({"backend": "right", "fallback": ["right"]})");
  CHECK(sandbox.host({"dot", "version", "use:unwilling", "dot", "use:exhausted", "dot"}) ==
        "42\n/a/long/enough/path\n42\nbad_alloc\n");
  sandbox.check_refused({"use:failing", "dot"}, {"the device caught fire"});
  sandbox.check_refused({"use:locked"}, {"no licence was found"});
}

TEST_CASE("a backend built by clang with libc++ loads" * doctest::skip(!has_clang_with_libcxx())) {
  check_built_by({"clang++", "-stdlib=libc++"}, "std::__1::basic_string");
}

TEST_CASE("a backend built with libstdc++'s old strings loads") {
  check_built_by({compiler(), "-D_GLIBCXX_USE_CXX11_ABI=0"}, "std::string::");
}

TEST_CASE_FIXTURE(Sandbox, "a backend built from the 1.0 headers loads and conforms") {
  add_backend("frozen", fixture_library("frozen_backend"));
  CHECK(host({"use:frozen", "version", "array", "dot", "gemm:5", "largest", "set-threads:3",
              "threads"}) == "frozen at 1.0\n1\n11\n5\n12345\n3 3\n");
  const Finished conformance = ndx({"conform", "--backend", "frozen"});
  CHECK_MESSAGE(conformance.status == 0, conformance.output, conformance.errors);
  add_backend("frozen", fixture_library("frozen_backend"), R"("options": {"k": "the value"})");
  check_refused({"use:frozen"}, {"the value"});
}

std::string plugin_manifest(const std::string& name, const std::string& library) {
  return R"({"version": 1, "name": ")" + name + R"(", "library": ")" + library + "\"}";
}

TEST_CASE_FIXTURE(Sandbox, "a plugin of 1.0 is told of routines, and of no primitive or transfer") {
  add_backend("frozen", fixture_library("frozen_backend"));
  write("backends/old.plugin.json", plugin_manifest("old", fixture_library("frozen_plugin")));
  environment["NDX_BACKEND"] = "frozen";
  environment["NDX_PLUGINS"] = "old";
  CHECK(host({"array", "dot"}) == "1\n11\nsaw dot\nfinished\n");

  environment["NDX_BACKEND_PATH"] += ":" NDX_TEST_DEVICES;
  environment["NDX_PLUGINS"] = "old,profile";
  const std::string printed = host({"dot", "use:test_device", "array"});
  CHECK(printed.starts_with("11\n1\nsaw dot\nfinished\n"));
  CHECK_HOLDS(printed, "\ncopy test_device ");
  CHECK_HOLDS(printed, "\ndownload test_device pointer ");
}

constexpr char release_1_0[] = "6dcd581";

bool has_history() {
  const std::string ask = "git -C '" + source_file("") + "' cat-file -e " + release_1_0;
  return std::system((ask + " 2>/dev/null").c_str()) == 0;
}

TEST_CASE_FIXTURE(Sandbox,
                  "the example backend of 1.0, built on the SDK of 1.0, loads and conforms" *
                      doctest::skip(!has_history())) {
  output_of({"git", "-C", source_file(""), "archive", "-o", file("1.0.tar"), release_1_0,
             "api/include", "plugins/example-backend"});
  output_of({"tar", "-C", path(), "-xf", file("1.0.tar")});
  output_of({compiler(), "-std=c++20", "-shared", "-fPIC", "-I", file("api/include"),
             file("plugins/example-backend/example.cpp"), "-o", file("libold.so")});
  add_backend("old", file("libold.so"));
  CHECK(host({"use:old", "array", "dot", "gemm:5", "solve"}) == "1\n11\n5\npivots 1 1 x 1 3\n");
  const Finished conformance = ndx({"conform", "old", "--kind", "empty,small,subnormal"});
  CHECK_MESSAGE(conformance.status == 0, conformance.output, conformance.errors);
}

TEST_CASE_FIXTURE(Sandbox, "the backend and plugin of 1.0 compile on this SDK, without warnings" *
                               doctest::skip(!has_history())) {
  output_of(
      {"git", "-C", source_file(""), "archive", "-o", file("1.0.tar"), release_1_0, "plugins"});
  output_of({"tar", "-C", path(), "-xf", file("1.0.tar")});
  const auto build = [&](Words command, const std::string& library) {
    command.insert(command.begin(),
                   {compiler(), "-std=c++20", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror",
                    "-I", source_file("api/include"), "-o", file(library)});
    output_of(command);
    return file(library);
  };
  add_backend("old", build({file("plugins/example-backend/example.cpp")}, "libold.so"));
  write("backends/watch.plugin.json",
        plugin_manifest(
            "watch", build({file("plugins/profile/profile.cpp"), file("plugins/profile/work.cpp")},
                           "libwatch.so")));
  environment["NDX_PLUGINS"] = "watch";
  const std::string printed = host({"use:old", "array", "dot"});
  CHECK(printed.starts_with("1\n11\nndx profile"));
  CHECK_HOLDS(printed, "\ndot float64 old ");
}

TEST_CASE_FIXTURE(Sandbox, "a later minor version loads, and another major version is refused") {
  const std::string library = fixture_library("bad_entry");
  const std::string manifest = add_backend("other", library);
  environment["ENTRY"] = "newer-minor";
  CHECK(host({"load:other"}) == "other\n");

  const std::pair<std::string, std::string> cases[] = {
      {"newer-major", "built for ABI version 2.3, and this ndx has ABI version 1.2; upgrade ndx"},
      {"older-major", "built for ABI version 0.2, and this ndx has ABI version 1.2; rebuild it"},
      {"short", "returns too little"},
      {"null", "returns too little"},
      {"null-function", "leaves a function null"},
  };
  for (const auto& [entry, message] : cases) {
    environment["ENTRY"] = entry;
    check_refused({"load:other"}, {manifest, library, message});
  }
}

}  // namespace
}  // namespace ndx::test
