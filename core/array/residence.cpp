#include "array/residence.hpp"

#include <algorithm>
#include <new>

#include "array/backing.hpp"
#include "base/message.hpp"
#include "runtime/device.hpp"
#include "runtime/names.hpp"

namespace ndx {
namespace {

using detail::Access;

constinit thread_local const runtime::Driver* device_beside = nullptr;

}  // namespace

Backing::~Backing() {
  if (is_placed && device != nullptr) runtime::release_on(*device, on_device, bytes);
  if (from_factory != nullptr) factory->release(factory->context, from_factory, bytes);
  if (block.start != nullptr) release_block(block);
}

std::unique_lock<std::mutex> Backing::lock() {
  if (generation != runtime::fork_generation() && is_placed && device != nullptr)
    device->require_own_process();
  return std::unique_lock(mutex);
}

std::byte* Backing::allocate_on_host() {
  if (factory == nullptr) {
    if (block.start == nullptr) block = acquire_block(bytes);
    return block.start;
  }
  if (from_factory == nullptr)
    from_factory = static_cast<std::byte*>(factory->allocate(factory->context, bytes));
  if (from_factory == nullptr) throw std::bad_alloc();
  return from_factory;
}

std::byte* detail::Buffer::bring_to_host() {
  const auto lock = backing->lock();
  if (start.load() != nullptr) return start.load();
  if (backing->sharers > 0) {
    fail<ValueError>(
        "host access", "the array shares the memory of device ",
        runtime::in_quotes(backing->device->name()),
        " with another library through DLPack, so it cannot move to the host; use to_host()");
  }
  std::byte* memory = backing->allocate_on_host();
  if (backing->is_placed) {
    runtime::download(*backing->device, memory, backing->on_device, backing->bytes,
                      runtime::Cause::pointer);
    runtime::release_on(*backing->device, backing->on_device, backing->bytes);
  }
  backing->device = nullptr;
  backing->is_placed = true;
  start.store(memory, std::memory_order_release);
  return memory;
}

Residence residence_of(const NDArray& array) {
  if (is_on_host(array)) return {nullptr, true};
  Backing& backing = *Access::buffer(array)->backing;
  const auto lock = backing.lock();
  return {backing.device, backing.is_placed || backing.is_bound};
}

bool has_memory(const NDArray& array) {
  if (is_on_host(array)) return true;
  Backing& backing = *Access::buffer(array)->backing;
  const auto lock = backing.lock();
  return backing.is_placed;
}

void place(const NDArray& array, const runtime::Driver* device) {
  if (is_on_host(array)) return;
  detail::Buffer& buffer = *Access::buffer(array);
  Backing& backing = *buffer.backing;
  const auto lock = backing.lock();
  if (backing.is_placed) return;
  if (backing.is_bound) device = backing.device;
  if (device != nullptr) {
    backing.on_device = runtime::allocate_on(*device, backing.bytes);
  } else {
    buffer.start.store(backing.allocate_on_host(), std::memory_order_release);
  }
  backing.device = device;
  backing.is_placed = true;
}

void bind(const NDArray& array, const runtime::Driver* device) {
  if (is_on_host(array)) return;
  Backing& backing = *Access::buffer(array)->backing;
  const auto lock = backing.lock();
  if (backing.is_placed || backing.is_bound) return;
  backing.device = device;
  backing.is_bound = true;
}

NDArray placed(NDArray array) {
  if (!is_on_host(array)) place(array, residence_of(array).device);
  return array;
}

const abi::Factory* factory_of(const NDArray& array) {
  const detail::Buffer* buffer = Access::buffer(array);
  return buffer != nullptr && buffer->backing != nullptr ? buffer->backing->factory : nullptr;
}

Beside::Beside(const NDArray& model) : outer_(device_beside) {
  if (const runtime::Driver* device = residence_of(model).device) device_beside = device;
}

Beside::~Beside() { device_beside = outer_; }

const runtime::Driver* Beside::device() { return device_beside; }

Hold::Hold(std::span<const NDArray* const> arrays) {
  std::vector<Backing*> held;
  for (const NDArray* array : arrays) {
    if (!is_on_host(*array)) held.push_back(Access::buffer(*array)->backing);
  }
  // Every thread locks in one order.
  std::sort(held.begin(), held.end(), std::less<>());
  held.erase(std::unique(held.begin(), held.end()), held.end());
  locks_.reserve(held.size());
  for (Backing* backing : held) locks_.push_back(backing->lock());
}

std::byte* Hold::address(const NDArray& array) {
  auto* memory = static_cast<std::byte*>(Access::buffer(array)->backing->on_device);
  return memory != nullptr ? memory + Access::offset(array) : nullptr;
}

}  // namespace ndx
