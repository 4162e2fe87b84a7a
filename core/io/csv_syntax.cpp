#include "io/csv_syntax.hpp"

#include <algorithm>

namespace ndx::io {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_one_of(char c, std::string_view set) {
  return std::find(set.begin(), set.end(), c) != set.end();
}

/// These start as comments do, but a row that starts with one must not vanish.
bool is_spreadsheet_error(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(0, text.substr(0, 16).find_first_of(",;|\t "));
  const auto is_capital = [](char c) {
    return (c >= 'A' && c <= 'Z') || c == '/' || c == '0' || (c & 0x80) != 0;
  };
  const bool is_not_available = word.size() == 4 && equal_ignoring_case(word.substr(0, 3), "#N/");
  return is_not_available || word == "#NA" || word == "#NV" ||
         (word.size() > 3 && is_one_of(word.back(), "!?") &&
          std::all_of(word.begin() + 1, word.end() - 1, is_capital));
}

/// Takes the marks out of the whole part of a number, if they all stand between groups of three.
bool remove_thousands(std::string& number, char mark) {
  const std::size_t first = number.find(mark);
  if (first == nowhere) return true;
  const std::size_t lead = number.find_first_not_of("+-(");
  const auto digits_from = [&](std::size_t at) {
    return std::find_if_not(number.begin() + at, number.end(), is_digit) - number.begin() - at;
  };
  if (first <= lead || first > lead + 3 || digits_from(lead) != first - lead) return false;
  std::size_t at = first;
  for (; at < number.size() && number[at] == mark; at += 4) {
    if (digits_from(at + 1) != 3) return false;
  }
  if (number[lead] == '0' || number.find(mark, at) != nowhere) return false;
  std::erase(number, mark);
  return true;
}

/// Whether the cell is a number in the full-width characters of East Asian keyboards.
bool is_full_width_number(std::string_view cell) {
  constexpr std::string_view characters =
      "\uFF0B\uFF0C\uFF0D\uFF0E\uFF10\uFF11\uFF12\uFF13\uFF14\uFF15\uFF16\uFF17\uFF18\uFF19";
  constexpr std::size_t width = 3;
  for (std::size_t at = 0; at < cell.size(); at += width) {
    if (characters.find(cell.substr(at, width)) == nowhere) return false;
  }
  return !cell.empty();
}

/// Whether quotes hold more than blanks, as in "," or """".
bool has_quoted_text(std::string_view row) {
  bool in_quotes = false;
  for (std::size_t at = 0; at < row.size(); ++at) {
    const bool is_quote = row[at] == '"';
    if (in_quotes ? !is_quote && !is_blank(row[at]) : is_quote && at > 0 && row[at - 1] == '"')
      return true;
    in_quotes = in_quotes != is_quote;
  }
  return false;
}

bool needs_apostrophe(std::string_view name) {
  name = without_blanks(name.substr(std::min(name.find_first_not_of('\''), name.size())));
  return !name.empty() && !is_placeholder(name) &&
         (is_one_of(name[0], "=+-@\r\n") || !is_word(name) || is_number(name));
}

}  // namespace

void check_marks(std::string_view operation, std::optional<char> delimiter, char decimal) {
  if (decimal != '.' && decimal != ',') {
    fail<ValueError>(operation, "the option decimal is ", excerpt({&decimal, 1}),
                     "; use '.' or ','");
  }
  if (delimiter && (*delimiter == decimal || !is_one_of(*delimiter, ",;\t |:!$%&*/@\\^_~"))) {
    fail<ValueError>(operation, "the option delimiter is ", excerpt({&*delimiter, 1}),
                     ", which cannot separate numbers whose decimal mark is '", decimal,
                     "'; use another, such as ';' or a tab");
  }
}

void check_options(std::string_view operation, const CsvOptions& options) {
  check_marks(operation, options.delimiter, options.decimal);
  if (options.skip_rows < 0) {
    fail<ValueError>(operation, "the option skip_rows is ", options.skip_rows, "; use 0 or more");
  }
  if (const auto mark = options.thousands;
      mark && (*mark == options.decimal || std::string_view(",. '_").find(*mark) > 4)) {
    fail<ValueError>(operation, "the option thousands is ", excerpt({&*mark, 1}),
                     "; use one of , . ' _ or a space, and not the decimal mark");
  }
  if (const auto mark = options.comments;
      mark && (mark == options.delimiter || is_blank(*mark) ||
               is_number(text(*mark, '1'), options.decimal) || *mark == '"')) {
    fail<ValueError>(operation, "the option comments is ", excerpt({&*mark, 1}),
                     ", which rows of numbers hold too; use another, such as '#' or '%'");
  }
  if (!options.named_columns.empty() && (!options.columns.empty() || options.header == false)) {
    fail<ValueError>(operation, "the option named_columns needs a header, and no option columns; ",
                     "choose columns either by name or by number");
  }
}

bool can_scan_numbers(const CsvOptions& options) {
  return options.decimal == '.' &&
         std::ranges::none_of(options.missing_values,
                              [](const std::string& word) { return is_number(word); });
}

std::string marks_that_read(std::string_view cell) {
  std::string marks;
  for (const char decimal : {'.', ','}) {
    const std::string setting = text(marks.empty() ? "" : ", or ", "decimal to '", decimal, '\'');
    if (is_number(cell, decimal)) {
      marks += setting;
      continue;
    }
    for (const char thousands : {decimal == '.' ? ',' : '.', ' ', '\'', '_'}) {
      if (!is_number(cell, decimal, thousands)) continue;
      marks += text(setting, " and thousands to '", thousands, '\'');
      break;
    }
  }
  return marks;
}

bool starts_comment(std::string_view line, std::size_t at, const CsvOptions& options) {
  std::size_t before = at;
  while (before > 0 && is_blank(line[before - 1])) --before;
  const bool stands_alone = before < at && at + 1 < line.size() && is_blank(line[at + 1]);
  if (before > 0 && !is_digit(line[before - 1]) && !stands_alone) return false;
  const std::string_view word = line.substr(at, line.find_first_of(",;|\t ", at) - at);
  const std::string_view rest = line.substr(at + word.size());
  const bool fills_cell = at > 0 && line[at - 1] == '\t' && (rest.empty() || rest[0] == '\t');
  if (fills_cell && is_overflow(word)) return false;
  return !is_spreadsheet_error(word) && !is_missing(word, options);
}

bool RowReader::may_separate(char c) const {
  return is_blank(c) || (options_.delimiter ? c == *options_.delimiter : c == ',' || c == ';');
}

bool RowReader::starts_cell(std::string_view line, std::size_t at) const {
  const char delimiter = options_.delimiter.value_or(' ');
  while (delimiter != ' ' && at > 0 && is_blank(line[at - 1]) && line[at - 1] != delimiter) --at;
  return at == 0 || may_separate(line[at - 1]);
}

bool RowReader::is_kept(std::string_view row, bool has_comment) {
  is_empty_ = false;
  const auto is_filler = [&](char c) { return may_separate(c) || c == '"'; };
  if (!std::all_of(row.begin(), row.end(), is_filler) || has_quoted_text(row)) return true;
  const bool has_cells = std::any_of(row.begin(), row.end(), [&](char c) {
    return c != '"' && c != ' ' && (c != '\t' || options_.delimiter == '\t');
  });
  // A lone "" is how a table of one column spells an empty cell.
  if (!has_cells && row.find('"') != nowhere) return true;
  is_empty_ = true;
  if (has_cells) return options_.keep_empty_rows.value_or(true);
  if (has_comment) comments_end_ = lines_.offset();
  return has_one_column_ && !has_comment && options_.keep_empty_rows.value_or(false);
}

std::string_view RowReader::without_comment(std::string_view line, bool& in_quotes) const {
  const char mark = options_.comments.value_or('"');
  if (line.find('"') == nowhere && line.find(mark) == nowhere) return line;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '"') {
      if (line[at] == mark && !in_quotes && starts_comment(line, at, options_))
        return line.substr(0, at);
    } else if (!in_quotes) {
      in_quotes = starts_cell(line, at);
    } else if (line.substr(at).starts_with("\"\"")) {
      ++at;
    } else {
      in_quotes = false;
    }
  }
  return line;
}

std::optional<std::string_view> RowReader::next() {
  while (true) {
    offset_ = lines_.offset();
    std::optional<std::string_view> line = lines_.next();
    if (!line) return std::nullopt;
    line_ = lines_.line();
    bool in_quotes = false;
    std::string_view row = without_comment(*line, in_quotes);
    const bool has_comment = row.size() < line->size();
    if (in_quotes) {
      has_open_quote_ = true;
      joined_ = row;
      while (in_quotes && (line = lines_.next())) {
        joined_.append("\n").append(without_comment(*line, in_quotes));
      }
      row = joined_;
    }
    if (is_kept(row, has_comment)) return row;
  }
}

std::string_view CellCursor::take() {
  const char* begin = after_padding(at_);
  const char* stop = begin;
  quoted_.reset();
  if (begin != end_ && *begin == '"') {
    stop = std::find(begin + 1, end_, '"');
    while (end_ - stop >= 2 && stop[1] == '"') stop = std::find(stop + 2, end_, '"');
    if (stop != end_ && end_cell_at(stop + 1))
      return without_blanks(quoted_.emplace(begin + 1, stop));
  }
  stop = std::find_if(stop, end_,
                      [&](char c) { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); });
  end_cell_at(stop);
  met_stray_quote_ = met_stray_quote_ || std::find(begin, stop, '\n') != stop;
  return without_blanks({begin, stop});
}

std::vector<std::string_view> split_cells(std::string_view row, char delimiter) {
  std::vector<std::string_view> cells;
  for (CellCursor cursor(row, delimiter); !cursor.at_end();) cells.push_back(cursor.take());
  return cells;
}

bool is_missing(std::string_view cell, const CsvOptions& options) {
  const std::vector<std::string>& words = options.missing_values;
  return cell.empty() || std::find(words.begin(), words.end(), cell) != words.end();
}

Parsed parse_cell(std::string_view cell, char decimal, std::optional<char> thousands, DType dtype,
                  void* element) {
  if (is_truth(cell)) cell = equal_ignoring_case(cell, "true") ? "1" : "0";
  if (decimal == '.' && !thousands) return parse_number(cell, dtype, element);
  std::string plain(cell);
  if (thousands && !remove_thousands(plain, *thousands)) return Parsed::not_a_number;
  if (decimal == ',') {
    if (plain.find('.') != nowhere) return Parsed::not_a_number;
    std::replace(plain.begin(), plain.end(), ',', '.');
  }
  return parse_number(plain, dtype, element);
}

bool is_number(std::string_view cell, char decimal, std::optional<char> thousands) {
  std::complex<double> value;
  return parse_cell(cell, decimal, thousands, DType::complex128, &value) != Parsed::not_a_number;
}

bool is_truth(std::string_view cell) {
  return equal_ignoring_case(cell, "true") || equal_ignoring_case(cell, "false");
}

bool is_overflow(std::string_view cell) {
  return cell.size() > 1 && (cell[0] == '#' || cell[0] == '*') &&
         cell.find_first_not_of(cell[0]) == nowhere;
}

bool is_placeholder(std::string_view cell) {
  return cell == "." || cell == ".." || is_overflow(cell) || is_full_width_number(cell);
}

bool starts_like_number(std::string_view cell) {
  // The last four are a minus sign, an en dash, a no-break space and the euro sign.
  const std::size_t first = cell.find_first_not_of("+-.,($\"<>\u2212\u2013\u00A0\u20AC");
  return first != nowhere && (is_digit(cell[first]) || is_spreadsheet_error(cell));
}

bool is_word(std::string_view cell) {
  constexpr std::string_view gaps[] = {"NA", "N/A", "n/a", "NULL", "null", "None", "-", "?"};
  return !starts_like_number(cell) && !is_placeholder(cell) &&
         std::count(std::begin(gaps), std::end(gaps), cell) == 0;
}

std::string quoted_if_needed(const std::string& text, char delimiter) {
  if (!text.empty() && text.find_first_of("\",;|\t #\r\n=") == nowhere &&
      text.find(delimiter) == nowhere)
    return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string without_doubled_quotes(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); at += cell.substr(at).starts_with("\"\"") ? 2 : 1)
    text += cell[at];
  return text;
}

std::string name_to_cell(const std::string& name, char delimiter) {
  return quoted_if_needed((needs_apostrophe(name) ? "'" : "") + name, delimiter);
}

std::string cell_to_name(std::string_view cell) {
  return without_doubled_quotes(
      cell.substr(cell.starts_with('\'') && needs_apostrophe(cell) ? 1 : 0));
}

}  // namespace ndx::io
