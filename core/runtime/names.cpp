#include "runtime/names.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ndx::runtime {
namespace {

constexpr std::size_t longest_shown = 200;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string canonical_name(std::string_view typed) {
  std::string name(trimmed(typed));
  // Not tolower, which follows the locale.
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return name;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  result += text.substr(0, longest_shown);
  return result + (text.size() > longest_shown ? "...\"" : "\"");
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string name = canonical_name(typed.substr(0, longest_shown));
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(2, name.size() / 2) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? " (did you mean " + in_quotes(*nearest) + "?)" : "";
}

}  // namespace ndx::runtime
