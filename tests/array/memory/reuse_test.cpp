#include <thread>

#include "array/memory/counted_new.hpp"
#include "ndx/ndx.hpp"
#include "support/errors.hpp"
#include "support/plain.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// Starts with an empty cache of this limit, and restores the limit.
struct CacheLimit {
  explicit CacheLimit(std::int64_t bytes) {
    empty_cache();
    set_cache_limit(bytes);
  }
  ~CacheLimit() { set_cache_limit(before); }
  std::int64_t before = memory_stats().cache_limit;
};

}  // namespace

TEST_CASE("views allocate nothing") {
  const NDArray a = zeros({4, 5, 6});
  const auto before = test::allocations();
  const Index size = a(1, all, range(0, 4)).transpose().permute({1, 0})(new_axis).size() +
                     a.reshape({-1, 2}).ravel().size() + a.tensor_along_dimension(1, {0, 2}).size();
  const auto made = test::allocations() - before;
  CHECK(made == 0);
  CHECK(size == 20 + 120 + 24);
}

TEST_CASE("a * b + c * 2 allocates twice") {
  const NDArray a = ones({512, 512});
  const CacheLimit none(0);
  const auto before = memory_stats().system_allocations;
  const NDArray result = a * a + a * 2;
  CHECK(memory_stats().system_allocations - before == 2);
  CHECK(all_of(result == 3));
}

TEST_CASE("a named Operand keeps its values, although its array is a temporary") {
  const auto by_reference = [](const Operand& x) { return x * 2 + multiply(x, 3) + x; };
  const auto by_value = [](Operand x) { return x * 2 + maximum(x, 3) + x; };
  const auto fused = [](const Operand& x) { return fuse([](auto y) { return y * 5; })(x) + x; };
  for (const Index size : {3, 100'000}) {
    const std::vector<double> sixes(size, 6);
    CHECK(by_reference(ones({size})).to_vector<double>() == sixes);
    CHECK(by_value(ones({size})).to_vector<double>() == sixes);
    CHECK(fused(ones({size})).to_vector<double>() == sixes);
  }
}

TEST_CASE("freed blocks are reused, within the limit, until the cache is emptied") {
  const CacheLimit limit(10 * mebibyte);
  const MemoryStats start = memory_stats();
  for (int i = 0; i < 5; ++i) empty({4 * mebibyte + i}, DType::uint8);
  CHECK(memory_stats().system_allocations - start.system_allocations == 1);

  std::vector<NDArray> many(8);
  for (NDArray& each : many) each = empty({3 * mebibyte}, DType::uint8);
  many.clear();
  CHECK(memory_stats().peak_held_bytes >= start.held_bytes + 24 * mebibyte);
  CHECK(memory_stats().cached_bytes > 6 * mebibyte);
  CHECK(memory_stats().cached_bytes <= 10 * mebibyte);
  empty_cache();
  CHECK(memory_stats().cached_bytes == 0);
  CHECK(memory_stats().held_bytes == start.held_bytes);
  CHECK_ERROR(ValueError, set_cache_limit(-1), "-1");
}

TEST_CASE("in a workspace a repeated step allocates only on its first pass") {
  int count = 2;
  SUBCASE("with helpers") {}
  SUBCASE("where this thread does all the work") { count = 1; }
  const test::ScopedThreads threads(count);
  const CacheLimit none(0);
  const NDArray x = ones({300, 400}, DType::float32);
  const NDArray picks = arange(100);
  const auto f = fuse([](auto a, auto b) { return tanh(a) * b; });
  const auto step = [&] {
    const NDArray hidden = f(x - mean(x, 0), 2) + x.transpose().copy().transpose();
    return sum(softmax(take(hidden, picks, 0)), 1);
  };
  NDArray survivor;
  const auto held = memory_stats().held_bytes;
  {
    const Workspace outer;
    step();
    const auto before = test::allocations();
    for (int pass = 0; pass < 3; ++pass) {
      const Workspace inner;
      step();
    }
    const auto made = test::allocations() - before;
    CHECK(made == 0);
    survivor = step();
  }
  CHECK(memory_stats().held_bytes - held < mebibyte / 2);
  CHECK(allclose(survivor, 1));
}

TEST_CASE(
    "a workspace does not hoard the arrays of other threads, and a thread leaves nothing behind") {
  const CacheLimit none(0);
  const auto held = memory_stats().held_bytes;
  const Workspace workspace;
  for (int i = 0; i < 4; ++i) {
    NDArray made_elsewhere;
    std::thread([&] { made_elsewhere = empty({mebibyte}) + zeros({1}); }).join();
  }
  CHECK(memory_stats().held_bytes - held < mebibyte);
}
