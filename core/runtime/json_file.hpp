// Parses a JSON file, and notes the line of each value, which nlohmann's tree does not keep.
#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace ndx::runtime {

inline constexpr std::uintmax_t largest_json_file = 1 << 20;

/// Values are numbered in the order in which they begin, so the root is 0.
struct JsonFile {
  /// Allows comments and a byte-order mark. Throws a BackendError for repeated keys, a file over
  /// 1 MiB and nesting deeper than 16.
  explicit JsonFile(std::string file);

  /// As in: /etc/ndx.json, line 3, "backends.mkl.use"
  std::string place(std::size_t number, const std::string& key_path) const;

  std::string name;
  nlohmann::json root;
  std::vector<std::int64_t> lines;  ///< by number
  /// By the number of the value's parent and its key there, which in an array is "[i]".
  std::map<std::pair<std::size_t, std::string>, std::size_t> numbers;
};

/// As in "backends.mkl" or "routes[2]".
std::string key_path(const std::string& parent, const std::string& key);

}  // namespace ndx::runtime
