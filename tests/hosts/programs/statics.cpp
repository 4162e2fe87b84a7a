// Uses ndx before main and after it, if NDX_TEST_STATICS is set. It is part of a program, and also
// a module such as a Python extension.
#include <cstdio>
#include <cstdlib>

#include "mixed_work.hpp"

namespace {

struct Bystander {
  Bystander() {
    if (is_wanted) std::puts(mixed_work_is_right() ? "constructor right" : "constructor wrong");
  }
  ~Bystander() {
    if (is_wanted)
      std::puts(mixed_work_is_right() && kept.size() == 1 << 20 ? "destructor right"
                                                                : "destructor wrong");
  }

  bool is_wanted = std::getenv("NDX_TEST_STATICS") != nullptr;
  ndx::NDArray kept = is_wanted ? ndx::ones({1 << 20}) : ndx::NDArray();
} bystander;

}  // namespace

extern "C" [[gnu::visibility("default")]] bool extension_works() { return mixed_work_is_right(); }
