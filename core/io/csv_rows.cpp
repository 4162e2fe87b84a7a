#include "io/csv_rows.hpp"

#include <algorithm>
#include <numeric>

#include "base/threads.hpp"
#include "io/csv_lost_rows.hpp"

namespace ndx::io {
namespace {

std::string in_cells(Index count) { return text(count, count == 1 ? " cell" : " cells"); }

}  // namespace

TableRows::TableRows(const ByteSource& input, CsvHead head)
    : input_(input), head_(std::move(head)), delimiter_(*head_.options.delimiter) {
  const Index bytes = input_.size() - head_.data_offset;
  const int threads = threads_for(bytes);
  count_rows(threads);
  // Only a reader that starts at the top knows which line ends are inside quotes.
  if (threads > 1 && std::ranges::any_of(parts_, &Part::has_open_quote)) count_rows(1);
  choose_columns();
  if (head_.options.comments) refuse_rows_like_comments(input_, head_, columns_, comments_end_);
  if (count() > (bytes + 1) / head_.cells) find_short_row();
}

std::vector<Index> TableRows::first_rows() const {
  std::vector<Index> rows;
  for (const Part& part : parts_) rows.push_back(part.rows_before);
  rows.push_back(count());
  return rows;
}

void TableRows::for_each(
    FunctionRef<void(std::size_t, Index, Index, std::string_view)> visit) const {
  for_each_part([&](std::size_t number) {
    const Part& part = parts_[number];
    RowReader reader = rows_of(part);
    Index rows = 0;
    while (const auto row = reader.next()) {
      if (rows++ == part.rows) break;
      visit(number, part.rows_before + rows - 1, reader.line(), *row);
    }
    if (rows != part.rows) input_.fail("it changed while it was being read; read it again");
  });
}

void TableRows::refuse_doubtful_padding() const {
  const Part& last = parts_.back();
  refuse_empty_row(input_, head_, {input_, head_.data_offset, last.end, head_.lines_above_data});
  if (!ends_in_padding_) {
    refuse_empty_row(input_, head_,
                     {input_, last.end, input_.size(), last.lines_before + last.lines_of_data});
  }
}

void TableRows::for_each_part(FunctionRef<void(std::size_t)> body) const {
  const int count = static_cast<int>(parts_.size());
  parallel_for(count, count, [&](Index part, Index end) {
    for (; part < end; ++part) body(part);
  });
}

RowReader TableRows::rows_of(const Part& part) const {
  return {LineReader(input_, part.begin, part.end, part.lines_before), head_.options,
          head_.cells == 1};
}

Index TableRows::count_empty_last_cells(std::string_view row) const {
  Index count = 0;
  const auto trim = [&] {
    while (!row.empty() && row.back() != delimiter_ && is_blank(row.back())) row.remove_suffix(1);
  };
  for (; delimiter_ != ' '; ++count, row.remove_suffix(1)) {
    trim();
    if (row.ends_with('"')) {
      row.remove_suffix(1), trim();
      if (!row.ends_with('"')) break;
      row.remove_suffix(1), trim();
    }
    if (!row.ends_with(delimiter_)) break;
  }
  return count;
}

TableRows::Part TableRows::measured(Part part) const {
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

void TableRows::count_rows(int threads) {
  const Index share = (input_.size() - head_.data_offset) / threads;
  parts_ = {{.begin = head_.data_offset, .end = input_.size()}};
  for (int i = 1; i < threads; ++i) {
    const Index aim = head_.data_offset + share * i;
    if (aim < parts_.back().begin) continue;
    parts_.back().end = next_line_start(input_, aim);
    parts_.push_back({.begin = parts_.back().end, .end = input_.size()});
  }
  for_each_part([&](std::size_t part) { parts_[part] = measured(parts_[part]); });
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

std::string TableRows::advice_on_row_names() const {
  if (head_.title.numbers_line > head_.data_line) return "";
  return text(". If the first column has no name, as in R's files, give it one in the header",
              asks_for_header(head_.options)
                  ? ""
                  : text(", or set the option skip_rows to ", head_.lines_above_data));
}

/// The columns of the table: those at the end that have neither a name nor a value are none.
Index TableRows::settle_width() {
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

Index TableRows::column_named(const std::string& name) const {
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

void TableRows::choose_columns() {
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
}

void TableRows::require_all_cells(std::string_view row, Index line) const {
  const std::vector<std::string_view> cells = split_cells(row, delimiter_);
  const Index count = std::ssize(cells);
  if (count == head_.cells) return;
  if (cells.back().starts_with('"')) {
    fail_at(input_, head_, line, count,
            excerpt(cells.back()) + " has a quote that does not close; add one");
  }

  fail_at(input_, head_, line, std::min(count, head_.cells) + 1,
          text("the row has ", in_cells(count), " and line ", head_.data_line, " has ", head_.cells,
               " (the delimiter is ", excerpt({&delimiter_, 1}), "); complete it, or check the ",
               "options delimiter, decimal, comments and skip_rows"));
}

/// For a table whose rows cannot all be as long as the first, before memory is spent on them.
void TableRows::find_short_row() const {
  for (const Part& part : parts_) {
    RowReader reader = rows_of(part);
    while (const auto row = reader.next()) require_all_cells(*row, reader.line());
  }
}

}  // namespace ndx::io
