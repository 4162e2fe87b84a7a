// The backends that carry their vendor inside them. `ndx conform` checks their arithmetic.
#include <sstream>

#include "fixtures/sandbox.hpp"
#include "runtime/call.hpp"
#include "support/errors.hpp"

namespace ndx::test {
namespace {

using abi::Routine;

std::string library_of(const std::string& name) {
  return build_file("lib/ndx/libndx_" + name + ".so");
}

TEST_CASE("a backend exports its entry point alone, and links neither a BLAS nor the core") {
  for (const std::string& name : stock_backends()) {
    CHECK(output_of({"nm", "-D", "--defined-only", "-j", library_of(name)}) ==
          "ndx_backend_entry\n");
    std::istringstream lines(output_of({"readelf", "-d", library_of(name)}));
    for (std::string line; std::getline(lines, line);) {
      for (const char* unwanted :
           {"[libblas", "[liblapack", "[libopenblas", "[libblis", "[libndx.so"}) {
        CHECK_MESSAGE(line.find(unwanted) == std::string::npos, line);
      }
    }
  }
}

TEST_CASE_FIXTURE(Sandbox, "LAPACK in the blis backend runs over BLIS, whatever the host links" *
                               doctest::skip(!was_built("blis"))) {
  environment["LD_PRELOAD"] = system_library("openblas-openmp/libopenblas.so.0");
  std::string file, offset;
  std::istringstream(host({"use:blis", "blas-under-lapack"})) >> file >> offset;
  CHECK(std::filesystem::equivalent(file, library_of("blis")));
  const std::string function = output_of({"addr2line", "-f", "-e", file, offset});
  CHECK_MESSAGE(function.starts_with("bli_"), function);
}

TEST_CASE_FIXTURE(Sandbox, "the backends work side by side in one process") {
  Words steps;
  std::string expected;
  for (const std::string& name : stock_backends()) {
    steps.insert(steps.end(), {"use:" + name, "dot", "complex-dot", "gemm:70", "solve"});
    expected += "11\n(6,4)\n70\npivots 1 1 x 1 3\n";
  }
  CHECK(host(steps) == expected);
}

TEST_CASE_FIXTURE(Sandbox, "ndx's thread count holds on any thread, and leaves OpenMP's alone") {
  for (const std::string& name : stock_backends()) {
    if (name == "reference") continue;
    CAPTURE(name);
    environment["NDX_BACKEND"] = name;
    CHECK(host({"set-threads:1", "team:3"}) == "team 1 own 3\n");
    CHECK(host({"set-threads:2", "team:1"}) == "team 2 own 1\n");
    // One of the four is there already, from the first product.
    CHECK(host({"set-threads:2", "gemm:300", "set-threads:4", "team:5"}) == "300\nteam 3 own 5\n");
    // OpenMP's limits are on OpenMP's teams.
    CHECK(run({build_file("tests/fixtures/fixture_host"), "alarm", "set-threads:3", "team:1"},
              {{"NDX_BACKEND", name}, {"OMP_THREAD_LIMIT", "2"}, {"OMP_DYNAMIC", "true"}})
              .output == "team 3 own 1 dynamic\n");
  }
}

TEST_CASE_FIXTURE(Sandbox, "eight callers at once, and a forked child, get right answers") {
  for (const std::string& name : stock_backends()) {
    CAPTURE(name);
    environment["NDX_BACKEND"] = name;
    CHECK(host({"race"}) == "all right\n");
    CHECK(host({"gemm:300", "fork", "gemm:300"}) == "300\nchild 0\n300\n");
  }
}

TEST_CASE_FIXTURE(Sandbox,
                  "OpenBLAS is not loaded where it has no room to work" *
                      doctest::skip(!was_built("openblas") || !sanitizer_flags().empty())) {
  const Finished finished =
      run({"sh", "-c", "ulimit -v 250000 && exec \"$0\" alarm array load:openblas",
           build_file("tests/fixtures/fixture_host")},
          environment);
  CHECK(finished.output.starts_with("1\nBackendError"));
  CHECK_HOLDS(finished.output, "256 MiB of address space");
}

TEST_CASE("a vendor's complaint becomes an error, where its own xerbla would exit") {
  for (const std::string& name : stock_backends()) {
    CAPTURE(name);
    const Backend handle = load_backend(name);
    double a[4] = {4, 0, 0, 9}, c[4];
    const auto as_is = abi::Transpose::none;
    const abi::Gemm<> short_ldc{as_is, as_is, 2, 2, 2, {1, 0}, a, 2, a, 2, {0, 0}, c, 1};
    CHECK_ERROR(BackendError, runtime::call<Routine::gemm>(handle, DType::float64, short_ldc),
                "GEMM refused argument 13");
    CHECK_ERROR(BackendError,
                runtime::call<Routine::potrf>(handle, DType::float64, {abi::Uplo::lower, 2, a, 1}),
                "refused argument 4");
    CHECK(runtime::call<Routine::potrf>(handle, DType::float64, {abi::Uplo::lower, 2, a, 2}) == 0);
    CHECK(a[3] == 3);
  }
}

TEST_CASE("a call whose workspace overflows 32 bits is declined before it starts") {
  for (const std::string& name : stock_backends()) {
    const abi::Syevd<> huge{
        abi::EigenJob::vectors, abi::Uplo::lower, 40'000, nullptr, 40'000, nullptr};
    CHECK_ERROR(BackendError,
                runtime::call<Routine::syevd>(load_backend(name), DType::float64, huge), "declined",
                "32-bit integers");
  }
}

}  // namespace
}  // namespace ndx::test
