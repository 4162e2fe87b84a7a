#include <doctest/doctest.h>
#include <pthread.h>

#include "ndx/ndx.hpp"
#include "support/scoped_threads.hpp"

using namespace ndx;

namespace {

/// Operations that have working memory, on inputs that make them use it.
std::vector<NDArray> results_with_buffers(const NDArray& a) {
  const NDArray square = a(range(0, 128), range(0, 128)).transpose();
  return {sum(a, 0),
          sum(a),
          var(a.transpose(), 1),
          argmax(a, 0),
          prod(a * 1e300, 0),
          a.transpose() + a.transpose().astype(DType::float32).copy(),
          log_softmax(a, 0),
          cumsum(a, 0),
          median(a, 0),
          matmul(square, square)};
}

}  // namespace

TEST_CASE("operations run on a stack of 64 KiB") {
  const test::ScopedThreads one(1);
  struct Job {
    NDArray input = Random(1).uniform({2000, 200}, -1, 1);
    std::vector<NDArray> results;
  } job;
  const std::vector<NDArray> expected = results_with_buffers(job.input);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // Some systems allow no stack so small.
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(64 << 10, PTHREAD_STACK_MIN));
  const auto run = [](void* given) -> void* {
    auto* own = static_cast<Job*>(given);
    own->results = results_with_buffers(own->input);
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &job) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  REQUIRE(job.results.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(array_equal(job.results[i], expected[i]));
}
