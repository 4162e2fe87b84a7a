// The "routes" of a configuration.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

/// The dot products of "usual", which has the highest priority, and of "a" and "b" are 1, 2 and 3.
/// The host's dot has an n of 2.
struct Routed : Sandbox {
  Routed() {
    add_backend("usual", fixture_library("mock_backend"),
                R"("priority": 100, "options": {"answer": 1})");
    add_mock("a", R"({"answer": 2})");
    add_mock("b", R"({"answer": 3})");
  }
  std::string route(const std::string& routes) {
    return configure(R"({"routes": [)" + routes + "]}");
  }
};

TEST_CASE_FIXTURE(Routed, "the first route that matches takes a call") {
  const std::pair<std::string, bool> conditions[] = {
      {R"("n": {})", true},
      {R"("n": {"min": 2, "max": 2})", true},
      {R"("n": {"min": 3})", false},
      {R"("n": {"max": 1})", false},
      {R"("dtype": "Float64")", true},
      {R"("dtype": "float32")", false},
      {R"("threads": 2)", true},
      {R"("threads": 1)", false},
  };
  for (const auto& condition : conditions) {
    route(R"({"routine": "axpy", "backend": "b"}, {"routine": "DOT", "backend": "A", )" +
          condition.first + R"(}, {"routine": "dot", "backend": "b"})");
    CHECK_MESSAGE(host({"dot"}) == (condition.second ? "2\n" : "3\n"), condition.first);
  }
  route(R"({"routine": "dot", "threads": 3, "backend": "a"})");
  CHECK(host({"dot", "set-threads:3", "dot", "dot-elsewhere", "name"}) == "1\n2\n2\nusual\n");
}

TEST_CASE_FIXTURE(Routed, "naming a backend in any way overrides the routes") {
  write("user/ndx/ndx.json", R"({"routes": [{"routine": "dot", "backend": "a"}]})");
  CHECK(host({"dot", "scope:usual", "dot", "leave", "dot", "use:usual", "dot"}) == "2\n1\n2\n1\n");
  configure(R"({"backend": "usual"})");
  CHECK(host({"dot"}) == "1\n");
  route("");
  CHECK(host({"dot"}) == "1\n");
  route(R"({"routine": "dot", "backend": "gone"})");
  environment["NDX_BACKEND"] = "b";
  CHECK(host({"dot"}) == "3\n");
}

TEST_CASE_FIXTURE(Routed, "tuned routes go behind a file's own, and both replace lower ones") {
  const auto tuned = [&](const std::string& name, const std::string& routes) {
    return write(name + ".tuned.json", R"({"routes": [)" + routes + "]}");
  };
  const std::string to_a = R"({"routine": "dot", "backend": "a"})";
  const std::string to_b = R"({"routine": "dot", "backend": "b"})";
  const std::string unrelated = R"({"routine": "axpy", "backend": "b"})";
  tuned("user/ndx/ndx", to_a);
  CHECK(host({"dot"}) == "2\n");
  write("user/ndx/ndx.json", R"({"routes": [)" + unrelated + "]}");
  CHECK(host({"dot"}) == "2\n");
  write("user/ndx/ndx.json", R"({"routes": [)" + to_b + "]}");
  CHECK(host({"dot"}) == "3\n");

  configure("{}");
  tuned("config", "");
  CHECK(host({"dot"}) == "3\n");
  tuned("config", unrelated);
  CHECK(host({"dot"}) == "1\n");
  tuned("config", to_a);
  CHECK(host({"dot"}) == "2\n");
  const std::string wrong = write("config.tuned.json", R"({"backend": "a"})");
  check_refused({"dot"}, {wrong, "unknown key"});
}

TEST_CASE_FIXTURE(Routed,
                  "a routed call that is declined comes back, and one that fails does not") {
  add_backend("empty", fixture_library("bad_entry"));
  route(R"({"routine": "dot", "backend": "empty"}, {"routine": "dot", "backend": "a"})");
  CHECK(host({"dot"}) == "2\n");
  add_mock("a", R"({"fault": "decline"})");
  CHECK(host({"dot"}) == "1\n");
  add_mock("a", R"({"fault": "fail"})");
  check_refused({"dot"}, {"backend \"a\" failed"});
  add_mock("a", R"({"fault": "refuse"})");
  CHECK(host({"array"}) == "1\n");
  check_refused({"name"}, {"\"routes[1]\"", "no licence", "ndx tune --clear"});
}

TEST_CASE_FIXTURE(Sandbox, "routes choose by each size, and bound the sizes" *
                               doctest::skip(stock_backends().size() < 2)) {
  add_mock("mock");
  const std::string other = stock_backends()[1];
  configure(R"({"plugins": ["profile"], "routes": [{"routine": "dot", "backend": "mock"},
      {"routine": "gemm", "m": {"min": 3}, "n": {"max": 5}, "k": {"min": 4}, "backend": ")" +
            other + "\"}]}");
  for (int n = 3; n <= 6; ++n) {
    const std::string printed = host({"gemm:" + std::to_string(n)});
    CHECK_MESSAGE((printed.find(other) != std::string::npos) == (n == 4 || n == 5), printed);
  }
  CHECK(host({"largest"}).starts_with("1000\n"));
}

TEST_CASE_FIXTURE(Routed, "a fault in a route is reported with its place and remedy") {
  const std::pair<std::string, Words> cases[] = {
      {R"("routine": "dgemm")", {"\"routes[0].routine\"", "did you mean \"gemm\""}},
      {R"("dtype": "float32")", {"\"routine\" is missing"}},
      {R"("routine": "herk", "dtype": "float32")", {"complex64, complex128"}},
      {R"("routine": "dot", "m": {})", {"dot has no size m"}},
      {R"("routine": "dot", "n": 8)", {"takes a range"}},
      {R"("routine": "dot", "n": {"min": 9, "max": 8})", {"from 9 to 8"}},
      {R"("routine": "dot", "n": {"min": -1})", {"\"routes[0].n.min\""}},
      {R"("routine": "dot", "n": {"most": 1})", {"min, max"}},
      {R"("routine": "dot", "thread": 1)", {"did you mean \"threads\""}},
  };
  for (auto each : cases) {
    each.second.push_back(route(R"({"backend": "a", )" + each.first + '}'));
    check_refused({"name"}, each.second);
  }
}

}  // namespace
}  // namespace ndx::test
