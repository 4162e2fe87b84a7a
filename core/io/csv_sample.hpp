// What can be guessed from the first rows of a table: its delimiter, and where a title ends.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/csv_syntax.hpp"

namespace ndx::io {

using Cells = std::vector<std::string_view>;

struct Row {
  std::string text;
  Index line;
  Index offset;
  Index last_line;
  Index end_offset;
  bool is_empty = false;
};

/// The first rows: enough to see past a title, and at least a header and a row of data.
std::vector<Row> sample_rows(const LineReader&, const CsvOptions&);

char find_delimiter(std::span<const Row>, const CsvOptions&);

/// What the cells of a row hold, among the columns that are to be read.
struct Census {
  Index cells = 0;  ///< in all columns
  Index numbers = 0;
  Index words = 0;

  bool is_data() const { return numbers > 0 && words == 0; }
  bool is_names() const { return numbers == 0 && words > 0; }
};

/// This and find_title need options whose delimiter is set.
Census take_census(const Row&, const CsvOptions&);

inline CsvOptions in_all_columns(CsvOptions options) {
  options.columns.clear();
  return options;
}

inline bool asks_for_header(const CsvOptions& options) {
  return options.header.value_or(!options.named_columns.empty());
}

/// For advice: the skip_rows that would start a table at its header, or else at its data; and the
/// line on which that data starts, or 0.
struct Title {
  Index lines = 0;
  Index numbers_line = 0;
};

/// A title never includes a row that may be data, however damaged.
Title find_title(std::span<const Row>, const CsvOptions&);

}  // namespace ndx::io
