// `ndx tune`, `ndx bench`, and routes in `ndx explain`.
#include <future>
#include <nlohmann/json.hpp>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

/// By priority ndx takes "slow", whose dot takes thousands of times as long as that of "fast".
struct Race : Sandbox {
  Race() {
    add_backend("slow", sleepy, R"("priority": 100, "options": {"microseconds": 1000})");
    add_backend("fast", sleepy);
  }

  Finished tune(const Words& more = {}, const std::string& backends = "fast") const {
    Words words = {"tune", "dot", "--dtype=float64", "--max-size=300", "--backend=" + backends};
    words.insert(words.end(), more.begin(), more.end());
    return ndx(words);
  }

  static std::string file_with(const Words& routes) {
    std::string lines;
    for (const std::string& each : routes) lines += (lines.empty() ? "\n    " : ",\n    ") + each;
    return "{\n  \"version\": 1,\n  \"routes\": [" + lines + "\n  ]\n}\n";
  }

  const std::string sleepy = fixture_library("sleepy_backend");
  const std::string users_file = file("user/ndx/ndx.tuned.json");
  /// The one that goes with what configure() writes.
  const std::string tuned_file = file("config.tuned.json");
  const std::string route =
      R"({"routine": "dot", "dtype": "float64", "threads": 2, "n": {"max": 1024}, "backend": "fast"})";
};

TEST_CASE_FIXTURE(Race, "tune creates a file of its own for the user, and programs follow it") {
  CHECK_HOLDS(tune({"--dry-run"}).output, "n <= 1024");
  CHECK_FALSE(fs::exists(users_file));

  const json report = json::parse(tune({"--json"}).output);
  CHECK(report.at("against") == "slow");
  CHECK(report.at("file") == users_file);
  CHECK(report.at("notes").empty());
  CHECK(report.at("routes").at(0).at("speedup").at("min") > 1);
  CHECK(read_file(users_file) ==
        "{\n  \"version\": 1,\n  \"routes\": [\n    " + route + "\n  ]\n}\n");
  CHECK_FALSE(fs::exists(file("user/ndx/ndx.json")));
  add_backend("fast", sleepy, R"("options": {"error": 100})");
  CHECK(host({"name", "dot", "use:slow", "dot"}) == "slow\n111\n11\n");
}

TEST_CASE_FIXTURE(Race, "tune leaves a configuration as it is, and says where routes in it stand") {
  const std::string contents =
      "// mine\r\n{\"routes\": [\r\n"
      R"({"routine": "dot", "n": {"max": 1}, "backend": "slow"}]})";
  const std::string config = configure(contents);
  for (const Words& more : {Words{}, Words{"--output", config}}) {
    const std::string printed = tune(more).output;
    CHECK_HOLDS(printed, "written to " + tuned_file);
    CHECK_HOLDS(printed,
                "1 route will be tried before the tuned ones, from " + config + ", line 3");
    CHECK(printed.find("set NDX_CONFIG") == std::string::npos);
    CHECK(read_file(config) == contents);
    CHECK(read_file(tuned_file) == file_with({route}));
  }
  CHECK_FALSE(fs::exists(users_file));

  const Finished cleared = ndx({"tune", "--clear", "--json"});
  CHECK(cleared.status == 0);
  CHECK_HOLDS(json::parse(cleared.output).at("notes").at(0), config + ", line 3");
  CHECK(read_file(config) == contents);
  CHECK(read_file(tuned_file) == file_with({}));
}

TEST_CASE_FIXTURE(Race, "tune keeps the routes for sizes and backends that it did not time") {
  add_backend("other", sleepy);
  const auto dot = [](const std::string& rest) {
    return R"({"routine": "dot", "dtype": "float64", "threads": 2, )" + rest + '}';
  };
  const std::string larger = dot(R"("n": {"min": 400}, "backend": "fast")");
  const std::string left_out = dot(R"("n": {"max": 5}, "backend": "other")");
  const std::string any_threads = R"({"routine": "dot", "dtype": "float64", "backend": "slow"})";
  const std::string other_threads =
      R"({"routine": "dot", "dtype": "float64", "threads": 3, "backend": "slow"})";
  const std::string stale = dot(R"("n": {"max": 99}, "backend": "slow")");
  configure("{}");
  write("config.tuned.json", file_with({stale, dot(R"("backend": "slow")"), larger, left_out,
                                        any_threads, other_threads}));
  for (int run = 0; run < 2; ++run) {
    CHECK(tune().status == 0);
    CHECK(read_file(tuned_file) ==
          file_with({dot(R"("n": {"min": 1025}, "backend": "slow")"), larger, left_out, any_threads,
                     other_threads, route}));
  }

  json wide = {{"routine", "gemm"}, {"dtype", "float64"}, {"threads", 2}, {"backend", "slow"}};
  wide["k"]["max"] = 4;
  write("config.tuned.json", file_with({wide.dump()}));
  CHECK(ndx({"tune", "gemm", "--max-size=8", "--backend=slow"}).status == 0);
  json tall = wide;
  tall["m"]["min"] = 9;
  wide["m"]["max"] = 8;
  wide["n"]["min"] = 9;
  CHECK(json::parse(read_file(tuned_file)).at("routes") == json{tall, wide});
}

TEST_CASE_FIXTURE(Race, "tunes that run at once keep each other's routes") {
  // With long comments each run takes longer between reading the file and replacing it.
  configure("{}");
  write("config.tuned.json", file_with({}) + "//" + std::string(500000, '.'));
  constexpr int runs = 6;
  std::vector<std::future<Finished>> tunes;
  for (int threads = 1; threads <= runs; ++threads) {
    Environment own = environment;
    own["NDX_NUM_THREADS"] = std::to_string(threads);
    const Words words = {build_file("bin/ndx"), "tune",          "dot",
                         "--dtype=float64",     "--max-size=24", "--backend=fast"};
    tunes.push_back(std::async(std::launch::async, [=] { return run(words, own); }));
  }
  for (auto& each : tunes) CHECK(each.get().status == 0);
  CHECK(json::parse(read_file(tuned_file)).at("routes").size() == runs);
}

TEST_CASE_FIXTURE(Race, "tune replaces a file whole, through a link and with its permissions") {
  const fs::path real = write("dotfiles/ndx.json", file_with({}));
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(real, file("link.json"));
  fs::create_hard_link(real, file("old.json"));
  CHECK_HOLDS(tune({"--output", "link.json"}).output, "set NDX_CONFIG=");
  CHECK_HOLDS(read_file(real), route);
  CHECK(read_file(file("old.json")) == file_with({}));
  CHECK(fs::is_symlink(file("link.json")));
  CHECK(fs::status(real).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::distance(fs::directory_iterator(file("dotfiles")), {}) == 1);

  const fs::path named = write("named.json", R"({"backend": "slow"})");
  const std::string printed = tune({"--output", named}).output;
  CHECK_HOLDS(printed, "not followed while a backend is named");
  CHECK_HOLDS(printed, "set NDX_CONFIG=" + named.string());
  CHECK(read_file(file("named.tuned.json")) == file_with({route}));

  CHECK(tune({"--output", "new/routes.json"}).status == 0);
  CHECK(read_file(file("new/routes.json")) == file_with({route}));

  const fs::path notes = write("notes.json", R"({"title": "not a configuration"})");
  const Finished refused = tune({"--output", notes});
  CHECK(refused.status == 1);
  CHECK_HOLDS(refused.errors, "unknown key");
  CHECK(read_file(notes) == R"({"title": "not a configuration"})");
}

TEST_CASE_FIXTURE(Race, "tune gives no route to a backend that is slower, wrong or failing") {
  add_backend("slower", sleepy, R"("options": {"microseconds": 30000})");
  add_backend("wrong", sleepy, R"("options": {"error": 1})");
  add_mock("failing", R"({"fault": "fail"})");
  const json report = json::parse(tune({"--json"}, "slower,wrong,failing").output);
  CHECK(report.at("routes").empty());
  CHECK_HOLDS(report.at("notes").at(0), "failing gets no route for dot float64");
  CHECK_HOLDS(report.at("notes").at(1), "wrong gets no route for dot float64: its result differs");
  environment["NDX_BACKEND"] = "fast";
  CHECK_HOLDS(tune().output, "not followed while a backend is named, as it is by NDX_BACKEND");
}

TEST_CASE_FIXTURE(Race, "tune --clear mends a route to a backend that is gone") {
  configure("{}");
  write("config.tuned.json", file_with({R"({"routine": "dot", "backend": "gone"})"}));
  check_refused({"dot"}, {tuned_file, "\"routes[0]\"", "\"gone\"", "ndx tune --clear"});
  CHECK(ndx({"tune", "--clear"}).status == 0);
  CHECK(host({"dot"}) == "11\n");

  write("config.tuned.json", "{");
  check_refused({"dot"}, {tuned_file, "malformed", "may be deleted"});
  CHECK(tune().status == 1);
  CHECK(ndx({"tune", "--clear"}).status == 0);
  CHECK(host({"dot"}) == "11\n");
}

TEST_CASE_FIXTURE(Race, "explain shows each route, and why one is ignored") {
  const std::string config = configure("{\"routes\": [" + route + R"(,
      {"routine": "dot", "threads": 5, "backend": "fast"},
      {"routine": "gemm", "m": {"min": 2, "max": 8}, "k": {"min": 9}, "backend": "fast"}]})");
  const std::string all = ndx({"explain"}).output;
  CHECK_HOLDS(all, "  dot(float64), n <= 1024: fast\n");
  CHECK_HOLDS(all, "  dot, any size: fast (ignored: it is for a thread count of 5, not 2)\n");
  CHECK_HOLDS(all, "  gemm, m 2 to 8, k >= 9: fast (ignored: not offered by fast)\n");
  CHECK_HOLDS(ndx({"explain", "--backend", "slow"}).output, "a backend is named by --backend");

  const json routes = json::parse(ndx({"explain", "dot", "--json"}).output).at("configured_routes");
  REQUIRE(routes.size() == 2);
  json expected = json::parse(route);
  expected.update({{"place", config + ", line 1, \"routes[0]\""}, {"ignored", nullptr}});
  CHECK(routes[0] == expected);
}

TEST_CASE_FIXTURE(Race, "bench times each backend that has the routine, and the routes") {
  add_mock("crashing", R"({"fault": "crash"})");
  add_backend("empty", fixture_library("bad_entry"));
  configure("{\"routes\": [" + route + "]}");
  const json report = json::parse(ndx({"bench", "dot", "--sizes", "7", "--json"}).output);
  CHECK_HOLDS(report.at("notes").at(0), "crashing is left out");
  const json& result = report.at("results").at(0);
  CHECK(result.at("sizes") == json{{"n", 7}});
  CHECK(result.at("seconds").at("empty").is_null());
  CHECK(result.at("seconds").at("slow") >= 1e-3);
  CHECK(result.at("routed_seconds") < 1e-3);
  CHECK(result.at("routed_ratio") > 0);
  CHECK(result.at("best") != "slow");
  CHECK_HOLDS(ndx({"bench", "dot", "--sizes=7", "--backend=fast"}).output, "dot float64 n=7");
  CHECK(ndx({"bench", "--backend=crashing"}).status == 1);
}

TEST_CASE_FIXTURE(Sandbox, "every workload is legal, and the stock backends agree on it" *
                               doctest::skip(stock_backends().size() < 2)) {
  const Finished finished = ndx({"tune", "--max-size=6", "--dry-run", "--json",
                                 "--dtype=float32,float64,complex64,complex128"});
  CHECK_MESSAGE(finished.status == 0, finished.errors);
  CHECK(json::parse(finished.output).at("notes") == json::array());
}

TEST_CASE_FIXTURE(Sandbox, "tune and bench refuse wrong usage") {
  const std::pair<Words, std::string> cases[] = {
      {{"tune", "dgemm"}, "did you mean \"gemm\""},
      {{"tune", "--dtype", "int8"}, "complex128"},
      {{"tune", "heevd"}, "does not exist in float32, float64"},
      {{"tune", "--backend", "nobody"}, "\"nobody\""},
      {{"tune", "--max-size", "0"}, "from 1 to"},
      {{"tune", "--clear", "gemm"}, "every route"},
      {{"tune", "--output", ""}, "--output"},
      {{"bench", "gemm", "--sizes", "2,3"}, "m,n,k"},
      {{"bench", "dot", "--sizes", "2x"}, "\"2x\""},
  };
  for (const auto& each : cases) {
    const Finished finished = ndx(each.first);
    CHECK(finished.status == 2);
    CHECK_HOLDS(finished.errors, each.second);
  }
}

}  // namespace
}  // namespace ndx::test
