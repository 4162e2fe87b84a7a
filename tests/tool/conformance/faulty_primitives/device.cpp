#include <cstdlib>
#include <cstring>
#include <string>

#include "tool/conformance/faulty_primitives/faults.hpp"

namespace ndx::test {
namespace {

using abi::Status;

/// A process loads one backend.
std::string device_fault;

/// An upload that has been put off.
struct Pending {
  void* to = nullptr;
  const void* from = nullptr;
  Int bytes = 0;
  std::string kept;

  void finish() {
    if (bytes > 0) std::memcpy(to, from, bytes);
    bytes = 0;
  }
};
thread_local Pending pending;

Int shift() { return device_fault == "device_misaligned" ? 16 : 0; }

bool is_aligned(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 64 == 0; }

Status allocate(void*, Int bytes, void** memory, abi::Outcome*) {
  if (bytes > Int{1} << 40) {
    return device_fault == "device_fails_for_lack_of_memory" ? Status::failed
                                                             : Status::out_of_memory;
  }
  alignas(64) static char shared[1 << 17];
  *memory = device_fault == "device_shares_blocks"
                ? shared
                : static_cast<char*>(std::aligned_alloc(64, bytes / 64 * 64 + 128)) + shift();
  return Status::done;
}

void release(void*, void* memory, Int) {
  pending.finish();
  if (device_fault != "device_shares_blocks") std::free(static_cast<char*>(memory) - shift());
}

Status upload(void*, void* to, const void* from, Int bytes, abi::Outcome*) {
  pending.finish();
  if (device_fault == "device_uploads_late") {
    pending = {to, from, bytes, {}};
  } else if (device_fault == "device_queues_by_thread" && !is_aligned(to)) {
    pending.kept.assign(static_cast<const char*>(from), bytes);
    pending.to = to;
    pending.from = pending.kept.data();
    pending.bytes = bytes;
  } else {
    const bool overruns = device_fault == "device_upload_overrun" && !is_aligned(to);
    std::memcpy(to, from, bytes + overruns);
  }
  return Status::done;
}

Status download(void*, void* to, const void* from, Int bytes, abi::Outcome*) {
  pending.finish();
  if (device_fault == "device_download_overrun") bytes = (bytes + 3) / 4 * 4;
  if (device_fault == "device_ignores_offset") {
    from = static_cast<const char*>(from) - reinterpret_cast<std::uintptr_t>(from) % 4;
  }
  std::memcpy(to, from, bytes);
  return Status::done;
}

Status synchronize(void*, abi::Outcome* outcome) {
  if (device_fault != "device_is_lost") return Status::done;
  std::strcpy(outcome->message, "the device is lost");
  return Status::failed;
}

}  // namespace

abi::Device make_device(std::string_view fault) {
  device_fault = fault;
  return {sizeof(abi::Device), nullptr, allocate, release, upload, download, synchronize};
}

}  // namespace ndx::test
