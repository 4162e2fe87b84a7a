/// \file
/// Tables whose columns hold numbers, booleans, text, dates or times. docs/reference/tables.md has
/// the rules.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndx/ndarray.hpp"

namespace ndx {

/// What the numbers of a column stand for.
enum class ColumnKind {
  number,  ///< Themselves. They may be booleans.
  text,    ///< Labels, counted from 0; -1 is a missing one.
  date,    ///< The time since the start of 1970.
  time,    ///< The time since midnight.
};

/// In which dates and times are counted.
enum class TimeUnit { days, seconds, milliseconds, microseconds, nanoseconds };

/// Columns of one length.
struct NDX_API Table {
  /// A missing number, date or time is NaN, and makes its column float64.
  struct Column {
    std::string name;                      ///< It may be empty, or that of another too.
    NDArray values;                        ///< A vector.
    ColumnKind kind = ColumnKind::number;  ///< Says which of the following counts.
    std::vector<std::string> labels = {};  ///< For text. The reader sorts them by their bytes.
    TimeUnit unit = TimeUnit::seconds;     ///< For dates and times.
  };

  /// The column of that name, or else of that name in another letter case. An IndexError unless
  /// there is just one.
  const Column& column(std::string_view name) const;
  /// Its values, and its labels.
  /// \{
  NDArray operator[](std::string_view name) const { return column(name).values; }
  std::vector<std::string> labels(std::string_view name) const { return column(name).labels; }
  /// \}
  /// The length of the columns.
  Index rows() const { return columns.empty() ? 0 : columns[0].values.size(); }
  /// The values of those columns, or of all, side by side as float64. A missing label is NaN.
  NDArray to_matrix(const std::vector<std::string>& names = {}) const;

  std::vector<Column> columns;  ///< From left to right.
};

/// How to read a table. Most files need none of these.
struct TableOptions {
  Index skip_rows = 0;                 ///< Lines to pass over first.
  std::optional<char> delimiter = {};  ///< What separates cells; ' ' means runs of spaces and tabs.
  std::optional<char> decimal = {};    ///< The decimal mark: '.' or ','.
  std::optional<char> thousands = {};  ///< What stands between groups of three digits.
  std::optional<bool> header = {};     ///< Whether names come first. If not, they are "0", "1"...
  std::vector<Index> columns = {};     ///< The columns to read, as in CsvOptions.
  std::vector<std::string> named_columns = {};   ///< The same, by their names.
  std::vector<std::string> text_columns = {};    ///< Those to read as text, whatever they hold.
  std::vector<std::string> missing_values = {};  ///< More spellings of a missing value.
  std::optional<bool> day_first = {};            ///< Whether 01/02/2024 is in February.
  std::optional<int> first_year = {};            ///< The earliest that two digits may stand for.
  std::optional<TimeUnit> time_unit = {};        ///< By default the finest written.
  std::optional<char> comments = {};             ///< What starts a comment among the rows.
  std::optional<bool> keep_empty_rows = {};      ///< As in CsvOptions.
};

/// A table with a dtype for each column. What is ambiguous or ragged, or a stray word among
/// numbers, is an IoError that gives the line, the column and the option that would help.
NDX_API Table load_table(const std::filesystem::path&, const TableOptions& = {});
/// The same, from text in memory.
NDX_API Table parse_table(std::string_view text, const TableOptions& = {});

/// How to write a table.
struct SaveTableOptions {
  char delimiter = ',';  ///< What separates cells.
  char decimal = '.';    ///< The decimal mark: '.' or ','.
};

/// Writes a table so that load_table, with the same options, gives its names, values and labels
/// again. Text that a reader or a spreadsheet would take for something else gets an apostrophe in
/// front. The file is replaced whole or not at all.
NDX_API void save_table(const std::filesystem::path&, const Table&, const SaveTableOptions& = {});

}  // namespace ndx
