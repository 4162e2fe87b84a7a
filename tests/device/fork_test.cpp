#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "device/devices.hpp"

namespace ndx::test {
namespace {

#if defined(__SANITIZE_ADDRESS__)
constexpr bool has_sanitizer = true;
#elif defined(__has_feature)
constexpr bool has_sanitizer = __has_feature(address_sanitizer);
#else
constexpr bool has_sanitizer = false;
#endif

// AddressSanitizer's own allocator may stay locked in the child of a busy process.
TEST_CASE("a fork beside a thread that waits for the device ends, and the child gets an error" *
          doctest::skip(has_sanitizer)) {
  const NDArray a = ones({200, 200});
  const NDArray here = a.to_host();
  std::atomic<bool> is_over = false;
  std::atomic<int> rounds = 0;
  std::thread busy([&] {
    for (; !is_over; ++rounds) matmul(a, a)(0, 0).item<double>();
  });
  for (int round = 0; round < 20; ++round) {
    for (const int seen = rounds; rounds == seen;) std::this_thread::yield();
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      try {
        a(0, 0).item<double>();
      } catch (const BackendError& error) {
        const bool names_cause =
            std::string_view(error.what()).find("forked child") != std::string_view::npos;
        const BackendScope host(on_host);
        synchronize();
        _exit(names_cause && sum(here).item<int>() == 40000 ? 0 : 1);
      }
      _exit(2);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
  }
  is_over = true;
  busy.join();
}

}  // namespace
}  // namespace ndx::test
