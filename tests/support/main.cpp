#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "ndx/creation.hpp"
#include "support/files.hpp"

TEST_CASE("new arrays are on the device that the suite was to run on") {
  const char* device = std::getenv("NDX_TEST_DEVICE");
  CHECK(ndx::zeros({1}).device() == (device != nullptr ? device : "cpu"));
}

int main(int argc, char** argv) {
  // Whatever the person who runs the tests has configured must not reach them.
  const ndx::test::TemporaryFolder no_settings;
  setenv("XDG_CONFIG_HOME", no_settings.path().c_str(), 1);
  for (const char* name : {"NDX_BACKEND", "NDX_CONFIG", "NDX_BACKEND_PATH", "NDX_PLUGINS"}) {
    unsetenv(name);
  }
  // A suite is repeated on each test device; see ndx_repeat_on_devices.
  if (const char* device = std::getenv("NDX_TEST_DEVICE")) {
    setenv("NDX_BACKEND", device, 1);
    setenv("NDX_BACKEND_PATH", NDX_TEST_DEVICE_FOLDER, 1);
  }
  return doctest::Context(argc, argv).run();
}
