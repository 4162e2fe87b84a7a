// What the first rows of a table say about it: the delimiter, the header and where the data starts.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "io/byte_source.hpp"
#include "io/csv_sample.hpp"
#include "ndx/csv.hpp"

namespace ndx::io {

struct CsvHead {
  CsvOptions options;              ///< the caller's, with the delimiter settled
  std::vector<std::string> names;  ///< none without a header
  Index header_line = 0;           ///< 0 without a header
  Index data_line = 0;             ///< where the first row of data is
  Index cells = 0;                 ///< in that row, or in the header if there is no data
  bool has_row_names = false;      ///< in a first column, for which the header has no cell
  /// Where the header ends, or else where the table starts.
  Index data_offset = 0;
  Index lines_above_data = 0;
  Title title;
};

/// The steps that are the same for any kind of table.
class HeadReader {
public:
  /// Samples the first rows, of which there is at least one, and settles the delimiter.
  HeadReader(const ByteSource&, const CsvOptions&,
             char (*choose_delimiter)(std::span<const Row>, const CsvOptions&));

  /// Leaves the first of the rows above the table.
  void pass_row();
  /// Takes the names from the first of the rows if it has them, and the width from the next.
  void finish(bool has_names,
              FunctionRef<std::string(std::string_view cell, const CellCursor&)> name_of);

  CsvHead head;
  LineReader lines;  ///< after those that the options skip
  std::vector<Row> rows;

private:
  const ByteSource& input_;
};

/// Refuses rows such as 1,000.5 and 12,500, in which the delimiter is more likely a thousands mark.
void refuse_grouped_digits(const ByteSource&, std::span<const Row>, const CsvHead&);

/// For a table of numbers.
CsvHead read_head(const ByteSource&, const CsvOptions&);

/// Throws the IoError for a place in the table, where columns count from 1. If the place may be
/// text above the table, it says how to skip that.
[[noreturn]] void fail_at(const ByteSource&, const CsvHead&, Index line, Index column,
                          const std::string& problem);

/// Takes a cell that may hold anything but a stray quote, which would swallow the rows after it.
std::string_view take_text(const ByteSource&, const CsvHead&, CellCursor&, Index line,
                           Index column);

}  // namespace ndx::io
