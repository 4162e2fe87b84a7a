#include "io/csv_head.hpp"

#include <algorithm>
#include <functional>

namespace ndx::io {
namespace {

/// The columns, from 1, that have a word above a number.
std::vector<Index> columns_of_names(const Cells& first, const Cells& second,
                                    const CsvOptions& options) {
  std::vector<Index> columns;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const bool is_name = !is_missing(first[i], options) && is_word(first[i]) &&
                         !is_number(first[i], options.decimal, options.thousands);
    if (is_name && starts_like_number(second[i])) columns.push_back(static_cast<Index>(i) + 1);
  }
  return columns;
}

/// The column, from 1, of a cell that makes a first row with numbers look like a header; or 0.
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
  // True and False may name columns of numbers.
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (options.dtype != DType::boolean && is_truth(first[i]) && starts_like_number(second[i])) {
      return static_cast<Index>(i) + 1;
    }
  }
  if (options.columns.empty()) return 0;
  // A title, which a spreadsheet has padded to the width of the table.
  const bool is_lone_word =
      !first[0].empty() && !is_numeric(first[0]) &&
      std::all_of(first.begin() + 1, first.end(), std::mem_fn(&std::string_view::empty));
  if (is_lone_word && first.size() > 1) return 1;
  const std::vector<Index> named = columns_of_names(first, second, options);
  return named.empty() ? 0 : named[0];
}

/// R writes a name before each row, and none above them. Decimal commas can give rows one more cell
/// too, so with commas between the cells it takes R's quotes to tell.
bool has_row_names(std::span<const Row> rows, const CsvOptions& options) {
  if (rows.size() < 2 || options.header == false) return false;
  const char delimiter = *options.delimiter;
  const Cells names = split_cells(rows[0].text, delimiter);
  const auto is_name = [](std::string_view cell) {
    return !cell.empty() && is_word(cell) && !is_number(cell);
  };
  if (!std::all_of(names.begin(), names.end(), is_name)) return false;
  const auto is_bare_number = [&](std::string_view cell) {
    return is_number(cell, options.decimal, options.thousands) && cell.data()[-1] != '"';
  };
  bool has_numbers = false;
  bool has_last_column = false;
  for (const Row& row : rows.subspan(1)) {
    const Cells cells = split_cells(row.text, delimiter);
    const bool is_quoted = row.text.starts_with('"') && rows[0].text.starts_with('"');
    if (cells.size() != names.size() + 1 ||
        !(is_quoted || (delimiter != ',' && is_name(cells[0])))) {
      return false;
    }
    has_numbers = has_numbers || std::any_of(cells.begin() + 1, cells.end(), is_bare_number);
    has_last_column = has_last_column || !cells.back().empty();
  }
  return has_numbers && has_last_column;
}

/// Whether the file starts as save_csv starts it for names such as ***, which anywhere else are
/// taken for gaps in the data.
bool has_saved_placeholders(const ByteSource& input, std::span<const Row> rows,
                            const CsvOptions& options) {
  const Cells cells = split_cells(rows[0].text, *options.delimiter);
  const auto is_unlisted = [&](std::string_view cell) {
    return is_placeholder(cell) && !is_missing(cell, options);
  };
  const auto is_name = [&](std::string_view cell) {
    return is_unlisted(cell) || (is_word(cell) && !is_number(cell));
  };
  return std::any_of(cells.begin(), cells.end(), is_unlisted) &&
         std::all_of(cells.begin(), cells.end(), is_name) &&
         input.start(std::ssize(rows[0].text) + 1) == rows[0].text + '\n' &&
         (rows.size() < 2 || take_census(rows[1], in_all_columns(options)).words == 0);
}

bool has_header(const ByteSource& input, std::span<const Row> rows, const CsvHead& head) {
  const CsvOptions& options = head.options;
  if (options.header) return *options.header;
  if (!options.named_columns.empty() || head.has_row_names) return true;
  if (has_saved_placeholders(input, rows, options)) return true;
  const Cells first = split_cells(rows[0].text, *options.delimiter);
  const Census census = take_census(rows[0], options);
  if (rows.size() < 2 || (census.words > 0 && census.numbers > 0)) return census.is_names();
  const Cells second = split_cells(rows[1].text, *options.delimiter);
  // Words in just the columns that are read, with numbers beside them, may be gaps in the data.
  const bool has_numbers = take_census(rows[0], in_all_columns(options)).numbers > 0;
  if (census.words > 0 &&
      (!has_numbers || std::ssize(columns_of_names(first, second, options)) > census.words)) {
    return true;
  }
  if (const Index column = doubtful_column(first, second, options); column > 0) {
    fail_at(input, head, rows[0].line, column,
            text(excerpt(rows[0].text),
                 " could be names or data; set the option header to true or false"));
  }
  return census.is_names();
}

/// np.savetxt writes its header as a comment. This puts that before a first row of numbers.
void uncomment_header(LineReader lines, std::vector<Row>& rows, const CsvOptions& options) {
  const Census first = take_census(rows[0], options);
  if (!options.comments || first.numbers == 0) return;
  std::optional<Row> comment;
  while (lines.offset() < rows[0].offset) {
    const Index offset = lines.offset();
    const std::string_view line = without_blanks(lines.next().value_or(""));
    if (line.starts_with(*options.comments))
      comment = {std::string(without_blanks(line.substr(1))), lines.line(), offset, lines.line(),
                 lines.offset()};
  }
  if (!comment) return;
  const Census names = take_census(*comment, options);
  if (names.cells == first.cells && names.is_names()) rows.insert(rows.begin(), *comment);
}

/// Empty rows above a header are padding, even where others are kept.
void drop_padding_above_header(std::vector<Row>& rows, const CsvOptions& options) {
  const auto first = std::find_if_not(rows.begin(), rows.end(), std::mem_fn(&Row::is_empty));
  if (first != rows.end() && options.header != false && take_census(*first, options).is_names()) {
    rows.erase(rows.begin(), first);
  }
}

}  // namespace

void refuse_grouped_digits(const ByteSource& input, std::span<const Row> rows,
                           const CsvHead& head) {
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

HeadReader::HeadReader(const ByteSource& input, const CsvOptions& options,
                       char (*choose_delimiter)(std::span<const Row>, const CsvOptions&))
    : lines(input, start_of_text(input), input.size()), input_(input) {
  if (options.skip_rows == 0 && options.comments != '%' && input.start(14) == "%%MatrixMarket") {
    input.fail("it is a Matrix Market file; use sparse::load_mtx, or end its name with .mtx");
  }
  head.options = options;
  while (lines.line() < options.skip_rows && lines.next()) continue;

  rows = sample_rows(lines, options);
  if (!options.delimiter && !rows.empty()) {
    // Excel takes a first line such as "sep=;" to name the delimiter.
    const std::string& first = rows[0].text;
    const bool is_named = first.size() == 5 && first.starts_with("sep=") &&
                          first.find_first_of(options.decimal == ',' ? ";\t|" : ",;\t|") == 4;
    head.options.delimiter = is_named ? first[4] : choose_delimiter(rows, options);
    rows = sample_rows(lines, head.options);
  }
  // The data, with any empty rows above it, lies below all that is taken from the sample.
  head.data_offset = lines.offset();
  head.lines_above_data = lines.line();
  if (!rows.empty() && rows[0].text == text("sep=", *head.options.delimiter)) pass_row();
  if (rows.empty()) {
    if (input.size() == 0) input.fail("it is empty; export the table again");
    input.fail("it has no rows but blank ones and comments",
               options.skip_rows > 0
                   ? text(" after line ", lines.line(), "; lower the option skip_rows")
                   : "; check the option comments");
  }
}

void HeadReader::pass_row() {
  head.data_offset = rows[0].end_offset;
  head.lines_above_data = rows[0].last_line;
  rows.erase(rows.begin());
}

void HeadReader::finish(bool has_names,
                        FunctionRef<std::string(std::string_view, const CellCursor&)> name_of) {
  const char delimiter = *head.options.delimiter;
  if (has_names) {
    for (CellCursor cursor(rows[0].text, delimiter); !cursor.at_end();) {
      const std::string_view cell =
          take_text(input_, head, cursor, rows[0].line, std::ssize(head.names) + 1);
      head.names.push_back(name_of(cell, cursor));
    }
    head.header_line = rows[0].line;
    pass_row();
  }
  head.data_line = rows.empty() ? head.header_line + 1 : rows[0].line;
  if (rows.empty()) {
    head.cells = std::ssize(head.names);
    return;
  }
  for (CellCursor cursor(rows[0].text, delimiter); !cursor.at_end(); ++head.cells)
    take_text(input_, head, cursor, rows[0].line, head.cells + 1);
}

CsvHead read_head(const ByteSource& input, const CsvOptions& options) {
  HeadReader reader(input, options, find_delimiter);
  CsvHead& head = reader.head;
  std::vector<Row>& rows = reader.rows;
  if (!options.delimiter && (head.options.delimiter == ',' || head.options.delimiter == ' '))
    refuse_grouped_digits(input, rows, head);
  drop_padding_above_header(rows, head.options);
  head.title = find_title(rows, head.options);
  if (asks_for_header(options)) uncomment_header(reader.lines, rows, head.options);
  head.has_row_names = has_row_names(rows, head.options);
  if (head.has_row_names) head.names.emplace_back();
  reader.finish(has_header(input, rows, head),
                [](std::string_view cell, const CellCursor&) { return cell_to_name(cell); });
  return head;
}

void fail_at(const ByteSource& input, const CsvHead& head, Index line, Index column,
             const std::string& problem) {
  const Title& title = head.title;
  const std::string advice =
      line <= title.numbers_line && title.lines > head.options.skip_rows &&
              (line < title.numbers_line || line > head.data_line)
          ? text(". If this is text above the table, whose numbers start on line ",
                 title.numbers_line, ", set the option skip_rows to ", title.lines)
          : "";
  input.fail("line ", line, ", column ", column, ": ", problem, advice);
}

std::string_view take_text(const ByteSource& input, const CsvHead& head, CellCursor& cursor,
                           Index line, Index column) {
  const std::string_view cell = cursor.take();
  if (cursor.met_stray_quote()) {
    fail_at(input, head, line, column, excerpt(cell) + " has a quote that does not close; add one");
  }
  return cell;
}

}  // namespace ndx::io
