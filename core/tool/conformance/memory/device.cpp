// The cases of a device's memory: blocks, transfers at any offset, and the order of its work.
#include <algorithm>
#include <future>

#include "base/message.hpp"
#include "device/offer.hpp"
#include "ndx/abi/primitives/elements.hpp"
#include "runtime/driver.hpp"
#include "tool/conformance/memory/cases.hpp"

namespace ndx::conformance {
namespace {

/// Around what the host gives to a transfer, in bytes.
constexpr Int margin = 67;

/// A block on the device, and a copy of what it should hold.
class Mirrored {
public:
  Mirrored(Case& c, Int size) : memory(c.driver, size), expected(size), case_(c) { write(0, size); }

  Int size() const { return std::ssize(expected); }

  void write(Int offset, Int count) {
    Bytes source = random_bytes(case_, count + 2 * margin);
    std::copy_n(source.begin() + margin, count, expected.begin() + offset);
    memory.upload(offset, source.data() + margin, count);
    // The host's memory is free again, so an upload that has yet to read it gets this.
    std::ranges::fill(source, 0);
    spent_.push_back(std::move(source));
  }
  void write_part() {
    const Int offset = case_.integer(0, size() - 1);
    write(offset, case_.integer(1, size() - offset));
  }

  void verify(std::string_view after, Int offset, Int count) const {
    Bytes wanted = random_bytes(case_, count + 2 * margin);
    Bytes found = wanted;
    std::copy_n(expected.begin() + offset, count, wanted.begin() + margin);
    memory.download(offset, found.data() + margin, count);
    if (found == wanted) return;
    const Int at = std::ranges::mismatch(found, wanted).in1 - found.begin() - margin;
    if (at < 0 || at >= count) {
      throw Failure{text("a download of ", count, " bytes wrote to byte ", at, " of its target")};
    }
    throw Failure{text("after ", after, ", a download of ", count, " bytes from offset ", offset,
                       " has byte ", at, " wrong")};
  }
  void verify(std::string_view after) const { verify(after, 0, size()); }

  Memory memory;
  Bytes expected;

private:
  Case& case_;
  std::vector<Bytes> spent_;
};

void on_another_thread(FunctionRef<void()> work) { std::async(std::launch::async, work).get(); }

/// Starts a copy on the device, if it takes one.
void start_copy(const runtime::Driver& driver, const Mirrored& from, Mirrored& to) {
  if (!driver.offers(abi::Primitive::copy)) return;
  const Int size = std::min(from.size(), to.size());
  const Int step = 1;
  const abi::Array input{from.memory.address(), &size, &step, 1, DType::uint8};
  const abi::Array output{to.memory.address(), &size, &step, 1, DType::uint8};
  const abi::CopyElements attributes{};
  abi::Outcome outcome;
  const abi::Status status = driver.run({sizeof(abi::Task), abi::Primitive::copy, &attributes,
                                         &input, 1, &output, 1, ndx::device::run_on_host},
                                        outcome);
  if (status == abi::Status::declined) return;
  require_done("copy", status, outcome);
  std::copy_n(from.expected.begin(), size, to.expected.begin());
}

void expect_lack_of_memory(const abi::Device& device) {
  if (!may_ask_for_too_much()) return;
  void* memory = nullptr;
  abi::Outcome outcome;
  if (device.allocate(device.context, Int{1} << 62, &memory, &outcome) !=
      abi::Status::out_of_memory) {
    throw Failure{"allocate did not report a lack of memory for 2^62 bytes"};
  }
}

}  // namespace

void cases::device(Case& c) {
  const abi::Device& device = *c.driver.device();
  const Int count = c.size("count");
  const Int bytes = c.record("bytes", std::max<Int>(1, count * c.integer(1, 4)));
  c.announce();
  // The device must go on working after it.
  if (count == 0) expect_lack_of_memory(device);

  Mirrored first(c, bytes);
  Mirrored second(c, bytes + c.integer(0, 100));
  first.verify("two allocations");
  second.verify("two allocations");
  const Int offset = c.integer(0, bytes - 1);
  first.verify("an upload", offset, c.integer(1, bytes - offset));
  second.write_part();
  second.verify("an upload at an offset");

  first.write_part();
  on_another_thread([&] { first.write_part(); });
  first.write_part();
  on_another_thread([&] { first.verify("uploads from two threads"); });

  start_copy(c.driver, first, second);
  first.write_part();
  second.verify("a copy and an upload to its input");

  std::optional<Mirrored> passing(std::in_place, c, bytes);
  start_copy(c.driver, *passing, second);
  on_another_thread([&] { passing.reset(); });
  const Mirrored later(c, bytes);
  abi::Outcome outcome;
  require_done("synchronize", device.synchronize(device.context, &outcome), outcome);
  first.verify("a release and an allocation");
  second.verify("a copy, the release of its input and an allocation");
  later.verify("a release and an allocation");
}

}  // namespace ndx::conformance
