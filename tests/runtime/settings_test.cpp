// Configuration files and variables: their precedence, and every way in which they can be wrong.
#include "fixtures/sandbox.hpp"

namespace ndx::test {
namespace {

namespace fs = std::filesystem;

/// Has the backends a, b, c and d, whose dot products are 1, 2, 3 and 4.
struct FourBackends : Sandbox {
  FourBackends() {
    for (const char* name : {"a", "b", "c", "d"}) {
      add_mock(name, R"({"answer": )" + std::to_string(name[0] - 'a' + 1) + '}');
    }
  }
};

TEST_CASE_FIXTURE(FourBackends, "each way of choosing overrides the ones below it") {
  add_backend("favourite", fixture_library("mock_backend"), R"("priority": 100)");
  CHECK(host({"name"}) == "favourite\n");
  write("user/ndx/ndx.json", R"({"backend": "a"})");
  CHECK(host({"name", "dot"}) == "a\n1\n");
  configure(R"({"backend": "b"})");
  CHECK(host({"name", "dot"}) == "b\n2\n");
  environment["NDX_BACKEND"] = "c";
  CHECK(host({"name", "dot"}) == "c\n3\n");
  CHECK(host({"use:d", "dot", "name-elsewhere"}) == "4\nd\n");
  CHECK(host({"scope:a", "use:d", "dot", "name-elsewhere", "scope:b", "dot", "leave", "dot",
              "leave", "dot"}) == "1\nd\n2\n1\n4\n");
  CHECK(host({"load:a", "name"}) == "a\nc\n");
}

TEST_CASE_FIXTURE(FourBackends, "files are laid over one another key by key") {
  write("user/ndx/ndx.json", R"({"backend": "a", "threads": 3})");
  configure(R"({"threads": 5})");
  CHECK(host({"name", "threads"}) == "a\n5 5\n");
  environment["NDX_NUM_THREADS"] = " 7 ";
  CHECK(host({"threads", "set-threads:4", "threads", "use:b", "threads"}) == "7 7\n4 4\n4 4\n");
  CHECK(host({"set-threads:6", "threads"}) == "6 6\n");
}

TEST_CASE_FIXTURE(FourBackends, "without XDG_CONFIG_HOME the user's file is under HOME") {
  write("home/.config/ndx/ndx.json", R"({"backend": "c"})");
  write("relative/ndx/ndx.json", R"({"backend": "d"})");
  environment["HOME"] = file("home");
  for (const char* ignored : {"", "relative"}) {
    environment["XDG_CONFIG_HOME"] = ignored;
    CHECK(host({"name"}) == "c\n");
  }
}

TEST_CASE_FIXTURE(FourBackends, "a file as editors save it reads as a clean one") {
  for (const char* json : {"\xEF\xBB\xBF{\"backend\": \"b\"}", "{\r\n\t\"backend\": \"b\"\r\n}\r\n",
                           "// mine\n{ /* why */ \"backend\": \"b\" // really\n} // end",
                           R"({"$schema": "x", "version": 1, "backend": " B "})",
                           R"({"backend": "b", "threads": 2.0})"}) {
    configure(json);
    CHECK(host({"name"}) == "b\n");
  }
  environment["NDX_BACKEND"] = "C ";
  CHECK(host({"name", "load:D"}) == "c\nd\n");
}

TEST_CASE_FIXTURE(Sandbox, "relative paths start at the file that holds them") {
  fs::create_directories(file("etc/more"));
  fs::copy(fixture_library("mock_backend"), file("etc/more/libmine.so"));
  write("etc/more/mine.backend.json",
        R"({"name": "mine", "library": "libmine.so", "options": {"file": "x", "answer": 8}})");
  write("etc/ndx.json", R"({"search_paths": ["more"], "backends": {
      "Tuned": {"use": "mine", "options": {"file": "y"}},
      "bare": {"library": "more/libmine.so", "options": {"answer": 9}}}})");
  environment["NDX_CONFIG"] = "etc/ndx.json";
  const std::string etc = fs::canonical(file("etc"));
  CHECK(host({"use:mine", "version", "use:tuned", "version", "dot", "use:bare", "dot"}) ==
        etc + "/more/x\n" + etc + "/y\n8\n9\n");
}

TEST_CASE_FIXTURE(FourBackends, "an entry of \"backends\" adjusts the backend of its name") {
  configure(R"({"backends": {"c": {"priority": 99, "options": {"answer": 30}}}})");
  CHECK(host({"name", "dot"}) == "c\n30\n");
}

TEST_CASE_FIXTURE(FourBackends, "a fault in a file is reported with the file, place and remedy") {
  const std::pair<std::string, Words> cases[] = {
      {"{\n  \"backend\": \"a\"\n  \"threads\": 2\n}", {"line 3, column", "malformed", "'}'"}},
      {"{\r\n\"backend\": \"a\",\r\n}", {"line 3, column 1", "no comma"}},
      {"{'backend': 'a'}", {"line 1, column 2", "double quotes"}},
      {"", {"end of input", "{}"}},
      {"{} {}", {"column 4", "malformed"}},
      {R"({"threads": 1e999})", {"overflow"}},
      {"{\"backend\": \"caf\xE9\"}", {"UTF-8"}},
      {std::string("\xFF\xFE{\0}\0", 6), {"UTF-16", "save it as UTF-8"}},
      {R"({"backend": "a\u0000b"})", {"\"backend\"", "\\u0000"}},
      {"[]", {"found an array", "write an object"}},
      {"{\n\n\"bakend\": \"a\"}", {"line 3", "\"bakend\"", "did you mean \"backend\"", "threads"}},
      {R"({"Threads": 2})", {"unknown key", "did you mean \"threads\""}},
      {R"({"backends": {"x": {"uses": "a"}}})", {"\"backends.x.uses\"", "did you mean \"use\""}},
      {"{\"backend\": \"a\",\n\"backend\": \"b\"}", {"line 2", "twice"}},
      {R"({"backends": {"x": {"use": "a"}, "X": {"use": "b"}}})", {"\"backends.X\"", "twice"}},
      {"{\"backends\": {\"x\": {\"use\": 1},\n\"x.use\": {}}}",
       {"line 1, \"backends.x.use\"", "found 1"}},
      {"{\"$schema\": [{\"a\": 1,\n\"a\": 1}]}", {"line 2, \"$schema[0].a\"", "twice"}},
      {R"({"backend": 3})", {"\"backend\"", "found 3", "write a string"}},
      {R"({"backend": " "})", {"not blank"}},
      {R"({"backend": null})", {"found null"}},
      {R"({"threads": "2"})", {"found the string \"2\"", "an integer from 1 to 1024"}},
      {R"({"threads": 0})", {"found 0"}},
      {R"({"threads": 2.5})", {"found 2.5"}},
      {R"({"threads": 4294967298})", {"found 4294967298"}},
      {R"({"fallback": "a"})", {"\"fallback\"", "write an array"}},
      {"{\"fallback\": [\"a\",\n true]}", {"line 2", "\"fallback[1]\"", "found true"}},
      {R"({"plugins": [{"options": {}}]})", {"\"plugins[0]\"", "\"name\" is missing"}},
      {R"({"backends": {"x": {"use": "a", "options": {"k": []}}}})", {"\"backends.x.options.k\""}},
      {R"({"backends": {"x": {"use": "a", "library": "b"}}})", {"exclude each other"}},
      {R"({"backends": {"../x": {"use": "a"}}})", {"cannot be a name"}},
      {R"({"version": 2, "novelty": 1})", {"version 2", "upgrade ndx"}},
      {R"({"backend": "refrence"})", {"line 1", "no backend named \"refrence\""}},
      {R"({"backend": "a", "fallback": ["nobody"]})", {"\"fallback[0]\"", "\"nobody\""}},
      {R"({"backend": "x", "backends": {"x": {"use": "nobody"}}})", {"\"backends.x.use\""}},
      {R"({"backend": "x", "backends": {"x": {}}})", {"\"backends.x\"", "\"use\": \"generic\""}},
      {std::string(100'000, '['), {"nested more than 16"}},
      {"{\"" + std::string(300, 'k') + "\": 1}", {"over 256 bytes"}},
      {"{}" + std::string(1 << 20, ' '), {"limit of 1 MiB"}},
  };
  for (auto [json, parts] : cases) {
    parts.push_back(configure(json));
    check_refused({"name"}, parts);
  }
}

TEST_CASE_FIXTURE(Sandbox, "a file that is named must be readable") {
  environment["NDX_CONFIG"] = file("absent.json");
  check_refused({"name"}, {"NDX_CONFIG", file("absent.json"), "No such file", "name an existing"});
  environment["NDX_CONFIG"] = path();
  check_refused({"name"}, {"Is a directory"});
  output_of({"mkfifo", file("pipe")});
  environment["NDX_CONFIG"] = file("pipe");
  check_refused({"name"}, {"cannot be read"});
}

TEST_CASE_FIXTURE(Sandbox, "NDX_NUM_THREADS must be a count") {
  for (const std::string count : {"0", "-1", "two", "2x", "1.5", "1025", "99999999999"}) {
    environment["NDX_NUM_THREADS"] = count;
    check_refused({"name"}, {"NDX_NUM_THREADS", '"' + count + '"', "from 1 to 1024"});
  }
}

TEST_CASE_FIXTURE(Sandbox, "the program, the variable and the file set the cache limit") {
  environment["NDX_CACHE_LIMIT"] = "";
  CHECK(host({"cache-limit"}) == "536870912\n");
  configure(R"({"cache_limit": 5000000000})");
  CHECK(host({"cache-limit"}) == "5000000000\n");
  configure(R"({"cache_limit": "3 GiB"})");
  CHECK(host({"array", "cache-limit"}) == "1\n3221225472\n");
  environment["NDX_CACHE_LIMIT"] = " 2kib";
  CHECK(host({"cache-limit"}) == "2048\n");
  CHECK(host({"set-cache-limit:7", "array", "cache-limit"}) == "1\n7\n");
  environment["NDX_CACHE_LIMIT"] = "0";
  CHECK(host({"cache-limit"}) == "0\n");
  for (const std::string typed :
       {"-1", "MiB", "1.5 GiB", "1 MB", "9999999999 GiB", "99999999999999999999"}) {
    environment["NDX_CACHE_LIMIT"] = typed;
    configure("{}");
    check_refused({"cache-limit", "array"}, {"NDX_CACHE_LIMIT", typed, "KiB, MiB or GiB"});
    configure(R"({"cache_limit": ")" + typed + "\"}");
    check_refused({"array"}, {"\"cache_limit\"", typed, "KiB, MiB or GiB"});
  }
}

TEST_CASE_FIXTURE(Sandbox, "arrays need good settings, but no backend") {
  environment["NDX_BACKEND"] = "absent";
  CHECK(host({"array", "array"}) == "1\n1\n");
  check_refused({"array", "dot"}, {"NDX_BACKEND", "\"absent\""});
  configure("{");
  check_refused({"array"}, {"malformed"});
}

TEST_CASE_FIXTURE(Sandbox, "the example configurations are valid") {
  add_mock("mock");
  environment["NDX_BACKEND"] = "mock";
  for (const auto& example : fs::directory_iterator(source_file("config/examples"))) {
    if (read_file(example).find("reference") != std::string::npos && !was_built("reference")) {
      continue;
    }
    environment["NDX_CONFIG"] = example.path();
    CHECK(host({"name"}) == "mock\n");
  }
}

TEST_CASE_FIXTURE(Sandbox, "the schema has each key that the reader takes") {
  const std::string schema = read_file(source_file("config/ndx.schema.json"));
  for (const char* json : {R"({"?": 1})", R"({"backends": {"x": {"?": 1}}})",
                           R"({"plugins": [{"?": 1}]})", R"({"routes": [{"?": 1}]})",
                           R"({"routes": [{"routine": "dot", "backend": "a", "n": {"?": 1}}]})"}) {
    configure(json);
    const std::string message = host({"name"});
    const std::size_t list = message.find("use one of: ");
    REQUIRE(list != std::string::npos);
    for (std::size_t start = list + 12, end = 0; start < message.size(); start = end + 2) {
      end = message.find_first_of(",\n", start);
      CHECK_HOLDS(schema, '"' + message.substr(start, end - start) + "\": {");
    }
  }
}

}  // namespace
}  // namespace ndx::test
