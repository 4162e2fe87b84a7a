// Whatever a function does, it does the same inside fuse.
#include <barrier>
#include <future>
#include <memory>
#include <thread>

#include "fixtures/sandbox.hpp"
#include "fuse/bits.hpp"
#include "support/errors.hpp"
#include "support/host_scope.hpp"
#include "support/scoped_threads.hpp"

namespace ndx::test {
namespace {

bool is_all(const NDArray& x, double value) { return all_of(x == value).item<bool>(); }

TEST_CASE("captures, branches and draws are those of each call") {
  double rate = 1;
  NDArray offset = zeros({many});
  Random random(1), twin(1);
  const auto f = fuse([&](const NDArray& x) {
    return (sum(x) > 0 ? x * rate : x - rate) + offset + random.integers({many}, 0, 9);
  });
  CHECK(array_equal(f(ones({many})), 1 + twin.integers({many}, 0, 9)));
  rate = 3;
  offset = ones({many});
  CHECK(array_equal(f(ones({many})), 4 + twin.integers({many}, 0, 9)));
  CHECK(array_equal(f(-ones({many})), twin.integers({many}, 0, 9) - 3));
}

TEST_CASE("any kind of parameter and result passes through") {
  const NDArray x = ones({many});
  CHECK(fuse([](const NDArray& v, const std::string& word) {
          return sum(v * word.size()).item<int>();
        })(x, "ab") == 2 * many);
  const auto [a, b] = fuse([](const NDArray& v) { return std::pair(v + 1, v * 5); })(x);
  CHECK((is_all(a, 2) && is_all(b, 5)));
  CHECK(is_all(*fuse([&] { return std::make_unique<NDArray>(x * 3); })(), 3));
  NDArray state = x.copy();
  CHECK(&fuse([](NDArray& v) -> NDArray& { return v = v + 1; })(state) == &state);
  const auto counter = fuse([count = 0](const NDArray& v) mutable { v(all) += ++count; });
  counter(state);
  counter(state);
  CHECK(is_all(state, 5));
  CHECK(is_all(fuse(fuse([](const NDArray& v) { return v[v > 0] * 2; }))(x), 2));
}

TEST_CASE("what came before an exception has happened") {
  const NDArray x = ones({many});
  NDArray kept;
  const auto f = fuse([&] {
    x(all) += 1;
    kept = x * 2;
    return x + ones({3});
  });
  CHECK_ERROR(ShapeError, f(), "add", "(3,)");
  CHECK((is_all(x, 2) && is_all(kept, 4)));
  CHECK_ERROR(ValueError, fuse([&] { x.astype(DType::float32) /= 2; })(), "lost");
}

TEST_CASE("addresses see and change just what they would outside") {
  const HostScope on_host;
  std::vector<double> memory(many, 1);
  const NDArray wrapped = wrap(memory.data(), {many});
  const NDArray pointed = ones({many}), referred = ones({many}), watched = ones({many}),
                fresh = ones({many});
  auto* pointer = pointed.data<double>();
  auto& element = referred.at<double>(5);
  const auto* reader = watched.data<const double>();
  const auto results = fuse([&] {
    std::vector<NDArray> doubled{wrapped * 2, pointed * 2, referred * 2, fresh * 2};
    memory[5] = pointer[5] = element = 7;
    fresh.at<double>(5) = 7;
    watched(all) += 1;
    wrapped(all) += 1;
    CHECK(reader[9] == 2);
    CHECK(memory[9] == 2);
    CHECK((doubled[0] + 1).at<const double>(5) == 3);
    return doubled;
  })();
  for (const NDArray& result : results) CHECK(is_all(result, 2));
}

TEST_CASE("whatever reads or writes elements by itself waits for deferred work") {
  const TemporaryFolder folder;
  const NDArray a = Random(1).normal({150, 150}), v = a.ravel();
  const auto file = [&](const char* name) { return folder.path() / name; };
  const Blas blas = backend().blas();
  const std::function<NDArray()> uses[] = {
      [&] { return scalar(blas.asum(v * 2)); },
      [&] { return vectorize([](double x, double y) { return x - y; })(a * 2, a + 1); },
      [&] {
        return from_npy(to_npy((a * 2).transpose())) + from_npy(to_npy((a * 2)(all, range(1, 2))));
      },
      [&] { return save_csv(file("a.csv"), a * 2), load_csv(file("a.csv")); },
      [&] {
        return sparse::save_mtx(file("a.mtx"), a * 2), sparse::load_mtx(file("a.mtx")).to_dense();
      },
      [&] {
        return save_npz(file("a.npz"), {{"a", a * 2}}), load_npz(file("a.npz"), "a");
      },
      [&] { return from_dlpack(to_dlpack(a * 2)) + 1; },
      [&] { return array((a * 2).to_vector<float>()) + to_string(a * 2).size(); },
      [&] {
        return matmul(sparse::Csr(relu(a)) * 2.0, a + 1) +
               (sparse::Coo(a * 2) + sparse::Coo(a).transpose()).to_dense();
      },
      [&] { return sum(sparse::Csr(a * 2).transpose()(range(3, 90)), 0); },
      [&] {
        const NDArray y = v + 1, before = y * 2;
        blas.axpy(2, v * 3, y);
        return y + before;
      },
      [&] {
        const NDArray y = a + 1, before = y * 2;
        vectorize([](double x) { return -x; })(y.transpose(), y);
        blas.gemm(1, y, a * 2, 0, y);
        return y + before;
      },
      [&] {
        const NDArray factors = a * 2, before = factors + 1;
        const NDArray pivots = backend().lapack().getrf(factors);
        return factors + before + pivots;
      }};
  for (const auto& use : uses) CHECK_MESSAGE(same_bits(fuse(use)(), use()), "use ", &use - uses);
}

TEST_CASE("threads may call at once, and meet each other's deferred work") {
  const NDArray shared = ones({many}), result = zeros({many});
  std::barrier meeting(3);
  const auto work = fuse([&](int number) {
    NDArray before = shared * number;
    meeting.arrive_and_wait();
    if (number == 1) shared(all) += 9;
    meeting.arrive_and_wait();
    if (number == 2) result.assign(shared + 1);
    meeting.arrive_and_wait();
    return std::pair(std::move(before), result * 1);
  });
  auto first = std::async(std::launch::async, work, 1),
       second = std::async(std::launch::async, work, 2);
  const auto third = work(3);
  CHECK((is_all(third.first, 3) && is_all(third.second, 11)));
  CHECK(is_all(first.get().first, 1));
  CHECK(is_all(second.get().first, 2));

  const NDArray handed = fuse([&] {
    NDArray pending = shared * 2, later = shared + 1;
    std::thread([&] {
      pending += 1;
      shared.assign(0);
    }).join();
    return pending + later;
  })();
  CHECK(is_all(handed, 32));
}

TEST_CASE("threads that write their own parts of one array see each other's") {
  const ScopedThreads one(1);
  const NDArray rows = zeros({2, many / 2});
  std::barrier meeting(2);
  const auto count_stale = fuse([&](int own) {
    int stale = 0;
    for (int step = 1; step <= 1000; ++step) {
      rows(own) += 1;
      meeting.arrive_and_wait();
      stale += rows(1 - own, 0).item<int>() != step;
      meeting.arrive_and_wait();
    }
    return stale;
  });
  auto other = std::async(std::launch::async, count_stale, 1);
  CHECK(count_stale(0) == 0);
  CHECK(other.get() == 0);
}

TEST_CASE("a long sum of values that must be stored does not store them all first") {
  const HostScope on_host;
  const NDArray x = ones({600, 600});
  empty_cache();
  const std::int64_t before = memory_stats().held_bytes;
  const Workspace keeps_the_peak;
  const NDArray total = fuse([&] {
    NDArray so_far = x;
    for (int i = 0; i < 40; ++i) so_far = so_far + (x * i).transpose();
    return so_far;
  })();
  CHECK(memory_stats().held_bytes - before < 7 * (8 * x.size()));
  CHECK(is_all(total, 781));
}

TEST_CASE("a long loop holds a few arrays at a time") {
  const HostScope on_host;
  const ScopedThreads two(2);
  constexpr Index side = 700, bytes = 8 * side * side;
  const NDArray u = zeros({side, side});
  Random random(1);
  empty_cache();
  const std::int64_t before = memory_stats().held_bytes;
  std::int64_t most = 0;
  fuse([&] {
    const Range mid = range(1, -1);
    NDArray total = zeros_like(u);
    for (int step = 0; step < 150; ++step) {
      u(mid, mid) = (u(range(2, none), mid) + u(mid, range(0, -2))) / 2 + 1;
      total = total + (step < 50 ? random.uniform(u.shape()) : u);
      most = std::max(most, memory_stats().held_bytes - before);
    }
  })();
  CHECK(most < 12 * bytes);
  CHECK(u(-2, 1).item<double>() == 1);
}

TEST_CASE("values between row-wise steps are never stored whole") {
  const HostScope on_host;
  const ScopedThreads two(2);
  const NDArray x = Random(1).normal({2000, 1000}), out = empty_like(x);
  const auto by_hand = fuse([](const NDArray& scores) {
    const NDArray odds = exp(scores - max(scores, 1, {.keepdims = true}));
    return odds / sum(odds, 1, {.keepdims = true});
  });
  empty_cache();
  const std::int64_t before = memory_stats().held_bytes;
  by_hand(x, out);
  CHECK(memory_stats().held_bytes - before < 1'000'000);
  CHECK(allclose(out, softmax(x), 1e-13, 0));
}

TEST_CASE_FIXTURE(Sandbox, "the profile shows what was fused, and what forced it") {
  environment["NDX_PLUGINS"] = "profile";
  environment["NDX_BACKEND"] = "";
  const std::string report = host({"fused"});
  CHECK_HOLDS(report, "fused work, forced by");
  const auto row_of = [&](const std::string& cause) {
    const std::size_t start = report.find('\n' + cause + "  ");
    return start == std::string::npos ? report
                                      : report.substr(start, report.find('\n', start + 1) - start);
  };
  CHECK(row_of("cumsum").ends_with(" multiply add"));
  CHECK(row_of("the end").ends_with(" max | subtract exp"));
}

}  // namespace
}  // namespace ndx::test
