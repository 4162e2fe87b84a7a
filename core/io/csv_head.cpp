#include "io/csv_head.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "io/csv_syntax.hpp"

namespace ndx::io {
namespace {

using Cells = std::vector<std::string_view>;

constexpr Index sample_bytes = 64 << 10;

struct Row {
  std::string text;
  Index line;
  Index offset;
};

/// The first rows: enough to see past a title, and at least a header and a row of data.
std::vector<Row> sample_rows(const LineReader& lines, const CsvOptions& options) {
  constexpr std::size_t most_rows = 100;

  std::vector<Row> rows;
  RowReader reader(lines, options);
  while (const auto row = reader.next()) {
    if (reader.may_be_padding()) continue;
    rows.push_back({std::string(*row), reader.line(), reader.offset()});
    if (rows.size() == most_rows ||
        (rows.size() > 2 && reader.offset() - rows[0].offset > sample_bytes))
      break;
  }
  return rows;
}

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

/// What the cells of a row hold, among the columns that are to be read.
struct Census {
  Index cells = 0;  ///< in all columns
  Index numbers = 0;
  Index words = 0;
};

Census take_census(const Cells& cells, const CsvOptions& options) {
  Census census{.cells = std::ssize(cells)};
  const auto count = [&](std::string_view cell) {
    bool truth = false;
    if (is_missing(cell, options)) return;
    if (is_number(cell, options.decimal, options.thousands) ||
        parse_number(cell, DType::boolean, &truth) == Parsed::number) {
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

/// Takes the table to be the longest run of rows of numbers, unless such rows are common above it.
void find_title(std::span<const Row> rows, CsvHead& head) {
  std::vector<Census> found;
  for (const Row& row : rows) {
    found.push_back(take_census(split_cells(row.text, *head.options.delimiter), head.options));
  }
  const auto is_data = [](const Census& row) { return row.numbers > 0 && row.words == 0; };
  Index start = 0;
  Index longest = 0;
  for (Index i = 0, run = 0; i < std::ssize(found); ++i) {
    const bool continues = run > 0 && found[i].cells == found[i - 1].cells;
    run = is_data(found[i]) ? (continues ? run : 0) + 1 : 0;
    if (run <= longest) continue;
    longest = run;
    start = i + 1 - run;
  }
  if (longest == 0 || 3 * std::count_if(found.begin(), found.begin() + start, is_data) > start) {
    return;
  }
  const bool has_names =
      start > 1 && found[start - 1].numbers == 0 && found[start - 1].cells == found[start].cells;
  head.numbers_line = rows[start].line;
  head.title_lines = rows[has_names ? start - 1 : start].line - 1;
}

/// The column, from 1, of a cell that makes a first row of numbers look like a header; or 0.
Index doubtful_column(const Cells& first, const Cells& second, const CsvOptions& options) {
  const auto is_numeric = [&](std::string_view cell) {
    return is_number(cell, options.decimal, options.thousands);
  };
  // What pandas writes above a frame with an index and unnamed columns: ",0,1,2".
  bool counts_columns = first.size() > 1 && first[0].empty() && second[0] == "0";
  for (std::size_t i = 1; counts_columns && i < first.size(); ++i) {
    counts_columns = first[i] == std::to_string(i - 1);
  }
  if (counts_columns) return 1;
  if (options.columns.empty()) return 0;
  // A title, which a spreadsheet has padded to the width of the table.
  const bool is_lone_word =
      !first[0].empty() && !is_numeric(first[0]) &&
      std::all_of(first.begin() + 1, first.end(), std::mem_fn(&std::string_view::empty));
  if (is_lone_word && first.size() > 1) return 1;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const bool is_name =
        !is_missing(first[i], options) && !is_numeric(first[i]) && is_word(first[i]);
    if (is_name && starts_like_number(second[i])) return static_cast<Index>(i) + 1;
  }
  return 0;
}

bool has_header(const Input& input, std::span<const Row> rows, const CsvHead& head) {
  const CsvOptions& options = head.options;
  if (options.header) return *options.header;
  if (!options.named_columns.empty()) return true;
  const Cells first = split_cells(rows[0].text, *options.delimiter);
  const Census census = take_census(first, options);
  if (census.words > 0) return census.numbers == 0;
  if (rows.size() < 2) return false;
  const Cells second = split_cells(rows[1].text, *options.delimiter);
  if (const Index column = doubtful_column(first, second, options); column > 0) {
    fail_at(input, head, rows[0].line, column,
            text(excerpt(rows[0].text),
                 " could be names or data; set the option header to true or false"));
  }
  return false;
}

/// np.savetxt writes its header as a comment. This puts that before a first row of numbers.
void uncomment_header(LineReader lines, std::vector<Row>& rows, const CsvOptions& options) {
  const auto census_of = [&](const Row& row) {
    return take_census(split_cells(row.text, *options.delimiter), options);
  };
  const Census first = census_of(rows[0]);
  if (!options.comments || first.numbers == 0) return;
  std::optional<Row> comment;
  while (lines.offset() < rows[0].offset) {
    const Index offset = lines.offset();
    const std::string_view line = without_blanks(lines.next().value_or(""));
    if (line.starts_with(*options.comments))
      comment = {std::string(without_blanks(line.substr(1))), lines.line(), offset};
  }
  if (!comment) return;
  const Census names = census_of(*comment);
  if (names.cells == first.cells && names.words > 0 && names.numbers == 0)
    rows.insert(rows.begin(), *comment);
}

/// Refuses rows such as 1,000.5 and 12,500, in which the delimiter is more likely a thousands mark.
void refuse_grouped_digits(const Input& input, std::span<const Row> rows, const CsvHead& head) {
  const char mark = *head.options.delimiter;
  const auto is_one_number = [&](const Row& row) {
    return is_number(without_blanks(row.text), head.options.decimal, mark);
  };
  const auto has_leading_zero = [&](const Row& row) {
    return without_blanks(row.text).find(text(mark, '0')) != std::string::npos;
  };
  const auto sign = std::find_if(rows.begin(), rows.end(), has_leading_zero);
  if (sign == rows.end() || !std::all_of(rows.begin(), rows.end(), is_one_number)) return;
  fail_at(input, head, sign->line, 1,
          text(excerpt(sign->text),
               " could be one number or several; set the option thousands or delimiter to '", mark,
               '\''));
}

}  // namespace

CsvHead read_head(const Input& input, const CsvOptions& options) {
  if (options.skip_rows == 0 && options.comments != '%' && input.start(14) == "%%MatrixMarket") {
    input.fail("it is a Matrix Market file; use sparse::load_mtx, or end its name with .mtx");
  }
  CsvHead head;
  head.options = options;
  LineReader lines(input, start_of_text(input), input.size());
  while (lines.line() < options.skip_rows && lines.next()) continue;

  std::vector<Row> rows = sample_rows(lines, options);
  if (!options.delimiter && !rows.empty()) {
    // Excel takes a first line such as "sep=;" to name the delimiter.
    const std::string& first = rows[0].text;
    const bool is_named = first.size() == 5 && first.starts_with("sep=") &&
                          first.find_first_of(options.decimal == ',' ? ";\t|" : ",;\t|") == 4;
    head.options.delimiter = is_named ? first[4] : find_delimiter(rows, options);
    rows = sample_rows(lines, head.options);
  }
  if (!rows.empty() && rows[0].text == text("sep=", *head.options.delimiter)) {
    rows.erase(rows.begin());
  }
  if (rows.empty()) {
    if (input.size() == 0) input.fail("it is empty; export the table again");
    input.fail("it has no rows but blank ones and comments",
               options.skip_rows > 0
                   ? text(" after line ", lines.line(), "; lower the option skip_rows")
                   : "; check the option comments");
  }

  const char delimiter = *head.options.delimiter;
  if (!options.delimiter && (delimiter == ',' || delimiter == ' '))
    refuse_grouped_digits(input, rows, head);
  find_title(rows, head);
  if (options.header.value_or(!options.named_columns.empty()))
    uncomment_header(lines, rows, head.options);
  if (has_header(input, rows, head)) {
    for (CellCursor cursor(rows[0].text, delimiter); !cursor.at_end();) {
      const Index column = std::ssize(head.names) + 1;
      head.names.push_back(cell_to_name(take_text(input, head, cursor, rows[0].line, column)));
    }
    head.header_line = rows[0].line;
    rows.erase(rows.begin());
  }
  head.data_line = rows.empty() ? head.header_line + 1 : rows[0].line;
  head.data_offset = rows.empty() ? input.size() : rows[0].offset;
  if (rows.empty()) {
    head.cells = std::ssize(head.names);
    return head;
  }
  for (CellCursor cursor(rows[0].text, delimiter); !cursor.at_end(); ++head.cells)
    take_text(input, head, cursor, rows[0].line, head.cells + 1);
  return head;
}

void fail_at(const Input& input, const CsvHead& head, Index line, Index column,
             const std::string& problem) {
  const std::string title =
      line <= head.numbers_line && head.title_lines > head.options.skip_rows &&
              (line < head.numbers_line || line > head.data_line)
          ? text(". If this is text above the table, whose numbers start on line ",
                 head.numbers_line, ", set the option skip_rows to ", head.title_lines)
          : "";
  input.fail("line ", line, ", column ", column, ": ", problem, title);
}

std::string_view take_text(const Input& input, const CsvHead& head, CellCursor& cursor, Index line,
                           Index column) {
  const std::string_view cell = cursor.take();
  if (cursor.met_stray_quote()) {
    fail_at(input, head, line, column, excerpt(cell) + " has a quote that does not close; add one");
  }
  return cell;
}

}  // namespace ndx::io
