#include "io/csv_lost_rows.hpp"

#include <algorithm>

namespace ndx::io {
namespace {

/// Whether a comment with these cells is more likely a row whose first cell starts with the mark.
bool is_like_row(const Cells& cells, const CsvHead& head, std::span<const Index> columns,
                 bool reads_first, bool is_among_data) {
  const CsvOptions& options = head.options;
  const auto is_numeric = [&](std::string_view cell) {
    return is_number(cell, options.decimal, options.thousands);
  };
  const bool has_values = std::all_of(columns.begin(), columns.end(), [&](Index column) {
    const std::string_view cell = cells[column];
    return column == 0 || is_numeric(cell) || is_missing(cell, options) || !is_word(cell);
  });
  if (is_overflow(cells[0])) return has_values && (is_among_data || cells.size() > 1);
  if (std::none_of(cells.begin() + 1, cells.end(), is_numeric)) return false;
  // A first column that is not read may hold any text, such as #1001.
  if (!reads_first) return true;
  // In one that is, #1001 is a row that was put aside, but #Error or a lone # is a cell.
  const std::string_view rest = cells[0].substr(1);
  const bool is_cell =
      rest.empty() || (!is_missing(rest, options) && !is_numeric(rest) && is_word(rest));
  return is_among_data && has_values && options.delimiter != ' ' && is_cell;
}

}  // namespace

void refuse_rows_like_comments(const ByteSource& input, const CsvHead& head,
                               std::span<const Index> columns, Index end) {
  const CsvOptions& options = head.options;
  const bool reads_first = std::find(columns.begin(), columns.end(), 0) != columns.end();
  const Index first_line = head.header_line > 0 ? head.header_line : head.data_line;
  LineReader lines(input, start_of_text(input), end);
  while (const auto whole = lines.next()) {
    const std::string_view line = without_blanks(*whole);
    if (line.size() < 2 || line[0] != options.comments || is_blank(line[1]) ||
        lines.line() <= options.skip_rows || !starts_comment(line, 0, options)) {
      continue;
    }
    const Cells cells = split_cells(*whole, *options.delimiter);
    if (std::ssize(cells) != head.cells || cells[0].empty() ||
        !is_like_row(cells, head, columns, reads_first, lines.line() > first_line)) {
      continue;
    }
    const std::string as_gap =
        reads_first ? text("list ", excerpt(cells[0]), " in the option missing_values, ") : "";
    input.fail("line ", lines.line(), ", column 1: ", excerpt(line),
               " could be a comment or a row; ", as_gap,
               "set the option comments to none, or put a space after its mark");
  }
}

void refuse_empty_row(const ByteSource& input, const CsvHead& head, const LineReader& lines) {
  RowReader reader(lines, head.options);
  const auto row = reader.next();
  if (!row || !reader.may_be_padding()) return;
  input.fail("line ", reader.line(), ", column 1: ", excerpt(*row),
             " could be a row of missing values or padding; set the option keep_empty_rows to true "
             "or false");
}

}  // namespace ndx::io
