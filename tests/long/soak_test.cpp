// Three minutes of mixed work, in which the memory must stay flat.
#include <doctest/doctest.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "hosts/programs/mixed_work.hpp"
#include "support/files.hpp"

namespace ndx::test {
namespace {

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

bool one_round_is_right(Index n, const std::filesystem::path& file) {
  const NDArray a = Random(n).normal({n, n / 2});
  save_npz(file, {{"a", a}});
  CHECK_THROWS_AS(a + a.transpose(), ShapeError);
  return mixed_work_is_right(n) && array_equal(sparse::Csr(load_npz(file, "a")).to_dense(), a) &&
         allclose(sum(square(linalg::svdvals(a))), sum(a * a));
}

TEST_CASE("soak: memory stays flat through mixed work on changing backends and threads") {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t cache_limit = 32 << 20;
  empty_cache();
  set_cache_limit(cache_limit);
  const TemporaryFolder folder;
  const std::vector<std::string> names = backend_names();
  Random random(1);
  std::vector<double> peaks;
  Index rounds = 0;
  for (int period = 0; period < 6; ++period) {
    double peak = 0;
    for (const auto end = Clock::now() + std::chrono::seconds(30); Clock::now() < end; ++rounds) {
      use_backend(names[rounds % names.size()]);
      const auto n = random.integers({}, 4, 400).item<Index>();
      const auto round = [&] {
        std::optional<Workspace> workspace;
        if (rounds % 5 == 0) workspace.emplace();
        CHECK(one_round_is_right(n, folder.path() / "a.npz"));
      };
      rounds % 4 == 0 ? std::thread(round).join() : round();
      peak = std::max(peak, resident_megabytes());
    }
    peaks.push_back(peak);
    MESSAGE(rounds, " rounds; peak of this period ", peak, " MB");
  }
  // The first periods fill the caches of ndx, the vendors and malloc.
  CHECK(peaks.back() < 1.1 * std::max(peaks[1], peaks[2]));
  CHECK(memory_stats().held_bytes < cache_limit + (Index{num_threads()} + 1) * (2 << 20));
}

}  // namespace
}  // namespace ndx::test
