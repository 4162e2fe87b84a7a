// The test device: a stray touch of its memory faults, and a missing wait reads stale bytes.
#include <cstdlib>
#include <cstring>
#include <utility>

#include "controls.hpp"
#include "kept_task.hpp"
#include "memory.hpp"
#include "ndx/sdk/backend.hpp"
#include "ndx/sdk/task.hpp"
#include "worker.hpp"

namespace ndx::test_device {
namespace {

using abi::Int;

/// Does nothing for `done`.
void fail_as(abi::Status status) {
  if (status == abi::Status::out_of_memory) throw std::bad_alloc();
  if (status != abi::Status::done) throw std::runtime_error(ordered_failure);
}

class Device {
public:
  void* allocate(Int bytes) {
    begin(Service::allocation);
    void* address = memory_.allocate(bytes);
    const std::scoped_lock lock(mutex_);
    ++counts_.allocations;
    ++counts_.live_allocations;
    counts_.live_bytes += bytes;
    return address;
  }

  void release(void* address, Int bytes) {
    if (worker.is_forked()) return;
    try {
      worker.post([this, block = memory_.retire(address, bytes)] { memory_.recycle(block); },
                  bytes);
    } catch (const std::out_of_range& error) {
      return worker.post([error] { throw error; });
    }
    const std::scoped_lock lock(mutex_);
    --counts_.live_allocations;
    counts_.live_bytes -= bytes;
  }

  void upload(void* to, const void* from, Int bytes) {
    begin(Service::upload);
    std::byte* target = memory_.translate(to, bytes);
    std::string copy(static_cast<const char*>(from), bytes);
    tally(&Counts::uploads);
    worker.post([target, copy = std::move(copy)] { std::memcpy(target, copy.data(), copy.size()); },
                bytes);
  }

  void download(void* to, const void* from, Int bytes) {
    begin(Service::download);
    const std::byte* source = memory_.translate(from, bytes);
    tally(&Counts::downloads);
    worker.run([&] { std::memcpy(to, source, bytes); });
  }

  void synchronize() {
    worker.check_caller();
    worker.run([] {});
  }

  void run(const abi::Task& task) {
    begin(Service::primitive);
    try {
      if (declines(task.primitive)) throw sdk::Declined("the test ordered it");
      start(task);
    } catch (const sdk::Declined&) {
      tally(&Counts::declined);
      throw;
    }
    tally(&Counts::primitives);
  }

  Counts counts() {
    const std::scoped_lock lock(mutex_);
    Counts counts = counts_;
    worker.count(counts);
    return counts;
  }

  void order_failure(Service call, Int nth, abi::Status status) {
    const std::scoped_lock lock(mutex_);
    orders_[call] = {nth, status};
  }

  void decline(std::uint64_t primitives) {
    const std::scoped_lock lock(mutex_);
    declined_ = primitives;
  }

  Worker worker;

private:
  struct Order {
    Int calls_left = 0;
    abi::Status status = abi::Status::done;
  };

  void start(const abi::Task& task) {
    const KeptTask kept = keep_task(task, memory_);
    const auto job = [kept, fate = fate_of(Service::late_primitive)] {
      fail_as(fate);
      sdk::run_on_host(kept.task);
    };
    if (!kept.may_be_late) return worker.run(job);
    worker.post([this, job] {
      // Its inputs may be unwritten, and among them indices that count as checked.
      if (worker.has_failed()) return;
      try {
        job();
      } catch (const sdk::Declined& error) {
        throw std::logic_error(std::string("a task met bad values too late to decline: ") +
                               error.what());
      }
    });
  }

  void begin(Service call) {
    worker.check_caller();
    fail_as(fate_of(call));
  }

  abi::Status fate_of(Service call) {
    const std::scoped_lock lock(mutex_);
    Order& order = orders_[call];
    return order.calls_left > 0 && --order.calls_left == 0 ? order.status : abi::Status::done;
  }

  bool declines(abi::Primitive primitive) {
    const std::scoped_lock lock(mutex_);
    return (declined_ >> static_cast<int>(primitive) & 1) != 0;
  }

  void tally(Int Counts::*count) {
    const std::scoped_lock lock(mutex_);
    ++(counts_.*count);
  }

  Memory memory_;
  std::mutex mutex_;
  Counts counts_;
  std::map<Service, Order> orders_;
  std::uint64_t declined_ = 0;
};

/// By name. Static destructors may still use them, so they never end.
struct Devices {
  std::mutex mutex;
  std::map<std::string, Device> by_name;
};

Devices& devices() {
  static auto* const all = new Devices;
  return *all;
}

/// Work must not go on while the libraries that do it are shut down.
void finish_work() {
  const std::scoped_lock lock(devices().mutex);
  for (auto& [name, device] : devices().by_name) {
    if (!device.worker.is_forked()) device.worker.stop_being_late();
  }
}

Device& device_named(const std::string& name) {
  const std::scoped_lock lock(devices().mutex);
  const auto [entry, is_new] = devices().by_name.try_emplace(name);
  if (is_new) std::atexit(finish_work);
  return entry->second;
}

struct Primitives {
  void run(const abi::Task& task) const { device.run(task); }
  bool offers(abi::Primitive) const { return offers_all; }

  Device& device;
  bool offers_all;
};

bool wants_primitives(sdk::Options& options) {
  const std::string choice = options.text("primitives").value_or("all");
  if (choice == "all" || choice == "none") return choice == "all";
  throw std::invalid_argument(R"("primitives" is ")" + choice + R"("; use all or none)");
}

struct TestDevice {
  explicit TestDevice(sdk::Options& options)
      : device(device_named(options.name())), primitives{device, wants_primitives(options)} {}

  void describe(abi::Description& description) const {
    description.vendor = "Test device";
    description.version = "1.0";
  }

  Device& device;
  Primitives primitives;
};

}  // namespace

void ndx_test_device_count(const char* name, Counts* counts) {
  *counts = device_named(name).counts();
}

void ndx_test_device_fail(const char* name, Service call, abi::Int nth, abi::Status status) {
  device_named(name).order_failure(call, nth, status);
}

void ndx_test_device_decline(const char* name, std::uint64_t primitives) {
  device_named(name).decline(primitives);
}

void ndx_test_device_pause(const char* name, bool is_paused) {
  device_named(name).worker.pause(is_paused);
}

}  // namespace ndx::test_device

NDX_EXPORT_BACKEND(ndx::test_device::TestDevice)
