#include <sys/stat.h>

#include <atomic>
#include <fstream>
#include <set>
#include <thread>

#include "cuda/gpu.hpp"
#include "runtime/kernel_cache.hpp"

namespace ndx::test {
namespace {

namespace fs = std::filesystem;
using cuda::KernelCache;

const std::string some_code("machine\0code", 12);

std::set<fs::path> entries_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), {}};
}

/// Changes when an entry is written again.
std::set<ino_t> inodes_in(const fs::path& folder) {
  std::set<ino_t> inodes;
  for (const fs::path& path : entries_in(folder)) {
    struct stat status {};
    REQUIRE(stat(path.c_str(), &status) == 0);
    inodes.insert(status.st_ino);
  }
  return inodes;
}

TEST_CASE("a kernel is found by its key alone, and never if its entry is damaged") {
  const TemporaryFolder folder;
  KernelCache(folder.path()).keep("key", some_code);
  const KernelCache cache(folder.path());
  CHECK(cache.find("key") == some_code);
  CHECK(!cache.find("other"));
  const fs::path name = entries_in(folder.path()).begin()->filename();
  const std::string whole = read_file(folder.path() / name);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 4;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      folder.write(name, damaged);
      CHECK(!cache.find("key"));
    }
  }
}

TEST_CASE("a cache that cannot be written keeps nothing, and is no error") {
  const TemporaryFolder folder;
  for (const fs::path& path :
       {folder.write("file", "") / "kernels", fs::path("/proc/ndx"), fs::path()}) {
    KernelCache cache(path);
    cache.keep("key", some_code);
    CHECK(!cache.find("key"));
  }
}

TEST_CASE("those who share a cache never see part of an entry") {
  const TemporaryFolder folder;
  const std::string code(300'000, 'x');
  KernelCache(folder.path()).keep("key", code);
  std::atomic<int> misses = 0;
  const auto use = [&] {
    KernelCache cache(folder.path());
    for (int round = 0; round < 50; ++round) {
      cache.keep("key", code);
      if (cache.find("key") != code) ++misses;
    }
  };
  { const std::jthread threads[] = {std::jthread(use), std::jthread(use), std::jthread(use)}; }
  CHECK(misses == 0);
  CHECK(entries_in(folder.path()).size() == 1);
}

TEST_CASE("a full cache drops the kernels that were used longest ago, and no other file") {
  const TemporaryFolder folder;
  const fs::path other = folder.write("notes.txt", std::string(50'000, 'x'));
  KernelCache cache(folder.path(), 20'000);
  const std::string code(1000, 'x');
  for (int k = 0; k < 100; ++k) {
    cache.keep(std::to_string(k), code);
    CHECK(cache.find("0"));
  }
  CHECK(!cache.find("1"));
  CHECK(entries_in(folder.path()).size() <= 21);
  CHECK(fs::exists(other));
}

TEST_CASE("a later process compiles again only what is damaged, or was for another driver" *
          doctest::test_suite("simulated")) {
  const TemporaryFolder home;
  const fs::path folder = home.path() / "ndx/kernels";
  Environment environment{{"XDG_CACHE_HOME", home.path()}, {"LD_LIBRARY_PATH", NDX_SIMULATED_GPU}};
  REQUIRE(conform("iota", environment).status == 0);
  const std::set<ino_t> first = inodes_in(folder);
  REQUIRE(conform("iota", environment).status == 0);
  CHECK(inodes_in(folder) == first);

  const fs::path entry = *entries_in(folder).begin();
  const std::string whole = read_file(entry);
  fs::resize_file(entry, whole.size() / 2);
  CHECK(conform("iota", environment).status == 0);
  CHECK(read_file(entry) == whole);

  // It is intact, but the driver refuses it.
  const std::string key = whole.substr(0, whole.rfind('\n', whole.find('\0')));
  KernelCache(folder).keep(key, "no kernel");
  REQUIRE(read_file(entry) != whole);
  CHECK(conform("iota", environment).status == 0);
  CHECK(read_file(entry) == whole);

  environment["NDX_SIMULATED_DRIVER"] = "13010";
  CHECK(conform("iota", environment).status == 0);
  CHECK(entries_in(folder).size() == 2 * first.size());

  environment["XDG_CACHE_HOME"] = home.write("file", "");
  CHECK(conform("iota", environment).status == 0);
}

}  // namespace
}  // namespace ndx::test
