#include "runtime/device.hpp"

#include "base/message.hpp"
#include "runtime/library.hpp"
#include "runtime/names.hpp"
#include "runtime/plugins.hpp"

namespace ndx::runtime {
namespace {

template <class Function, class... Arguments>
void call_device(const char* name, const Driver& driver, Function function,
                 Arguments... arguments) {
  driver.require_own_process();
  abi::Outcome outcome;
  const abi::Status status = function(arguments..., &outcome);
  if (status == abi::Status::done) return;
  if (status == abi::Status::out_of_memory) driver.report_lack_of_memory(name, outcome);
  fail<BackendError>(name, "device ", in_quotes(driver.name()),
                     " failed: ", reason(status, outcome),
                     "; check it with `ndx conform`, or choose another backend");
}

void transfer(const Driver& driver, bool is_upload, void* to, const void* from, abi::Int bytes,
              Cause cause) {
  if (bytes == 0) return;
  const Stopwatch watch;
  const abi::Device& device = *driver.device();
  call_device(is_upload ? "upload" : "download", driver,
              is_upload ? device.upload : device.download, device.context, to, from, bytes);
  constexpr const char* causes[] = {"copy", "operand", "round trip", "pointer"};
  tell_plugins(abi::TransferRecord{sizeof(abi::TransferRecord), driver.name().c_str(),
                                   causes[static_cast<int>(cause)], is_upload, bytes,
                                   watch.seconds()});
}

}  // namespace

void* allocate_on(const Driver& driver, abi::Int bytes) {
  void* memory = nullptr;
  const abi::Device& device = *driver.device();
  if (bytes > 0) call_device("allocate", driver, device.allocate, device.context, bytes, &memory);
  return memory;
}

void release_on(const Driver& driver, void* memory, abi::Int bytes) noexcept {
  if (bytes == 0 || driver.is_left_behind()) return;
  driver.device()->release(driver.device()->context, memory, bytes);
}

void upload(const Driver& driver, void* to, const void* from, abi::Int bytes, Cause cause) {
  transfer(driver, true, to, from, bytes, cause);
}

void download(const Driver& driver, void* to, const void* from, abi::Int bytes, Cause cause) {
  transfer(driver, false, to, from, bytes, cause);
}

void synchronize(const Driver& driver) {
  call_device("synchronize", driver, driver.device()->synchronize, driver.device()->context);
}

void hand_over(const Driver& driver, void* stream) {
  const abi::Exchange& exchange = *driver.exchange();
  call_device("to_dlpack", driver, exchange.hand_over, exchange.context, stream);
}

void take_over(const Driver& driver, void* stream) {
  const abi::Exchange& exchange = *driver.exchange();
  call_device("from_dlpack", driver, exchange.take_over, exchange.context, stream);
}

void end_sharing(const Driver& driver, void* stream, bool was_lent) noexcept {
  if (driver.is_left_behind()) return;
  const abi::Exchange& exchange = *driver.exchange();
  abi::Outcome ignored;
  if (stream != nullptr) {
    exchange.drain(exchange.context, &ignored);
  } else {
    (was_lent ? exchange.take_over : exchange.hand_over)(exchange.context, nullptr, &ignored);
  }
}

}  // namespace ndx::runtime
