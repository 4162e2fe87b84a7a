// Makes each allocation of an operation fail in turn.
#include <doctest/doctest.h>

#include <functional>
#include <ndx/ndx.hpp>

#include "array/memory/counted_new.hpp"
#include "support/files.hpp"
#include "support/scoped_threads.hpp"

namespace ndx::test {
namespace {

/// Whether it got through with only its first `allowed` allocations.
bool succeeds_with(std::int64_t allowed, const std::function<NDArray()>& operation,
                   NDArray& result) {
  fail_from(allowed);
  try {
    result = operation();
  } catch (const std::bad_alloc&) {
    stop_failing();
    return false;
  } catch (...) {
    stop_failing();
    throw;
  }
  stop_failing();
  return true;
}

void check_each_failure(const std::string& name, const NDArray& input,
                        const std::function<NDArray()>& operation) {
  INFO(name);
  const NDArray original = input.copy();
  const NDArray expected = operation();  // also loads and caches what lasts for the process
  NDArray result;
  for (std::int64_t allowed = 0;; ++allowed) {
    empty_cache();
    const std::int64_t live = live_allocations();
    if (succeeds_with(allowed, operation, result)) {
      CHECK(allowed > 0);
      break;
    }
    empty_cache();
    const std::int64_t leaked = live_allocations() - live;
    INFO("allocation ", allowed);
    CHECK(leaked == 0);
    CHECK(array_equal(input, original));
  }
  CHECK(array_equal(result, expected));
}

#define CHECK_EACH_FAILURE(...) \
  check_each_failure(#__VA_ARGS__, a, [&] { return NDArray((__VA_ARGS__)); })

TEST_CASE("a failed allocation throws, leaks nothing and leaves the arrays as they were") {
  const ScopedThreads threads(1);  // the blocks that other threads keep would count as leaks
  const TemporaryFolder folder;
  const auto file = [&](const char* name) { return folder.path() / name; };
  const NDArray a = Random(1).normal({70, 70});
  const NDArray rows = array({3, 1, 3});
  const NDArray deep = a.reshape({1, 2, 1, 5, 7, 1, 2, 5, 7});

  CHECK_EACH_FAILURE(exp(a.transpose() * 2 + a.astype(DType::float16)));
  CHECK_EACH_FAILURE(sum(deep.transpose() + 1, {1, 3}));
  CHECK_EACH_FAILURE(stddev(a, 0) + argmax(a, 1) + median(a, 0) + softmax(a));
  CHECK_EACH_FAILURE(a[a > 0](range(0, 70)) + a[{rows, all}]);
  CHECK_EACH_FAILURE(concat({pad(a, {{0, 0}, {1, 2}}), tile(a, {1, 2}), cumsum(a, 0)}, 1));
  CHECK_EACH_FAILURE(argsort(a, 0) + sort(a) + unique(a).size());
  CHECK_EACH_FAILURE(Random(2).permutation(a) + Random(2).binomial({70}, 100, 0.3));
  CHECK_EACH_FAILURE(fuse([](auto x, auto y) { return sum(x * y + tanh(x), 0); })(a, 3));
  CHECK_EACH_FAILURE(from_npy(to_npy(a.transpose())));
  CHECK_EACH_FAILURE(save_npz(file("a.npz"), {{"a", a}}), load_npz(file("a.npz"), "a"));
  CHECK_EACH_FAILURE(save_csv(file("a.csv"), a(range(0, 5))), load_csv(file("a.csv")));
  CHECK_EACH_FAILURE(matmul(sparse::Csr(tril(a)), sparse::Csr(a).transpose()).to_dense());
  if (backend_names().empty()) return;
  CHECK_EACH_FAILURE(einsum("ij,jk,kl->il", {a, a, a(all, range(none, none, 2))}));
  CHECK_EACH_FAILURE(linalg::solve(a, a.transpose()) + linalg::qr(a).q + linalg::pinv(a));
  CHECK_EACH_FAILURE(linalg::eigvals(a) + linalg::eigh(a).values + linalg::lstsq(a, a(0)).x);
}

TEST_CASE("a failed allocation in a worker thread reaches the caller") {
  const ScopedThreads threads(2);
  const NDArray a = Random(1).normal({600, 600});
  const auto operation = [&] { return sort(a, 0) + a.astype(DType::float32).transpose(); };
  const NDArray expected = operation();
  NDArray result;
  std::int64_t allowed = 0;
  while (empty_cache(), !succeeds_with(allowed, operation, result)) ++allowed;
  CHECK(allowed > 0);
  CHECK(array_equal(result, expected));
}

}  // namespace
}  // namespace ndx::test
