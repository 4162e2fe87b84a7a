// Puts the source of a kernel together.
#pragma once

#include <concepts>
#include <string>

namespace ndx::cuda {

/// Appends text and whole numbers.
template <class... Parts>
void append(std::string& text, const Parts&... parts) {
  const auto append_one = [&]<class Part>(const Part& part) {
    if constexpr (std::integral<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append_one(parts), ...);
}

}  // namespace ndx::cuda
