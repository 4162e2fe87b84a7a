#include "io/csv_sample.hpp"

#include <algorithm>
#include <functional>

namespace ndx::io {
namespace {

constexpr Index sample_bytes = 64 << 10;

/// The numbers, however they are marked, that a delimiter sets apart.
struct Score {
  Index numbers = 0;
  Index rows_with_some = 0;
  Index rows_of_only_numbers = 0;
};

Score score(std::span<const Row> rows, char delimiter) {
  Score result;
  for (const Row& row : rows) {
    const Cells cells = split_cells(std::string_view(row.text).substr(0, sample_bytes), delimiter);
    if (cells.size() < 2) continue;
    const Index count = std::count_if(cells.begin(), cells.end(), [](std::string_view cell) {
      return !cell.starts_with(',') && !cell.ends_with(',') &&
             (is_number(cell, '.', ',') || is_number(cell, ',', '.'));
    });
    result.numbers += count;
    result.rows_with_some += count > 0 ? 1 : 0;
    result.rows_of_only_numbers += count == std::ssize(cells) ? 1 : 0;
  }
  return result;
}

bool has_named_columns(const Row& row, const CsvOptions& options) {
  const Cells cells = split_cells(row.text, *options.delimiter);
  const auto is_there = [&](const std::string& name) {
    return std::any_of(cells.begin(), cells.end(), [&](std::string_view cell) {
      return equal_ignoring_case(cell_to_name(cell), name);
    });
  };
  return std::all_of(options.named_columns.begin(), options.named_columns.end(), is_there);
}

/// The width of the longest run of rows of numbers, or 0.
Index width_of_data(std::span<const Census> rows) {
  Index width = 0;
  for (Index i = 0, run = 0, longest = 0; i < std::ssize(rows); ++i) {
    const bool continues = run > 0 && rows[i].cells == rows[i - 1].cells;
    run = rows[i].is_data() ? (continues ? run : 0) + 1 : 0;
    if (run <= longest) continue;
    longest = run;
    width = rows[i].cells;
  }
  return width;
}

}  // namespace

std::vector<Row> sample_rows(const LineReader& lines, const CsvOptions& options) {
  constexpr std::size_t most_rows = 100;

  std::vector<Row> rows;
  RowReader reader(lines, options);
  while (const auto row = reader.next()) {
    if (reader.may_be_padding()) continue;
    rows.push_back({std::string(*row), reader.line(), reader.offset(), reader.last_line(),
                    reader.end_offset(), reader.is_empty()});
    if (rows.size() == most_rows ||
        (rows.size() > 2 && reader.offset() - rows[0].offset > sample_bytes))
      break;
  }
  return rows;
}

char find_delimiter(std::span<const Row> rows, const CsvOptions& options) {
  // A tie goes to the earlier one, since commas are also found inside numbers.
  const std::string_view candidates = options.decimal == ',' ? ";\t" : ";\t,";
  const std::span<const Row> data = rows.subspan(rows.size() > 1 ? 1 : 0);
  const auto is_one_number = [&](const Row& row) {
    return is_number(without_blanks(row.text), options.decimal, options.thousands);
  };
  if (options.thousands && std::all_of(data.begin(), data.end(), is_one_number)) return ';';
  char best = 0;
  Score best_score;
  for (const char candidate : candidates) {
    if (const Score found = score(data, candidate); found.numbers > best_score.numbers) {
      best = candidate;
      best_score = found;
    }
  }
  // Spaces are also found inside dates and text, so they need to explain whole rows to win.
  const Score spaces = score(data, ' ');
  if (best == 0 ? spaces.numbers > 0 : spaces.rows_of_only_numbers > best_score.rows_with_some) {
    return ' ';
  }
  if (best != 0) return best;
  for (const char candidate : candidates) {
    if (split_cells(rows[0].text, candidate).size() > 1) return candidate;
  }
  return candidates.back() == ',' ? ',' : ';';
}

Census take_census(const Row& row, const CsvOptions& options) {
  const Cells cells = split_cells(row.text, *options.delimiter);
  Census census{.cells = std::ssize(cells)};
  const auto count = [&](std::string_view cell) {
    if (is_missing(cell, options)) return;
    if (is_number(cell, options.decimal, options.thousands)) {
      ++census.numbers;
    } else if (is_word(cell)) {
      ++census.words;
    }
  };
  if (options.columns.empty()) std::for_each(cells.begin(), cells.end(), count);
  for (const Index given : options.columns) {
    const Index column = given < 0 ? given + std::ssize(cells) : given;
    if (column >= 0 && column < std::ssize(cells)) count(cells[column]);
  }
  return census;
}

Title find_title(std::span<const Row> rows, const CsvOptions& options) {
  std::vector<Census> found;
  for (const Row& row : rows) found.push_back(take_census(row, options));
  // Names that are asked for tell the header from any title, whatever the other columns hold.
  const Row* named = nullptr;
  for (std::size_t i = 0; i < rows.size() && !options.named_columns.empty(); ++i) {
    if (named != nullptr && found[i].numbers > 0) break;
    if (has_named_columns(rows[i], options)) named = &rows[i];
  }
  if (named == rows.data()) return {};
  if (named != nullptr) return {named->line - 1, named->last_line + 1};

  const Index width = width_of_data(found);
  if (width == 0) return {};
  Index start = 0;
  while (!found[start].is_data() || found[start].cells != width) ++start;
  // Rows just above may be data with a fault: all up to a header, or else those that look it.
  Index top = start;
  while (top > 0 && !take_census(rows[top - 1], in_all_columns(options)).is_names()) --top;
  const bool has_names = top > 0 && found[top - 1].cells == width;
  while (start > top &&
         (has_names || found[start - 1].cells == width || found[start - 1].words == 0)) {
    --start;
  }
  if (3 * std::count_if(found.begin(), found.begin() + start, std::mem_fn(&Census::is_data)) >
      start) {
    return {};  // That is no title, but a table of another width.
  }
  const Index first = has_names && options.header != false ? start - 1 : start;
  if (first == 0) return {0, rows[start].line};
  // A header that is asked for may be a comment above the numbers.
  const bool needs_comment = !has_names && asks_for_header(options);
  return {needs_comment ? rows[first - 1].last_line : rows[first].line - 1, rows[start].line};
}

}  // namespace ndx::io
