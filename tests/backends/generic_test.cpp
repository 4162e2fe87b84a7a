// The generic backend, on the system's shared libraries where they are installed, and on mocks.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

constexpr char netlib_blas[] = "blas/libblas.so.3";
constexpr char netlib_lapack[] = "lapack/liblapack.so.3";
constexpr char openblas[] = "openblas-openmp/libopenblas.so.0";
constexpr char openblas64[] = "openblas64-openmp/libopenblas64.so.0";
constexpr char blis[] = "blis-openmp/libblis.so.4";
constexpr char blis_as_blas[] = "blis-openmp/libblas.so.3";

doctest::skip needs(std::initializer_list<const char*> libraries) {
  bool is_missing = false;
  for (const char* library : libraries) is_missing = is_missing || system_library(library).empty();
  return doctest::skip(is_missing);
}

std::string real_path(const char* library) {
  return std::filesystem::canonical(system_library(library));
}

struct Generic : Sandbox {
  /// Selects a backend named "vendor" that is made from the library.
  void use(const std::string& library, const std::string& more_options = "") {
    configure(R"({"backend": "vendor", "backends": {"vendor": {"use": "generic", "options": {)"
              R"("library": ")" +
              library + '"' + (more_options.empty() ? "" : ", ") + more_options + "}}}}");
  }
  void use_with_netlib_lapack(const char* library) {
    use(system_library(library), R"("lapack": ")" + system_library(netlib_lapack) + '"');
  }
  void check_answers() const {
    CHECK(host({"dot", "complex-dot", "gemm:70", "solve"}) == "11\n(6,4)\n70\npivots 1 1 x 1 3\n");
  }
};

TEST_CASE_FIXTURE(Generic, "generic finds the integer width" * needs({openblas, openblas64})) {
  use(system_library(openblas));
  check_answers();
  CHECK_HOLDS(host({"version", "largest"}), "(32-bit integers)\n1073741823\n");
  use(system_library(openblas64));
  check_answers();
  CHECK_HOLDS(host({"version", "largest"}), "(64-bit integers)\n4611686018427387903\n");
  use(system_library(openblas64), R"("integer_bits": 32)");
  check_refused({"name"}, {"has 64-bit integers", "\"integer_bits\" is 32"});
}

TEST_CASE_FIXTURE(Generic, "generic controls the threads of vendors that it knows" *
                               needs({openblas64, blis})) {
  for (const char* library : {openblas64, blis}) {
    use(system_library(library));
    CHECK(host({"set-threads:1", "threads", "team:3"}) == "1 1\nteam 1 own 3\n");
    CHECK(host({"set-threads:4", "threads", "team:1"}) == "4 4\nteam 4 own 1\n");
    check_teams_under_openmp_limits();
  }
}

TEST_CASE_FIXTURE(Generic,
                  "with a BLAS alone, LAPACK falls back" * doctest::skip(!was_built("reference"))) {
  use(system_library(netlib_blas));
  check_answers();
  CHECK_HOLDS(ndx({"explain", "gemm"}).output,
              "vendor (the selected backend offers it)\n  from " + real_path(netlib_blas));
  CHECK_HOLDS(ndx({"explain", "getrf"}).output, "reference (fallback: not offered by vendor)");
}

TEST_CASE_FIXTURE(Generic, "a separate LAPACK runs over the configured BLAS, or is refused" *
                               needs({blis, blis_as_blas, netlib_lapack, openblas})) {
  environment["OMP_NUM_THREADS"] = "1";  // this build of BLIS exports no way to set them
  use_with_netlib_lapack(blis_as_blas);
  check_answers();
  CHECK_HOLDS(ndx({"explain", "getrf"}).output, real_path(netlib_lapack));
  CHECK_HOLDS(host({"blas-under-lapack"}), blis_as_blas);

  use_with_netlib_lapack(blis);
  check_refused({"name"}, {"runs over", "not over " + system_library(blis)});

  use_with_netlib_lapack(blis_as_blas);
  environment["LD_PRELOAD"] = system_library(openblas);
  if (sanitizer_flags().empty() || sanitizer_flags()[0] == "-fsanitize=undefined") {
    CHECK_HOLDS(host({"blas-under-lapack"}), blis_as_blas);
  } else {
    check_refused({"name"}, {"would capture", "sanitizer"});
  }
}

TEST_CASE_FIXTURE(Generic, "generic finds a suffix and Intel's complex results") {
  use(fixture_library("mock_blas"), R"("workarounds": false)");
  CHECK_HOLDS(host({"version", "dot", "complex-dot"}), "(64-bit integers)\n11\n(6,4)\n");
}

TEST_CASE_FIXTURE(Generic, "a BLIS with a count for each thread gets ndx's on all of them") {
  use(fixture_library("mock_blas"), R"("symbol_prefix": "blis_")");
  CHECK(host({"set-threads:3", "dot", "dot-elsewhere", "set-threads:5", "dot", "dot-elsewhere"}) ==
        "3\n3\n5\n5\n");
}

TEST_CASE_FIXTURE(Generic, "a later OpenBLAS never plans for more threads than its team has") {
  use(fixture_library("mock_blas"), R"("symbol_prefix": "late_")");
  CHECK(host({"set-threads:3", "dot", "dot-in-team", "set-threads:1", "dot", "set-threads:9",
              "dot"}) == "3\n1\n1\n5\n");
}

TEST_CASE_FIXTURE(Generic, "an OpenBLAS with its own pool gets one thread within an OpenMP team") {
  use(fixture_library("mock_blas"), R"("symbol_prefix": "pool_")");
  CHECK(host({"set-threads:3", "dot", "dot-in-team", "threads", "dot"}) == "3\n11\n3 3\n3\n");
}

TEST_CASE_FIXTURE(Generic, "a library gets one thread within one of ndx's own loops") {
  for (const std::string prefix : {"blis_", "late_", "pool_"}) {
    use(fixture_library("mock_blas"), R"("symbol_prefix": ")" + prefix + '"');
    // Two of the mocks give the true product, 11, on one thread.
    CHECK(host({"set-threads:3", "dot", "dot-in-loop", "dot"}) ==
          std::string(prefix != "late_" ? "3\n11\n3\n" : "3\n1\n3\n"));
  }
}

TEST_CASE_FIXTURE(Generic, "conform takes a plain BLAS by its path, and names that file" *
                               doctest::skip(system_library("blas/libblas.so.3").empty())) {
  const std::string blas = system_library("blas/libblas.so.3");
  const Finished finished = ndx({"conform", blas, "--routine", "dot,syev", "--kind", "small"});
  CHECK(finished.status == 0);
  CHECK_HOLDS(finished.output, "over " + blas);
}

TEST_CASE_FIXTURE(Generic, "generic refuses what it cannot use") {
  const std::string mock = fixture_library("mock_blas");
  use(mock, R"("symbol_prefix": "wrong_")");
  check_refused({"name"}, {"dgemm gets a known answer wrong"});
  use(mock, R"("symbol_prefix": "f2c_")");
  check_refused({"name"}, {"sdot gets a known answer wrong"});
  use(mock, R"("symbol_prefix": "mixed_")");
  check_refused({"name"}, {"32-bit integers and the other 64-bit"});
  use(mock, R"("symbol_suffix": "_")");
  check_refused({"name"}, {mock, "not a Fortran BLAS", "ddot_"});
  use(mock, R"("lapack": ")" + mock + '"');
  check_refused({"name"}, {"has no dgetrf_64_"});
  use(mock, R"("librarry": "x")");
  check_refused({"name"}, {"unknown option \"librarry\""});
  use("absent/libblas.so");
  check_refused({"name"}, {file("absent/libblas.so"), "No such file", "config.json, line 1"});
  const std::string cut = write("cut.so", read_file(mock).substr(0, 5000));
  use(cut);
  check_refused({"name"}, {cut, "truncated"});
  check_refused({"load:generic"}, {"\"library\" is missing", "\"use\": \"generic\""});
}

}  // namespace
}  // namespace ndx::test
