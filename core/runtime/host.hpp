// What ndx lends to backends.
#pragma once

#include "ndx/abi/host.hpp"

namespace ndx::runtime {

extern const abi::Host host;

}  // namespace ndx::runtime
