// Where a call goes, and what becomes of a backend's failure.
#include <thread>

#include "fixtures/sandbox.hpp"
#include "ndx/backend.hpp"
#include "runtime/call.hpp"
#include "support/errors.hpp"

namespace ndx::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "a call that is not offered, or is declined, goes to the fallbacks") {
  add_backend("empty", fixture_library("bad_entry"));
  add_mock("unwilling", R"({"fault": "decline"})");
  add_mock("willing", R"({"answer": 5})");
  add_mock("spare", R"({"answer": 6})");
  configure(R"({"backend": "empty", "fallback": ["empty", "unwilling", "willing", "spare"]})");
  CHECK(host({"dot", "largest", "use:unwilling", "dot", "use:spare", "dot"}) == "5\n1000\n5\n6\n");

  configure(R"({"backend": "unwilling", "fallback": ["empty"]})");
  check_refused({"dot"}, {"dot: no backend serves", "float64", "\"unwilling\" declined (not today)",
                          "\"empty\" does not offer it", "\"fallback\""});
}

TEST_CASE_FIXTURE(Sandbox, "the default fallback is the reference" *
                               doctest::skip(!was_built("reference"))) {
  add_mock("mock", R"({"answer": 5})");
  CHECK(host({"use:mock", "dot", "gemm:3"}) == "5\n3\n");
  configure(R"({"fallback": []})");
  check_refused({"use:mock", "gemm:3"}, {"gemm: no backend serves"});
}

TEST_CASE_FIXTURE(Sandbox, "a failure is never retried") {
  add_mock("willing");
  configure(R"({"backend": "mock", "fallback": ["willing"]})");
  add_mock("mock", R"({"fault": "fail"})");
  check_refused({"dot"}, {"dot: backend \"mock\" failed", "the device caught fire"});
  add_mock("mock", R"({"fault": "throw-int"})");
  check_refused({"dot"}, {"other than a std::exception"});
  add_mock("mock", R"({"fault": "exhaust"})");
  CHECK(host({"dot"}) == "bad_alloc\n");
}

TEST_CASE("handles compare equal, and a scope belongs to its thread") {
  for (const std::string& name : stock_backends()) {
    const Backend outer = backend();
    const Backend handle = load_backend(name);
    CHECK(handle == load_backend(' ' + name));
    CHECK(handle.library().ends_with("/ndx/libndx_" + name + ".so"));
    {
      const BackendScope scope(handle);
      CHECK(backend() == handle);
      std::thread([&] { CHECK(backend() == outer); }).join();
    }
    CHECK(backend() == outer);
  }
  CHECK(backend_names() == stock_backends());
}

TEST_CASE("a thread count out of range changes nothing") {
  const int before = num_threads();
  CHECK_ERROR(ValueError, set_num_threads(0), "set_num_threads", "0 threads", "1 to 1024");
  CHECK_ERROR(ValueError, set_num_threads(1025), "1025");
  CHECK(num_threads() == before);
}

TEST_CASE("the cap on sizes lasts for its scope" * doctest::skip(stock_backends().empty())) {
  const auto largest = [] {
    return runtime::largest_size(backend(), abi::Routine::gemm, DType::float32);
  };
  {
    const runtime::LargestSizeCap cap(7);
    CHECK(largest() == 7);
  }
  CHECK(largest() == (1 << 30) - 1);
}

}  // namespace
}  // namespace ndx::test
