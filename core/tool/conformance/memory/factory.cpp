// The cases of the factory role.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "base/message.hpp"
#include "runtime/driver.hpp"
#include "tool/conformance/memory/cases.hpp"

namespace ndx::conformance {
namespace {

constexpr Int guard_bytes = 64;

/// Memory from the backend, and a copy of what it should hold.
class Block {
public:
  Block(Case& c, Int size) : expected(random_bytes(c, size)), role_(*c.driver.factory()) {
    memory = static_cast<unsigned char*>(role_.allocate(role_.context, size));
    if (memory == nullptr) throw Failure{text("allocate refused ", size, " bytes")};
    std::memcpy(memory, expected.data(), size);
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { role_.release(role_.context, memory, std::ssize(expected)); }

  void verify(std::string_view after) const {
    if (reinterpret_cast<std::uintptr_t>(memory) % alignment != 0) {
      throw Failure{text("allocate gave memory that is not aligned to ", alignment, " bytes")};
    }
    const auto wrong = std::mismatch(expected.begin(), expected.end(), memory).first;
    if (wrong == expected.end()) return;
    throw Failure{text("after ", after, ", byte ", wrong - expected.begin(), " of a block of ",
                       expected.size(), " is wrong")};
  }

  unsigned char* memory;
  Bytes expected;

private:
  const abi::Factory& role_;
};

void expect_refusal(const abi::Factory& role) {
  if (may_ask_for_too_much() && role.allocate(role.context, Int{1} << 62) != nullptr) {
    throw Failure{"allocate claims to have found 2^62 bytes"};
  }
}

}  // namespace

Bytes random_bytes(Case& c, Int count) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) byte = static_cast<unsigned char>(c.integer(0, 255));
  return bytes;
}

bool may_ask_for_too_much() {
  return dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") == nullptr;
}

void cases::factory(Case& c) {
  const abi::Factory& role = *c.driver.factory();
  const Int width = c.choose("element_bytes", {1, 2, 4, 8, 16});
  const Int count = c.size("count");
  const Int bytes = count * width;
  const Int offset = c.record("offset", guard_bytes + width * c.integer(0, 3));
  c.announce();

  Block source(c, offset + bytes);
  Block target(c, offset + bytes + guard_bytes);
  std::optional<Block> passing(std::in_place, c, std::max<Int>(bytes, 1));
  for (const Block* block : {&source, &target, &*passing}) block->verify("three allocations");
  std::thread([&] { passing.reset(); }).join();
  const Block later(c, c.integer(1, bytes + 1));
  if (count == 0) expect_refusal(role);
  for (const Block* block : {&std::as_const(source), &std::as_const(target), &later}) {
    block->verify("a release on another thread and an allocation");
  }

  if (role.fill != nullptr) {
    const Bytes element = c.one_in(3) ? Bytes(width) : random_bytes(c, width);
    role.fill(role.context, target.memory + offset, count, element.data(), width);
    for (Int i = 0; i < bytes; ++i) target.expected[offset + i] = element[i % width];
    target.verify("fill");
  }
  if (role.copy != nullptr) {
    const Int from = c.integer(0, offset);
    role.copy(role.context, target.memory + offset, source.memory + from, bytes);
    std::copy_n(source.expected.begin() + from, bytes, target.expected.begin() + offset);
    target.verify("copy");
    source.verify("a copy from it");
  }
}

}  // namespace ndx::conformance
