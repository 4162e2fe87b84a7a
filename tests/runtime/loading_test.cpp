// Finding backends, and every way in which one can fail to load.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "an unknown name gets the nearest one and the places searched") {
  add_mock("accelerated");
  environment["NDX_BACKEND_PATH"] += ':' + file("absent");
  check_refused({"load:acelerated"},
                {"load_backend", "did you mean \"accelerated\"", "*.backend.json", file("backends"),
                 file("absent") + " (No such file", "lib/ndx", "NDX_BACKEND_PATH"});
  CHECK(host({"load:zzzzzzzz"}).find("did you mean") == std::string::npos);
}

TEST_CASE_FIXTURE(Sandbox, "a failed switch leaves the current backend") {
  add_mock("good");
  CHECK(host({"use:good", "use:bad", "scope:bad", "name"}).ends_with("\ngood\n"));
}

TEST_CASE_FIXTURE(Sandbox, "the earlier search path wins, and the current directory is not one") {
  const auto manifest = [](const std::string& answer) {
    return R"({"name": "twin", "library": ")" + fixture_library("mock_backend") +
           R"(", "options": {"answer": )" + answer + "}}";
  };
  write("twin.backend.json", manifest("1"));
  environment["NDX_BACKEND_PATH"] = "::";
  check_refused({"use:twin"}, {"no backend named"});
  check_refused({"use:./twin.backend.json"}, {"no backend named"});

  write("configured/twin.backend.json", manifest("2"));
  configure(R"({"search_paths": ["configured"]})");
  CHECK(host({"use:twin", "dot"}) == "2\n");
  write("first/twin.backend.json", manifest("3"));
  write("second/twin.backend.json", manifest("4"));
  environment["NDX_BACKEND_PATH"] = file("first") + ':' + file("second");
  CHECK(host({"use:twin", "dot"}) == "3\n");
}

TEST_CASE_FIXTURE(Sandbox, "priority passes over a backend that cannot load, but a name does not") {
  add_backend("best", "absent.so", R"("priority": 200)");
  add_backend("next", fixture_library("mock_backend"), R"("priority": 100)");
  CHECK(host({"name"}) == "next\n");
  environment["NDX_BACKEND"] = "best";
  check_refused({"name"}, {"NDX_BACKEND", "\"best\"", "cannot load"});
}

TEST_CASE_FIXTURE(Sandbox, "priority does not pass over a backend that the user has configured") {
  add_mock("spare");
  configure(R"({"backends": {"mine": {"library": "missing.so", "priority": 1000}}})");
  check_refused({"name"}, {"\"mine\"", "missing.so"});
}

TEST_CASE_FIXTURE(Sandbox, "a library that cannot serve is refused with the cause and remedy") {
  const std::string whole = read_file(fixture_library("mock_backend"));
  const std::pair<std::string, Words> cases[] = {
      {file("absent.so"), {"No such file", "correct its path"}},
      {write("text.so", std::string(200, 'x')), {"invalid ELF header"}},
      {write("empty.so", ""), {"too short"}},
      {write("cut.so", whole.substr(0, 5000)), {"truncated", "install it again"}},
      {fixture_library("mock_blas"), {"not an ndx backend", "ndx_backend_entry", "generic"}},
      {fixture_library("lacks_library"), {"libmock_blas.so", "install what it needs"}},
      {fixture_library("lacks_function"), {"undefined symbol: ddot_64_"}},
  };
  for (auto [library, parts] : cases) {
    parts.push_back(library);
    parts.push_back(add_backend("broken", library));
    check_refused({"load:broken"}, parts);
  }
}

TEST_CASE_FIXTURE(Sandbox, "a backend's own refusal is passed on") {
  add_mock("locked", R"({"fault": "refuse"})");
  check_refused({"load:locked"}, {"\"locked\"", "no licence was found"});
  add_mock("mistyped", R"({"anser": 1})");
  check_refused({"load:mistyped"}, {"unknown option \"anser\"", "answer, fault, file"});
}

TEST_CASE_FIXTURE(Sandbox, "a broken manifest harms only those who ask for it") {
  add_mock("good");
  write("backends/notes.json", "not a manifest");
  const std::pair<std::string, std::string> cases[] = {
      {"{", "malformed"},
      {R"({"name": "bad"})", "\"library\" is missing"},
      {R"({"name": "bad", "library": "x", "priorty": 1})", "did you mean \"priority\""},
      {R"({"version": 2})", "upgrade ndx"},
  };
  for (const auto& [json, fault] : cases) {
    const std::string manifest = write("backends/bad.backend.json", json);
    CHECK(host({"load:good"}) == "good\n");
    check_refused({"load:bad"}, {manifest, "line 1", fault});
  }
}

}  // namespace
}  // namespace ndx::test
