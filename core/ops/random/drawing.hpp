// What the distributions share. `operation` names the caller in errors.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ndx/abi/primitives/generation.hpp"
#include "ndx/random.hpp"
#include "primitives/task.hpp"

namespace ndx {

/// What sets one call of a generator apart from all others.
struct detail::DrawKey {
  std::array<std::uint32_t, 4> words;  // the primitive's key, and a spare
};

using abi::Law;

/// Runs the random primitive under that key.
void draw(std::string_view operation, const detail::DrawKey&, abi::Random, const NDArray& out,
          Arrays weights = {});

/// Checks that `out` is writable and holds every integer from `least` to `most` exactly.
void require_whole_numbers(std::string_view operation, Destination& out, Index least, Index most);

}  // namespace ndx
