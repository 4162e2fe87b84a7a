// What the first rows say about a table whose columns may hold anything.
#pragma once

#include "io/csv_head.hpp"
#include "ndx/table.hpp"

namespace ndx::io {

/// Its options have the marks settled too. A table without a header has no names.
CsvHead read_table_head(std::string_view operation, const ByteSource&, const TableOptions&);

}  // namespace ndx::io
