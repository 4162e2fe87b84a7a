// The runner can fail: it catches and names each fault in faulty/, and nothing else.
#include "ndx/abi/routines.hpp"
#include "tool/conformance/conform_fixture.hpp"

namespace ndx::test {
namespace {

struct Expected {
  std::string fault;
  std::string routine;
  std::string dtype;
  std::string detail;  ///< a part of what the report says
  std::string outcome = "fail";
};

const Expected caught[] = {
    {"wrong_edge_row", "gemm", "float64", "C: at ("},
    {"one_wrong_element", "gemm", "float32", "C: at (77, 101)"},
    {"ignored_conjugate", "gemv", "complex128", "y: at ("},
    {"reads_c_when_beta_is_zero", "gemm", "float64", "nan against"},
    {"ignores_beta_when_k_is_zero", "gemm", "float64", "C: at ("},
    {"single_precision_sum", "dot", "float64", "the result"},
    {"ignores_sign_of_increment", "axpy", "float64", "y: at ("},
    {"ignores_leading_dimension", "gemv", "float64", "y: at ("},
    {"reads_unit_diagonal", "trsm", "float64", "nan"},
    {"uses_hermitian_diagonal", "hpmv", "complex128", "y: at (0)"},
    {"norm_overflows", "nrm2", "float64", "the result"},
    {"last_of_equal_maxima", "iamax", "float64", "the first largest"},
    {"one_element_overrun", "axpy", "float32", "past its end"},
    {"writes_other_triangle", "syrk", "float64", "the other triangle"},
    {"changes_input", "ger", "float64", "x[0], which is an input"},
    {"declines_after_writing", "copy", "float64", "then declined"},
    {"one_based_pivots", "getrf", "float64", "pivots["},
    {"wrong_pivots", "getrf", "float64", "A is not P L U"},
    {"misses_indefinite_matrix", "potrf", "float64", "info is 0"},
    {"wrong_tau", "geqrf", "complex128", "A is not Q R"},
    {"loses_small_singular_values", "gesdd", "float64", "s: at ("},
    {"unsorted_eigenvalues", "syevd", "float64", "do not ascend"},
    {"left_vectors_not_conjugated", "geev", "complex128", "residual of VL"},
    {"ignores_rcond", "gelsd", "float64", "the rank is"},
    {"wrong_norm", "trcon", "float64", "rcond"},
    {"multiplies_by_reciprocal", "trsm", "float64", "X: at (0"},
    {"lost_thread_in_child", "gemm", "float64", "a forked child failed"},
    {"prints", "asum", "float64", "it printed: <warning>"},
    {"throws", "rot", "float64", "no workspace"},
    {"changes_rounding", "gemm", "float64", "rounding mode"},
    {"reports_failure", "symv", "float64", "the device is lost"},
    {"crash_on_one_element", "scal", "float64", "signal 11", "crashed"},
    {"exit_zero", "gemm", "float64", "status 0; it printed:  ** On entry", "ended_early"},
    {"misaligned_memory", "factory", "", "not aligned"},
    {"fill_overrun", "factory", "", "after fill"},
    {"copy_drops_tail", "factory", "", "after copy"},
};

RUNNER_TEST("only the long cases catch a fixed buffer") {
  const Words filter = {"--routine", "ger", "--dtype", "float64"};
  CHECK(report("fixed_buffer", filter, 0)["passed"] == true);
  const Json failures =
      report("fixed_buffer", {"--routine", "ger", "--dtype", "float64", "--long"}, 1)["failures"];
  REQUIRE(failures.size() == 1);
  CHECK(failures[0]["case"] == "ger/float64/long/0");
}

RUNNER_TEST("the default cases catch and name each fault, and its replay fails in the same way") {
  for (const Expected& expected : caught) {
    INFO(expected.fault);
    Words filter = {"--routine", expected.routine};
    if (!expected.dtype.empty()) filter.insert(filter.end(), {"--dtype", expected.dtype});
    const Json failures = report(expected.fault, filter, 1)["failures"];
    const auto found = std::find_if(failures.begin(), failures.end(), [&](const Json& failure) {
      return failure["detail"].get<std::string>().find(expected.detail) != std::string::npos;
    });
    CHECK_MESSAGE(found != failures.end(), failures.dump(2));
    if (found == failures.end()) continue;
    const Json& failure = *found;
    CHECK(failure["outcome"] == expected.outcome);
    CHECK(failure["routine"] == expected.routine);
    CHECK(failure["dtype"] == expected.dtype);
    CHECK(failure["arguments"] != "");

    // From another folder, and without the variable by which the backend was found.
    const Finished replay = run({"sh", "-c", failure["replay"].get<std::string>() + " --json"});
    CHECK(replay.status == 1);
    const Json again = Json::parse(replay.output)["backends"][0];
    CHECK(again["counts"]["pass"] == 0);
    CHECK(again["failures"] == Json::array({failure}));
  }
}

RUNNER_TEST("the wrapper without a fault passes the same cases") {
  for (const Expected& expected : caught) {
    Words filter = {"--routine", expected.routine};
    if (!expected.dtype.empty()) filter.insert(filter.end(), {"--dtype", expected.dtype});
    const Json counts = report("none", filter, 0)["counts"];
    CHECK(counts["pass"] > 50);
    CHECK(counts["unsupported"] == 0);
  }
}

RUNNER_TEST("a fault is blamed on its own routine and dtype alone") {
  const Json result = report("one_based_pivots", {"--routine", "get*,gecon", "--kind", "small"}, 1);
  for (const Json& row : result["routines"]) {
    const bool is_faulty = row["routine"] == "getrf" && row["dtype"] == "float64";
    CHECK(row["outcome"] == (is_faulty ? "fail" : "pass"));
  }
}

RUNNER_TEST("every routine of the ABI has cases in each of its types, and they can fail") {
  const Json result = report("does_nothing", {"--kind", "small"}, 1);
  std::size_t row = 0;
  for (const abi::RoutineInfo& routine : abi::routines) {
    for (int type = 0; type < abi::scalar_type_count; ++type) {
      if (!routine.takes(static_cast<abi::ScalarType>(type))) continue;
      const Json& entry = result["routines"].at(row++);
      INFO(entry.dump());
      CHECK(entry["routine"] == routine.name);
      CHECK(entry["dtype"] == abi::name_of(static_cast<abi::ScalarType>(type)));
      CHECK(entry["counts"]["fail"] > entry["counts"]["pass"]);
    }
  }
  CHECK(result["routines"].at(row)["routine"] == "factory");
}

RUNNER_TEST("a workspace that callers share fails only the concurrent cases") {
  const Words cases = {"--case", "scal/float64/small/0,scal/float64/concurrent/0"};
  const Json result = report("shared_workspace", cases, 1);
  CHECK(result["counts"]["pass"] == 1);
  CHECK(result["failures"].at(0)["case"] == "scal/float64/concurrent/0");
}

RUNNER_TEST("after a hang, the rest of that routine is not run and the others are") {
  const Json result = report(
      "hang",
      {"--routine", "swap", "--dtype", "float64,complex64", "--kind", "small", "--timeout", "2"},
      1);
  CHECK(result["failures"].at(0)["outcome"] == "timed_out");
  CHECK_HOLDS(result["failures"][0]["arguments"], "incx=");
  CHECK(result["counts"]["timed_out"] == 1);
  CHECK(result["routines"][0]["counts"]["not_run"] == 47);
  CHECK(result["routines"][1]["outcome"] == "pass");
}

RUNNER_TEST("a backend that always hangs or crashes does not hold up the run") {
  const Json hung = report("always_hangs", {"--timeout", "0.2"}, 1);
  CHECK(hung["counts"]["timed_out"] == 3);
  CHECK_HOLDS(hung["error"], "gave up");

  const Json crashed = report("always_crashes", {"--routine", "gemm,geev"}, 1);
  for (const Json& row : crashed["routines"]) CHECK(row["counts"]["crashed"] == 3);
  CHECK(crashed["routines"].size() == 8);
}

RUNNER_TEST("what a backend lacks, declines or cannot count is unsupported, and gets no fallback") {
  const Json partial = report("no_lapack", {"--routine", "dot,getrf", "--dtype", "float64"}, 0);
  CHECK(partial["routines"][0]["outcome"] == "pass");
  CHECK(partial["routines"][1]["outcome"] == "unsupported");
  for (const char* fault : {"declines_transposes", "small_sizes_only"}) {
    const Json counts = report(fault, {"--routine", "gemv", "--dtype", "float64"}, 0)["counts"];
    CHECK(counts["pass"] > 0);
    CHECK(counts["unsupported"] > 0);
  }
}

RUNNER_TEST("a run that tests nothing does not pass") {
  const Json result = report("no_lapack", {"--routine", "getrf"}, 1);
  CHECK(result["passed"] == false);
  CHECK_HOLDS(result["error"], "nothing was tested");
}

RUNNER_TEST("where the ABI allows either result, each is a note") {
  const Words filter = {"--routine", "gemv", "--dtype", "float64", "--kind", "empty", "--thorough"};
  CHECK(report("none", filter, 0)["routines"][0]["notes"] == Json{"an empty x leaves y alone"});
  CHECK(report("scales_y_when_x_is_empty", filter, 0)["routines"][0]["notes"] ==
        Json{"an empty x scales y by beta"});
}

}  // namespace
}  // namespace ndx::test
