// Reads a table in two passes, each divided among threads: one counts the rows, and the other
// parses them straight into the result.
#include "io/csv_read.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "array/access.hpp"
#include "base/elements.hpp"
#include "base/threads.hpp"
#include "dispatch/touch.hpp"
#include "io/csv_head.hpp"
#include "io/csv_lost_rows.hpp"
#include "ndx/creation.hpp"
#include "ops/devices.hpp"

namespace ndx {
namespace io {
namespace {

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

std::string in_cells(Index count) { return text(count, count == 1 ? " cell" : " cells"); }

/// Why the cell cannot be stored, and the options with which it could.
std::string complaint(std::string_view cell, Parsed parsed, const CsvOptions& options) {
  const std::string shown = excerpt(cell);
  if (is_missing(cell, options)) {
    return text("the value is missing, and ", options.dtype,
                " has no NaN; set the option dtype to float64");
  }
  const bool is_numeric = is_number(cell, options.decimal, options.thousands);
  if (parsed == Parsed::does_not_fit || is_numeric) {
    return text(shown, " does not fit ", options.dtype, "; set the option dtype to ",
                parsed == Parsed::does_not_fit ? "one that holds it" : "complex128");
  }
  if (cell.starts_with('"')) return text(shown, " has a quote that does not close; add one");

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
  const bool is_ascii =
      std::all_of(cell.begin(), cell.end(), [](unsigned char c) { return c < 128; });
  const std::string problem =
      shown + " is not a number" + (is_ascii ? "; " : " in ASCII characters; ");
  const bool has_cells =
      starts_like_number(cell) && cell.find_first_of(",;|\t ") != std::string_view::npos;
  if (!marks.empty()) {
    return text(problem, "to read its marks, set the option ", marks);
  }
  return text(problem, has_cells ? "if it is several, set the option delimiter; otherwise " : "",
              "correct it, list it in the option missing_values, or choose other columns with ",
              "the option columns");
}

/// The magnitude of a number that is written as an integer, such as 1,200 or 12.00; or else 0.
__int128_t integer_in(std::string_view number, char decimal) {
  constexpr int most_digits = 35;
  const std::size_t point = std::min(number.find(decimal), number.size());
  if (number.find_first_of("eEdDij") != number.npos ||
      number.find_first_not_of('0', point + 1) != number.npos) {
    return 0;
  }
  __int128_t magnitude = 0;
  int digits = 0;
  for (const char c : number.substr(0, point)) {
    if (!is_digit(c)) continue;
    if (++digits > most_digits) return 0;
    magnitude = magnitude * 10 + (c - '0');
  }
  return magnitude;
}

/// The lines that one thread reads.
struct Part {
  Index begin = 0;
  Index end = 0;
  Index lines = 0;
  Index rows = 0;
  Index rows_of_data = 0;  ///< those up to the last that is not padding
  Index end_of_data = 0;
  Index lines_of_data = 0;
  Index empty_rows = 0;        ///< that may be padding
  Index empty_last_cells = 0;  ///< in every row
  bool has_open_quote = false;
  Index comments_end = 0;
  Index lines_before = 0;
  Index rows_before = 0;
};

class TableReader {
public:
  TableReader(const ByteSource& input, const CsvOptions& options)
      : input_(input), head_(read_head(input, options)), delimiter_(*head_.options.delimiter) {}

  CsvTable read() {
    const Index bytes = input_.size() - head_.data_offset;
    const int threads = threads_for(bytes);
    count_rows(threads);
    // Only a reader that starts at the top knows which line ends are inside quotes.
    const auto has_open_quote = [](const Part& part) { return part.has_open_quote; };
    if (threads > 1 && std::any_of(parts_.begin(), parts_.end(), has_open_quote)) {
      count_rows(1);
    }
    choose_columns();
    if (head_.options.comments) refuse_rows_like_comments(input_, head_, columns_, comments_end_);

    const Index rows = parts_.back().rows_before + parts_.back().rows;
    if (rows > (bytes + 1) / head_.cells) find_short_row();
    CsvTable table{allocate("load_csv", {rows, std::ssize(columns_)}, head_.options.dtype), {}};
    for_each_part([&](const Part& part) { parse(part, table.values); });
    // These come last, since a title or a bad cell is the likelier fault.
    const Part& last = parts_.back();
    refuse_empty_row(input_, head_, {input_, head_.data_offset, last.end, head_.lines_above_data});
    if (!ends_in_padding_) {
      refuse_empty_row(input_, head_,
                       {input_, last.end, input_.size(), last.lines_before + last.lines_of_data});
    }
    if (head_.header_line > 0) {
      for (const Index column : columns_) table.names.push_back(head_.names[column]);
    }
    return table;
  }

  std::vector<RoundedInteger> find_rounded(const NDArray& values) const {
    std::vector<RoundedInteger> rounded;
    if (real_dtype(values.dtype()) != DType::float64) return rounded;
    const auto* reals = reinterpret_cast<const double*>(host_bytes("load_csv", values));
    const Index step = is_complex(values.dtype()) ? 2 : 1;
    const auto is_large = [&](Index position) {
      return std::abs(reals[position * step]) >= 0x1p53;
    };
    Index position = 0;
    while (position < values.size() && !is_large(position)) ++position;
    if (position == values.size()) return rounded;
    position = 0;
    RowReader reader = rows_of({.begin = head_.data_offset, .end = parts_.back().end});
    for (auto row = reader.next(); row && position < values.size(); row = reader.next()) {
      require_all_cells(*row, head_.lines_above_data + reader.line());
      const Cells cells = split_cells(*row, delimiter_);
      for (const Index column : columns_) {
        const double real = reals[position * step];
        const __int128_t exact =
            is_large(position) ? integer_in(cells[column], head_.options.decimal) : 0;
        if (exact != 0 && exact != static_cast<__int128_t>(std::abs(real))) {
          rounded.push_back({position, real < 0 ? -exact : exact});
        }
        ++position;
      }
    }
    return rounded;
  }

private:
  void for_each_part(FunctionRef<void(Part&)> body) {
    const int count = static_cast<int>(parts_.size());
    parallel_for(count, count, [&](Index begin, Index end) {
      std::for_each(parts_.begin() + begin, parts_.begin() + end, body);
    });
  }

  RowReader rows_of(const Part& part) const {
    return {LineReader(input_, part.begin, part.end, part.lines_before), head_.options,
            head_.cells == 1};
  }

  Index count_empty_last_cells(std::string_view row) const {
    Index count = 0;
    for (; delimiter_ != ' ' && !row.empty(); row.remove_suffix(1)) {
      if (row.back() != delimiter_ && row.back() != '"' && !is_blank(row.back())) break;
      count += row.back() == delimiter_ ? 1 : 0;
    }
    return count;
  }

  Part measured(Part part) const {
    RowReader reader = rows_of(part);
    part.end_of_data = part.begin;
    part.empty_last_cells = head_.cells - 1;
    while (const auto row = reader.next()) {
      ++part.rows;
      part.empty_rows += reader.may_be_padding() ? 1 : 0;
      if (reader.may_be_padding()) continue;
      part.lines_of_data = reader.last_line();
      part.rows_of_data = part.rows;
      part.end_of_data = reader.end_offset();
      part.empty_last_cells = std::min(part.empty_last_cells, count_empty_last_cells(*row));
    }
    part.lines = reader.last_line();
    part.has_open_quote = reader.has_open_quote();
    part.comments_end = reader.comments_end();
    return part;
  }

  void count_rows(int threads) {
    const Index share = (input_.size() - head_.data_offset) / threads;
    parts_ = {{.begin = head_.data_offset, .end = input_.size()}};
    for (int i = 1; i < threads; ++i) {
      const Index aim = head_.data_offset + share * i;
      if (aim < parts_.back().begin) continue;
      parts_.back().end = next_line_start(input_, aim);
      parts_.push_back({.begin = parts_.back().end, .end = input_.size()});
    }
    for_each_part([&](Part& part) { part = measured(part); });
    Index empty_rows = 0;
    comments_end_ = head_.data_offset;
    for (const Part& part : parts_) {
      empty_rows += part.empty_rows;
      comments_end_ = std::max(comments_end_, part.comments_end);
    }
    Index last_rows = 0;
    for (; parts_.size() > 1 && parts_.back().rows_of_data == 0; parts_.pop_back()) {
      last_rows += parts_.back().rows;
    }
    last_rows += parts_.back().rows - parts_.back().rows_of_data;
    // A spreadsheet pads with several empty rows. One alone, or more among the data, may be gaps.
    ends_in_padding_ = last_rows > 1 && last_rows == empty_rows;
    parts_.back().rows = parts_.back().rows_of_data;
    parts_.back().end = parts_.back().end_of_data;
    Index lines = head_.lines_above_data;
    Index rows = 0;
    for (Part& part : parts_) {
      part.lines_before = std::exchange(lines, lines + part.lines);
      part.rows_before = std::exchange(rows, rows + part.rows);
    }
  }

  std::string advice_on_row_names() const {
    if (head_.title.numbers_line > head_.data_line) return "";
    return text(". If the first column has no name, as in R's files, give it one in the header",
                asks_for_header(head_.options)
                    ? ""
                    : text(", or set the option skip_rows to ", head_.lines_above_data));
  }

  /// The columns of the table: those at the end that have neither a name nor a value are none.
  Index settle_width() {
    Index width = 1;
    for (const Part& part : parts_) width = std::max(width, head_.cells - part.empty_last_cells);
    if (head_.header_line == 0) return width;
    std::vector<std::string>& names = head_.names;
    while (std::ssize(names) > width && names.back().empty()) names.pop_back();
    if (std::ssize(names) < width || std::ssize(names) > head_.cells) {
      fail_at(input_, head_, head_.header_line, std::min(std::ssize(names), head_.cells) + 1,
              text("the header has ", in_cells(std::ssize(names)), " and line ", head_.data_line,
                   " has ", head_.cells, "; check the options delimiter and decimal",
                   std::ssize(names) + 1 == width ? advice_on_row_names() : ""));
    }
    width = std::ssize(names);
    names.resize(head_.cells);
    return width;
  }

  Index column_named(const std::string& name) const {
    const std::vector<std::string>& names = head_.names;
    const bool is_exact = std::find(names.begin(), names.end(), name) != names.end();
    const auto matches = [&](const std::string& other) {
      return is_exact ? other == name : equal_ignoring_case(other, name);
    };
    const Index count = std::count_if(names.begin(), names.end(), matches);
    if (count != 1) {
      std::string all;
      for (const std::string& other : names) all += (all.empty() ? "" : ", ") + other;
      fail_at(input_, head_, head_.header_line, 1,
              text(count, " columns are named ", excerpt(name), " among ", excerpt(all),
                   "; correct the option named_columns, or use the option columns"));
    }
    return std::find_if(names.begin(), names.end(), matches) - names.begin();
  }

  void choose_columns() {
    const Index width = settle_width();
    for (const std::string& name : head_.options.named_columns) {
      columns_.push_back(column_named(name));
    }
    for (const Index column : head_.options.columns) {
      if (column < -width || column >= head_.cells) {
        fail_at(input_, head_, head_.data_line, width + 1,
                text("the table has ", width, " columns and no column ", column, "; use ", -width,
                     " to ", width - 1, " in the option columns"));
      }
      columns_.push_back(column < 0 ? column + width : column);
    }
    if (columns_.empty()) {
      const Index first = head_.has_row_names ? 1 : 0;
      columns_.resize(width - first);
      std::iota(columns_.begin(), columns_.end(), first);
    }
    places_.assign(head_.cells, -1);
    for (Index place = 0; place < std::ssize(columns_); ++place) places_[columns_[place]] = place;
    for (Index place = 0; place < std::ssize(columns_); ++place) {
      if (places_[columns_[place]] != place) repeats_.push_back(place);
    }
  }

  void require_all_cells(std::string_view row, Index line) const {
    const std::vector<std::string_view> cells = split_cells(row, delimiter_);
    const Index count = std::ssize(cells);
    if (count == head_.cells) return;
    if (cells.back().starts_with('"')) {
      fail_at(input_, head_, line, count,
              complaint(cells.back(), Parsed::not_a_number, head_.options));
    }

    fail_at(
        input_, head_, line, std::min(count, head_.cells) + 1,
        text("the row has ", in_cells(count), " and line ", head_.data_line, " has ", head_.cells,
             " (the delimiter is ", excerpt({&delimiter_, 1}), "); complete it, or check the ",
             "options delimiter, decimal, comments and skip_rows"));
  }

  /// For a table whose rows cannot all be as long as the first, before memory is spent on them.
  void find_short_row() const {
    for (const Part& part : parts_) {
      RowReader reader = rows_of(part);
      while (const auto row = reader.next()) require_all_cells(*row, reader.line());
    }
  }

  void store(std::string_view cell, std::byte* element, std::string_view row, Index line,
             Index column) const {
    const CsvOptions& options = head_.options;
    const Parsed parsed =
        is_missing(cell, options)
            ? parse_number("nan", options.dtype, element)
            : parse_cell(cell, options.decimal, options.thousands, options.dtype, element);
    if (parsed == Parsed::number) return;
    if (!starts_like_number(cell)) require_all_cells(row, line);
    std::string problem = complaint(cell, parsed, options);
    if (line == head_.data_line && head_.header_line == 0) {
      problem += ". If the row holds names, set the option header to true";
    } else if (line == head_.data_line && cell == "-" && line >= head_.title.numbers_line &&
               !asks_for_header(options)) {
      problem += text(". If the row holds units, set the option skip_rows to ", line);
    }
    fail_at(input_, head_, line, column + 1, problem);
  }

  void parse(const Part& part, const NDArray& values) const {
    const CsvOptions& options = head_.options;
    const NumberScanner scanner = number_scanner(options.dtype);
    const bool can_scan = options.decimal == '.' &&
                          std::none_of(options.missing_values.begin(), options.missing_values.end(),
                                       [](const std::string& word) { return is_number(word); });
    const Index size = itemsize(options.dtype);
    const Index row_bytes = values.shape()[1] * size;

    std::byte* const first_row = host_bytes("load_csv", values);
    RowReader reader = rows_of(part);
    Index rows = 0;
    while (const auto row = reader.next()) {
      if (rows++ == part.rows) break;
      std::byte* out = first_row + (part.rows_before + rows - 1) * row_bytes;
      CellCursor cursor(*row, delimiter_);
      Index column = 0;
      for (; column < head_.cells && !cursor.at_end(); ++column) {
        const Index place = places_[column];
        if (place < 0) {
          take_text(input_, head_, cursor, reader.line(), column + 1);
        } else if (!can_scan || !cursor.scan(scanner, out + place * size)) {
          store(cursor.take(), out + place * size, *row, reader.line(), column);
        }
      }
      if (column < head_.cells || !cursor.at_end()) require_all_cells(*row, reader.line());
      for (const Index place : repeats_) {
        std::memcpy(out + place * size, out + places_[columns_[place]] * size, size);
      }
    }
    if (rows != part.rows) input_.fail("it changed while it was being read; read it again");
  }

  const ByteSource& input_;
  CsvHead head_;
  char delimiter_;
  std::vector<Part> parts_;
  Index comments_end_ = 0;
  bool ends_in_padding_ = false;
  std::vector<Index> columns_;  // for each column of the result, the file's
  std::vector<Index> places_;   // for each column of the file, one of the result's, or -1
  std::vector<Index> repeats_;  // the columns of the result that are copies of another
};

}  // namespace

CsvTable read_table(std::string_view operation, const ByteSource& input, const CsvOptions& options,
                    std::vector<RoundedInteger>* rounded) {
  check_options(operation, options);
  TableReader reader(input, options);
  CsvTable table = reader.read();
  if (rounded != nullptr) *rounded = reader.find_rounded(table.values);
  table.values = sent_home(std::move(table.values));
  return table;
}

}  // namespace io

NDArray load_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return io::read_table("load_csv", io::ByteSource::file("load_csv", path), options).values;
}

CsvTable load_csv_table(const std::filesystem::path& path, const CsvOptions& options) {
  return io::read_table("load_csv_table", io::ByteSource::file("load_csv_table", path), options);
}

CsvTable parse_csv(std::string_view text, const CsvOptions& options) {
  return io::read_table("parse_csv", io::ByteSource::memory("parse_csv", text), options);
}

}  // namespace ndx
