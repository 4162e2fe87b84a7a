// Where arrays live, and what makes them cross.
#include <atomic>
#include <sstream>
#include <thread>

#include "device/devices.hpp"
#include "support/files.hpp"

namespace ndx::test {
namespace {

TEST_CASE("to gives a copy unless the array is there already") {
  const BackendScope host(on_host);
  for (const char* name : both_devices) {
    const NDArray x = array({{1, 2, 3}, {4, 5, 6}}).transpose();
    const NDArray there = x.to(load_backend(name));
    CHECK(x.device() == "cpu");
    CHECK(there.device() == name);
    CHECK(there(1).device() == name);
    CHECK(!shares_memory(x, there));
    CHECK(shares_memory(there, there.to(load_backend(name))));
    CHECK(shares_memory(x, x.to_host()));
    CHECK(there.to(backend()).device() == "cpu");
    there(0, 0) = 9;
    CHECK(holds(there.to_host(), {3, 2}, {9, 4, 2, 5, 3, 6}));
    CHECK(holds(x, {3, 2}, {1, 4, 2, 5, 3, 6}));
    CHECK_ERROR(ValueError, there.to_host()(0) = 1, "lost");
    CHECK(zeros({0, 3}).to(load_backend(name)).device() == name);
  }
}

TEST_CASE("arrays made while a device is current live there") {
  for (const char* name : both_devices) {
    const BackendScope scope(name);
    for (const NDArray& made :
         {empty({2}), zeros({2}), scalar(1), eye(2), arange(3), linspace(0, 1, 3), array({1, 2}),
          Random(1).normal({2}), sample_matrix() + 1, from_npy(to_npy(eye(2))),
          parse_csv("1,2\n3,4\n").values, sparse::Csr(eye(2)).to_dense()}) {
      CHECK(made.device() == name);
    }
    CHECK(load_backend(on_host).factory().zeros({2}).device() == "cpu");
    CHECK(sparse::Csr(eye(2)).values().device() == "cpu");
  }
  const BackendScope host(on_host);
  CHECK(zeros({2}).device() == "cpu");
  CHECK(load_backend("test_device").factory().zeros({2}).device() == "test_device");
}

TEST_CASE("every kind of operation runs where its operand is, whichever backend is current") {
  const NDArray a = sample_matrix();
  for (const Sample& sample : samples()) {
    INFO(std::string(sample.name));
    const BackendScope host(on_host);
    const NDArray expected = sample.call(a);
    REQUIRE(expected.device() == "cpu");
    for (const std::string name : both_devices) {
      for (const std::string current : {on_host, both_devices[0], both_devices[1]}) {
        INFO("on ", name, " while ", current, " is current");
        const NDArray there = a.to(load_backend(name));
        const BackendScope scope(current);
        NDArray result;
        CHECK_NOTHROW(result = sample.call(there));
        CHECK(result.device() == name);
        CHECK(there.device() == name);
        CHECK(result.dtype() == expected.dtype());
        const BackendScope comparing(on_host);
        CHECK((result.shape() == expected.shape() &&
               allclose(result.to_host(), expected, 1e-12, 1e-13)));
      }
    }
  }
}

TEST_CASE("host operands and outputs are copied for the call") {
  const BackendScope host(on_host);
  for (const char* name : both_devices) {
    const NDArray there = array({10, 20, 30}).to(load_backend(name));
    const NDArray here = array({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    CHECK((here(all, 1) + there).device() == name);
    CHECK((here(0).copy() + there).device() == name);
    CHECK(holds(here(range(none, none, -1), 1) + there, {3}, {18, 25, 32}));
    add(there, 1, here(all, 2));
    here[array({0})] = there;
    CHECK(here.device() == "cpu");
    CHECK(holds(here, {3, 3}, {10, 20, 30, 4, 5, 21, 7, 8, 31}));
  }
}

TEST_CASE("operands on two devices are an error, which to() mends") {
  const NDArray a = array({1, 2}).to(load_backend("test_device"));
  const NDArray b = a.to(load_backend("bare_device"));
  CHECK(b.device() == "bare_device");
  CHECK_ERROR(ValueError, a + b, "add", "two devices", "test_device", "bare_device", "to()");
  CHECK_ERROR(ValueError, b.assign(a + 1), "two devices");
  CHECK(holds(b, {2}, {1, 2}));
  CHECK(holds(a + b.to(load_backend("test_device")), {2}, {2, 4}));
}

TEST_CASE("reading and saving copy, and leave the array where it is") {
  const TemporaryFolder folder;
  for (const char* name : both_devices) {
    const NDArray a = array({{1., 2.}, {3., 4.}}).to(load_backend(name));
    CHECK(a(1, 0).item<int>() == 3);
    CHECK(a.transpose().to_vector<float>() == std::vector<float>{1, 3, 2, 4});
    CHECK(to_string(a) == "[[1. 2.]\n [3. 4.]]");
    save_npy(folder.path() / "a.npy", a);
    save_npz(folder.path() / "a.npz", {{"a", a(all, 0)}});
    save_csv(folder.path() / "a.csv", a);
    sparse::save_mtx(folder.path() / "a.mtx", a);
    CHECK(holds(load_npy(folder.path() / "a.npy"), {2, 2}, {1, 2, 3, 4}));
    CHECK(holds(load_npz(folder.path() / "a.npz").at("a"), {2}, {1, 3}));
    CHECK(holds(load_csv(folder.path() / "a.csv"), {2, 2}, {1, 2, 3, 4}));
    CHECK(holds(sparse::load_mtx_dense(folder.path() / "a.mtx"), {2, 2}, {1, 2, 3, 4}));
    CHECK((sparse::Csr(a) * a).nnz() == 4);
    CHECK(a.device() == name);
  }
}

TEST_CASE("a pointer moves the buffer to the host for good, with its views") {
  for (const char* name : both_devices) {
    const BackendScope scope(name);
    const Controls device(backend());
    const Index before = device.counts().live_allocations;
    NDArray a = arange(6.0).reshape({2, 3}) + 1;
    const NDArray row = a(1);
    double& element = a.at<double>(1, 0);
    CHECK(element == 4);
    CHECK(row.device() == "cpu");
    CHECK(device.counts().live_allocations == before);
    a += ones({3});
    CHECK(element == 5);
    element = 9;
    CHECK(holds(row, {3}, {9, 6, 7}));
  }
}

TEST_CASE("a device that offers the primitives works late, and nothing crosses") {
  const Controls device(backend());
  const NDArray a = ones({3, 3});
  const auto before = device.counts();
  device.pause();
  const NDArray total = sum(cumsum(a * 2 + a, 0));
  CHECK(device.counts().unfinished > 0);
  CHECK(device.counts().uploads == before.uploads);
  CHECK(device.counts().downloads == before.downloads);
  std::thread resumer([&] {
    while (device.counts().waiting == 0) std::this_thread::yield();
    device.resume();
  });
  SUBCASE("item waits") { CHECK(total.item<double>() == 54); }
  SUBCASE("synchronize waits") {
    synchronize();
    CHECK(device.counts().unfinished == 0);
  }
  resumer.join();
}

TEST_CASE("what a device declines makes a round trip") {
  const Controls device(backend());
  const NDArray a = arange(12).reshape({3, 4});
  device.decline_all();
  const auto before = device.counts();
  a(all, 1) *= 10;
  CHECK(device.counts().primitives == before.primitives);
  CHECK(device.counts().declined > before.declined);
  CHECK(a.device() == "test_device");
  CHECK(holds(a, {3, 4}, {0, 10, 2, 3, 4, 50, 6, 7, 8, 90, 10, 11}));
}

TEST_CASE("views with wide gaps or repeats cross whole") {
  for (const char* name : both_devices) {
    const BackendScope scope(name);
    const NDArray a = arange(60000).reshape({3, 20000});
    const NDArray column = broadcast_to(a(range(none, none, -1), 5), {2, 3});
    CHECK(holds(column, {2, 3}, {40005, 20005, 5, 40005, 20005, 5}));
    a(all, 5) = array({1, 2, 3}).to_host();
    CHECK(holds(a(all, range(4, 7)), {3, 3}, {4, 1, 6, 20004, 2, 20006, 40004, 3, 40006}));
  }
}

TEST_CASE("views that lie among each other make their round trip together") {
  const BackendScope scope("bare_device");
  const Controls device(backend());
  const NDArray a = arange(600).reshape({3, 200});
  const std::vector<NDArray> columns = unstack(a(all, range(1, none)), 1);
  const Index before = device.counts().downloads;
  const NDArray joined = stack(columns, 1);
  CHECK(device.counts().downloads == before + 1);
  CHECK(plain_values(joined) == plain_values(a(all, range(1, none))));
}

TEST_CASE("threads that write their own columns lose nothing, even while the buffer moves") {
  constexpr int threads = 4;
  constexpr int steps = 50;
  for (const char* name : both_devices) {
    const NDArray a = zeros({8, threads + 1}).to(load_backend(name));
    std::atomic<int> done = 0;
    std::vector<std::thread> team;
    team.reserve(threads);
    for (int k = 0; k < threads; ++k) {
      team.emplace_back([&, k] {
        for (int step = 0; step < steps; ++step, ++done) a(all, k) += 1;
      });
    }
    while (done < threads * steps / 2) std::this_thread::yield();
    CHECK(a.at<double>(0, threads) == 0);
    for (std::thread& member : team) member.join();
    CHECK(a(all, range(0, threads)).to_vector<int>() ==
          std::vector<int>(std::size_t{8} * threads, steps));
  }
}

}  // namespace
}  // namespace ndx::test
