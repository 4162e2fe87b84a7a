// The grammar of a table: rows, cells, and what a cell can say.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "io/numbers.hpp"
#include "ndx/csv.hpp"

namespace ndx::io {

/// A ValueError unless the delimiter and the decimal mark can be told from numbers and each other.
void check_marks(std::string_view operation, std::optional<char> delimiter, char decimal);
/// The same for all the options.
void check_options(std::string_view operation, const CsvOptions&);
/// Whether a cell that a NumberScanner takes means what that says.
bool can_scan_numbers(const CsvOptions&);
/// The settings of the options under which the cell is a number, for a message; or nothing.
std::string marks_that_read(std::string_view cell);

/// Whether the mark at `at` starts a comment. Elsewhere it is text, as in "Item #" or "#DIV/0!".
bool starts_comment(std::string_view line, std::size_t at, const CsvOptions&);

/// The rows of a table: its lines without comments and blank ones, joined where a quote is open.
class RowReader {
public:
  /// In a table of one column, the option keep_empty_rows can make a blank line a row.
  RowReader(const LineReader& lines, const CsvOptions& options, bool has_one_column = false)
      : lines_(lines), options_(options), has_one_column_(has_one_column) {}

  /// The next row, valid until the next call.
  std::optional<std::string_view> next();
  /// The line on which that row starts, and the offset of that line.
  Index line() const { return line_; }
  Index offset() const { return offset_; }
  /// Whether that row is bare delimiters.
  bool is_empty() const { return is_empty_; }
  /// The same, where no option says whether such a row counts.
  bool may_be_padding() const { return is_empty_ && !options_.keep_empty_rows; }
  /// The last line read, and the offset of the next.
  Index end_offset() const { return lines_.offset(); }
  Index last_line() const { return lines_.line(); }
  /// Whether a line has ended inside quotes, so that not every line starts a row.
  bool has_open_quote() const { return has_open_quote_; }
  /// Where the last line ends that was only a comment, or 0.
  Index comments_end() const { return comments_end_; }

private:
  bool may_separate(char) const;
  bool starts_cell(std::string_view line, std::size_t at) const;
  bool is_kept(std::string_view row, bool has_comment);
  std::string_view without_comment(std::string_view line, bool& in_quotes) const;

  LineReader lines_;
  const CsvOptions& options_;
  bool has_one_column_;
  std::string joined_;
  Index line_ = 0;
  Index offset_ = 0;
  Index comments_end_ = 0;
  bool has_open_quote_ = false;
  bool is_empty_ = false;
};

/// Walks over the cells of a row.
class CellCursor {
public:
  CellCursor(std::string_view row, char delimiter)
      : at_(row.data()), end_(row.data() + row.size()), delimiter_(delimiter) {}

  bool at_end() const { return at_ == nullptr; }
  /// Whether a cell that was taken ran over a line end without being properly quoted.
  bool met_stray_quote() const { return met_stray_quote_; }
  /// Takes a cell, and returns it without the blanks and quotes around it. Quotes that are not
  /// closed at the end of the cell stay.
  std::string_view take();
  /// What stood between the quotes of that cell, blanks included, if it had any.
  std::optional<std::string_view> quoted() const { return quoted_; }
  /// Takes a cell only if it is a number that the scanner can store.
  bool scan(NumberScanner scanner, void* element) {
    const char* stop = scanner(after_padding(at_), end_, element);
    return stop != nullptr && end_cell_at(stop);
  }

private:
  const char* after_padding(const char* c) const {
    while (c != end_ && (*c == ' ' || (*c == '\t' && delimiter_ != '\t'))) ++c;
    return c;
  }
  bool end_cell_at(const char* stop) {
    const char* next = after_padding(stop);
    if (next == end_) {
      at_ = nullptr;
    } else if (delimiter_ == ' ' ? next != stop : *next == delimiter_) {
      at_ = delimiter_ == ' ' ? next : next + 1;
    } else {
      return false;
    }
    return true;
  }

  const char* at_;
  const char* end_;
  char delimiter_;
  bool met_stray_quote_ = false;
  std::optional<std::string_view> quoted_;
};

std::vector<std::string_view> split_cells(std::string_view row, char delimiter);

/// Whether the cell is empty or one of the options' missing_values.
bool is_missing(std::string_view cell, const CsvOptions&);
/// parse_number, for a cell that is written with these marks. True is 1, and false 0.
Parsed parse_cell(std::string_view cell, char decimal, std::optional<char> thousands, DType,
                  void* element);
/// Whether the cell is a number of any size or kind when written with these marks.
bool is_number(std::string_view cell, char decimal = '.', std::optional<char> thousands = {});
/// Whether the cell is true or false, in any letter case.
bool is_truth(std::string_view cell);
/// Whether the cell is #### or ****, as a spreadsheet or Fortran shows a number that is too wide.
bool is_overflow(std::string_view cell);
/// Whether the cell is one, such as *** or ., that may be a name but more often stands for a value.
bool is_placeholder(std::string_view cell);
/// Whether the cell starts as a number does, whatever follows.
bool starts_like_number(std::string_view cell);
/// Whether a cell that is no number could be a name, rather than a bad or a missing value.
bool is_word(std::string_view cell);

std::string quoted_if_needed(const std::string& text, char delimiter);
std::string without_doubled_quotes(std::string_view cell);

/// A column's name as a cell, and back. One that a reader could take for a number, or a spreadsheet
/// for a formula, gets an apostrophe in front.
std::string name_to_cell(const std::string& name, char delimiter);
std::string cell_to_name(std::string_view cell);

}  // namespace ndx::io
