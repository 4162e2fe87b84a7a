// The rows of a table below its head, for both of its readers. One pass counts them, so that
// another can parse them straight into the result. Each is divided among threads.
#pragma once

#include "base/function_ref.hpp"
#include "io/csv_head.hpp"

namespace ndx::io {

class TableRows {
public:
  /// Counts the rows, and finds the columns that the options choose.
  TableRows(const ByteSource&, CsvHead);

  const CsvHead& head() const { return head_; }
  /// For each column of the result, the file's.
  const std::vector<Index>& columns() const { return columns_; }
  Index count() const { return parts_.back().rows_before + parts_.back().rows; }
  /// Of each part that a thread takes, and then the number of all.
  std::vector<Index> first_rows() const;

  /// Calls `visit(part, row, line, text)`, in order within each part.
  void for_each(FunctionRef<void(std::size_t, Index, Index, std::string_view)> visit) const;

  /// Calls `take(column, cursor)`, which returns false to leave a cell unread. Throws for a row of
  /// another width.
  template <class Take>
  void for_each_cell(std::string_view row, Index line, Take take) const {
    CellCursor cursor(row, delimiter_);
    Index column = 0;
    for (; column < head_.cells && !cursor.at_end(); ++column) {
      if (!take(column, cursor)) take_text(input_, head_, cursor, line, column + 1);
    }
    if (column < head_.cells || !cursor.at_end()) require_all_cells(row, line);
  }
  void require_all_cells(std::string_view row, Index line) const;

  /// Comes last, since a title or a bad cell is the likelier fault.
  void refuse_doubtful_padding() const;

private:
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

  void for_each_part(FunctionRef<void(std::size_t)> body) const;
  RowReader rows_of(const Part&) const;
  Index count_empty_last_cells(std::string_view row) const;
  Part measured(Part) const;
  void count_rows(int threads);
  std::string advice_on_row_names() const;
  Index settle_width();
  Index column_named(const std::string& name) const;
  void choose_columns();
  void find_short_row() const;

  const ByteSource& input_;
  CsvHead head_;
  char delimiter_;
  std::vector<Part> parts_;
  Index comments_end_ = 0;
  bool ends_in_padding_ = false;
  std::vector<Index> columns_;
};

}  // namespace ndx::io
