// The drop-in BLAS as programs meet it, and ndx run. scripts/drop-in runs netlib's testers.
#include <algorithm>
#include <csignal>
#include <iterator>
#include <set>
#include <sstream>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

struct DropIn : Sandbox {
  DropIn() { std::filesystem::create_directory(environment["TMPDIR"] = file("temporary")); }

  /// host.c, with these libraries.
  std::string build_host(const Words& libraries = {"-llapack", "-lblas"}) const {
    Words command{compiler(), "-xc", source_file("tests/blas/programs/host.c"),
                  "-xnone",   "-o",  file("program")};
    command.insert(command.end(), libraries.begin(), libraries.end());
    output_of(command);
    return file("program");
  }

  const std::string folder = build_file("lib/ndx/blas");
};

std::set<std::string> exports_of(const std::string& library) {
  std::istringstream lines(
      output_of({"nm", "-D", "--defined-only", "--format=just-symbols", library}));
  return {std::istream_iterator<std::string>(lines), {}};
}

TEST_CASE_FIXTURE(DropIn, "it has the symbols of Debian's libraries") {
  auto ours = exports_of(folder + "/libblas.so.3");
  CHECK(ours.erase("ndx_drop_in") == 1);
  CHECK(ours == exports_of(system_library("blas/libblas.so.3")));
  CHECK(exports_of(folder + "/liblapack.so.3") ==
        exports_of(system_library("lapack/liblapack.so.3")));
}

TEST_CASE_FIXTURE(DropIn, "an unchanged program runs on each backend as on the reference BLAS") {
  const std::string program = build_host();
  // The script of R puts the system's folder first in this way.
  environment["LD_LIBRARY_PATH"] = system_library("blas") + ':' + system_library("lapack");
  const std::string edges = output_of({program, "edges"}, environment);
  CHECK(edges == "30 26 22 0 0 1\nown xerbla: DGEMV  6\n");
  for (const std::string& name : stock_backends()) {
    const Finished solved =
        ndx({"run", "--backend", name, "--", "env", "NDX_PLUGINS=profile", program, "solve"});
    CHECK(solved.output == "1 2 1\n");
    CHECK_HOLDS(solved.errors, "gemm float64 " + name);
    CHECK_HOLDS(solved.errors, "trsm float64 " + name);
    for (const auto& [scenario, expected] : {std::pair<std::string, std::string>{"edges", edges},
                                             {"forks", "1 1 1 1\n"},
                                             {"scales", "1\n"}}) {
      const Finished finished = ndx({"run", "--backend", name, "--", program, scenario});
      CHECK(finished.output + finished.errors == expected);
    }
  }
  CHECK(std::filesystem::is_empty(file("temporary")));
}

TEST_CASE_FIXTURE(DropIn, "a program may exit while another thread is in a call") {
  const std::string program = build_host();
  for (const std::string& name : stock_backends()) {
    for (int round = 0; round < 15; ++round)
      CHECK_MESSAGE(ndx({"run", "--backend", name, "--", program, "leaves"}).status == 0, name);
  }
}

TEST_CASE_FIXTURE(DropIn, "run passes on the arguments, the exit status and the signals") {
  const Finished printed =
      ndx({"run", "--", "printf", "[%s]", "--json", "", "a b", "$HOME", "--", "--help"});
  CHECK(printed.output == "[--json][][a b][$HOME][--][--help]");
  CHECK(ndx({"run", "--", "sh", "-c", "exit 7"}).status == 7);
  CHECK(ndx({"run", "--", "sh", "-c", "kill -TERM $$"}).status == 128 + SIGTERM);
  CHECK(ndx({"run", "--", "no-such-program"}).status == 127);
  CHECK(ndx({"run"}).status == 2);
  CHECK(ndx({"run", "printf", "[%s]", "--version"}).output == "[--version]");
  CHECK(run({build_file("bin/ndx"), "run", "--", "true"}, {{"TMPDIR", file("absent")}}).status ==
        0);
  CHECK(ndx({"run", "--backend", "none", "--", "echo", "--json"}).output.empty());

  write("routes.json", R"({"backend": "reference", "plugins": ["profile"]})");
  const Finished moved = run({build_file("bin/ndx"), "run", "--config", "routes.json", "--", "env",
                              "-C", "/", build_host(), "solve"},
                             environment, path());
  CHECK_HOLDS(moved.errors, "gemm float64 reference");
}

TEST_CASE_FIXTURE(DropIn, "run says when nothing was switched") {
  const auto check = [&](const Words& libraries, const char* words) {
    const Finished finished = ndx({"run", "--", build_host(libraries), "solve"});
    CHECK((finished.status == 0 && finished.output == "1 2 1\n"));
    CHECK_HOLDS(finished.errors, words);
    CHECK(std::ranges::count(finished.errors, '\n') == 1);
  };
  check({"-lopenblas"}, "libopenblas.so.0, a BLAS that the program brings");
  Words archives{system_library("lapack/liblapack.a"), "-Wl,--allow-multiple-definition",
                 system_library("blas/libblas.a"), "-lgfortran", "-lquadmath"};
  check(archives, "never loaded libblas.so.3");
  archives.emplace_back("-static");
  check(archives, "linked statically");
  CHECK(std::filesystem::is_empty(file("temporary")));
}

TEST_CASE_FIXTURE(DropIn, "a backend that cannot load gives one message") {
  const std::string program = build_host();
  environment["NDX_BACKEND"] = "openbals";
  const Finished before = ndx({"run", "--", program});
  environment["LD_LIBRARY_PATH"] = folder;
  for (const Finished& finished : {before, run({program, "forks"}, environment)}) {
    CHECK((finished.status == 1 && finished.output.empty()));
    CHECK_HOLDS(finished.errors, "\"openbals\"");
    CHECK(std::ranges::count(finished.errors, '\n') == 1);
  }
}

TEST_CASE_FIXTURE(DropIn, "generic serves it with another libblas.so.3, but not with itself") {
  const std::string program = build_host();
  const auto over = [&](const std::string& library) {
    configure(
        R"({"backend": "mine", "plugins": ["profile"], "backends": {"mine": {"use": "generic", "options": {"library": ")" +
        library + "\"}}}}");
    return ndx({"run", "--", program, "solve"});
  };
  for (const char* library : {"blas/libblas.so.3", "openblas-openmp/libopenblas.so.0"}) {
    const Finished finished = over(system_library(library));
    CHECK(finished.output == "1 2 1\n");
    CHECK_HOLDS(finished.errors, "gemm float64 mine");
    CHECK(finished.errors.find("switched") == std::string::npos);
  }
  CHECK_HOLDS(over(folder + "/libblas.so.3").errors, "is ndx's drop-in BLAS");
}

TEST_CASE_FIXTURE(DropIn,
                  "programs link an installed one by pkg-config or CMake, and beside libndx") {
  const std::string prefix = install(), libraries = library_folder(prefix);
  CHECK_FALSE(std::filesystem::exists(libraries + "/libblas.so.3"));
  environment["NDX_PLUGINS"] = "profile";
  std::istringstream flags(output_of({"pkg-config", "--cflags", "--libs", "ndx", "ndx-blas"},
                                     {{"PKG_CONFIG_PATH", libraries + "/pkgconfig"}}));
  Words command{compiler(), "-std=c++20", source_file("tests/blas/programs/both.cpp"), "-o",
                file("both")};
  command.insert(command.end(), std::istream_iterator<std::string>(flags), {});
  output_of(command);
  const Finished both = run({file("both")}, environment);
  CHECK(both.output == "14\n");
  CHECK_HOLDS(both.errors, "dot float64 reference");

  const std::string built =
      build_project("tests/blas/programs", prefix,
                    {"-DBLA_VENDOR=Generic", "-DCMAKE_LIBRARY_PATH=" + libraries + "/ndx/blas"});
  CHECK_HOLDS(run({built + "/host", "solve"}, environment).errors, "trsm float64");
  CHECK_HOLDS(run({prefix + "/bin/ndx", "run", "--", build_host(), "solve"}, environment).errors,
              "trsm float64");
}

}  // namespace
}  // namespace ndx::test
