/// \file
/// The `device` member of a backend's class: memory that the host cannot touch. It needs all five
/// functions, whose contract is that of abi::Device.
///
///     struct MyDevice {
///       void* allocate(ndx::abi::Int bytes);  // null or std::bad_alloc if there are too few
///       void release(void* memory, ndx::abi::Int bytes);  // must not throw
///       void upload(void* to, const void* from, ndx::abi::Int bytes);
///       void download(void* to, const void* from, ndx::abi::Int bytes);
///       void synchronize();
///     };
///
/// To share arrays through DLPack it also needs these, as in abi::Exchange:
///
///       std::int32_t dlpack_type();
///       std::int32_t dlpack_id();
///       void hand_over(void* stream);
///       void take_over(void* stream);
///       void drain();
#pragma once

#include "ndx/abi/device.hpp"
#include "ndx/sdk/module.hpp"

namespace ndx::sdk::detail {

/// It goes by the transfers, as a class may have other uses for a member of this name.
template <class Backend>
concept HasDevice = requires(Backend& backend, void* to, const void* from, abi::Int bytes) {
  backend.device.upload(to, from, bytes);
  backend.device.download(to, from, bytes);
};

template <class Device>
abi::Device erase_device(Device& device) {
  using abi::Int, abi::Outcome;
  abi::Device erased{};
  erased.size = sizeof erased;
  erased.context = &device;
  erased.allocate = [](void* self, Int bytes, void** memory, Outcome* outcome) noexcept {
    return status_of(outcome, [&] {
      *memory = static_cast<Device*>(self)->allocate(bytes);
      if (*memory == nullptr) throw std::bad_alloc();
    });
  };
  erased.release = [](void* self, void* memory, Int bytes) noexcept {
    static_cast<Device*>(self)->release(memory, bytes);
  };
  erased.upload = [](void* self, void* to, const void* from, Int bytes, Outcome* outcome) noexcept {
    return status_of(outcome, [&] { static_cast<Device*>(self)->upload(to, from, bytes); });
  };
  erased.download = [](void* self, void* to, const void* from, Int bytes,
                       Outcome* outcome) noexcept {
    return status_of(outcome, [&] { static_cast<Device*>(self)->download(to, from, bytes); });
  };
  erased.synchronize = [](void* self, Outcome* outcome) noexcept {
    return status_of(outcome, [&] { static_cast<Device*>(self)->synchronize(); });
  };
  return erased;
}

template <class Backend>
concept HasExchange = HasDevice<Backend> && requires(Backend& backend) {
  backend.device.dlpack_type();
};

template <class Device>
abi::Exchange erase_exchange(Device& device) {
  using abi::Outcome;
  return {sizeof(abi::Exchange),
          &device,
          device.dlpack_type(),
          device.dlpack_id(),
          [](void* self, void* stream, Outcome* outcome) noexcept {
            return status_of(outcome, [&] { static_cast<Device*>(self)->hand_over(stream); });
          },
          [](void* self, void* stream, Outcome* outcome) noexcept {
            return status_of(outcome, [&] { static_cast<Device*>(self)->take_over(stream); });
          },
          [](void* self, Outcome* outcome) noexcept {
            return status_of(outcome, [&] { static_cast<Device*>(self)->drain(); });
          }};
}

}  // namespace ndx::sdk::detail
