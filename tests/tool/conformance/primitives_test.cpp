// The runner catches and names each fault in faulty_primitives/, and nothing else.
#include "ndx/abi/primitives.hpp"

#include <dlfcn.h>

#include <set>

#include "tool/conformance/conform_fixture.hpp"

namespace ndx::test {
namespace {

class PrimitiveRunner : public Runner {
public:
  /// The report on a backend that offers every primitive, with that fault.
  Json report(const std::string& fault, Words arguments, int status) const {
    add_backend(fault, fixture_library("faulty_primitives_backend"),
                R"("options": )" + Json{{"fault", fault}}.dump());
    arguments.insert(arguments.end(), {"--backend", fault});
    return document(std::move(arguments), status).at("backends").at(0);
  }
};

/// ndx's own linear algebra needs a LAPACK.
#define PRIMITIVE_TEST(name) \
  TEST_CASE_FIXTURE(PrimitiveRunner, name* doctest::skip(!was_built("reference")))

struct Planted {
  std::string fault;
  std::string primitive;
  std::string dtype;
  std::string detail;  ///< a part of what the report says
};

const Planted planted[] = {
    {"ignores_output_strides", "copy", "int32", "wrote "},
    {"loses_negative_zero", "copy", "float32", "is 0 against -0"},
    {"wrong_for_one_dtype", "copy", "uint16", " is -"},
    {"clears_output_first", "map", "int16", "against"},
    {"maximum_skips_nan", "map", "bfloat16", "nan"},
    {"inexact_exp", "map", "float32", "against"},
    {"flushes_subnormals", "map", "float64", "e-3"},
    {"keeps_halves_wide", "map", "float16", "against"},
    {"writes_past_the_end", "iota", "int8", "wrote past the end of out"},
    {"ignores_part_of_key", "random", "float32", "against"},
    {"single_precision_sum", "reduce", "float32", "against"},
    {"skips_empty_input", "reduce", "int64", "did not write out["},
    {"ignores_ddof", "reduce", "complex64", "against"},
    {"ignores_last_instruction", "reduce", "uint8", "against"},
    {"differs_between_runs", "reduce", "float64", "in the next"},
    {"loose_scan", "scan", "float64", "against"},
    {"softmax_overflows", "softmax", "float32", "nan against"},
    {"narrow_indices", "gather", "float64", "did not decline the index 4294967296"},
    {"quiets_nans", "gather", "float16", "with other bits"},
    {"unchecked_index", "scatter", "float32", "did not decline the index"},
    {"declines_after_writing", "scatter", "int8", "then declined"},
    {"wrong_order_of_axes", "nonzero", "bool", "out0["},
    {"only_32_inputs", "concat", "float32", "against"},
    {"changes_input", "sort", "float32", "which is an input"},
    {"unstable_sort", "argsort", "float32", "against"},
    {"always_skips_nan", "select", "float64", "nan"},
    {"ignores_side", "searchsorted", "uint64", "against"},
    {"single_precision_weights", "histogram", "float32", "against"},
    {"loses_nan", "matmul", "float32", "nan"},
    {"loose_product", "matmul", "float64", "A B: at ("},
    {"ignores_conjugate", "triangular_solve", "complex64", "A X is not B"},
    {"misses_singular_matrix", "solve", "float64", "did not decline a singular matrix"},
    {"loses_sign_of_pivots", "lu", "float64", "the product of the pivots"},
    {"junk_in_other_triangle", "cholesky", "float64", "not triangular"},
    {"loose_q", "qr", "float64", "not orthonormal"},
    {"vt_not_conjugated", "svd", "complex128", "A is not U S VT"},
    {"loose_eigenvalues", "eigh", "float64", "w: at ("},
    {"vectors_not_of_norm_one", "eig", "float64", "the norm of a column"},
    {"ignores_rcond", "lstsq", "float64", "the rank is"},
    {"ignores_scale", "fft", "complex64", "against"},
    {"loose_convolution", "conv", "float64", "against"},
};

#define NDX_X(id, name, ...) #name,
const std::set<std::string> every_primitive = {NDX_PRIMITIVES(NDX_X)};
#undef NDX_X

/// The first failure whose detail has those words, or null.
Json failure_with(const Json& result, const std::string& words) {
  for (const Json& failure : result["failures"]) {
    if (failure["detail"].get<std::string>().find(words) != std::string::npos) return failure;
  }
  FAIL_CHECK("no failure says \"", words, "\": ", result["failures"].dump(2));
  return {};
}

PRIMITIVE_TEST("the default cases catch a fault in every primitive, and its replay does too") {
  std::set<std::string> covered;
  for (const Planted& each : planted) {
    INFO(each.fault);
    covered.insert(each.primitive);
    const Words filter = {"--primitive", each.primitive, "--dtype", each.dtype};
    const Json clean = report("none", filter, 0)["counts"];
    CHECK(clean["pass"] > 15);
    CHECK(clean["unsupported"] == 0);

    const Json failure = failure_with(report(each.fault, filter, 1), each.detail);
    if (failure.is_null()) continue;
    CHECK(failure["outcome"] == "fail");
    CHECK(failure["primitive"] == each.primitive);
    CHECK(failure["dtype"] == each.dtype);
    CHECK_HOLDS(failure["arguments"], "]/[");
    const Finished replay = run({"sh", "-c", failure["replay"].get<std::string>() + " --json"});
    CHECK(Json::parse(replay.output)["backends"][0]["failures"] == Json::array({failure}));
  }
  CHECK(covered == every_primitive);
}

PRIMITIVE_TEST("every primitive has cases, and in each dtype they can fail") {
  const Json result = report("does_nothing", {"--primitive", "all", "--kind", "small"}, 1);
  std::set<std::string> seen;
  for (const Json& row : result["primitives"]) {
    INFO(row.dump());
    seen.insert(row["primitive"].get<std::string>());
    CHECK(row["counts"]["fail"] > row["counts"]["pass"]);
  }
  CHECK(seen == every_primitive);
  CHECK(result["routines"].empty());
}

PRIMITIVE_TEST("every primitive that has bad values must decline them") {
  const Json result = report("takes_bad_values", {"--dtype", "float64", "--kind", "small"}, 1);
  std::set<std::string> blamed;
  for (const Json& failure : result["failures"]) {
    CHECK_HOLDS(failure["detail"], "did not decline");
    blamed.insert(failure["primitive"].get<std::string>());
  }
  CHECK(blamed == std::set<std::string>{"gather", "scatter", "nonzero", "triangular_solve", "solve",
                                        "lu", "cholesky", "qr", "svd", "eigh", "eig", "lstsq"});
}

PRIMITIVE_TEST("a fault is blamed on its own primitive and dtype alone") {
  const Json result = report("wrong_for_one_dtype", {"--primitive", "c*", "--dtype", "*int*"}, 1);
  CHECK(result["primitives"].size() == 17);
  for (const Json& row : result["primitives"]) {
    const bool is_faulty = row["primitive"] == "copy" && row["dtype"] == "uint16";
    CHECK(row["outcome"] == (is_faulty ? "fail" : "pass"));
  }
}

PRIMITIVE_TEST("the default cases catch each fault in a device's memory") {
  const Words filter = {"--routine", "device"};
  CHECK(report("device", filter, 0)["counts"]["pass"] > 50);
  std::vector<std::pair<std::string, std::string>> faults = {
      {"device_misaligned", "not aligned"},
      {"device_shares_blocks", "after two allocations"},
      {"device_uploads_late", "after two allocations"},
      {"device_queues_by_thread", "after uploads from two threads"},
      {"device_upload_overrun", "after an upload at an offset"},
      {"device_download_overrun", "of its target"},
      {"device_ignores_offset", "from offset"},
      {"device_is_lost", "synchronize reported a failure: the device is lost"}};
  // The runner does not ask a sanitizer's allocator for so much.
  if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") == nullptr) {
    faults.emplace_back("device_fails_for_lack_of_memory", "a lack of memory");
  }
  for (const auto& fault : faults) {
    INFO(fault.first);
    const Json failure = failure_with(report(fault.first, filter, 1), fault.second);
    if (!failure.is_null()) CHECK(failure["routine"] == "device");
  }
}

PRIMITIVE_TEST("a primitive that a backend lacks or declines is unsupported") {
  const Words filter = {"--primitive", "sort,gather", "--dtype", "int8"};
  const Json rows = report("only_sort", filter, 0)["primitives"];
  CHECK(rows.at(0)["outcome"] == "unsupported");
  CHECK(rows.at(1)["outcome"] == "pass");
  CHECK_HOLDS(report("declines_all", filter, 1)["error"], "nothing was tested");
}

PRIMITIVE_TEST("the routine and the primitive called copy are chosen apart") {
  const Words both = {"reference", "--routine", "copy",   "--primitive",
                      "copy",      "--dtype",   "float32"};
  const Json result = document(both, 0)["backends"][0];
  CHECK(result["routines"].at(0)["outcome"] == "pass");
  CHECK(result["primitives"].at(0)["outcome"] == "unsupported");
  CHECK(report("none", {"--routine", "copy"}, 1)["primitives"].empty());
}

PRIMITIVE_TEST("unless they are named, only a backend with primitives or a device hears of them") {
  const Words filter = {"--kind", "empty"};
  const Json plain = Runner::report("none", filter, 0);
  CHECK(plain["primitives"].empty());
  CHECK(plain["routines"].back()["routine"] == "factory");
  const Json device = report("device", filter, 0);
  CHECK(device["routines"].back()["routine"] == "device");
  CHECK(device["primitives"].at(0)["outcome"] == "pass");
  CHECK_HOLDS(document({"reference", "--dtype", "int8"}, 1)["backends"][0]["error"],
              "nothing was tested");
}

}  // namespace
}  // namespace ndx::test
