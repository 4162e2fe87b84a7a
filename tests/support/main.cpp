#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "support/files.hpp"

int main(int argc, char** argv) {
  // Whatever the person who runs the tests has configured must not reach them.
  const ndx::test::TemporaryFolder no_settings;
  setenv("XDG_CONFIG_HOME", no_settings.path().c_str(), 1);
  for (const char* name : {"NDX_BACKEND", "NDX_CONFIG", "NDX_BACKEND_PATH", "NDX_PLUGINS"}) {
    unsetenv(name);
  }
  return doctest::Context(argc, argv).run();
}
