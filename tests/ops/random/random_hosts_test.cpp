// Random numbers in a host that forks, or that flushes subnormal numbers to zero.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ndx/ndx.hpp>
#include "support/host_scope.hpp"
#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

using namespace ndx;

namespace {

/// What the function gives in a forked child, which is ended if it hangs.
template <class Function>
double in_child(Function function) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  double value = 0;
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    value = function();
    _exit(write(ends[1], &value, sizeof value) > 0 ? 0 : 1);
  }
  close(ends[1]);
  CHECK(read(ends[0], &value, sizeof value) == sizeof value);
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return value;
}

}  // namespace

TEST_CASE("forked children draw differently, unless the program gave a seed") {
  const test::HostScope on_host;
  const auto draw = [] { return rand({}).item<double>(); };
  const Random unseeded = default_random();
  const double first = in_child(draw);
  CHECK(first != in_child(draw));
  CHECK(first != draw());
  default_random().seed(7);
  CHECK(in_child(draw) == Random(7).uniform({}).item<double>());
  default_random() = unseeded;
}

#if defined(__x86_64__)
TEST_CASE("uniform gives the same values when subnormal numbers are flushed to zero") {
  const test::HostScope on_host;
  for (const DType dtype : {DType::float16, DType::bfloat16, DType::float32, DType::float64}) {
    const auto draw = [&] { return sum(Random(1).uniform({3}, -1, 0, dtype)).item<double>(); };
    for (const unsigned modes : {_MM_FLUSH_ZERO_ON, _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON}) {
      CHECK(draw() == in_child([&] {
              _mm_setcsr(_mm_getcsr() | modes);
              Random(1).uniform({3}, 1e-300, 2e-300, dtype);
              return draw();
            }));
    }
  }
}
#endif
