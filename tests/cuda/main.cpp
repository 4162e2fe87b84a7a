#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "support/files.hpp"

int main(int argc, char** argv) {
  const ndx::test::TemporaryFolder home;
  home.write("ndx.json", R"({"backend": "cuda", "backends": {
      "limited": {"use": "cuda", "options": {"pool_mebibytes": 8}},
      "hasty": {"use": "cuda", "options": {"tf32": true}}}})");
  for (const char* name : {"NDX_BACKEND", "NDX_BACKEND_PATH", "NDX_PLUGINS"}) unsetenv(name);
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME"})
    setenv(name, home.path().c_str(), 1);
  setenv("NDX_CONFIG", (home.path() / "ndx.json").c_str(), 1);
  return doctest::Context(argc, argv).run();
}
