// What the ndx program makes of devices, and of backends that offer primitives and no routines.
#include <nlohmann/json.hpp>

#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

using nlohmann::json;

/// By priority the devices come first, of which "secret" does not say that it is one. Then come
/// "usual", which has a dot, and "sorter", which has only the primitive sort.
struct Offers : Sandbox {
  Offers() {
    environment["NDX_BACKEND_PATH"] += ":" NDX_TEST_DEVICES;
    add_backend("secret", device_library, R"("priority": 300)");
    add_backend("declared", device_library, R"("priority": 200, "roles": ["device"])");
    add_backend("usual", fixture_library("sleepy_backend"), R"("priority": 100)");
    add_backend("sorter", sorter_library, R"("options": {"sort": true})");
  }

  json report_of(Words words) const {
    words.emplace_back("--json");
    const Finished finished = ndx(words);
    CHECK_MESSAGE(finished.status == 0, finished.errors);
    return json::parse(finished.output);
  }
  json server_of(const std::string& primitive, const std::string& backend) const {
    const json entries = report_of({"explain", primitive, "--backend", backend}).at("primitives");
    CHECK(entries.size() == 1);
    return entries.at(0);
  }

  const std::string device_library = NDX_TEST_DEVICES "/libtest_device_backend.so";
  const std::string sorter_library = fixture_library("announcing_backend");
};

TEST_CASE_FIXTURE(Offers, "explain says who serves a primitive") {
  const auto sort_by = [](const json& backend, const json& file, bool round_trip,
                          const char* reason) {
    return json{{"primitive", "sort"},
                {"backend", backend},
                {"file", file},
                {"round_trip", round_trip},
                {"reason", reason}};
  };
  CHECK(server_of("Sort", "usual") == sort_by({}, {}, false, "not offered by usual"));
  CHECK(server_of("sort", "sorter") ==
        sort_by("sorter", sorter_library, false, "the selected backend offers it"));
  CHECK(server_of("sort", "test_device") ==
        sort_by("test_device", device_library, false, "the selected device offers it"));
  CHECK(server_of("sort", "bare_device") ==
        sort_by({}, {}, true, "round trip to the host; not offered by bare_device"));

  configure(R"({"fallback": ["test_device", "sorter"]})");
  CHECK(server_of("sort", "usual") ==
        sort_by("sorter", sorter_library, false, "fallback: not offered by usual"));
  CHECK(server_of("sort", "bare_device") ==
        sort_by("sorter", sorter_library, true,
                "round trip to the host; fallback: not offered by bare_device"));
  CHECK(server_of("scan", "usual").at("reason") == "not offered by usual or sorter");

  const std::string all = ndx({"explain"}).output;
  CHECK_HOLDS(all, "\nPrimitives:\n\nthe core (not offered by usual or sorter)\n  copy map ");
  CHECK_HOLDS(all,
              "sorter (fallback: not offered by usual)\n  from " + sorter_library + "\n  sort\n");
}

TEST_CASE_FIXTURE(Offers, "explain takes the name of a routine, a primitive or both") {
  const auto counts = [&](const std::string& name) {
    const json report = report_of({"explain", name});
    return std::vector{report.at("routes").size(), report.at("primitives").size()};
  };
  CHECK(counts("gemm") == std::vector<std::size_t>{4, 0});
  CHECK(counts("matmul") == std::vector<std::size_t>{0, 1});
  CHECK(counts("copy") == std::vector<std::size_t>{4, 1});
  const std::string both = ndx({"explain", "copy"}).output;
  CHECK_HOLDS(both, "\nRoutines:\n");
  CHECK_HOLDS(both, "\nPrimitives:\n\nthe core (not offered by usual)\n  copy\n");
  CHECK_HOLDS(ndx({"explain", "sofmax"}).errors, "did you mean \"softmax\"");
}

TEST_CASE_FIXTURE(Offers, "backends shows devices and primitives, and selects no device unasked") {
  const json report = report_of({"backends"});
  CHECK(report.at("selected") == "usual");
  json devices = json::array(), primitives;
  for (const json& entry : report.at("backends")) {
    if (entry.at("device") == true && entry.at("name") != "cuda")
      devices.push_back(entry.at("name"));
    primitives[entry.at("name").get<std::string>()] = entry.value("primitives", json());
  }
  CHECK(devices == json{"secret", "declared", "bare_device", "test_device"});
  CHECK(primitives.at("sorter") == json::array({"sort"}));
  CHECK(primitives.at("usual") == json::array());
  CHECK(primitives.at("bare_device") == json::array());
  CHECK(primitives.at("test_device").at(1) == "map");

  const std::string table = ndx({"backends"}).output;
  for (const char* part : {"\n* usual ", "  a device, used only where it is named\n",
                           "  offers every primitive\n", "  offers the primitives sort\n"}) {
    CHECK_HOLDS(table, part);
  }
}

TEST_CASE_FIXTURE(Offers, "bench and tune leave out devices, and bear a backend with no routines") {
  const Words tune = {"tune", "dot", "--dtype=float64", "--max-size=24", "--dry-run"};
  for (const char* selected : {"", "test_device", "sorter"}) {
    environment["NDX_BACKEND"] = selected;
    const json seconds = report_of({"bench", "dot", "--sizes=7"}).at("results").at(0).at("seconds");
    CHECK(seconds.at("usual") > 0);
    CHECK(seconds.at("sorter").is_null());
    for (const char* device : {"secret", "declared", "test_device"})
      CHECK_FALSE(seconds.contains(device));
    const json tuned = report_of(tune);
    CHECK(tuned.at("against") == "usual");
    CHECK_HOLDS(tuned.at("notes").at(0), "secret is left out, as it is a device");
  }
  for (const char* command : {"bench", "tune"}) {
    const Finished refused = ndx({command, "--backend=secret"});
    CHECK(refused.status == 1);
    CHECK_HOLDS(refused.errors, "secret is a device");
  }

  environment["NDX_BACKEND"] = "";
  add_backend("sorter", sorter_library, R"("priority": 150, "options": {"sort": true})");
  CHECK(report_of(tune).at("against") == "sorter");
  CHECK(report_of({"bench", "dot", "--sizes=7", "--backend=sorter"})
            .at("results")
            .at(0)
            .at("best")
            .is_null());
}

}  // namespace
}  // namespace ndx::test
