#include <algorithm>
#include <deque>

#include "io/csv_rows.hpp"
#include "io/table/columns.hpp"
#include "io/table/head.hpp"
#include "io/table/read.hpp"

namespace ndx {

Table io::read_columns(std::string_view operation, const ByteSource& input,
                       const TableOptions& options) {
  if (const int year = options.first_year.value_or(0); year < 0 || year > 9900)
    fail<ValueError>(operation, "first_year is ", year, "; it must be from 0 to 9900");
  const TableRows rows(input, read_table_head(operation, input, options));
  const CsvHead& head = rows.head();
  const std::vector<Index> first_rows = rows.first_rows();
  std::deque<ColumnReader> readers;
  std::vector<ColumnReader*> reader_of(head.cells);
  for (const Index column : rows.columns()) {
    if (reader_of[column] == nullptr)
      reader_of[column] =
          &readers.emplace_back(input, head, options, column, rows.count(), first_rows.size() - 1);
  }
  for (const std::string& name : options.text_columns) {
    const auto has_name = [&](Index column) {
      return (head.header_line > 0 ? head.names[column] : text(column)) == name;
    };
    if (std::ranges::none_of(rows.columns(), has_name))
      input.fail("no column that is read is named ", excerpt(name),
                 "; correct the option text_columns");
  }

  for (std::vector<ColumnReader*> unread = reader_of;
       std::ranges::count(unread, nullptr) < head.cells;) {
    rows.for_each([&](std::size_t part, Index row, Index line, std::string_view cells) {
      rows.for_each_cell(cells, line, [&](Index column, CellCursor& cursor) {
        return unread[column] != nullptr && (unread[column]->read(cursor, part, row, line), true);
      });
    });
    for (ColumnReader*& reader : unread) {
      if (reader != nullptr && !reader->settle()) reader = nullptr;
    }
  }
  rows.refuse_doubtful_padding();

  Table table;
  std::vector<Index> place_of(head.cells, -1);
  for (const Index column : rows.columns()) {
    if (place_of[column] < 0) place_of[column] = std::ssize(table.columns);
    table.columns.push_back(place_of[column] == std::ssize(table.columns)
                                ? reader_of[column]->finish(first_rows)
                                : table.columns[place_of[column]]);
  }
  return table;
}

bool io::has_more_than_numbers(const ByteSource& input, const TableOptions& options) {
  try {
    const CsvHead head = read_table_head("load_table", input, options);
    std::vector<Index> balance(head.cells);
    for (const Row& row : sample_rows({input, head.data_offset, input.size()}, head.options)) {
      const Cells cells = split_cells(row.text, *head.options.delimiter);
      for (std::size_t i = 0; i < cells.size() && cells.size() == balance.size(); ++i) {
        const Sense sense = read_cell(cells[i], head.options).sense;
        if (sense >= Sense::date || cells[i] == "NA") return true;
        balance[i] += is_value(sense)                                         ? -1
                      : sense == Sense::word && !starts_like_number(cells[i]) ? 1
                                                                              : 0;
      }
    }
    return std::ranges::max(balance) > 0;
  } catch (const IoError&) {
    return false;
  }
}

Table load_table(const std::filesystem::path& path, const TableOptions& options) {
  return io::read_columns("load_table", io::ByteSource::file("load_table", path), options);
}

Table parse_table(std::string_view text, const TableOptions& options) {
  return io::read_columns("parse_table", io::ByteSource::memory("parse_table", text), options);
}

}  // namespace ndx
