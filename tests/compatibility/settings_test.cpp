// The configuration files, tuned routes and manifests of release 1.0.
#include "runtime/settings.hpp"

#include <nlohmann/json.hpp>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

/// A copy of the files, in which the manifests stand beside this build's libraries.
struct OldFiles : Sandbox {
  OldFiles() {
    fs::copy(source_file("tests/compatibility/1.0"), path(), fs::copy_options::recursive);
    for (const auto& built : fs::directory_iterator(build_file("lib/ndx"))) {
      if (built.path().extension() != ".so") continue;
      fs::create_symlink(built, path() / "manifests" / built.path().filename());
    }
  }

  /// The routes of a file, as `ndx explain` understands them.
  json routes_in(const std::string& name) {
    environment["NDX_CONFIG"] = file(name);
    json routes = json::parse(ndx({"explain", "--json"}).output).at("configured_routes");
    for (json& route : routes) {
      route.erase("place");
      route.erase("ignored");
    }
    return routes;
  }
};

TEST_CASE_FIXTURE(OldFiles, "every key of a 1.0 configuration keeps its meaning") {
  const runtime::Settings settings = runtime::settings_in(file("config.json"));
  CHECK(settings.backend.value().name == "mine");
  REQUIRE(settings.fallback.value().size() == 1);
  CHECK(settings.fallback->front().name == "reference");
  CHECK(settings.threads == 2);
  CHECK(settings.cache_limit == 67108864);
  CHECK(settings.search_paths == Words{file("manifests")});
  REQUIRE(settings.plugins.size() == 1);
  CHECK(settings.plugins[0].name == "profile");
  CHECK(settings.plugins[0].options.at("output").text == "profile.txt");
  CHECK(settings.definitions.size() == 2);
  const runtime::Definition& mine = settings.definitions.at("mine");
  CHECK(mine.use.value().name == "reference");
  CHECK(mine.priority == 5);
  CHECK(mine.options.at("workarounds").text == "false");
  CHECK(settings.definitions.at("other").library == file("lib/libother.so"));
  CHECK(settings.routes.size() == 2);

  environment["NDX_CONFIG"] = file("installed.json");
  CHECK(host({"cache-limit"}) == "536870912\n");
}

TEST_CASE_FIXTURE(OldFiles, "a program follows a 1.0 configuration" *
                                doctest::skip(!was_built("reference"))) {
  CHECK(routes_in("config.json") == json::parse(R"([
    {"routine": "syrk", "n": {"min": 3, "max": 9}, "backend": "reference"},
    {"routine": "trsm", "dtype": "float32", "threads": 2, "m": {"max": 8}, "n": {"max": 8},
     "backend": "reference"}])"));
  CHECK(host({"name", "cache-limit", "dot"}) == "mine\n67108864\n11\n");
  CHECK_HOLDS(read_file(file("profile.txt")), "dot");
}

TEST_CASE_FIXTURE(OldFiles, "the routes that 1.0 tuned are all in force" *
                                doctest::skip(stock_backends().size() < 3)) {
  json expected = json::parse(R"([
    {"routine": "axpy", "n": {"max": 64}, "backend": "reference"},
    {"routine": "gemv", "m": {"min": 65, "max": 128}, "n": {"min": 129, "max": 256}, "backend": "blis"},
    {"routine": "gemv", "m": {"min": 129, "max": 256}, "n": {"min": 65, "max": 256}, "backend": "blis"},
    {"routine": "gemm", "m": {"min": 9, "max": 32}, "n": {"min": 129, "max": 512},
     "k": {"min": 129, "max": 512}, "backend": "blis"},
    {"routine": "gemm", "m": {"min": 129, "max": 512}, "n": {"min": 9, "max": 32},
     "k": {"min": 129, "max": 512}, "backend": "blis"},
    {"routine": "gemm", "m": {"min": 129, "max": 512}, "n": {"min": 129, "max": 512},
     "k": {"min": 9, "max": 32}, "backend": "blis"}])");
  for (json& route : expected) route.update({{"dtype", "float32"}, {"threads", 2}});
  CHECK(routes_in("routes.json") == expected);
  const json report = json::parse(ndx({"explain", "--json"}).output);
  for (const json& route : report.at("configured_routes")) CHECK(route.at("ignored").is_null());
}

TEST_CASE_FIXTURE(OldFiles,
                  "tune leaves a file that 1.0 edited, and clears one that 1.0 made if named") {
  for (const std::string name : {"config.json", "routes.json"}) {
    const std::string before = read_file(file(name));
    environment["NDX_CONFIG"] = file(name);
    CHECK_HOLDS(ndx({"tune", "--clear"}).output,
                file(name) + (name == "config.json" ? ", line 16" : ", line 4"));
    CHECK(read_file(file(name)) == before);
  }
  CHECK(ndx({"tune", "--clear", "--output", "routes.json"}).status == 0);
  CHECK(runtime::settings_in(file("routes.json")).routes.empty());
}

TEST_CASE_FIXTURE(OldFiles, "the manifests of 1.0 load their backends") {
  environment["NDX_BACKEND_PATH"] = file("manifests");
  const json report = json::parse(ndx({"backends", "--json"}).output);
  json priorities;
  for (const json& backend : report.at("backends")) {
    const std::string name = backend.at("name");
    if (name == "cuda" || name == "onednn" || name == "fftw") continue;  // which 1.0 lacked
    priorities[name] = backend.at("priority");
    CHECK(backend.at("manifest") == file("manifests/" + name + ".backend.json"));
    CHECK(fs::path(backend.at("library").get<std::string>()).filename() ==
          "libndx_" + name + ".so");
    CHECK(backend.at("abstract") == (name == "generic"));
    if (name != "generic") CHECK(backend.at("available") == was_built(name));
  }
  CHECK(priorities == json{{"openblas", 30}, {"blis", 20}, {"reference", 10}, {"generic", 0}});
}

}  // namespace
}  // namespace ndx::test
