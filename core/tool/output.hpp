// How commands print.
#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace ndx::cli {

using Json = nlohmann::ordered_json;

/// A path or a message need not be UTF-8; what is not becomes U+FFFD.
inline std::string to_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace);
}

inline void print(const Json& document) { std::cout << to_text(document) << '\n'; }

}  // namespace ndx::cli
