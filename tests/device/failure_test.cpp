// Every call of a device fails in turn, in every kind of operation.
#include "device/devices.hpp"

namespace ndx::test {
namespace {

using test_device::Service;

Index calls_made(const Controls& device, Service call) {
  const test_device::Counts counts = device.counts();
  return call == Service::allocation ? counts.allocations
         : call == Service::upload   ? counts.uploads
         : call == Service::download ? counts.downloads
                                     : counts.primitives;
}

/// Returns how many calls it made fail.
template <class Expected>
Index fail_each_call(const Sample& sample, const NDArray& a, Service call, abi::Status status) {
  const Controls device(backend());
  const auto use = [&] { (void)sample.call(a).to_host(); };
  const Index before = calls_made(device, call);
  use();
  const Index count = calls_made(device, call) - before;
  const test_device::Counts live = device.counts();
  for (Index nth = 1; nth <= count; ++nth) {
    INFO("call ", nth, " of kind ", static_cast<int>(call));
    device.fail(call, nth, status);
    CHECK_THROWS_AS(use(), Expected);
    CHECK(device.counts().live_allocations == live.live_allocations);
    CHECK(device.counts().live_bytes == live.live_bytes);
  }
  return count;
}

TEST_CASE("a failed allocation, transfer or primitive is a typed exception, and leaks nothing") {
  for (const std::string name : both_devices) {
    const BackendScope scope(name);
    const NDArray a = sample_matrix().to(backend());
    for (const Sample& sample : samples()) {
      INFO(sample.name, " on ", name);
      CHECK(fail_each_call<std::bad_alloc>(sample, a, Service::allocation,
                                           abi::Status::out_of_memory) > 0);
      CHECK(fail_each_call<BackendError>(sample, a, Service::download, abi::Status::failed) > 0);
      fail_each_call<BackendError>(sample, a, Service::upload, abi::Status::failed);
      fail_each_call<BackendError>(sample, a, Service::primitive, abi::Status::failed);
      fail_each_call<std::bad_alloc>(sample, a, Service::primitive, abi::Status::out_of_memory);
      fail_each_call<BackendError>(sample, a, Service::late_primitive, abi::Status::failed);
    }
    CHECK(a.device() == name);
    CHECK(plain_values(a) == plain_values(sample_matrix()));
  }
}

TEST_CASE("a failure names the operation, the device and its reason") {
  const Controls device(backend());
  const NDArray a = ones({3});
  device.fail(Service::primitive);
  CHECK_ERROR(BackendError, mean(a), "mean", "test_device", "reduce", test_device::ordered_failure);
  device.fail(Service::allocation);
  CHECK_ERROR(BackendError, a + a, "allocate", "test_device", test_device::ordered_failure);
  device.fail(Service::late_primitive);
  const NDArray unwritten = a + a;
  CHECK_ERROR(BackendError, synchronize(), "synchronize", test_device::ordered_failure);
}

TEST_CASE("a failed move to the host leaves the array whole on its device") {
  const Controls device(backend());
  const NDArray a = array({1., 2.});
  device.fail(Service::download);
  CHECK_ERROR(BackendError, a.data<double>(), "download");
  CHECK(a.device() == "test_device");
  CHECK(a.at<double>(1) == 2);
}

TEST_CASE("bad values give the errors of the host, and change nothing") {
  for (const char* name : both_devices) {
    const BackendScope scope(name);
    const NDArray a = array({{1., 2.}, {2., 4.}});
    CHECK_ERROR(IndexError, take(a, array({0, 2}), 0), "take", "index 2");
    CHECK_ERROR(IndexError, a[array({0, 2})] = 0, "index 2");
    CHECK_ERROR(LinAlgError, linalg::inv(a), "inv", "singular");
    CHECK_ERROR(LinAlgError, linalg::svd(a / 0), "svd");
    CHECK(holds(a, {2, 2}, {1, 2, 2, 4}));
  }
}

}  // namespace
}  // namespace ndx::test
