// A block of the memory in which a backend's primitives work: its device's, or else the host's.
#pragma once

#include <vector>

#include "ndx/abi/device.hpp"
#include "tool/conformance/case.hpp"

namespace ndx::conformance {

using Bytes = std::vector<unsigned char>;

/// Of every block that a backend gives, in bytes.
inline constexpr Int alignment = 64;

/// Whatever the device reports fails the case. Every size is above 0.
class Memory {
public:
  Memory(const runtime::Driver&, Int size);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  unsigned char* address() const { return address_; }
  void upload(Int offset, const unsigned char* from, Int size) const;
  void download(Int offset, unsigned char* to, Int size) const;

private:
  const abi::Device* device_;
  Int size_;
  unsigned char* address_ = nullptr;
};

}  // namespace ndx::conformance
