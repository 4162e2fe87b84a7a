// The "roles" of a manifest: what is loaded for the first array, and what priority may choose.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

/// Whether the loader opens one of the installed backends for these steps.
bool loads_stock_backend(Sandbox& sandbox, const Words& steps) {
  sandbox.environment["LD_DEBUG"] = "files";
  return sandbox.host(steps).find("lib/ndx/libndx_") != std::string::npos;
}

TEST_CASE_FIXTURE(Sandbox,
                  "the first array loads no BLAS" * doctest::skip(stock_backends().empty())) {
  Words choices = stock_backends();
  choices.emplace_back();
  for (const std::string& name : choices) {
    environment["NDX_BACKEND"] = name;
    CHECK_FALSE_MESSAGE(loads_stock_backend(*this, {"array"}), name);
    CHECK_MESSAGE(loads_stock_backend(*this, {"array", "dot"}), name);
  }
}

TEST_CASE_FIXTURE(Sandbox, "a factory serves the first array, unless the manifest denies it") {
  const std::string library = fixture_library("announcing_backend");
  for (const std::string roles : {"", R"(, "roles": ["Factory"])"}) {
    add_backend("mine", library, R"("priority": 100)" + roles);
    for (const char* name : {"", "mine"}) {
      environment["NDX_BACKEND"] = name;
      CHECK(host({"array"}) == "1\nallocated 24 bytes\n");
    }
  }
  add_backend("mine", library, R"("priority": 100, "roles": ["routines"])");
  CHECK(host({"array"}) == "1\n");
}

TEST_CASE_FIXTURE(Sandbox, "a bad role is refused by name") {
  const std::pair<std::string, Words> cases[] = {
      {R"(["routines", "gpu"])", {"\"roles[1]\"", "no role \"gpu\"", "primitives or device"}},
      {R"([1])", {"\"roles[0]\"", "write a string"}},
      {R"("device")", {"\"roles\"", "write an array"}},
  };
  for (auto [roles, parts] : cases) {
    parts.push_back(add_backend("bad", fixture_library("mock_backend"), "\"roles\": " + roles));
    check_refused({"load:bad"}, parts);
  }
}

TEST_CASE_FIXTURE(Sandbox, "priority never chooses a device, declared or not") {
  add_backend("usual", fixture_library("mock_backend"), R"("priority": 100)");
  for (const std::string roles : {"", R"(, "roles": ["device", "primitives"])"}) {
    add_backend("eager", NDX_TEST_DEVICES "/libtest_device_backend.so",
                R"("priority": 1000)" + roles);
    CHECK(host({"array", "name", "use:eager", "name"}) == "1\nusual\neager\n");
  }
  configure(
      R"({"backends": {"eager": {"priority": 2000}, "other": {"use": "eager", "priority": 3000}}})");
  CHECK(host({"name"}) == "usual\n");
}

TEST_CASE_FIXTURE(Sandbox, "a backend of primitives alone falls back on the best with routines") {
  add_backend("usual", fixture_library("mock_backend"), R"("priority": 100)");
  add_backend("soft", fixture_library("softmax_backend"), R"("priority": 200)");
  const std::string explained = ndx({"explain", "dot"}).output;
  CHECK_HOLDS(explained, "Selected: soft, by priority");
  CHECK_HOLDS(explained, "Fallback: usual");
}

}  // namespace
}  // namespace ndx::test
