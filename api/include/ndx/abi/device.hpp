/// \file
/// A backend with memory of its own, which the host cannot touch. Since ABI 1.2.
///
/// Arrays made while it is current live there, and its primitives are given its own addresses. What
/// it lacks or declines makes a round trip to the host. It may work late, so long as the calls
/// below and its primitives take effect in the order in which they were made, whichever threads
/// made them. A failure that shows late is reported by a later call.
#pragma once

#include "ndx/abi/types.hpp"

namespace ndx::abi {

/// The name and version by which Backend::find_interface is asked for a Device.
/// \{
inline constexpr char device_interface[] = "ndx.device";
inline constexpr std::uint32_t device_version = 1;
/// \}

/// It lives for ever, no function is null, and they are called from many threads at once. Every
/// `bytes` is above 0.
struct Device {
  std::uint64_t size;  ///< of this struct, in bytes
  void* context;       ///< the first argument of each function
  /// Sets `memory` to an address aligned to 64, to which ndx adds offsets in bytes.
  Status (*allocate)(void* context, Int bytes, void** memory, Outcome* outcome);
  /// Takes back what allocate gave for the same `bytes`, once earlier work is done with it.
  void (*release)(void* context, void* memory, Int bytes);
  /// Copies from the host, whose memory is free again on return.
  Status (*upload)(void* context, void* to, const void* from, Int bytes, Outcome* outcome);
  /// Copies to the host, where the bytes are on return.
  Status (*download)(void* context, void* to, const void* from, Int bytes, Outcome* outcome);
  /// Returns once all earlier work is done.
  Status (*synchronize)(void* context, Outcome* outcome);
};

/// The name and version by which a Device is asked for an Exchange.
/// \{
inline constexpr char exchange_interface[] = "ndx.exchange";
inline constexpr std::uint32_t exchange_version = 1;
/// \}

/// How a device shares its memory with other libraries through DLPack. They work on streams, which
/// are the platform's own handles; null is its default one. The rules of Device hold here too.
struct Exchange {
  std::uint64_t size;        ///< of this struct, in bytes
  void* context;             ///< the first argument of each function
  std::int32_t dlpack_type;  ///< DLPack's DLDeviceType
  std::int32_t dlpack_id;    ///< the device's number among those of its type
  /// Makes later work on the stream wait for the device's earlier work.
  Status (*hand_over)(void* context, void* stream, Outcome* outcome);
  /// Makes the device's later work wait for earlier work on the stream.
  Status (*take_over)(void* context, void* stream, Outcome* outcome);
  /// Returns once earlier work on every stream is done, the device's own too.
  Status (*drain)(void* context, Outcome* outcome);
};

}  // namespace ndx::abi
