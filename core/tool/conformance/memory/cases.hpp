// The cases of the two roles that give arrays their memory.
#pragma once

#include "tool/conformance/memory/memory.hpp"

namespace ndx::conformance {

namespace cases {
void factory(Case&);
void device(Case&);
}  // namespace cases

Bytes random_bytes(Case&, Int count);
/// False under a sanitizer, whose allocator ends a process that asks for 2^62 bytes.
bool may_ask_for_too_much();

}  // namespace ndx::conformance
