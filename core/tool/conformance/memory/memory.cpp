#include "tool/conformance/memory/memory.hpp"

#include <cstring>
#include <new>

#include "base/message.hpp"
#include "runtime/driver.hpp"

namespace ndx::conformance {

Memory::Memory(const runtime::Driver& driver, Int size) : device_(driver.device()), size_(size) {
  void* memory = nullptr;
  if (device_ == nullptr) {
    memory = operator new (size, std::align_val_t{alignment});
  } else {
    abi::Outcome outcome;
    require_done("allocate", device_->allocate(device_->context, size, &memory, &outcome), outcome);
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment != 0) {
      device_->release(device_->context, memory, size);
      throw Failure{text("allocate gave memory that is not aligned to ", alignment, " bytes")};
    }
  }
  address_ = static_cast<unsigned char*>(memory);
}

Memory::~Memory() {
  if (device_ == nullptr) {
    operator delete (address_, std::align_val_t{alignment});
  } else {
    device_->release(device_->context, address_, size_);
  }
}

void Memory::upload(Int offset, const unsigned char* from, Int size) const {
  if (device_ == nullptr) {
    std::memcpy(address_ + offset, from, size);
    return;
  }
  abi::Outcome outcome;
  require_done("upload", device_->upload(device_->context, address_ + offset, from, size, &outcome),
               outcome);
}

void Memory::download(Int offset, unsigned char* to, Int size) const {
  if (device_ == nullptr) {
    std::memcpy(to, address_ + offset, size);
    return;
  }
  abi::Outcome outcome;
  require_done("download",
               device_->download(device_->context, to, address_ + offset, size, &outcome), outcome);
}

}  // namespace ndx::conformance
