#include "io/table/cells.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ndx::io {
namespace {

bool is_among(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return word == cell; });
}

std::optional<Reading> read_number(std::string_view cell, const CsvOptions& options) {
  const auto parses_as = [&]<class T>(T& value) {
    return parse_cell(cell, options.decimal, options.thousands, dtype_of<T>, &value) ==
           Parsed::number;
  };
  double real = 0;
  if (!parses_as(real) || std::isnan(real)) return none;
  const auto marks_fraction = [&](char c) {
    return c == options.decimal || (c >= 'A' && c <= 'z' && c != '_');
  };
  if (std::ranges::any_of(cell, marks_fraction))
    return Reading{Sense::real, std::bit_cast<Index>(real)};
  if (Index whole = 0; parses_as(whole)) return Reading{Sense::integer, whole};
  if (std::uint64_t whole = 0; parses_as(whole))
    return Reading{Sense::large_integer, static_cast<Index>(whole)};
  return Reading{Sense::huge_integer, std::bit_cast<Index>(real)};
}

bool label_needs_apostrophe(std::string_view label) {
  const std::string_view rest = label.substr(std::min(label.find_first_not_of('\''), label.size())),
                         bare = without_blanks(rest);
  static const CsvOptions plain;
  return bare.empty() || bare.find_first_of("=+-@\n") == 0 || rest[0] == '\t' ||
         starts_like_number(bare) || read_cell(bare, plain).sense != Sense::word;
}

}  // namespace

Reading read_cell(std::string_view cell, const CsvOptions& options, DateStyle style) {
  if (is_missing(cell, options)) return {Sense::missing};
  if (!is_digit(cell[0])) {
    if (is_among(cell, {"NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaT", "NULL", "null", "\\N",
                        "NaN", "nan", "-nan", "NAN"}))
      return {Sense::missing};
    if (is_among(cell, {"None", "none", "Null", "nil", "na", "Na", "N/a", "Nan", "n.a.", "-", "--",
                        "?", ".", ".."}))
      return {Sense::gap};
    if (is_truth(cell)) return {Sense::truth, cell.size() == 4};
  }
  if (const auto moment = parse_moment(cell, style))
    return {moment->has_date ? Sense::date : Sense::time, 0, *moment};
  const bool may_be_number =
      starts_like_number(cell) || cell.substr(0, 2).find_first_of("iI") != cell.npos;
  return (may_be_number ? read_number(cell, options) : none).value_or(Reading{Sense::word});
}

std::string label_to_cell(std::string_view label, char delimiter) {
  return quoted_if_needed(std::string(label_needs_apostrophe(label) ? "'" : "").append(label),
                          delimiter);
}

std::string cell_to_label(std::string_view cell, bool is_quoted) {
  if (cell.starts_with('\'') && label_needs_apostrophe(cell)) cell.remove_prefix(1);
  return is_quoted ? without_doubled_quotes(cell) : std::string(cell);
}

}  // namespace ndx::io
